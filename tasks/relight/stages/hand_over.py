"""What takes the place of `verify` in a cross build, whose wheels cannot be run here."""

from __future__ import annotations

import shlex

from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.variant.loading import VARIANTS
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs


class HandOver(Stage):
    name = "verify"
    shapes_wheels = False
    doc = "Say how to check the wheels on the machine that they are for"

    def inputs(self, build: Build) -> Inputs:
        return {"target": build.target.name}

    def warnings(self, build: Build) -> list[str]:
        path = build.variant.path
        variant = path.stem if path.parent == VARIANTS else shlex.quote(path.name)
        return [
            "These wheels have not been run. Copy their folder to the Mac, and there install and "
            f"verify them, in an environment of Python {build.python}:\n"
            f"  ./doit install variant={variant} wheels=FOLDER into=ENVIRONMENT"
        ]

    def run(self, build: Build, job: Job) -> Result:
        self.clean(build, job)
        wheels = {
            path.name: build.facts.wheel(project).sha256 for project, path in build.wheels().items()
        }
        about = {"variant": build.variant.name, "python": build.python, "wheels": wheels}
        files.write_json(build.layout.not_run, about)
        job.note(f"Left to the Mac: this machine cannot run code for {build.target.name}.")
        return Result([build.layout.not_run])

    def clean(self, build: Build, job: Job) -> None:
        """Also remove a verdict brought back from the Mac, which is about earlier wheels."""
        files.remove(build.layout.not_run, build.layout.verify_json, build.layout.report)
