"""Counts finished objects and estimates the time left, weighting each object by its cost."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping

from relight.compiler.tuning import Tuning
from relight.launcher.families import COLD, LIGHT
from relight.launcher.plan import GraphPlan
from relight.system.job import Progress

_PRIOR_SECONDS = 20.0
"""How much work the first guess at the pace counts for, against work that has been timed."""
_FADE = 0.99
"""Only the last hundred objects or so set the pace, because a run of cache hits ends."""
_SHARES = {COLD: 0.4, LIGHT: 0.7}
_SHARE_IN_A_BATCH = 0.5
"""These two give what is left of an object's typical cost."""


def typical_costs(tuning: Tuning, plan: GraphPlan) -> Callable[[str], float]:
    """Return a function that guesses an object's seconds. A batch's count for its first object."""
    batches = {name: members for members in plan.batches.values() for name in members}

    def seconds(object_path: str) -> float:
        name = object_path.removeprefix("build/")
        alone = tuning.typical_seconds(object_path) * _SHARES.get(plan.efforts.get(name, ""), 1)
        if name not in batches:
            return alone
        return alone * _SHARE_IN_A_BATCH * len(batches[name]) if name == batches[name][0] else 0

    return seconds


class Estimate:
    def __init__(
        self,
        total: int,
        pending: Collection[str],
        measured: Mapping[str, float],
        typical: Callable[[str], float],
        jobs: int,
    ) -> None:
        # Objects that have been timed here say how this machine compares with the typical one.
        expected = sum(map(typical, measured))
        speed = (sum(measured.values()) + _PRIOR_SECONDS) / (expected + _PRIOR_SECONDS)
        self._weights = {name: measured.get(name) or typical(name) * speed for name in pending}
        self._total = max(total, len(pending))
        self._jobs = jobs
        self._rough = len(measured) < self._total / 10
        self._recent_weight = self._recent_seconds = 0.0
        self._last_finish = time.monotonic()

    def finish(self, name: str) -> None:
        previous, self._last_finish = self._last_finish, time.monotonic()
        self._recent_seconds = self._recent_seconds * _FADE + self._last_finish - previous
        self._recent_weight = self._recent_weight * _FADE + self._weights.pop(name, 0)

    def progress(self, detail: str = "") -> Progress:
        seconds = self._recent_seconds + _PRIOR_SECONDS / self._jobs
        pace = seconds / (self._recent_weight + _PRIOR_SECONDS)
        left = sum(self._weights.values()) * pace
        done = self._total - len(self._weights)
        return Progress(done, self._total, "objects", left, self._rough, detail)
