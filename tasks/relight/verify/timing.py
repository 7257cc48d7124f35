"""Timing an installed torch, or a build's wheels from a clean install, and storing the results."""

from __future__ import annotations

from pathlib import Path

from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.verify.bench.dataset import obtain
from relight.verify.bench.measuring import measure
from relight.verify.bench.plan import load_plan
from relight.verify.bench.results import Bench, write_bench
from relight.verify.interpreter import (
    clean_install,
    existing_interpreter,
    finished_wheels,
    remove_clean_install,
    results_folder,
)
from relight.verify.report.page import write_report
from relight.worker.probes.protocol import BEST_DEVICE
from relight.workspace.build import Build


def time_install(python: Path, settings: Settings, job: Job) -> Bench:
    plan, device = load_plan(), settings.device or BEST_DEVICE
    dataset, interpreter = obtain(job, settings, plan.mnist), existing_interpreter(python)
    bench = measure(interpreter, job, plan, dataset, subject=str(python), device=device, wheels={})
    return _stored(bench, results_folder(settings, python))


def wheels_to_time(build: Build) -> dict[str, str]:
    """The SHA-256 of each of the build's wheels, by file name."""
    wheels = {path.name: files.sha256(path) for path in finished_wheels(build).values()}
    if not any(name.startswith("torch-") for name in wheels):
        raise UsageError(
            f"{build.name} builds no wheel named torch, so it has nothing to time.",
            fix="Choose another with variant=, or time an installed torch with using=PYTHON.",
        )
    return wheels


def time_build(build: Build, wheels: dict[str, str], job: Job) -> Bench:
    plan = load_plan()
    dataset = obtain(job, build.settings, plan.mnist)
    try:
        interpreter = clean_install(build, job)
        bench = measure(
            interpreter, job, plan, dataset, subject=build.name, device=build.device, wheels=wheels
        )
    finally:
        remove_clean_install(build)
    return _stored(bench, build.layout.root)


def _stored(bench: Bench, folder: Path) -> Bench:
    write_bench(folder, bench)
    write_report(folder)
    return bench
