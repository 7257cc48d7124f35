"""The result of one comparison."""

from __future__ import annotations

from dataclasses import dataclass

from relight.diagnose.catalogue import known_failure


@dataclass(frozen=True)
class Mismatch:
    """Facts of an environment that do not fit together."""

    kind: str
    """The kind in config/known-failures/ that this leads to, where there is one."""
    what: str
    fix: str = ""
    cause: str = ""
    is_problem: bool = True
    """False for a note: something that matters only for some uses, such as compiling."""

    @classmethod
    def known(cls, kind: str, what: str, *, is_problem: bool = True) -> Mismatch:
        """Make one whose fix is that of a known failure."""
        return cls(kind, what, known_failure(kind).fix, is_problem=is_problem)
