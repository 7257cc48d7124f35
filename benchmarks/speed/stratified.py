"""Estimating a sum over all objects from a sample of each stratum."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, variance

SMALLEST_SAMPLE = 3
"""Fewer would say too little about a stratum's spread."""


@dataclass(frozen=True)
class Total:
    value: float
    standard_error: float


def sample_size(members: int, population: int, wanted: int) -> int:
    """A stratum's share, rounded up, so that the shares add up to `wanted` or more."""
    return min(members, max(SMALLEST_SAMPLE, math.ceil(wanted * members / population)))


def total(strata: Iterable[tuple[int, Sequence[float]]]) -> Total:
    """From each stratum's size and its sampled values."""
    value = spread = 0.0
    for size, sampled in strata:
        value += size * fmean(sampled)
        if unseen := size - len(sampled):
            spread += size * unseen * variance(sampled) / len(sampled)
    return Total(value, math.sqrt(spread))
