"""Install the wheels in a clean environment, and compare the device's results with the CPU's."""

from __future__ import annotations

from pathlib import Path

from relight.stages.base import Result, Stage
from relight.system import files, identity
from relight.system.job import Job
from relight.system.paths import CONFIG, PACKAGE
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs


class Verify(Stage):
    name = "verify"
    shapes_wheels = False
    doc = "Check the wheels on the device, from a clean install (or using=PYTHON)"

    def inputs(self, build: Build) -> Inputs:
        variant = build.variant
        inputs = {
            "device": build.device,
            "OS build": identity.os_build(),
            "GPU": identity.gpus_on_offer(),
            "run-time requirements": " ".join(variant.runtime_requires),
        }
        for name, project in variant.projects.items():
            inputs[f"{name}.expect"] = " ".join(project.expect)
        suite = [variant.suite] if variant.suite else _built_in_suite()
        inputs["probes"] = files.digest([_content(path) for path in (*suite, *variant.probes)])
        return inputs

    def stale_reasons(self, build: Build) -> list[str]:
        # Not a declared output, because `bench` adds to it.
        return [] if build.layout.report.is_file() else ["report.html is missing"]

    def run(self, build: Build, job: Job) -> Result:
        from relight.verify.examine import examine, expectations_of
        from relight.verify.interpreter import clean_install, remove_clean_install
        from relight.verify.mending.mend import failures
        from relight.verify.report.page import write_report
        from relight.verify.summary import conclude, failure
        from relight.verify.watched import Extras

        layout, expected = build.layout, expectations_of(build)
        extras = Extras.asked_for(build.settings, layout.root)
        extras.require_watching(expected.versions)  # Before the last verdict is thrown away.
        self.clean(build, job)
        try:
            python = clean_install(build, job)
            record = examine(python, job, build.name, build.device, expected, extras, failures)
        finally:
            remove_clean_install(build)
        conclude(record, layout.root, job)
        write_report(layout.root)
        if record.passed and record.mends:
            job.note("`doit install` applies these mends. After pip, run `doit mend using=ENV`.")
        if not record.passed:
            raise failure(record, layout.root, job)
        return Result([layout.verify_json], {"device": record.device, "on_gpu": record.on_gpu})

    def clean(self, build: Build, job: Job) -> None:
        files.remove(
            build.layout.verify_json, build.layout.report, build.layout.root / "reproductions"
        )


def _built_in_suite() -> list[Path]:
    code = (PACKAGE / "worker").rglob("*.py")
    return [*sorted(code), CONFIG / "release-limits.yaml"]


def _content(path: Path) -> str:
    return files.sha256(path) if path.is_file() else "missing"
