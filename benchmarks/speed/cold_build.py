"""Compares a cold build's recorded CPU time with an estimate of upstream's own build."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import stratified
import twins
from relight.compiler import object_log, sampling
from relight.compiler.cpu_target import cpu_target
from relight.compiler.sampling import Unit
from relight.compiler.tuning import tuning_of
from relight.hardware import cpu
from relight.launcher.families import first_match
from relight.system.errors import RelightError
from relight.workspace.build import Build
from stratified import sample_size
from subject import Subject

SAMPLE = 40
SLOW_SECONDS = 30
"""Objects that are typically this slow are a stratum apart, or one would swing a family's mean."""
SMALL_FAMILY = 0.02
"""Families with less than this share of the typical cost are one stratum."""
HEADER_SECONDS = 3
"""Roughly what parsing its headers adds to an object's stock cost. Only the error depends on it."""
REPEATED_SHARE = 0.05
"""Even a cold build has hits, where two targets compile one file. Neither side counts them."""
_DEFAULT = ".DEFAULT.cpp.o"
_LEVEL_OPTIONS = {
    "AVX2": ("-mavx2", "-mfma", "-mf16c"),
    "AVX512": ("-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma"),
}


@dataclass(frozen=True)
class Stratum:
    name: str
    members: Sequence[Unit]
    sample: Sequence[Unit]


def measure(subject: Subject) -> Iterator[str]:
    build = subject.session.build
    costs = recorded_costs(build)
    units = sampling.all_units(build)
    strata = _strata(grouped(build, units), len(units))
    sample = [unit for stratum in strata for unit in stratum.sample]
    # A tuned twin shows whether the machine is as busy now as it was during the build.
    paced = {unit for unit in sample if 0 < costs.get(unit, 0) < SLOW_SECONDS and not unit.batch}
    reduced = _reduced_for_this_cpu(build)
    in_full = {unit: _in_full(unit) for stratum in reduced for unit in stratum.sample}
    pairs = twins.compile_both_ways(
        subject, [*sample, *in_full.values()], set(sample) - paced, set(in_full.values())
    )
    subject.pace = sum(pairs[unit].tuned for unit in paced) / sum(costs[unit] for unit in paced)
    costs = {unit: subject.pace * cost for unit, cost in costs.items()}
    totals = [_estimate(each, costs, lambda unit: pairs[unit].stock) for each in strata]
    yield twins.HEADING
    for each, total in zip(strata, totals, strict=True):
        tuned = sum(costs.get(unit, 0) for unit in each.members)
        yield twins.row(each.name, len(each.members), len(each.sample), total.value, tuned)

    stock = stratified.combined(totals)
    headers = subject.pace * object_log.cost_of_headers(build.layout)
    tuned = sum(costs.values()) + headers
    yield f"Cold build: {_ratio(stock, stratified.Total(tuned, 0))}"
    if reduced:
        full = stratified.combined(
            [_estimate(each, costs, lambda unit: pairs[in_full[unit]].tuned) for each in reduced]
        )
        rest = tuned - sum(costs.get(unit, 0) for each in reduced for unit in each.members)
        yield f"With cpu=all: {_ratio(stock, replace(full, value=full.value + rest))}"
    yield f"The sampled objects took {subject.pace:.2f} times as long as in the build."
    rows = [row for row in object_log.compiled(build.layout).values() if not row["cached"]]
    launcher = subject.pace * sum(row["launcher_cpu"] for row in rows)
    yield f"Headers take {headers / tuned:.1%} of the CPU, the launcher {launcher / tuned:.1%}."
    yield from twins.report_symbols({unit: pairs[unit] for unit in paced})


def _estimate(
    stratum: Stratum, costs: Mapping[Unit, float], seconds: Callable[[Unit], float]
) -> stratified.Total:
    """Estimate a stratum's total from its sample, in proportion to the recorded costs."""
    sizes = {unit: costs.get(unit, 0) + HEADER_SECONDS for unit in stratum.members}
    sampled = [(sizes[unit], seconds(unit)) for unit in stratum.sample]
    return stratified.by_ratio(list(sizes.values()), sampled)


def _ratio(stock: stratified.Total, tuned: stratified.Total) -> str:
    ratio = stock.value / tuned.value
    error = math.hypot(stock.standard_error, ratio * tuned.standard_error) / tuned.value
    return (
        f"{ratio:.2f} times less CPU, with a standard error of {error:.2f} "
        f"({stock.value / 60:.1f} min stock; {tuned.value / 60:.1f} tuned)."
    )


def recorded_costs(build: Build) -> dict[Unit, float]:
    """Return the CPU seconds of each object. The members of a batch share its cost equally."""
    units, recorded = sampling.all_units(build), object_log.costs(build.layout)
    costs = {}
    for unit in units:
        names = [f"build/{output}" for output in unit.batch or [unit.output]]
        if all(name in recorded for name in names):
            costs[unit] = sum(recorded[name] for name in names) / len(names)
    if (missing := len(units) - len(costs)) > REPEATED_SHARE * len(units):
        raise RelightError(
            f"{missing} objects came from the cache, so their cost is not known.",
            fix="Build in a new folder with an empty cache, then measure there.",
        )
    return costs


def grouped(build: Build, units: Sequence[Unit]) -> dict[str, list[Unit]]:
    """Group these objects by their kind of cost, and add the kernel levels that upstream has."""
    tuning = tuning_of(build.variant)
    typical = {unit: tuning.typical_seconds(f"build/{unit.output}") for unit in units}
    shares: Counter[str] = Counter()
    for unit, seconds in typical.items():
        shares[unit.family] += round(1000 * seconds)
    groups: dict[str, list[Unit]] = {}
    for unit in units:
        is_small = shares[unit.family] < SMALL_FAMILY * shares.total()
        name = "other" if is_small else unit.family + ", slow" * (typical[unit] >= SLOW_SECONDS)
        if unit.output.endswith(".cu.o"):  # A file without its kernels is a batch of one.
            name = ("nvcc", "nvcc, newer cards", "nvcc, batched")[min(len(unit.batch), 2)]
        groups.setdefault(name, []).append(unit)
    return groups | _omitted_kernels(build, units)


def _reduced_for_this_cpu(build: Build) -> list[Stratum]:
    """Group the objects that a build with cpu=all would add, or optimise harder."""
    tuning, units = tuning_of(build.variant), sampling.all_units(build)
    here, everywhere = tuning.efforts(cpu_target(build)), tuning.efforts(cpu.ALL)
    groups = _omitted_kernels(build, units)
    for unit in units:
        name = f"build/{unit.output}"
        if first_match(name, here) != first_match(name, everywhere):
            groups.setdefault(unit.family, []).append(unit)
    return _strata(groups, len(units))


def _strata(groups: Mapping[str, Sequence[Unit]], population: int) -> list[Stratum]:
    return [
        Stratum(name, units, sampling.choose(units, sample_size(len(units), population, SAMPLE)))
        for name, units in sorted(groups.items())
    ]


def _omitted_kernels(build: Build, units: Sequence[Unit]) -> dict[str, list[Unit]]:
    kernels = [unit for unit in units if unit.output.endswith(_DEFAULT)]
    levels = tuning_of(build.variant).for_cpu(cpu_target(build)).omit
    return {
        f"kernels, {level}": [_at_level(unit, level) for unit in kernels]
        for level in levels
        if kernels
    }


def _in_full(unit: Unit) -> Unit:
    """Rename an object, so that the launcher gives it its header but does not optimise it less."""
    words = [word.replace(unit.output, f"full/{unit.output}") for word in unit.words]
    return Unit(f"full/{unit.output}", unit.family, tuple(words))


def _at_level(kernel: Unit, level: str) -> Unit:
    """Make the command that upstream would have had for a level that this build leaves out."""
    output = kernel.output.replace(_DEFAULT, f".{level}.cpp.o")
    words = [word.replace(kernel.output, output) for word in kernel.words]
    words = [w.replace("DEFAULT", level) if w.startswith("-DCPU_CAPABILITY") else w for w in words]
    words += [*_LEVEL_OPTIONS[level], f"-DHAVE_{level}_CPU_DEFINITION"]
    return replace(kernel, output=output, words=tuple(words))
