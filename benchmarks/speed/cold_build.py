"""A cold build's CPU time, stock against tuned, from a sample compiled both ways."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from relight import files, process, selection
from relight.build import Build
from relight.compiling import ledger, sampling
from relight.compiling.sampling import Unit
from relight.errors import RelightError
from relight.session import Session
from reruns import Doit

SAMPLE = 80
GIANT_SECONDS = 30
"""Objects that cost more count as saving nothing: one in the sample would swing the result."""
REPEATED_SHARE = 0.05
"""Even a cold build has hits, where two targets compile one file. Neither side counts them."""


@dataclass(frozen=True)
class Pair:
    unit: Unit
    stock: float
    tuned: float
    launcher: float
    ccache: float
    """Both are part of `tuned`."""
    same_symbols: bool


def measure(session: Session, doit: Doit) -> Iterator[str]:
    build = session.build
    units, recorded = sampling.all_units(build), ledger.costs(build.layout)
    missing = [unit for unit in units if f"build/{unit.output}" not in recorded]
    if len(missing) > REPEATED_SHARE * len(units):
        raise RelightError(
            f"{len(missing)} objects came from the cache, so their cost is not known.",
            fix="Build in a new folder with an empty cache, then measure there.",
        )
    units = [unit for unit in units if unit not in missing]
    costs = {unit: recorded[f"build/{unit.output}"] for unit in units}
    headers = sum(row["cpu"] for row in ledger.compiled(build.layout, "header").values())
    ordinary = [unit for unit in units if costs[unit] < GIANT_SECONDS]
    pairs = _compile_both_ways(session, sampling.choose(ordinary, SAMPLE))
    # The machine may be busier or quieter now than it was during the build.
    pace = sum(pair.tuned for pair in pairs) / sum(costs[pair.unit] for pair in pairs)

    def whole(value: Callable[[Pair], float], family: str = "") -> float:
        return sum(
            mean(value(pair) for pair in pairs if pair.unit.family == name)
            * sum(unit.family == name for unit in ordinary)
            for name in ([family] if family else {pair.unit.family for pair in pairs})
        )

    def saved(pair: Pair) -> float:
        return pair.stock - pair.tuned

    yield f"{'Family':14}{'objects':>8}{'sampled':>8}{'stock s':>9}{'tuned s':>9}{'ratio':>7}"
    for name in sorted({pair.unit.family for pair in pairs}):
        members = [unit for unit in units if unit.family == name]
        tuned = pace * sum(costs[unit] for unit in members)
        stock, sampled = tuned + whole(saved, name), sum(p.unit.family == name for p in pairs)
        yield f"{name:14}{len(members):8}{sampled:8}{stock:9.0f}{tuned:9.0f}{stock / tuned:7.2f}"
    objects = pace * sum(costs.values())
    stock, tuned = objects + whole(saved), objects + pace * headers
    yield (
        f"Cold build: {stock / tuned:.2f} times less CPU ({stock / 60:.1f} min stock; "
        f"{tuned / 60:.1f} tuned, of which {pace * headers / 60:.1f} for headers), counting no "
        f"saving on the {len(units) - len(ordinary)} objects of {GIANT_SECONDS} s or more."
    )
    yield (
        f"Of the tuned CPU time, {whole(lambda pair: pair.launcher) / tuned:.1%} is the launcher's "
        f"and {whole(lambda pair: pair.ccache) / tuned:.1%} ccache's."
    )
    different = [pair.unit.output for pair in pairs if not pair.same_symbols]
    yield f"Same symbols as the stock twin: {len(pairs) - len(different)} of {len(pairs)}."
    yield from different


def _compile_both_ways(session: Session, sample: Sequence[Unit]) -> list[Pair]:
    build, layout = session.build, session.build.layout
    lock, empty_cache = selection.claim_folder(build), files.empty_folder(layout.scratch / "cache")
    since = ledger.end(layout)
    with (
        session.job("sample", layout.log("benchmark")) as job,
        sampling.workbench(build, job, empty_cache) as env,
    ):

        def both_ways(unit: Unit) -> Pair:
            twins = [layout.build / unit.twin(tuned=tuned) for tuned in (False, True)]
            for twin in twins:
                twin.parent.mkdir(parents=True, exist_ok=True)
            stock = _stock_seconds(build, unit, env)
            job.run(unit.command(tuned=True), cwd=layout.build, env=env)
            name = f"build/{unit.twin(tuned=True)}"
            row = next(row for row in ledger.rows(layout, since) if row["name"] == name)
            same = _symbols(twins[0]) == _symbols(twins[1])
            job.log(f"{unit.family} {unit.output}: {stock:.2f} s stock, {row['cpu']:.2f} s tuned")
            ccache = row["cpu"] - row["compiler_cpu"] - row["launcher_cpu"]
            return Pair(unit, stock, row["cpu"], row["launcher_cpu"], ccache, same)

        pairs = sampling.for_each(sample, both_ways, job, env)
    files.remove(layout.scratch)
    os.close(lock)
    return pairs


def _stock_seconds(build: Build, unit: Unit, env: Mapping[str, str]) -> float:
    command = [*unit.command(tuned=False), "-isystem", str(build.layout.prefix / "include")]
    compiler = subprocess.Popen(command, cwd=build.layout.build, env=env)
    _, compiler.returncode, usage = os.wait4(compiler.pid, 0)
    if compiler.returncode:
        raise RelightError(f"{unit.output} does not compile the stock way.")
    return usage.ru_utime + usage.ru_stime


def _symbols(path: Path) -> set[str]:
    """The external ones that it defines. Inline and template ones are weak, and left out."""
    if sys.platform == "darwin":
        lines = process.capture(["nm", "-gmU", path]).stdout.splitlines()
        return {line.split()[-1] for line in lines if " weak " not in line}
    lines = process.capture(["nm", "-gP", "--defined-only", path]).stdout.splitlines()
    return {name for name, kind, *_ in map(str.split, lines) if kind not in "WVu"}
