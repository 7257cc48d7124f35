"""The graph. Run as a script, this file is the `relight` command of its checkout.

    preflight ┬ toolchain → prepare-env ───────────────────────┐
              └ fetch-source → sync-submodules → apply-patches ┴→ configure-cmake → smoke
                → compile → bdist_wheel → build-<companion> … → verify

A stage's target is its stamp. Each `file_dep` has the name that the stamp records it by, and that
a rerun gives as its reason.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "tasks"))

if __name__ == "__main__":
    from relight.cli import main

    main()
elif "relight.cli" not in sys.modules:  # Loaded by plain doit.
    from doit import get_initial_workdir

    from relight.system.invocation import hand_over_unless_installed

    hand_over_unless_installed(Path(__file__).resolve().parent, get_initial_workdir())

    from relight.cli import answer_if_help

    answer_if_help(sys.argv[1:])

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from relight.commands import COMMANDS, run_command
from relight.inputs.source.patches import patch_sha256
from relight.pipeline.adapter import Action, StageTask
from relight.pipeline.graph import FileDeps, Graph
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
from relight.stages.smoke import Smoke
from relight.stages.step import FileDep
from relight.stages.sync_submodules import SyncSubmodules
from relight.stages.toolchain import FetchToolchain
from relight.stages.verify import Verify
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage

Task = dict[str, Any] | StageTask
graph = Graph.current

DOIT_CONFIG = {
    "default_tasks": ["verify"],
    "reporter": "error-only",  # The stages print their own progress.
    "verbosity": 2,
    "num_process": 0,
    # Until the tasks are loaded; then the stamps take over. See pipeline/adapter.py.
    "backend": "json",
    "dep_file": "",
}


def task_commands() -> Iterator[Task]:
    """The commands that are no stage"""
    for name, command in COMMANDS.items():
        action = graph().add_command(name, partial(run_command, name))
        yield {**uncaptured(action), "basename": name, "doc": command.summary}
    if graph().session.settings.using:
        of_an_install = partial(run_command, "verify", function="verify_existing")
        action = graph().add_command("verify", of_an_install)
        yield {**uncaptured(action), "basename": "verify", "doc": Verify.doc}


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
    def file_dep(build: Build) -> dict[str, FileDep]:
        return {"the fetched source": stamp(build, "fetch-source")}

    return stage(SyncSubmodules(), task_dep=["fetch-source"], file_dep=file_dep)


def task_apply_patches() -> Task:
    def file_dep(build: Build) -> dict[str, FileDep]:
        return {"the submodules": stamp(build, "sync-submodules")} | {
            f"{name}'s patch {number}, {path.name},": patch(path)
            for name, project in build.variant.projects.items()
            for number, path in enumerate(project.patches, 1)
        }

    return stage(ApplyPatches(), task_dep=["sync-submodules"], file_dep=file_dep)


def task_configure_cmake() -> Task:
    def file_dep(build: Build) -> dict[str, FileDep]:
        environment = stamp(build, "prepare-env")
        return {"the environment": environment, "torch's source": patched(build, "torch")}

    return stage(ConfigureCMake(), task_dep=["prepare-env", "apply-patches"], file_dep=file_dep)


def task_smoke() -> Task:
    smoke = Smoke(is_named=graph().is_named("smoke"))
    return stage(smoke, task_dep=["configure-cmake"], file_dep=configuration)


def task_compile() -> Task:
    return stage(Compile(), task_dep=["smoke"], file_dep=configuration)


def task_bdist_wheel() -> Task:
    def file_dep(build: Build) -> dict[str, FileDep]:
        if build.variant.torch.wheel:  # Then the stages before have nothing to do.
            return {"the environment": stamp(build, "prepare-env")}
        return {"the compiled torch": stamp(build, "compile")}

    return stage(BdistWheel(), task_dep=["compile"], file_dep=file_dep)


def task_companions() -> Iterator[Task]:
    def file_dep(build: Build) -> dict[str, FileDep]:
        return {"torch's wheel": wheel(build, "torch")}

    for name in companions_of(graph().build_if_needed):
        yield stage(Companion(name), task_dep=["bdist_wheel"], file_dep=file_dep)


def task_last_stage() -> Iterator[Task]:
    def file_dep(build: Build) -> dict[str, FileDep]:
        return {f"{name} wheel": wheel(build, name) for name in build.variant.projects}

    if not graph().session.settings.using:
        build = graph().build_if_needed
        last = HandOver() if build and build.target.is_cross else Verify()
        projects = build.variant.projects if build else ["torch"]
        yield stage(last, task_dep=[*map(wheel_stage, projects)], file_dep=file_dep)


def task_cleaners() -> Iterator[Task]:
    yield {"basename": "clean", "name": None, "doc": "clean:<stage> or clean:all"}
    for name in graph().stages:
        yield cleaner(name, partial(graph().clean, name), f"Remove what {name} made")
    yield cleaner("all", graph().clean_all, "Remove everything but your own work")
    graph().complete(["clean", "clean:all", *(f"clean:{name}" for name in graph().stages)])


def stage(it: Stage, task_dep: list[str], file_dep: FileDeps = lambda _: {}) -> Task:
    step = graph().add(it, task_dep, file_dep)
    if step is None:  # With no build, the task is only there to be listed.
        return StageTask(it.name, None, doc=it.doc, task_dep=task_dep)
    clean = graph().action(partial(graph().clean, it.name), shown_as=f"clean:{it.name}")
    return StageTask(
        it.name,
        **uncaptured(graph().action(partial(graph().run, step))),
        doc=it.doc,
        task_dep=task_dep,
        file_dep=[each.path for each in step.file_dep.values()],
        targets=[step.build.stamps.path(it.name)] if step.applies else [],
        uptodate=[graph().is_up_to_date(step)],
        clean=[clean] if graph().is_cleaned_by_doit(step) else [],
    )


def cleaner(name: str, work: Callable[[], None], doc: str) -> Task:
    return {**uncaptured(graph().action(work)), "basename": "clean", "name": name, "doc": doc}


def uncaptured(action: Action) -> dict[str, Any]:
    return {"actions": [action], "io": {"capture": False}}


def stamp(build: Build, name: str) -> FileDep:
    """Changes each time that the stage runs."""
    return FileDep(build.stamps.path(name), partial(build.stamps.run_of, name))


def configuration(build: Build) -> dict[str, FileDep]:
    return {"the configuration": stamp(build, "configure-cmake")}


def patched(build: Build, project: str) -> FileDep:
    """Changes only with the patched source."""
    return FileDep(build.stamps.path("apply-patches"), lambda: build.facts.patched(project).tree)


def wheel(build: Build, project: str) -> FileDep:
    """Changes only with the wheel's bytes."""
    path = build.stamps.path(wheel_stage(project))
    return FileDep(path, lambda: build.facts.wheel(project).sha256)


def patch(path: Path) -> FileDep:
    """Stays the same however an editor saves it."""
    return FileDep(path, lambda: patch_sha256(path)[:16])
