"""Estimates from a sample what tuning would save on a build that is only configured."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

import stratified
import twins
from cold_build import grouped
from relight.compiler import ninja, object_log, planning, sampling
from relight.compiler.environment import compile_environment
from relight.compiler.sampling import Unit
from relight.compiler.tuning import tuning_of
from relight.inputs.source.timestamps import building
from relight.launcher.families import matches
from relight.system.errors import UsageError
from relight.workspace import selection
from subject import Subject
from twins import Pair

SAMPLE = 24
"""Shared out by typical cost. Each stratum gives three or more anyway."""


def measure(subject: Subject) -> Iterator[str]:
    build = subject.session.build
    planning.write(build)  # Or a member of a batch would be sampled as a file that costs nothing.
    units = [u for u in sampling.all_units(build) if matches(subject.objects, f"build/{u.output}")]
    if not units:
        raise UsageError(
            f"No object matches {subject.objects}.", fix="Give a pattern such as objects='*.cu.o'."
        )
    strata, tuning = grouped(build, units), tuning_of(build.variant)
    weights = {
        name: round(1000 * sum(tuning.typical_seconds(f"build/{unit.output}") for unit in members))
        for name, members in strata.items()
    }
    samples = {
        name: sampling.choose(
            strata[name], stratified.sample_size(weight, sum(weights.values()), SAMPLE)
        )
        for name, weight in weights.items()
    }
    sample = [unit for chosen in samples.values() for unit in chosen]
    _generate_sources(subject, sample)
    pairs = twins.compile_both_ways(subject, sample, only_stock=set(sample) - set(units))

    def whole(value: Callable[[Pair], float], *names: str) -> stratified.Total:
        return stratified.total(
            (len(strata[name]), [value(pairs[unit]) for unit in samples[name]]) for name in names
        )

    def both(*names: str) -> tuple[float, float]:
        return whole(lambda p: p.stock, *names).value, whole(lambda p: p.tuned, *names).value

    yield twins.HEADING
    for name in sorted(strata):
        yield twins.row(name, len(strata[name]), len(samples[name]), *both(name))
    stock, objects = both(*strata)
    tuned = objects + object_log.cost_of_headers(build.layout)
    ratio = stock / tuned
    error = whole(lambda pair: pair.stock - ratio * pair.tuned, *strata).standard_error / tuned
    yield (
        f"Forecast: {ratio:.2f} times less CPU, with a standard error of {error:.2f} "
        f"({stock / 60:.1f} min stock; {tuned / 60:.1f} tuned)."
    )
    yield from twins.report_symbols(pairs)


def _generate_sources(subject: Subject, sample: Sequence[Unit]) -> None:
    build, layout = subject.session.build, subject.session.build.layout
    lock = selection.claim_folder(build)
    with subject.session.job("generate", layout.log("benchmark")) as job:
        env = compile_environment(build, job, "torch")
        with building(build, "torch", job):
            ninja.make(build, job, env, subject.generators_of(sample))
    os.close(lock)
