"""Pack the compiled torch into a wheel, or take the one that the variant names."""

from __future__ import annotations

from pathlib import Path

from relight.stages import packing
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.workspace import cuda
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage
from relight.workspace.stamps import Inputs


class BdistWheel(Stage):
    name = "bdist_wheel"
    doc = "Pack torch's wheel, bundle its libraries and inspect it"
    wheel_of = "torch"

    def inputs(self, build: Build) -> Inputs:
        if given := build.variant.torch.wheel:
            content = files.sha256(Path(given)) if given.startswith("/") else ""
            return {
                "torch's wheel": content or given,
                "torch.sha256": build.variant.torch.sha256 or "",
            }
        return {"torch's patches": files.digest(build.facts.patched("torch").patches)}

    def warnings(self, build: Build) -> list[str]:
        return cuda.still_to_run(build) + [
            f"wheels/ still holds a {project} that the variant no longer lists. "
            f"`doit clean:{wheel_stage(project)}` removes it."
            for project in build.layout.state.packed_projects()
            if project not in build.variant.projects and packing.last_wheel(build, project)
        ]

    def run(self, build: Build, job: Job) -> Result:
        if build.variant.torch.wheel:
            from relight.inputs.given_wheel import obtain_torch

            return packing.keep_wheel(build, job, "torch", obtain_torch(build, job))
        return packing.make_wheel(build, job, "torch")

    def clean(self, build: Build, job: Job) -> None:
        packing.remove_wheel(build, "torch")
