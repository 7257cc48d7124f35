"""What a release of torch cannot do on any device of a kind: config/release-limits.yaml."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

from relight.system.paths import CONFIG
from relight.system.versions import first_in
from relight.variant.conditions import satisfies
from relight.variant.document import load
from relight.variant.schema import Model
from relight.verify.record import Outcome, Record
from relight.verify.watched import can_watch
from relight.worker.probes.case import Case

_ABORT = "killed by SIGABRT"


class Limit(Model):
    summary: str
    device: Literal["cpu", "mps", "cuda"]
    torch: str = ""
    macos: str = ""
    cases: re.Pattern[str]
    kind: Literal["refuses", "aborts", "wrong", "imprecise"]
    says: str = ""
    slack: int = 1
    upstream: tuple[str, ...] = ()

    def explains(self, outcome: Outcome) -> bool:
        if not self.cases.match(outcome.name) or self.says not in outcome.detail:
            return False
        if self.kind == "aborts":
            return outcome.detail.startswith(_ABORT)
        return (self.kind, outcome.status) in (("refuses", "crashed"), ("wrong", "wrong"))


class _File(Model):
    format: Literal["1"]
    limits: dict[str, Limit]


def known_limits() -> dict[str, Limit]:
    return load(CONFIG / "release-limits.yaml", _File).limits


@dataclass(frozen=True)
class Limits:
    """The limits that apply to one release, on one device and system."""

    by_name: dict[str, Limit]

    @classmethod
    def of(cls, device: str, torch: str, os_build: str) -> Limits:
        return cls(
            {
                name: limit
                for name, limit in known_limits().items()
                if limit.device == device
                and satisfies(torch, limit.torch)
                and (not limit.macos or satisfies(first_in(os_build), limit.macos))
            }
        )

    def about(self, case: Case) -> list[Limit]:
        return [limit for limit in self.by_name.values() if limit.cases.match(case.name)]

    def loosened(self, case: Case) -> Case:
        """The case with the wider tolerance that upstream accepts for it."""
        slack = max((limit.slack for limit in self.about(case)), default=1)
        return replace(case, slack=case.slack * slack)

    def recognise(self, record: Record, outcome: Outcome) -> None:
        """Mark the outcome with the limit that explains it, if one does."""
        for name, limit in self.by_name.items():
            if limit.explains(outcome):
                outcome.limit, record.limits[name] = name, limit.summary
                outcome.excused = limit.kind == "aborts" or (
                    limit.kind == "wrong" and not can_watch(record.versions)
                )
                if limit.kind == "refuses":
                    outcome.status = "unsupported"
                return
