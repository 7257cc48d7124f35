"""A cold build's CPU time, stock against tuned, from a sample compiled both ways."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import stratified
import twins
from relight.compiler import object_log, sampling
from relight.compiler.sampling import Unit
from relight.system.errors import RelightError
from relight.workspace.build import Build
from subject import Subject
from twins import Pair

SAMPLE = 80
SLOW_SECONDS = 30
"""A family's objects that cost more are a stratum apart, or one of them would swing its mean."""
REPEATED_SHARE = 0.05
"""Even a cold build has hits, where two targets compile one file. Neither side counts them."""


@dataclass(frozen=True)
class Stratum:
    family: str
    slow: bool
    members: Sequence[Unit]
    sample: Sequence[Unit]


def measure(subject: Subject) -> Iterator[str]:
    build = subject.session.build
    costs = _recorded_costs(build)
    strata = _stratify(costs)
    sample = [unit for stratum in strata for unit in stratum.sample]
    sample.sort(key=costs.__getitem__, reverse=True)  # So that no job is left running alone.
    pairs = twins.compile_both_ways(subject.session, sample)
    # The machine may be busier or quieter now than it was during the build.
    pace = sum(pair.tuned for pair in pairs.values()) / sum(costs[unit] for unit in sample)
    subject.pace = pace

    def whole(value: Callable[[Pair], float], among: Sequence[Stratum]) -> stratified.Total:
        return stratified.total(
            (len(each.members), [value(pairs[unit]) for unit in each.sample]) for each in among
        )

    yield twins.HEADING
    for each in strata:
        tuned = pace * sum(costs[unit] for unit in each.members)
        stock = tuned + whole(_saving, [each]).value
        name = each.family + ", slow" * each.slow
        yield twins.row(name, len(each.members), len(each.sample), stock, tuned)

    objects = pace * sum(costs.values())
    headers = pace * object_log.cost_of_headers(build.layout)
    saved = whole(_saving, strata)
    stock, tuned = objects + saved.value, objects + headers
    yield (
        f"Cold build: {stock / tuned:.2f} times less CPU, with a standard error of "
        f"{saved.standard_error / tuned:.2f} ({stock / 60:.1f} min stock; {tuned / 60:.1f} tuned, "
        f"of which {headers / 60:.1f} for headers)."
    )
    floor = (objects + whole(_saving, [each for each in strata if not each.slow]).value) / tuned
    yield f"With no saving on the objects of {SLOW_SECONDS} s or more: {floor:.2f} times."
    yield f"The sampled objects took {pace:.2f} times as long as in the build."
    launcher = whole(lambda pair: pair.launcher, strata).value / tuned
    ccache = whole(lambda pair: pair.ccache, strata).value / tuned
    yield f"Of the tuned CPU time, {launcher:.1%} is the launcher's and {ccache:.1%} ccache's."
    yield from twins.report_symbols(pairs)


def _saving(pair: Pair) -> float:
    return pair.stock - pair.tuned


def _recorded_costs(build: Build) -> dict[Unit, float]:
    units, recorded = sampling.all_units(build), object_log.costs(build.layout)
    costs = {unit: recorded[name] for unit in units if (name := f"build/{unit.output}") in recorded}
    if (missing := len(units) - len(costs)) > REPEATED_SHARE * len(units):
        raise RelightError(
            f"{missing} objects came from the cache, so their cost is not known.",
            fix="Build in a new folder with an empty cache, then measure there.",
        )
    return costs


def _stratify(costs: Mapping[Unit, float]) -> list[Stratum]:
    groups: dict[tuple[str, bool], list[Unit]] = {}
    for unit, cost in costs.items():
        groups.setdefault((unit.family, cost >= SLOW_SECONDS), []).append(unit)
    strata = []
    for (family, slow), members in sorted(groups.items()):
        count = stratified.sample_size(len(members), len(costs), SAMPLE)
        strata.append(Stratum(family, slow, members, sampling.choose(members, count)))
    return strata
