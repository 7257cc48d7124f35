"""Run torch's own configure step, and check what came of it."""

from __future__ import annotations

from dataclasses import asdict

from relight.compiler.cpu_target import cpu_target
from relight.compiler.tuning import INPUTS, tuning_digest
from relight.hardware import cpu
from relight.inputs.source.edits import edits_for_configure, edits_of
from relight.inputs.source.timestamps import building
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.variant.secrets import shown_flags
from relight.workspace.build import Build
from relight.workspace.content import digests_of
from relight.workspace.environment import build_environment, flag_inputs
from relight.workspace.facts import ConfigureFacts
from relight.workspace.stamps import Inputs
from relight.workspace.state import ConfiguredIn

_OUTPUTS = ("CMakeCache.txt", "build.ninja")


class ConfigureCMake(Stage):
    name = "configure-cmake"
    doc = "Configure torch, and check that what was asked for is on and will link"
    if_it_does_not_apply = "Its torch comes from a wheel. Remove `torch.wheel` to compile one."

    def applies(self, build: Build) -> bool:
        return "torch" in build.projects

    def inputs(self, build: Build) -> Inputs:
        variant = build.variant
        expected = {name: project.expect for name, project in variant.projects.items()}
        edited = edits_for_configure(edits_of(build, "torch"))
        return {
            **({"your new files and build scripts": files.digest(edited)} if edited else {}),
            **shown_flags(flag_inputs(build, "torch")),
            "torch's commit": build.facts.source("torch").commit,
            "the compiler": build.facts.host.toolchain,
            "the folder": str(build.layout.root),
            "tuning": tuning_digest(variant),
            **({"cpu=": level} if (level := cpu_target(build)) != cpu.ALL else {}),
            "what is expected": files.digest([expected, variant.blas, variant.openmp]),
        }

    def stale_reasons(self, build: Build) -> list[str]:
        # Not declared outputs, because ninja may regenerate them.
        paths = [*(build.layout.build / name for name in _OUTPUTS), build.layout.tools / INPUTS]
        return [
            f"{path.relative_to(build.layout.root)} is missing"
            for path in paths
            if not (path.is_file() and path.stat().st_size)
        ] + [f"src/torch/{name} was altered" for name in edits_of(build, "torch").altered]

    def run(self, build: Build, job: Job) -> Result:
        from relight.checks.configured import check_ahead, check_configuration, check_launcher
        from relight.compiler.backends import backend_of
        from relight.compiler.cmake import read_summary
        from relight.compiler.environment import compile_environment
        from relight.inputs.traits import linker_files, probe

        layout = build.layout
        _start_afresh(build)
        env = build_environment(build, "torch")
        traits = probe(env, layout.scratch, tuning=build.variant.tuning)
        with building(build, "torch", job):
            env = compile_environment(build, job, "torch", traits)
            for command, its_env in backend_of(layout, "torch").configure(build, env):
                job.run(command, cwd=layout.source("torch"), env=its_env)
        if (level := cpu_target(build)) != cpu.ALL:
            job.note(f"Building for {cpu.describe(level)}. cpu=all keeps every level fast.")
        summary = read_summary(job.log_path)
        check_configuration(build, job, summary)
        check_launcher(build)
        check_ahead(build, job)
        packages = build.facts.environment.packages
        tools = {
            "compiler": build.facts.host.compiler,
            "linker": traits.linker,
            **{name: packages.get(name) for name in ("cmake", "ninja")},
        }
        linker = digests_of(layout, linker_files(env))  # The wheel's SBOM names it.
        return Result(facts=asdict(ConfigureFacts(summary, tools, traits)), read=linker)

    def clean(self, build: Build, job: Job) -> None:
        """Remove CMake's own files. The objects belong to `compile`, and stay."""
        files.remove(*(build.layout.build / name for name in _OUTPUTS))


def _start_afresh(build: Build) -> None:
    """Remove CMake's files: upstream skips CMake while they exist, and they may be half written."""
    layout = build.layout
    here = ConfiguredIn(str(layout.root))
    if layout.state.configured_in.read() not in (None, here):
        files.remove(layout.build)  # Its generated files name the old folder.
    layout.state.configured_in.write(here)
    compiler_records = layout.build.glob("CMakeFiles/[0-9]*.[0-9]*")
    files.remove(*(layout.build / name for name in _OUTPUTS), *compiler_records)
