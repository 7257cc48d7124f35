"""`diagnose using=ENV`: compare the facts of a Python environment with each other."""

from __future__ import annotations

from dataclasses import replace

from relight.checkup import cuda, imports, packages, platforms
from relight.checkup.facts import EnvironmentFacts
from relight.checkup.mismatch import Mismatch


def find_mismatches(facts: EnvironmentFacts, kind_in_log: str = "") -> list[Mismatch]:
    """Return what does not fit together, the problems before the notes.

    A note becomes a problem when a failed import, or the user's log, is of the same kind.
    """
    found = [*platforms.check(facts), *packages.check(facts), *cuda.check(facts)]
    failures = list(imports.check(facts))
    seen = {kind_in_log, *(failure.kind for failure in failures)} - {""}
    found = [replace(each, is_problem=each.is_problem or each.kind in seen) for each in found]
    # The facts name versions and commands, where the advice for an error's text must be general.
    covered = {each.kind for each in found if each.is_problem}
    failures = [replace(f, cause="", fix="") if f.kind in covered else f for f in failures]
    return sorted([*failures, *found], key=lambda each: not each.is_problem)
