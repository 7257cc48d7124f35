"""Estimates a sum over all objects from a sample of each stratum."""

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
    """Return a stratum's share, rounded up, so that the shares add up to `wanted` or more."""
    return min(members, max(SMALLEST_SAMPLE, math.ceil(wanted * members / population)))


def total(strata: Iterable[tuple[int, Sequence[float]]]) -> Total:
    """Estimate the sum from each stratum's size and its sampled values."""
    value = spread = 0.0
    for size, sampled in strata:
        value += size * fmean(sampled)
        if unseen := size - len(sampled):
            spread += size * unseen * variance(sampled) / len(sampled)
    return Total(value, math.sqrt(spread))


def by_ratio(sizes: Sequence[float], sampled: Sequence[tuple[float, float]]) -> Total:
    """Estimate one stratum's sum from its members' known sizes, and sampled (size, value) pairs."""
    ratio = sum(value for _, value in sampled) / sum(size for size, _ in sampled)
    residuals = [value - ratio * size for size, value in sampled]
    return Total(ratio * sum(sizes), total([(len(sizes), residuals)]).standard_error)


def combined(parts: Sequence[Total]) -> Total:
    return Total(sum(p.value for p in parts), math.hypot(*(p.standard_error for p in parts)))
