"""Making a later `pip install` keep the wheels, where it would fetch another torch."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from relight.install.choosing import Wheel
from relight.install.destination import Destination
from relight.system import files
from relight.system.job import Job

FILE_NAME = "relight-constraints.txt"
_HEADER = (
    "# Written by relight, format 1. pip.conf in this folder makes pip obey it.\n"
    "# To let pip replace these again: python -m pip config --site unset install.constraint\n"
)


def pins(wheels: Sequence[Wheel], requirements: Iterable[str], earlier: Path) -> str:
    """What was pinned by an earlier install stays, unless this one has a word on it."""
    kept = earlier.read_text(encoding="utf-8", errors="replace") if earlier.is_file() else ""
    by_name = {}
    for line in (*kept.splitlines(), *requirements, *(f"{w.name}=={w.version}" for w in wheels)):
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            continue
        requirement.extras = set()  # pip refuses them in a constraint.
        if requirement.specifier:
            by_name[requirement.name.lower()] = f"{requirement}\n"
    return _HEADER + "".join(by_name.values())


def keep(destination: Destination, text: str, job: Job) -> None:
    path = destination.prefix / FILE_NAME
    files.write(path, text)
    # pip splits the setting at spaces, and a URL has none.
    ours = path.as_uri() if any(letter.isspace() for letter in str(path)) else str(path)
    # This setting hides those in other files, so it repeats them.
    settings = _settings(destination)
    earlier = settings.get("install.constraint") or settings.get("global.constraint", "")
    value = " ".join([*(each for each in earlier.split() if FILE_NAME not in each), ours])
    written = destination.pip.ask("config", "--site", "set", "install.constraint", value)
    if written.ok and ":env:.constraint" not in settings:
        job.note(f"A later `pip install` keeps these wheels, by {path}.")
    else:
        why = "PIP_CONSTRAINT overrides it" if written.ok else written.output
        job.warn(
            f"pip will not obey the pip.conf in {destination.prefix}: {why}\n"
            f"To keep these wheels, give pip `--constraint {ours}`."
        )


def _settings(destination: Destination) -> dict[str, str]:
    lines = destination.pip.ask("config", "list").stdout.splitlines()
    rows = (line.partition("=") for line in lines)
    return {name: ast.literal_eval(value) for name, _, value in rows if name.endswith("constraint")}
