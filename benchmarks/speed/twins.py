"""Compiling sampled objects the stock way and the tuned way, one after the other."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from relight.compiler import cmake, object_log, sampling
from relight.compiler.sampling import Unit
from relight.launcher import nvcc
from relight.launcher.command import Command
from relight.launcher.settings import SETTINGS, Settings
from relight.pipeline.session import Session
from relight.system import files, process
from relight.system.errors import RelightError
from relight.workspace import selection
from relight.workspace.build import Build

HEADING = f"{'Family':20}{'objects':>8}{'sampled':>8}{'stock s':>9}{'tuned s':>9}{'ratio':>7}"


@dataclass(frozen=True)
class Pair:
    stock: float
    tuned: float
    launcher: float
    ccache: float
    """Both are part of `tuned`."""
    same_symbols: bool


def compile_both_ways(session: Session, sample: Sequence[Unit]) -> dict[Unit, Pair]:
    build, layout = session.build, session.build.layout
    lock, empty_cache = selection.claim_folder(build), files.empty_folder(layout.scratch / "cache")
    since = object_log.end(layout)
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
            row = next(row for row in object_log.rows(layout, since) if row["name"] == name)
            same = _symbols(build, twins[0]) == _symbols(build, twins[1])
            job.log(f"{unit.family} {unit.output}: {stock:.2f} s stock, {row['cpu']:.2f} s tuned")
            ccache = row["cpu"] - row["compiler_cpu"] - row["launcher_cpu"]
            return Pair(stock, row["cpu"], row["launcher_cpu"], ccache, same)

        pairs = sampling.for_each(sample, both_ways, job, env)
    files.remove(layout.scratch)
    os.close(lock)
    return dict(zip(sample, pairs, strict=True))


def row(name: str, objects: int, sampled: int, stock: float, tuned: float) -> str:
    return f"{name:20}{objects:8}{sampled:8}{stock:9.0f}{tuned:9.0f}{stock / tuned:7.2f}"


def report_symbols(pairs: Mapping[Unit, Pair]) -> Iterator[str]:
    different = [unit.output for unit, pair in pairs.items() if not pair.same_symbols]
    yield f"Same symbols as the stock twin: {len(pairs) - len(different)} of {len(pairs)}."
    yield from different


def _stock_seconds(build: Build, unit: Unit, env: Mapping[str, str]) -> float:
    command = [*unit.command(tuned=False), "-isystem", str(build.layout.prefix / "include")]
    if Command(command).is_nvcc:  # Or its host compiler may refuse CXX's warning options.
        command = nvcc.adapt(Settings(str(build.layout.tools / SETTINGS)), command)
    compiler = subprocess.Popen(command, cwd=build.layout.build, env=env)
    _, compiler.returncode, usage = os.wait4(compiler.pid, 0)
    if compiler.returncode:
        raise RelightError(f"{unit.output} does not compile the stock way.")
    return usage.ru_utime + usage.ru_stime


def _symbols(build: Build, path: Path) -> set[str]:
    """The external ones that it defines. Inline and template ones are weak, and left out."""
    nm = cmake.read_cache(build.layout.build)["CMAKE_NM"]
    if build.target.os == "macos":
        lines = process.capture([nm, "-gmU", path]).stdout.splitlines()
        return {line.split()[-1] for line in lines if " weak " not in line}
    lines = process.capture([nm, "-gP", "--defined-only", path]).stdout.splitlines()
    strong = {name for name, kind, *_ in map(str.split, lines) if kind not in "WVu"}
    # nvcc exports an anonymous namespace, under a name that has its process ID.
    return {name for name in strong if "_GLOBAL__N_" not in name}
