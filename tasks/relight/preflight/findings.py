"""The kinds of result that a check can give. Problems stop the build, in one message."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from relight.system.errors import Problem

WITHOUT_A_GPU = "The wheels can still be built; give device=cpu to verify them on the CPU."


@dataclass(frozen=True)
class Caution:
    """A warning: the build goes on, but may not give what the user expects."""

    text: str


@dataclass(frozen=True)
class Remark:
    """Information that is shown only if there is no problem."""

    text: str


Finding = Problem | Caution | Remark


def with_one_apt_line(problems: Sequence[Problem]) -> list[Problem]:
    """Merge the problems that packages would solve into one, with a single install command."""
    installable = [problem for problem in problems if problem.packages]
    packages = dict.fromkeys(name for problem in installable for name in problem.packages)
    others = [problem for problem in problems if not problem.packages]
    if not packages:
        return others
    what = "\n".join(problem.what for problem in installable)
    return [Problem(what, f"sudo apt-get install {' '.join(packages)}"), *others]


def error_line(output: str) -> str:
    """Return the line of a tool's output that says what went wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["no output"]
    telling = ("error", "fatal", "cannot find", "not found")
    return next((line for line in lines if any(word in line for word in telling)), lines[0])[:300]
