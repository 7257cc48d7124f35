"""The graph. Run as a script, this file is the `relight` command of its checkout.

    preflight ┬ toolchain → prepare-env ───────────────────────┐
              └ fetch-source → sync-submodules → apply-patches ┴→ configure-cmake → compile
                → bdist_wheel → build-<companion> … → verify

A stage's target is its stamp. Each `file_dep` has the name that the stamp records it by, and that
a rerun gives as its reason.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "tasks"))

if __name__ == "__main__":
    from relight.cli import main

    main()

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from relight.commands import COMMANDS
from relight.inputs.source.patches import patch_sha256
from relight.pipeline.graph import Action, Graph
from relight.stages.apply_patches import ApplyPatches
from relight.stages.base import Stage
from relight.stages.bdist_wheel import BdistWheel
from relight.stages.companion import Companion, companions_of
from relight.stages.compile import Compile
from relight.stages.configure_cmake import ConfigureCMake
from relight.stages.fetch_source import FetchSource
from relight.stages.hand_over import HandOver
from relight.stages.preflight import Preflight
from relight.stages.prepare_env import PrepareEnv
from relight.stages.step import FileDep
from relight.stages.sync_submodules import SyncSubmodules
from relight.stages.toolchain import FetchToolchain
from relight.stages.verify import Verify
from relight.workspace.facts import wheel_stage

Task = dict[str, Any]
graph = Graph.current

DOIT_CONFIG = {
    "default_tasks": ["verify"],
    "reporter": "error-only",  # The stages speak for themselves.
    "verbosity": 2,
    "num_process": 0,
    # Until the tasks are loaded; then the stamps take over. See commands/backend.py.
    "backend": "json",
    "dep_file": "",
}


def task__lock() -> Task:
    """Take the artifact folder, whatever the reporter"""
    begin, conclude = graph().action(graph().begin), graph().action(graph().conclude)
    return {**uncaptured(begin), "teardown": [conclude]}


def task_preflight() -> Task:
    return stage(Preflight(), task_dep=["_lock"])


def task_toolchain() -> Task:
    return stage(FetchToolchain(), task_dep=["preflight"])


def task_prepare_env() -> Task:
    return stage(PrepareEnv(), task_dep=["toolchain"])


def task_fetch_source() -> Task:
    return stage(FetchSource(), task_dep=["preflight"])


def task_sync_submodules() -> Task:
    file_dep = {"the fetched source": stamp("fetch-source")}
    return stage(SyncSubmodules(), task_dep=["fetch-source"], file_dep=file_dep)


def task_apply_patches() -> Task:
    file_dep = {"the submodules": stamp("sync-submodules")}
    for name, project in graph().build.variant.projects.items():
        for number, path in enumerate(project.patches, 1):
            file_dep[f"{name}'s patch {number}, {path.name},"] = patch(path)
    return stage(ApplyPatches(), task_dep=["sync-submodules"], file_dep=file_dep)


def task_configure_cmake() -> Task:
    file_dep = {"the environment": stamp("prepare-env"), "torch's source": patched("torch")}
    return stage(ConfigureCMake(), task_dep=["prepare-env", "apply-patches"], file_dep=file_dep)


def task_compile() -> Task:
    file_dep = {"the configuration": stamp("configure-cmake")}
    return stage(Compile(), task_dep=["configure-cmake"], file_dep=file_dep)


def task_bdist_wheel() -> Task:
    file_dep = {"the compiled torch": stamp("compile")}
    if graph().build.variant.torch.wheel:  # Then the two stages before have nothing to do.
        file_dep = {"the environment": stamp("prepare-env")}
    return stage(BdistWheel(), task_dep=["compile"], file_dep=file_dep)


def task_companions() -> Iterator[Task]:
    for name in companions_of(graph().build):
        file_dep = {"torch's wheel": wheel("torch")}
        yield stage(Companion(name), task_dep=["bdist_wheel"], file_dep=file_dep)


def task_verify() -> Task:
    if graph().verifies_an_install:
        return {**uncaptured(graph().command("verify", "verify_existing")), "doc": Verify.doc}
    projects = graph().build.variant.projects
    file_dep = {f"{name} wheel": wheel(name) for name in projects}
    last = HandOver() if graph().build.target.is_cross else Verify()
    return stage(last, task_dep=[*map(wheel_stage, projects)], file_dep=file_dep)


def task_the_rest() -> Iterator[Task]:
    """The cleaners, and the commands that are no stage"""
    yield {"basename": "clean", "name": None, "doc": "clean:<stage> or clean:all"}
    for name, step in graph().steps.items():
        yield cleaner(name, partial(graph().clean, step), f"Remove the outputs of {name}")
    yield cleaner("all", graph().clean_all, "Remove the wheels and all else but your own work")
    for name, doc in COMMANDS.items():
        yield {**uncaptured(graph().command(name)), "basename": name, "doc": doc}
    graph().complete()


def stage(it: Stage, task_dep: list[str], file_dep: Mapping[str, FileDep] = {}) -> Task:
    step = graph().add(it, task_dep, file_dep)
    clean = graph().action(partial(graph().clean, step), shown_as=f"clean:{it.name}")
    return {
        **uncaptured(graph().action(partial(graph().run, step))),
        "basename": it.name,
        "doc": it.doc,
        "task_dep": task_dep,
        "file_dep": [each.path for each in step.file_dep.values()],
        "targets": [step.build.stamps.path(it.name)] if step.applies else [],
        "uptodate": [graph().is_up_to_date(step)],
        "clean": [clean] if graph().is_cleaned_by_doit(step) else [],
    }


def cleaner(name: str, work: Callable[[], None], doc: str) -> Task:
    return {**uncaptured(graph().action(work)), "basename": "clean", "name": name, "doc": doc}


def uncaptured(action: Action) -> Task:
    return {"actions": [action], "io": {"capture": False}}


def stamp(name: str) -> FileDep:
    """Changes each time that the stage runs."""
    stamps = graph().build.stamps
    return FileDep(stamps.path(name), partial(stamps.run_of, name))


def patched(project: str) -> FileDep:
    """Changes only with the patched source."""
    build = graph().build
    return FileDep(build.stamps.path("apply-patches"), lambda: build.facts.patched(project).tree)


def wheel(project: str) -> FileDep:
    """Changes only with the wheel's bytes."""
    build = graph().build
    path = build.stamps.path(wheel_stage(project))
    return FileDep(path, lambda: build.facts.wheel(project).sha256)


def patch(path: Path) -> FileDep:
    """Stays the same however an editor saves it."""
    return FileDep(path, lambda: patch_sha256(path)[:16])
