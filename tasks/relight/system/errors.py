"""Every way a run can end early, each with its exit code."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

FREE_SPACE = "Free some space there and run the same command again. Finished work is kept."


class RelightError(Exception):
    """A failure that is printed as a message with its cause and fix, never as a traceback."""

    exit_code = 1

    def __init__(self, what: str, *, cause: str = "", fix: str = "", log: Path | None = None):
        super().__init__(what)
        self.what = what
        self.cause = cause
        self.fix = fix
        self.log = log

    def __str__(self) -> str:
        rows = (("Cause", self.cause), ("Fix", self.fix), ("Log", self.log))
        return "\n".join([self.what, *(f"{label}: {text}" for label, text in rows if text)])


class CommandFailed(RelightError):
    """A program exited with an error; the reason is in its log."""


class UsageError(RelightError):
    """A wrong command line, variant file or lock."""

    exit_code = 3


class DeadlineReached(RelightError):
    exit_code = 75

    def __init__(self, what: str = "The deadline was reached.") -> None:
        super().__init__(what, fix="Run the same command again to continue.")


class Interrupted(RelightError):
    exit_code = 130

    def __init__(self) -> None:
        super().__init__("Interrupted.", fix="Run the same command again to continue.")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Suggest the nearest choice, or all of them when none is near."""
    import difflib

    names = sorted(choices)
    by_lower_case = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]}?"
    return f"Choose from: {', '.join(names)}."


@dataclass(frozen=True)
class Problem:
    """One failed check. Checks collect these and do not raise, so that one run reports all."""

    what: str
    fix: str
    cause: str = ""
    packages: tuple[str, ...] = ()
    """Debian packages that fix it; where there is apt, they take the place of `fix`."""


def refuse(
    problems: Iterable[Problem],
    outcome: str = "would break this build",
    error: type[RelightError] = RelightError,
) -> None:
    """Raise one error that lists all the problems, if there are any."""
    errors = [error(each.what, cause=each.cause, fix=each.fix) for each in dict.fromkeys(problems)]
    if len(errors) == 1:
        raise errors[0]
    if errors:
        entries = (f"{n}. {each}".replace("\n", "\n   ") for n, each in enumerate(errors, 1))
        raise error("\n".join([f"{len(errors)} problems {outcome}:", *entries]))
