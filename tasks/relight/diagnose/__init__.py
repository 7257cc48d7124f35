"""Find the first real error in a log, and its cause and fix when it is of a known kind."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import Path

from relight.diagnose import excerpt
from relight.diagnose.catalogue import Builder, known_failures, markers
from relight.diagnose.first_error import ErrorSearch
from relight.diagnose.parsing import parse_error
from relight.diagnose.reading import LogLine, notable_lines
from relight.system.errors import RelightError, UsageError


@dataclass(frozen=True)
class Diagnosis:
    """What a log shows."""

    excerpt: str
    """The error with the lines around it."""
    line: int
    error: str
    """The error's own text, on one line."""
    kind: str = ""
    """Empty, like `cause` and `fix`, when the failure is not a known one."""
    cause: str = ""
    fix: str = ""
    survived: bool = False
    """Whether this is only a traceback after which the run went on."""


def diagnose(log: Path, builder: Builder | None = "relight") -> Diagnosis | None:
    """Explain a log, or return None when it shows no failure.

    The fix is worded for `builder`; with None, the log itself says who was building.
    The log is read once, in bounded memory.
    """
    search = ErrorSearch()
    for line in notable_lines(log, markers().words):
        search.read(line)

    for line in search.suspects():
        near = "\n".join([*search.facts.values(), excerpt.surroundings(line)])
        error = parse_error(
            excerpt.message(line), excerpt.name_at_caret(line), excerpt.step_output(line), near
        )
        for failure in known_failures():
            if advice := failure.explain(error, builder or markers().builder_of(near)):
                return _diagnosis(line, failure.kind, *advice)
    if first := search.first_error():
        return _diagnosis(first)
    if search.traceback:
        exception = excerpt.end_of_traceback(search.traceback)
        return _diagnosis(exception, survived=search.traceback_survived)
    return None


def explained(error: RelightError) -> RelightError:
    """Add to a program's failure the first real error in its log, and that error's cause."""
    if error.log is None:
        return error
    try:
        found = diagnose(error.log)
        if found and not found.survived:
            heading, lines = f"The first error, at line {found.line}:", found.excerpt
        else:
            heading, lines = "The log ends:", excerpt.last_lines(error.log)
    except UsageError:
        return error
    what = f"{error.what} {heading}\n\n{textwrap.indent(lines, '    ')}\n"
    if found and found.kind:
        return RelightError(what, cause=found.cause, fix=found.fix, log=error.log)
    return RelightError(what, cause=error.cause, fix=error.fix, log=error.log)


def _diagnosis(
    line: LogLine, kind: str = "", cause: str = "", fix: str = "", *, survived: bool = False
) -> Diagnosis:
    return Diagnosis(
        excerpt.around(line), line.number, excerpt.headline(line), kind, cause, fix, survived
    )
