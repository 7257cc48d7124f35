"""Compares a cold build's recorded CPU time with an estimate of upstream's own build."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import stratified
import twins
from relight.compiler import object_log, sampling
from relight.compiler.cpu_target import cpu_target
from relight.compiler.sampling import Unit
from relight.compiler.tuning import tuning_of
from relight.system.errors import RelightError
from relight.workspace.build import Build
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
    strata = stratify(build)
    sample = [unit for stratum in strata for unit in stratum.sample]
    # A tuned twin shows whether the machine is as busy now as it was during the build.
    paced = {unit for unit in sample if 0 < costs.get(unit, 0) < SLOW_SECONDS and not unit.batch}
    pairs = twins.compile_both_ways(subject.session, sample, only_stock=set(sample) - paced)
    subject.pace = sum(pairs[unit].tuned for unit in paced) / sum(costs[unit] for unit in paced)
    stock = {unit: pair.stock for unit, pair in pairs.items()}
    yield from report(build, strata, stock, subject.pace)
    yield from twins.report_symbols({unit: pairs[unit] for unit in paced})


def report(
    build: Build, strata: Sequence[Stratum], stock: Mapping[Unit, float], pace: float
) -> Iterator[str]:
    """Estimate each stratum's stock time from its sample, in proportion to the tuned times."""
    costs = {unit: pace * cost for unit, cost in recorded_costs(build).items()}

    def size(unit: Unit) -> float:
        return costs.get(unit, 0) + HEADER_SECONDS

    yield twins.HEADING
    totals = []
    for each in strata:
        sampled = [(size(unit), stock[unit]) for unit in each.sample]
        totals.append(stratified.by_ratio(list(map(size, each.members)), sampled))
        tuned = sum(costs.get(unit, 0) for unit in each.members)
        yield twins.row(each.name, len(each.members), len(sampled), totals[-1].value, tuned)

    whole, headers = stratified.combined(totals), pace * object_log.cost_of_headers(build.layout)
    tuned = sum(costs.values()) + headers
    yield (
        f"Cold build: {whole.value / tuned:.2f} times less CPU, with a standard error of "
        f"{whole.standard_error / tuned:.2f} ({whole.value / 60:.1f} min stock; "
        f"{tuned / 60:.1f} tuned for cpu={cpu_target(build)}, {headers / 60:.1f} of them headers)."
    )
    yield f"The sampled objects took {pace:.2f} times as long as in the build."
    rows = [row for row in object_log.compiled(build.layout).values() if not row["cached"]]
    launcher = pace * sum(row["launcher_cpu"] for row in rows) / tuned
    yield f"Of the tuned CPU time, {launcher:.1%} is the launcher's."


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


def stratify(build: Build) -> list[Stratum]:
    """Group all that upstream would compile, but unlinked objects, and draw a sample of each."""
    tuning, units = tuning_of(build.variant), sampling.all_units(build)
    typical = {unit: tuning.typical_seconds(f"build/{unit.output}") for unit in units}
    shares: Counter[str] = Counter()
    for unit, seconds in typical.items():
        shares[unit.family] += round(1000 * seconds)
    groups: dict[str, list[Unit]] = {}
    for unit in units:
        is_small = shares[unit.family] < SMALL_FAMILY * shares.total()
        name = "other" if is_small else unit.family + ", slow" * (typical[unit] >= SLOW_SECONDS)
        groups.setdefault(name, []).append(unit)
    for level in tuning.for_cpu(cpu_target(build)).omit:
        kernels = [unit for unit in units if unit.output.endswith(_DEFAULT)]
        groups[f"kernels, {level}"] = [_at_level(unit, level) for unit in kernels]
    strata = []
    for name, members in sorted(groups.items()):
        count = stratified.sample_size(len(members), len(units), SAMPLE)
        strata.append(Stratum(name, members, sampling.choose(members, count)))
    return strata


def _at_level(kernel: Unit, level: str) -> Unit:
    """Make the command that upstream would have had for a level that this build leaves out."""
    output = kernel.output.replace(_DEFAULT, f".{level}.cpp.o")
    words = [word.replace(kernel.output, output) for word in kernel.words]
    words = [w.replace("DEFAULT", level) if w.startswith("-DCPU_CAPABILITY") else w for w in words]
    words += [*_LEVEL_OPTIONS[level], f"-DHAVE_{level}_CPU_DEFINITION"]
    return replace(kernel, output=output, words=tuple(words))
