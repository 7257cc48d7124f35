"""The first real error in a build log, and its cause and fix when it is of a known kind."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import Path

from relight.diagnose.catalogue import known_failures, markers
from relight.diagnose.excerpt import (
    at_caret,
    excerpt,
    last_lines,
    message,
    step_so_far,
    surroundings,
)
from relight.diagnose.first_error import Search
from relight.diagnose.reading import notable_lines
from relight.diagnose.report import take_apart
from relight.system.errors import RelightError, UsageError


@dataclass(frozen=True)
class Diagnosis:
    excerpt: str
    """The first real error with its context."""
    line: int
    kind: str = ""
    """Empty, like `cause` and `fix`, when the failure is not a known one."""
    cause: str = ""
    fix: str = ""


def diagnose(log: Path) -> Diagnosis | None:
    """None when the log shows no failure. Reads it once, in bounded memory."""
    search = Search(markers())
    for line in notable_lines(log, markers().words):
        search.read(line)

    for line in search.suspects():
        near = "\n".join([*search.facts.values(), surroundings(line)])
        said, lead_up = message(line, markers()), step_so_far(line, markers())
        report = take_apart(said, at_caret(line), lead_up, near)
        for failure in known_failures():
            if failure.explains(report):
                shown = excerpt(line, markers())
                return Diagnosis(shown, line.number, failure.kind, *failure.cause_and_fix(report))
    error = search.first_error()
    return Diagnosis(excerpt(error, markers()), error.number) if error else None


def explained(error: RelightError) -> RelightError:
    """A program's failure, told with the first real error in its log."""
    if error.log is None:
        return error
    try:
        found = diagnose(error.log)
        heading = f"The first error, at line {found.line}:" if found else "The log ends:"
        lines = found.excerpt if found else last_lines(error.log)
    except UsageError:
        return error
    what = f"{error.what} {heading}\n\n{textwrap.indent(lines, '    ')}\n"
    if found and found.kind:
        return RelightError(what, cause=found.cause, fix=found.fix, log=error.log)
    return RelightError(what, cause=error.cause, fix=error.fix, log=error.log)
