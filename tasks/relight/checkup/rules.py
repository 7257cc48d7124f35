"""Apply the rules of config/compatibility.yaml to what is installed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from relight.variant.compatibility import Rule, compatibility
from relight.variant.conditions import satisfies


def broken_rules(name: str, version: str, others: Mapping[str, str]) -> Iterator[tuple[Rule, str]]:
    """Yield each rule that the `others` bring in and this version breaks, with what it needs."""
    for rule in compatibility().rules:
        needed, when = rule.needs.get(name), rule.when.versions
        applies = when and all(satisfies(others.get(other), v) for other, v in when.items())
        if needed and applies and not satisfies(version, needed):
            yield rule, needed
