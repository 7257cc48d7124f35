"""Checks that unoptimised code stays out of the way: in the linked libraries, and in a profile."""

from __future__ import annotations

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from relight.compiler import cmake, planning
from relight.compiler.graph import read_edges
from relight.launcher.plan import GraphPlan
from relight.system import files, process
from relight.verify.interpreter import clean_install
from relight.workspace import selection
from relight.workspace.build import Build
from subject import Subject

_SHOWN = 10
_SHARE_WORTH_NAMING = 0.001
_STEPS = Path(__file__).with_name("steps.py")
_PROFILED_SECONDS = 4


def kept_copies(subject: Subject) -> Iterator[str]:
    """Tell by its size which object's copy of each inline function a library kept."""
    build = subject.session.build
    if build.target.is_mac:
        yield "Kept copies: not checked for a Mac, whose symbols have no size."
        return
    ranks, slow, unportable, shared = GraphPlan(str(build.layout.tools)).ranks, [], [], 0
    for library, objects in _objects_by_library(build).items():
        copies: dict[str, set[tuple[int, int]]] = {}
        for path, name, size in _functions(build, objects, "W"):
            copies.setdefault(name, set()).add((ranks.get(path, planning.OPTIMISED), size))
        for _, name, size in _functions(build, [library], "WTt"):
            defined_by = {rank for rank, _ in copies.get(name, ())}
            kept = {rank for rank, its_size in copies.get(name, ()) if its_size == size}
            shared += planning.COLD_CODE in defined_by and len(defined_by) > 1
            if kept == {planning.COLD_CODE} and defined_by != kept:
                slow.append(f"slow in {library}: {name}")
            if kept == {planning.NEWER_CPU} and defined_by != kept:
                unportable.append(f"needs a newer CPU in {library}: {name}")
    yield f"Of {shared} functions in both cold and other objects, {len(slow)} kept the cold copy."
    yield f"Functions that any CPU may call, but whose copy needs a newer one: {len(unportable)}."
    yield from slow[:_SHOWN] + unportable[:_SHOWN]


def profile(subject: Subject) -> Iterator[str]:
    """Find each step's share of time in less optimised code. It can have lost no more than that."""
    if not shutil.which("perf"):
        yield "Profile: not measured without perf."
        return
    subject.doit()
    slow = _only_in_less_optimised_objects(subject.session.build)
    for step, samples in _samples_by_step(subject).items():
        hits = Counter(slow[name] for name in samples if name in slow)
        share = hits.total() / len(samples)
        yield f"{step}: {share:.2%} of {len(samples)} samples are in cold or light code."
        for path, count in hits.most_common(_SHOWN):
            if count > _SHARE_WORTH_NAMING * len(samples):
                yield f"{count / len(samples):9.2%} {path}"


def _only_in_less_optimised_objects(build: Build) -> dict[str, str]:
    """Name the object of each function whose linked copy is cold or light."""
    ranks = GraphPlan(str(build.layout.tools)).ranks
    slow, optimised = {}, set()
    for objects in _objects_by_library(build).values():
        for path, name, _ in _functions(build, objects, "WT"):
            rank = ranks.get(path, planning.OPTIMISED)
            if rank == planning.OPTIMISED:
                optimised.add(name)
            elif rank != planning.NEWER_CPU:
                slow[name] = path
        # Each CPU level has its own local functions under the same names, and the newest runs.
        for path, name, _ in _functions(build, objects, "t"):
            if ranks.get(path) in (planning.LIGHT_CODE, planning.COLD_CODE):
                slow[name] = path
            else:
                optimised.add(name)
    return {name: path for name, path in slow.items() if name not in optimised}


def _samples_by_step(subject: Subject) -> dict[str, list[str]]:
    """Run the steps under perf, and list the function of every sample."""
    build, layout = subject.session.build, subject.session.build.layout
    lock, data = selection.claim_folder(build), str(layout.scratch / "perf.data")
    printed: list[str] = []
    with subject.session.job("profile", layout.log("benchmark")) as job:
        # One thread, or those that only wait would take a share of the samples.
        python = clean_install(build, job).setting(OMP_NUM_THREADS="1")
        record = ["perf", "record", "-q", "-k", "monotonic", "-e", "cpu-clock:u", "-o", data]
        steps = [str(python.python), str(_STEPS), str(_PROFILED_SECONDS)]
        job.run([*record, *steps], env=python.environment, on_line=printed.append)
    script = process.capture(["perf", "script", "--no-demangle", "-F", "time,ip,sym", "-i", data])
    rows = map(str.split, script.stdout.splitlines())
    samples = [(float(row[0].rstrip(":")), row[-1]) for row in rows if row]
    files.remove(layout.scratch)
    os.close(lock)
    spans = [json.loads(line) for line in printed if line.startswith("{")]
    return {
        span["step"]: [name for time, name in samples if span["start"] <= time < span["end"]]
        for span in spans
    }


def _objects_by_library(build: Build) -> dict[str, list[str]]:
    """List each link's objects, with the members of the archives that it names."""
    edges = read_edges(build.layout.build)
    archives = [edge for edge in edges if edge.is_archive]
    return {
        link.output: link.inputs
        + [name for each in archives if planning.takes(link, each) for name in each.inputs]
        for link in edges
        if link.is_link and (build.layout.build / link.output).is_file()
    }


def _functions(build: Build, paths: Sequence[str], kinds: str) -> Iterator[tuple[str, str, int]]:
    """Yield the file, name and size of each defined symbol of these kinds."""
    nm = cmake.read_cache(build.layout.build)["CMAKE_NM"]
    for path in paths:
        command = [nm, "-P", "--defined-only", path]
        for line in process.capture(command, cwd=build.layout.build).stdout.splitlines():
            name, kind, _, size, *_ = *line.split(), "0"
            if kind in kinds:
                yield path, name, int(size, 16)
