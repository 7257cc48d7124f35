"""Report the imports that failed."""

from __future__ import annotations

from collections.abc import Iterator

from relight.checkup.facts import EnvironmentFacts
from relight.checkup.mismatch import Mismatch


def check(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    for name, found in facts.python.errors.items():
        what = f"`import {name}` fails: {found.error}"
        if variable := facts.harmful_variables.get(name):
            yield Mismatch(
                "search-path",
                what,
                f"Run `unset {variable}`, and remove the line that sets it from your shell's "
                "start-up files. Or take out only the entry that has the other copy.",
                f"It succeeds without {variable}, which makes Python load another copy of a "
                "library or module.",
            )
        else:
            yield Mismatch(found.kind, what, found.fix, found.cause)
