"""Checks that unoptimised code stays out of the way: in the linked libraries, and in a profile."""

from __future__ import annotations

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
_STEPS = Path(__file__).with_name("steps.py")
_PROFILED_TURNS = 5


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
    """Run the benchmark's steps under perf, and name the cold objects that they pass through."""
    build, layout = subject.session.build, subject.session.build.layout
    if not shutil.which("perf"):
        yield "Profile: not measured without perf."
        return
    ranks = GraphPlan(str(layout.tools)).ranks
    cold, optimised = {}, set()
    for objects in _objects_by_library(build).values():
        for path, name, _ in _functions(build, objects, "WTt"):
            if ranks.get(path) == planning.COLD_CODE:
                cold[name] = path
            else:
                optimised.add(name)
    subject.doit()
    lock = selection.claim_folder(build)
    with subject.session.job("profile", layout.log("benchmark")) as job:
        python, data = clean_install(build, job), layout.scratch / "perf.data"
        record = ["perf", "record", "-q", "-e", "cpu-clock:u", "-o", str(data), str(python.python)]
        job.run([*record, _STEPS, str(_PROFILED_TURNS)], env=python.environment)
    script = ["perf", "script", "--no-demangle", "-F", "ip,sym", "-i", str(data)]
    samples = [line.split()[-1] for line in process.capture(script).stdout.splitlines() if line]
    files.remove(layout.scratch)
    os.close(lock)
    hits = Counter(cold[name] for name in samples if name in cold and name not in optimised)
    yield f"Profile: {hits.total() / len(samples):.2%} of {len(samples)} samples are in cold code."
    yield from (f"{count / len(samples):7.2%} {path}" for path, count in hits.most_common(_SHOWN))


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
