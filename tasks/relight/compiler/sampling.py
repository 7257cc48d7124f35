"""Compiles a seeded sample of torch's objects again, beside the real ones."""

from __future__ import annotations

import json
import random
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from relight.compiler import ninja
from relight.compiler.environment import compile_environment
from relight.compiler.tuning import tuning_of
from relight.launcher.families import first_match
from relight.launcher.plan import TWIN_FOLDER, GraphPlan
from relight.system import files
from relight.system.job import Job, Progress
from relight.workspace.build import Build

T = TypeVar("T")
SEED = 0
_FOLDERS = (TWIN_FOLDER, "sample-stock/")


@dataclass(frozen=True)
class Unit:
    """One object. Paths are from the build folder."""

    output: str
    family: str
    words: tuple[str, ...]
    batch: tuple[str, ...] = ()
    """The outputs of its unity batch, if it is in one. Only the first of them holds any code."""

    @property
    def is_empty(self) -> bool:
        return self.output in self.batch[1:]

    def command(self, *, tuned: bool) -> list[str]:
        words = self.words if tuned else self.words[2:]  # Without the launcher and its digest.
        renamed = {self.output + end: self.twin(tuned=tuned) + end for end in ("", ".d")}
        return [renamed.get(word, word) for word in words]

    def twin(self, *, tuned: bool) -> str:
        return f"{_FOLDERS[not tuned]}{self.output}"


def all_units(build: Build) -> list[Unit]:
    wanted, patterns = ninja.all_objects(build.layout), tuning_of(build.variant).patterns
    batches = GraphPlan(str(build.layout.tools)).batches.values()
    batch_of = {output: tuple(batch) for batch in batches for output in batch}
    units = [
        Unit(
            entry["output"],
            first_match(name, patterns) or "other",
            tuple(shlex.split(command)),
            batch_of.get(entry["output"], ()),
        )
        for entry in json.loads(ninja.ask(build.layout, "-t", "compdb"))
        if (name := f"build/{entry['output']}") in wanted
        and " --inputs=" in (command := entry["command"])
    ]
    return sorted(units, key=lambda unit: unit.output)


def choose(units: Sequence[Unit], count: int) -> list[Unit]:
    """Draw a sample with one object of each family, and the rest in proportion to their sizes."""
    shuffled = random.Random(SEED).sample(units, len(units))
    families: dict[str, list[Unit]] = {}
    for unit in shuffled:
        families.setdefault(unit.family, []).append(unit)
    turns = {
        unit: position / len(members)
        for members in families.values()
        for position, unit in enumerate(members)
    }
    return sorted(shuffled, key=turns.__getitem__)[:count]


@contextmanager
def workbench(build: Build, job: Job, cache: Path | None) -> Iterator[dict[str, str]]:
    """Yield an environment for compiling objects again locally, and delete those afterwards."""
    settings = replace(build.settings, cache=cache, remote_cache=None, hosts=None)
    try:
        yield compile_environment(Build(build.variant, settings), job, "torch")
    finally:
        files.remove(*(build.layout.build / folder for folder in _FOLDERS))


def for_each(
    sample: Sequence[Unit], work: Callable[[Unit], T], job: Job, env: Mapping[str, str]
) -> list[T]:
    results: list[T] = []
    with job.threads(int(env["MAX_JOBS"])) as pool:
        for result in pool.map(work, sample):
            results.append(result)
            job.screen.progress(Progress(len(results), len(sample), "sampled objects"))
    return results


def recompile_sample(build: Build, job: Job, count: int) -> list[tuple[str, bool]]:
    """Compile a sample with no cache, and tell whether each object has the build's own bytes."""
    folder = build.layout.build
    with workbench(build, job, None) as env:

        def compare(unit: Unit) -> tuple[str, bool]:
            twin = folder / unit.twin(tuned=True)
            twin.parent.mkdir(parents=True, exist_ok=True)
            job.run(unit.command(tuned=True), cwd=folder, env=env)
            return unit.output, files.sha256(twin) == files.sha256(folder / unit.output)

        units = [unit for unit in all_units(build) if not unit.is_empty]
        return for_each(choose(units, count), compare, job, env)
