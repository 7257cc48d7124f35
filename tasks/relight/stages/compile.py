"""Compile torch with ninja."""

from __future__ import annotations

from dataclasses import replace

from relight.compiler import cpu_target, mangling
from relight.inputs.source.edits import edits_input, edits_of
from relight.inputs.source.timestamps import building, changing_generated_files, mark_as_generated
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.workspace import kept_config
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs


class Compile(Stage):
    name = "compile"
    doc = "Compile torch; run it again to carry on"
    if_it_does_not_apply = "Its torch comes from a wheel. Remove `torch.wheel` to compile one."

    def applies(self, build: Build) -> bool:
        return "torch" in build.projects

    def inputs(self, build: Build) -> Inputs:
        return edits_input(build, "torch")

    def warnings(self, build: Build) -> list[str]:
        found = mangling.warnings(build) + cpu_target.warnings(build)
        if outdated := kept_config.outdated(build.variant, list(build.toolchain.parts)):
            found.append(
                f"This folder keeps the toolchain and tuning that its compile began with, although "
                f"config/{outdated[0]} has changed. `doit clean:compile` takes today's, and costs "
                "a whole compile."
            )
        return found

    def run(self, build: Build, job: Job) -> Result:
        from relight.compiler import dependencies, ninja, object_log, outputs, repair
        from relight.compiler.backends import backend_of
        from relight.compiler.environment import compile_environment, report_on_servers
        from relight.compiler.tools import find_ccache

        layout = build.layout
        if edits := edits_of(build, "torch").digest:
            job.warn("src/torch has your edits. `doit refresh-patches` turns them into a patch.")
        kept_config.keep(layout)
        env = compile_environment(build, job, "torch")
        since, this_run = object_log.mark(layout), object_log.end(layout)
        with (
            building(build, "torch", job, is_long=True),
            repair.watching(layout, layout.build, job),
            dependencies.following(build, "torch", job, env),
        ):
            # CMake judges an installed copy by its time alone, to the second.
            objects = ninja.compile_all(build, job, {**env, "CMAKE_INSTALL_ALWAYS": "1"})
            libraries = backend_of(layout, "torch").after_compile(build)
        mark_as_generated(build, "torch", outputs.listed_outputs(layout))
        report_on_servers(build, job, since)
        facts = object_log.summarise(layout, objects, since)
        has_cache = find_ccache(build, env) is not None
        object_log.report_run(layout, facts, this_run, job, has_cache=has_cache)
        object_log.unmark(layout)
        read = dependencies.files_read(build, "torch")
        return Result(libraries, {**facts, "edits": {"torch": edits}}, read)

    def clean(self, build: Build, job: Job) -> None:
        from relight.compiler import object_log, outputs
        from relight.compiler.tools import find_ccache
        from relight.launcher import plan, reads
        from relight.launcher.settings import PRECOMPILED
        from relight.system.text import duration
        from relight.workspace.environment import tool_environment

        with changing_generated_files(build, "torch", job):
            objects = outputs.remove_all(build)
        tools = build.layout.tools
        files.remove(tools / PRECOMPILED, tools / plan.FOLDER, tools / reads.FOLDER / "torch")
        object_log.unmark(build.layout)
        kept_config.forget(build.layout)
        build.layout.state.began_with.write(replace(build.began_with, gcc_symbol_names=True))
        if objects and not find_ccache(build, tool_environment(build)):
            costs = object_log.costs(build.layout)
            spent = duration(sum(costs.get(name, 0) for name in objects))
            job.warn(
                f"With no compiler cache, this discards {len(objects):,} objects: {spent} of CPU."
            )
