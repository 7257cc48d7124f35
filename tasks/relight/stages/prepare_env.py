"""A private environment for the wheel's Python, a wheelhouse, and the native libraries."""

from __future__ import annotations

from relight.inputs import mtimes
from relight.inputs.libraries import build_libraries, library_inputs
from relight.inputs.locks.pins import pins_for
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs

_TOOLS = ("cmake", "ninja")


class PrepareEnv(Stage):
    name = "prepare-env"
    doc = "Make the wheel's Python environment, and build the variant's native libraries"

    def inputs(self, build: Build) -> Inputs:
        pins = pins_for(build)
        return {
            "python": build.python,
            "the folder": str(build.layout.root),
            "requires": files.digest(sorted(pins.build_requirements)),
            "runtime_requires": files.digest(sorted(pins.runtime_requirements)),
            **library_inputs(build),
        }

    def stale_reasons(self, build: Build) -> list[str]:
        return [] if build.layout.python.exists() else ["the environment's Python is gone"]

    def run(self, build: Build, job: Job) -> Result:
        from relight.inputs import nvidia_wheels, virtualenv

        layout, pins = build.layout, pins_for(build)
        if pins.notice:
            job.note(pins.notice)
        journal = layout.state.environment_dates
        compiled_against = [*layout.env.rglob("*.h"), *layout.prefix.rglob("*")]
        names = [str(path.relative_to(layout.root)) for path in compiled_against]
        mtimes.remember(journal, layout.root, names)
        python, packages = virtualenv.create(build, pins, _TOOLS, job)
        libraries = build_libraries(build, job)
        mtimes.restore(journal, layout.root)
        outputs = [
            layout.env / "pyvenv.cfg",
            *(layout.env / "bin" / tool for tool in _TOOLS),
            *layout.wheelhouse.glob("*.whl"),
            *(path for path in layout.prefix.glob("lib/*") if path.is_file()),
        ]
        nvidia_wheels.prefetch(build, job)
        return Result(outputs, {"python": python, "packages": packages, "libraries": libraries})

    def clean(self, build: Build, job: Job) -> None:
        files.remove(build.layout.env, build.layout.wheelhouse, build.layout.prefix)
