"""Choosing the objects that the smoke test compiles for real, and compiling them."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from relight.compiler import dependencies, ninja, object_log, repair
from relight.compiler.backends import backend_of
from relight.compiler.deadline import Deadline
from relight.compiler.environment import compile_environment
from relight.compiler.estimate import typical_costs
from relight.compiler.sampling import all_units
from relight.compiler.tuning import tuning_of
from relight.inputs.source.edits import edits_of, scan
from relight.inputs.source.patches import read_patch
from relight.inputs.source.timestamps import building
from relight.launcher.command import Command
from relight.launcher.families import matches
from relight.launcher.plan import GraphPlan
from relight.system.job import Job, Progress
from relight.system.text import counted
from relight.workspace.build import Build
from relight.workspace.layout import Layout
from relight.workspace.state import SmokeObjects

_SECONDS_FOR_CHANGED_FILES = 420
"""The most that patched and edited files may add, on the scale of the tuning's `seconds`."""
_TYPICAL_SOURCE_BYTES = 3000
"""Much smaller files are often empty on this platform, and larger ones are slow."""
_LARGEST_SHARE = 0.25
"""Of all objects, how many one target may wait for. protoc alone is a tenth of them."""
_HEADER_SUFFIXES = (".h", ".hpp", ".cuh", ".inl", ".inc")
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*(?:include|import)[ \t]*[<"]([^>"\n]+)', re.MULTILINE)
_PATCHED_FILE = re.compile(rb"^\+\+\+ (?:b/)?([^\t\r\n]+)", re.MULTILINE)
_UNUSUAL_OPTION = re.compile(r"-(?![DIUW]|isystem)")
"""Any but a macro, a folder or a warning, which differ in every target and fail in none."""
_STEP = re.compile(r"\[(\d+)/(\d+)\] ")


@dataclass(frozen=True)
class PlannedObject:
    """An object that the compile will make."""

    output: str
    """Its path from the build folder."""
    family: str
    sources: tuple[str, ...]
    """Absolute paths: the files of its batch, and any source files that they include."""
    seconds: float
    options: frozenset[str] = frozenset()

    @property
    def language(self) -> str:
        return os.path.splitext(self.sources[0])[1].replace(".cc", ".cpp").replace(".cxx", ".cpp")

    @property
    def tries(self) -> set[tuple[str, str]]:
        """What compiling it puts to the test."""
        return {(self.language, each) for each in (self.family, *self.options)}


@dataclass(frozen=True)
class Sample:
    """The objects that are not stubs, by their paths from the build folder."""

    compiled: frozenset[str]
    """In the real build folder: the chosen ones, and those of the code generators."""
    postponed: frozenset[str]
    """Chosen, but ninja would make much else first. They are compiled in the copy."""
    sources: Mapping[str, tuple[str, ...]]
    """The sources of every object, stubs included."""


def compile_sample(build: Build, job: Job) -> Sample:
    """Run the code generators and compile the sample, in the real build folder."""
    layout = build.layout
    env = compile_environment(build, job, "torch")
    objects = planned_objects(build)
    chosen = [each.output for each in choose(build, job, objects)]
    wanted = [*chosen, *_generators(layout)]
    total = len(ninja.all_objects(layout))
    far = _out_of_reach(layout, wanted, total)
    targets, postponed = [name for name in wanted if name not in far], far.intersection(chosen)
    compiled = {name for name in (*targets, *_needs(layout, targets)) if name.endswith(".o")}
    job.note(
        f"Compiling {len(compiled | postponed):,} of {total:,} objects, for the sample "
        "and the code generators. The others get stubs, in a copy of the folder."
    )
    earlier = layout.state.smoke_objects.read() or SmokeObjects([])
    layout.state.smoke_objects.write(SmokeObjects(sorted({*earlier.objects, *compiled})))
    if not build.stamps.read("compile"):
        object_log.mark(layout)  # The sample counts in the compile's statistics.
    if targets:
        with (
            building(build, "torch", job, is_long=True),
            repair.watching(layout, layout.build, job),
            dependencies.following(build, "torch", job, env),
        ):
            run_ninja(build, job, env, targets)
    sources = {each.output: each.sources for each in objects}
    return Sample(frozenset(compiled), frozenset(postponed), sources)


def run_ninja(build: Build, job: Job, env: Mapping[str, str], targets: list[str]) -> None:
    def show(line: str) -> None:
        if counts := _STEP.match(line):
            job.screen.progress(Progress(int(counts[1]), int(counts[2]), "steps"))

    with Deadline(build.layout, job) as tick:
        ninja.make(build, job, env, targets, on_line=show, on_tick=tick)


def planned_objects(build: Build) -> list[PlannedObject]:
    """List the objects that will hold code. A batch of files counts as its first object."""
    folder, units = build.layout.build, all_units(build)
    seconds = typical_costs(tuning_of(build.variant), GraphPlan(str(build.layout.tools)))
    sources = {
        unit.output: _with_included_sources(os.path.normpath(folder / source), folder)
        for unit in units
        if (source := Command(list(unit.words)).source)
    }
    return [
        PlannedObject(
            unit.output,
            unit.family,
            tuple(path for name in unit.batch or [unit.output] for path in sources.get(name, ())),
            seconds(f"build/{unit.output}"),
            frozenset(filter(_UNUSUAL_OPTION.match, unit.words)),
        )
        for unit in units
        if unit.output in sources and not unit.is_empty
    ]


def choose(build: Build, job: Job, objects: list[PlannedObject]) -> list[PlannedObject]:
    """Choose the tuning's `first`, changed files, and each language's families and options."""
    by_cost = sorted(objects, key=_cost)
    patterns = tuning_of(build.variant).first
    chosen = [each for each in by_cost if any(matches(p, each.output) for p in patterns)]
    chosen += _for_changed_files(build, job, by_cost)
    tried = {trait for each in chosen for trait in each.tries}
    for each in by_cost:
        if not each.tries <= tried:
            tried |= each.tries
            chosen.append(each)
    return list(dict.fromkeys(chosen))


def changed_files(build: Build, project: str) -> set[str]:
    """Return the files that a patch or the user has changed, from the top of the source."""
    patched = {
        os.fsdecode(name)
        for patch in build.variant.projects[project].patches
        for name in _PATCHED_FILE.findall(read_patch(patch))
    }
    source = build.layout.source(project)
    return {n for n in (*patched, *edits_of(build, project).files) if (source / n).is_file()}


def _cost(planned: PlannedObject) -> tuple[float, int]:
    size = sum(os.path.getsize(path) for path in planned.sources if os.path.exists(path))
    return planned.seconds, abs(size - _TYPICAL_SOURCE_BYTES)


def _for_changed_files(build: Build, job: Job, by_cost: list[PlannedObject]) -> list[PlannedObject]:
    """Choose the cheapest object that compiles each changed file, or that includes it."""
    top = build.layout.source("torch")
    changed = sorted(str(top / name) for name in changed_files(build, "torch"))
    cheapest = {source: each for each in reversed(by_cost) for source in each.sources}
    found = [cheapest[path] for path in changed if path in cheapest]
    if headers := [path for path in changed if path.endswith(_HEADER_SUFFIXES)]:
        tracked = (str(top / name) for name in scan(build, "torch").sources)
        includes = _Includes([*cheapest, *(p for p in tracked if p.endswith(_HEADER_SUFFIXES))])
        for header in headers:
            for includers in includes.outwards_from(header):
                if users := [cheapest[path] for path in includers if path in cheapest]:
                    found.append(min(users, key=lambda each: (each not in found, _cost(each))))
                    break
    affordable, seconds = [], 0.0
    found = sorted(dict.fromkeys(found), key=_cost)
    for each in found:
        seconds += each.seconds
        if seconds <= _SECONDS_FOR_CHANGED_FILES:
            affordable.append(each)
    if left := len(found) - len(affordable):
        job.note(f"Too many files are patched to try them all: {counted(left, 'object')} left out.")
    return affordable


class _Includes:
    """Which files include which, judged by the text of their #include lines."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in filter(os.path.isfile, paths):
            for written in map(os.fsdecode, _INCLUDE.findall(Path(path).read_bytes())):
                self._by_name[os.path.basename(written)].append((path, written))

    def outwards_from(self, header: str) -> Iterator[list[str]]:
        """Yield the files that include the header, then those that include these, and so on."""
        seen, level = {header}, [header]
        while level := sorted({each for path in level for each in self._includers(path)} - seen):
            seen.update(level)
            yield level

    def _includers(self, header: str) -> Iterator[str]:
        for path, written in self._by_name[os.path.basename(header)]:
            beside = os.path.normpath(os.path.join(os.path.dirname(path), written))
            if header == beside or (header.endswith(f"/{written}") and not os.path.exists(beside)):
                yield path


def _with_included_sources(source: str, build_folder: Path) -> tuple[str, ...]:
    """Add the sources that a generated file includes, such as a kernel for one CPU level."""
    if not source.startswith(f"{build_folder}/") or not os.path.isfile(source):
        return (source,)
    written = map(os.fsdecode, _INCLUDE.findall(Path(source).read_bytes()))
    paths = (os.path.normpath(os.path.join(os.path.dirname(source), name)) for name in written)
    included = [p for p in paths if not p.endswith(_HEADER_SUFFIXES) and os.path.isfile(p)]
    return (source, *(each for p in included for each in _with_included_sources(p, build_folder)))


def _generators(layout: Layout) -> list[str]:
    """Return the programs that the build makes and then runs, such as protoc."""
    rules = ninja.ask(layout, "-t", "targets", "all").splitlines()
    programs = {line.rpartition(": ")[0] for line in rules if "_EXECUTABLE_LINKER" in line}
    wanted = set(_needs(layout, [backend_of(layout, "torch").ninja_target]))
    steps = json.loads(ninja.ask(layout, "-t", "compdb", "CUSTOM_COMMAND") or "[]")
    commands = " ".join({step["command"] for step in steps if step["output"] in wanted})
    return sorted(name for name in programs & wanted if name in commands)


def _out_of_reach(layout: Layout, targets: Collection[str], total: int) -> set[str]:
    """Return those that ninja makes only after much of the build, such as a whole library."""

    def are_far(names: Collection[str]) -> bool:
        return sum(name.endswith(".o") for name in _needs(layout, names)) > total * _LARGEST_SHARE

    return {name for name in targets if are_far([name])} if are_far(targets) else set()


def _needs(layout: Layout, targets: Collection[str]) -> list[str]:
    """Return every file that these targets are made from, directly or not."""
    lines = ninja.ask(layout, "-t", "inputs", *targets).splitlines() if targets else []
    return [shlex.split(line)[0] if line.startswith("'") else line for line in lines]
