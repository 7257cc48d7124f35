"""What a check can say. Problems stop the build, all in one message."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from relight.system.errors import Problem

WITHOUT_A_GPU = "The wheels can still be built; give device=cpu to verify them on the CPU."


@dataclass(frozen=True)
class Caution:
    """The build goes on, but may not be what the user hopes for."""

    text: str


@dataclass(frozen=True)
class Note:
    text: str


Finding = Problem | Caution | Note


def with_one_apt_line(problems: Sequence[Problem]) -> list[Problem]:
    installable = [problem for problem in problems if problem.packages]
    packages = dict.fromkeys(name for problem in installable for name in problem.packages)
    others = [problem for problem in problems if not problem.packages]
    if not packages:
        return others
    what = "\n".join(problem.what for problem in installable)
    return [Problem(what, f"sudo apt-get install {' '.join(packages)}"), *others]


def complaint(output: str) -> str:
    """The line of a tool's output that says what went wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["no output"]
    telling = ("error", "fatal", "cannot find", "not found")
    return next((line for line in lines if any(word in line for word in telling)), lines[0])[:300]
