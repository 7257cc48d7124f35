"""Dotted versions, as tools print them and as variants abbreviate them."""

from __future__ import annotations

import re


def numbers(version: str) -> tuple[int, ...]:
    match = re.match(r"\d+(\.\d+)*", version)
    return tuple(map(int, match[0].split("."))) if match else ()


def first_in(text: str) -> str:
    """The first dotted version in a tool's output; empty when there is none."""
    match = re.search(r"\d+(\.\d+)+", text)
    return match[0] if match else ""


def at_least(version: str, least: str) -> bool:
    wanted = numbers(least)
    return numbers(version) + (0,) * len(wanted) >= wanted


def at_most(version: str, most: str) -> bool:
    """Compare only as many parts as `most` has, so that 10.13.6 is at most 10.13."""
    limit = numbers(most)
    return numbers(version)[: len(limit)] <= limit


def is_of(version: str, series: str) -> bool:
    """Whether a version belongs to a series, as 11.8.0 does to 11 and to 11.8."""
    return at_least(version, series) and at_most(version, series)
