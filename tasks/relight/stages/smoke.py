"""Try the links, the packing and the companions before a long compile."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from relight.inputs.source.edits import edits_input
from relight.stages import packing
from relight.stages.base import Result, Stage
from relight.stages.companion import Companion, variables_for_companions
from relight.system import files
from relight.system.errors import (
    CommandFailed,
    DeadlineReached,
    Interrupted,
    RelightError,
)
from relight.system.job import Job, Progress, Screen
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs

if TYPE_CHECKING:
    from relight.smoke.trial_folder import TrialFolder

_LONG_COMPILE_GB = 2
"""A build that needs less disk than this is over in minutes, and is its own smoke test."""


class Smoke(Stage):
    name = "smoke"
    doc = "Try the links, the packing and the companions with a sample of the objects"
    if_it_does_not_apply = "Its torch comes from a wheel, so there is no long compile to protect."
    shapes_wheels = False

    def __init__(self, *, is_named: bool) -> None:
        self._is_named = is_named

    def applies(self, build: Build) -> bool:
        is_wanted = build.settings.smoke and build.variant.resources.disk_gb >= _LONG_COMPILE_GB
        return "torch" in build.projects and (
            self._is_named or (is_wanted and not _compile_has_begun(build))
        )

    def inputs(self, build: Build) -> Inputs:
        companions = [name for name in build.projects if name != "torch"]
        return {
            **edits_input(build, "torch"),
            **{name: files.digest(Companion(name).inputs(build)) for name in companions},
        }

    def stale_reasons(self, build: Build) -> list[str]:
        return ["it was named"] if self._is_named else []

    def run(self, build: Build, job: Job) -> Result:
        from relight.smoke.sample import compile_sample
        from relight.smoke.trial_folder import TrialFolder

        sample = compile_sample(build, job)
        quiet = replace(job, screen=_ProgressOnly(job.screen))
        trial = TrialFolder(build, quiet, sample)
        try:
            trial.create()
            trial.link_torch()
            _pack(trial, quiet, "torch", trial.environment("torch"))
            job.note("torch links, installs and packs.")
            for project in build.projects:
                if project != "torch":
                    _try_companion(trial, job, quiet, project)
        except (DeadlineReached, Interrupted):
            raise
        except (RelightError, OSError):
            job.screen.note("The trial failed. If the real build should work, add smoke=0.")
            raise
        return Result(facts={"compiled": len(sample.compiled | sample.postponed)})


def _compile_has_begun(build: Build) -> bool:
    """Whether the folder has objects besides those of the sample."""
    if build.stamps.read("compile"):
        return True
    from relight.compiler import ninja_log

    layout = build.layout
    sampled = layout.state.smoke_objects.read()
    return not ninja_log.logged_objects(layout.build).issubset(sampled.objects if sampled else ())


def _try_companion(trial: TrialFolder, job: Job, quiet: Job, project: str) -> None:
    torch = variables_for_companions(trial.build, quiet, project)
    trial.make_torch_importable()
    start = job.log_path.stat().st_size
    try:
        try:
            _pack(trial, quiet, project, {**trial.environment(project), **torch})
        except CommandFailed:
            if not trial.stubbed_a_program(project):
                raise
            job.log(f"{project} may run a program that it builds. Trying again without stubs.")
            files.remove(trial.build.layout.source(project) / "build")
            _pack(trial, quiet, project, {**trial.environment(project, with_stubs=False), **torch})
    except CommandFailed:
        output = job.log_path.read_bytes()[start:].decode(errors="replace")
        if not trial.real_torch_may_help(output):
            raise
        job.warn(f"{project} cannot be tried yet: its build runs torch, which is not compiled.")
    else:
        job.note(f"{project} compiles, links and packs.")


def _pack(trial: TrialFolder, job: Job, project: str, env: dict[str, str]) -> None:
    """Make, repair and audit a wheel in the trial folder, as the real stage will."""
    from relight.wheels.finishing import finish_wheel
    from relight.workspace.facts import wheel_stage

    build = trial.build
    files.empty_folder(build.layout.scratch)
    raw = packing.run_backend(build, job, project, env)
    finished, _ = finish_wheel(build, job, project, raw)
    kept = packing.keep_wheel(build, job, project, finished)
    build.stamps.write(wheel_stage(project), {}, [], kept.facts, 0)


@dataclass(frozen=True)
class _ProgressOnly:
    """Keeps remarks about the trial's wheels off the screen. They still reach the log."""

    screen: Screen

    def note(self, text: str) -> None:
        pass

    def warn(self, text: str) -> None:
        pass

    def progress(self, progress: Progress) -> None:
        self.screen.progress(progress)
