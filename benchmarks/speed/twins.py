"""Compiles sampled objects the stock way and the tuned way, one after the other."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from relight.compiler import cmake, object_log, sampling
from relight.compiler.sampling import Unit
from relight.launcher import nvcc
from relight.launcher.command import Command
from relight.launcher.settings import SETTINGS, LauncherSettings
from relight.system import files, process
from relight.system.errors import RelightError
from relight.workspace import selection
from relight.workspace.build import Build
from subject import Subject

HEADING = f"{'Family':20}{'objects':>8}{'sampled':>8}{'stock s':>9}{'tuned s':>9}{'ratio':>7}"


@dataclass(frozen=True)
class Pair:
    """An object's CPU seconds both ways. A member of a batch has an equal share of its cost."""

    stock: float
    tuned: float = 0
    same_symbols: bool | None = None
    """None if they were not compared."""


def compile_both_ways(
    subject: Subject,
    sample: Sequence[Unit],
    only_stock: Collection[Unit] = (),
    only_tuned: Collection[Unit] = (),
) -> dict[Unit, Pair]:
    session = subject.session
    build, layout = session.build, session.build.layout
    lock, empty_cache = selection.claim_folder(build), files.empty_folder(layout.scratch / "cache")
    since = object_log.end(layout)
    with (
        session.job("sample", layout.log("benchmark")) as job,
        sampling.workbench(build, job, empty_cache) as env,
    ):
        units = {unit.output: unit for unit in sampling.all_units(build)}
        turn = threading.Lock()

        @cache
        def tuned_seconds(unit: Unit) -> float:
            (layout.build / unit.twin(tuned=True)).parent.mkdir(parents=True, exist_ok=True)
            job.run(unit.command(tuned=True), cwd=layout.build, env=env)
            name = f"build/{unit.twin(tuned=True)}"
            return float(
                next(r["cpu"] for r in object_log.rows(layout, since) if r["name"] == name)
            )

        def both_ways(unit: Unit) -> Pair:
            if unit in only_tuned:
                return Pair(0, tuned_seconds(unit))
            stock = stock_seconds(build, unit, env, subject.stock_gcc)
            job.log(f"{unit.family} {unit.output}: {stock:.2f} s stock")
            if unit in only_stock:
                return Pair(stock)
            holder = units[unit.batch[0]] if unit.batch else unit
            with turn if unit.batch else nullcontext():  # Two members may be in the sample.
                tuned = tuned_seconds(holder) / max(len(unit.batch), 1)
            if subject.stock_gcc:
                return Pair(stock, tuned)
            wanted = _symbols(build, layout.build / unit.twin(tuned=False))
            found = _symbols(build, layout.build / holder.twin(tuned=True))
            return Pair(stock, tuned, wanted <= found if unit.batch else wanted == found)

        pairs = sampling.for_each(sample, both_ways, job, env)
    files.remove(layout.scratch)
    os.close(lock)
    return dict(zip(sample, pairs, strict=True))


def row(name: str, objects: int, sampled: int, stock: float, tuned: float) -> str:
    ratio = f"{stock / tuned:7.2f}" if tuned else ""
    return f"{name:20}{objects:8}{sampled:8}{stock:9.0f}{tuned:9.0f}{ratio}"


def report_symbols(pairs: Mapping[Unit, Pair]) -> Iterator[str]:
    same = [unit for unit, pair in pairs.items() if pair.same_symbols]
    different = [unit.output for unit, pair in pairs.items() if pair.same_symbols is False]
    if same or different:
        yield f"Same symbols as the stock twin: {len(same)} of {len(same) + len(different)}."
    yield from different


def stock_seconds(build: Build, unit: Unit, env: Mapping[str, str], gcc: str) -> float:
    (build.layout.build / unit.twin(tuned=False)).parent.mkdir(parents=True, exist_ok=True)
    command = [*unit.command(tuned=False), "-isystem", str(build.layout.prefix / "include")]
    if Command(command).is_nvcc:  # Or its host compiler may refuse CXX's warning options.
        command = nvcc.adapt(LauncherSettings(str(build.layout.tools / SETTINGS)), command)
    elif gcc:
        command = _for_gcc(gcc, command)
    compiler = subprocess.Popen(command, cwd=build.layout.build, env=env)
    _, compiler.returncode, usage = os.wait4(compiler.pid, 0)
    if compiler.returncode:
        raise RelightError(f"{unit.output} does not compile the stock way.")
    return usage.ru_utime + usage.ru_stime


def _for_gcc(gcc: str, command: Sequence[str]) -> list[str]:
    """Turn clang's command into gcc's, in which no warning is an error."""
    words = [
        word.replace("-fopenmp=libomp", "-fopenmp")
        for before, word in pairwise(command)
        if "-mllvm" not in (before, word) and not word.startswith("-Werror")
    ]
    known = [w for w in words if not w.startswith(("-f", "-W", "-Q")) or _accepts(gcc, w)]
    language = ["-x", "c"] * any(word.endswith(".c") for word in words)  # g++ would read it as C++.
    return [gcc, *language, *known]


@cache
def _accepts(gcc: str, option: str) -> bool:
    return process.capture([gcc, option, "-x", "c++", "-c", "-fsyntax-only", os.devnull]).ok


def _symbols(build: Build, path: Path) -> set[str]:
    """List the external symbols that an object defines, without weak ones such as inlines."""
    nm = cmake.read_cache(build.layout.build)["CMAKE_NM"]
    if build.target.os == "macos":
        lines = process.capture([nm, "-gmU", path]).stdout.splitlines()
        return {line.split()[-1] for line in lines if " weak " not in line}
    lines = process.capture([nm, "-gP", "--defined-only", path]).stdout.splitlines()
    strong = {name for name, kind, *_ in map(str.split, lines) if kind not in "WVu"}
    # nvcc exports an anonymous namespace, under a name that has its process ID.
    return {name for name in strong if "_GLOBAL__N_" not in name}
