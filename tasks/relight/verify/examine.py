"""One whole verification: what is installed, the built-in probes, and the variant's scripts."""

from __future__ import annotations

import shlex
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.utils import parse_wheel_filename

from relight.compiler import mangling
from relight.system import files, identity, machine
from relight.system.job import Job
from relight.system.paths import CONFIG
from relight.variant.schema import PROJECTS, Variant
from relight.verify.builtin import check_device, check_ops
from relight.verify.faults import investigate
from relight.verify.installed import Installed, inspect_install
from relight.verify.interpreter import Interpreter, finished_wheels
from relight.verify.mending.mend import Wanted, check_and_mend
from relight.verify.mending.package import MendsPackage
from relight.verify.record import Machine, Outcome, Record
from relight.verify.supervisor import StepRunner, run_script
from relight.verify.watched import (
    Extras,
    can_watch,
    check_earlier_findings,
    check_opinfo,
    check_program,
)
from relight.workspace.build import Build


@dataclass(frozen=True)
class Expectations:
    """What an install should have. Empty for one that relight did not build."""

    wheels: dict[str, str] = field(default_factory=dict)
    """SHA-256 by file name."""
    versions: dict[str, str] = field(default_factory=dict)
    """By distribution."""
    features: frozenset[str] = frozenset()
    """Such as `torch:lapack` or `torchvision:jpeg`."""
    suite: Path | None = None
    scripts: tuple[Path, ...] = ()


def expectations_of(build: Build) -> Expectations:
    variant, wheels = build.variant, finished_wheels(build)
    named = [parse_wheel_filename(path.name) for path in wheels.values()]
    others = [CONFIG / "probes/companions_load.py"] if variant.projects.keys() - PROJECTS else []
    return Expectations(
        wheels={path.name: files.sha256(path) for path in wheels.values()},
        versions={name: str(version) for name, version, _, _ in named},
        features=expected_features(variant),
        suite=variant.suite,
        scripts=(*others, *variant.probes, *_extension_check(build)),
    )


def _extension_check(build: Build) -> list[Path]:
    """A folder that was begun with clang's own symbol names has had its warning."""
    is_ours = "torch" in build.projects and not build.variant.suite
    is_due = is_ours and not build.target.is_mac and not mangling.warnings(build)
    return [CONFIG / "probes/system_compiler.py"] if is_due else []


def expected_features(variant: Variant) -> frozenset[str]:
    """The features that the variant asks for, whose checks must therefore pass."""
    features = {
        f"{name}:{feature}"
        for name, project in variant.projects.items()
        for feature in project.expect
    }
    flags = variant.flags_of("torch")
    if (variant.blas or "eigen").lower() != "eigen" and flags.get("USE_LAPACK") != "0":
        features.add("torch:lapack")
    names_openmp = variant.openmp not in (None, "none")
    if flags.get("USE_OPENMP", "1" if names_openmp else "0") != "0" and variant.openmp != "none":
        features.add("torch:openmp")
    if flags.get("USE_NUMPY") == "1":
        features.add("torch:numpy")
    if variant.device != "cpu":
        features.add(f"torch:{variant.device}")
    return frozenset(features)


def this_machine() -> Machine:
    return Machine(
        os_build=identity.os_build(), architecture=machine.architecture(), gpus=identity.gpus()
    )


def examine(
    interpreter: Interpreter,
    job: Job,
    subject: str,
    device: str,
    expected: Expectations,
    extras: Extras | None = None,
    mend: Wanted | None = None,
) -> Record:
    """Verify an install. With `mend`, also mend the outcomes that it selects, and check again."""
    started, extras = time.monotonic(), extras or Extras()
    found = inspect_install(interpreter, job, expected.versions)
    extras.require_watching(found.versions)
    expected = replace(expected, features=expected.features | found.promised_features)
    package = MendsPackage(Path(found.site_packages))
    blank = Record(subject=subject, device=device, machine=this_machine(), wheels=expected.wheels)
    _note_installed(blank, found, expected)

    def check(runner: StepRunner) -> Record:
        return _check(blank.model_copy(deep=True), runner, expected, extras)

    if mend and can_watch(found.versions) and not expected.suite:
        record, interpreter = check_and_mend(interpreter, job, package, check, mend, extras.labels)
    else:
        if package.is_outdated:
            job.warn(
                "The mends here were installed by another release of relight. "
                f"Run `doit mend using={shlex.quote(str(interpreter.python))}` to update them."
            )
        record = check(StepRunner(interpreter, job))
    investigate(record, StepRunner(interpreter, job))
    record.results += [_script(interpreter, job, path, record.device) for path in expected.scripts]
    record.seconds = round(time.monotonic() - started, 1)
    return record


def _check(record: Record, runner: StepRunner, expected: Expectations, extras: Extras) -> Record:
    device = None if expected.suite else check_device(record, runner)
    if record.stopped_early:
        return record
    watched = []
    if extras.program:  # First, so that a mistake in its command line shows at once.
        watched += check_program(runner, extras.program, record.device, extras.folder)
    if device:
        check_ops(record, runner, device, expected.features)
    elif expected.suite:
        record.results.append(
            _script(runner.interpreter, runner.job, expected.suite, record.device)
        )
        record.on_gpu = record.device != "cpu" and record.results[-1].status == "passed"
    if extras.full:
        watched += check_opinfo(runner, record.device, extras.folder)
    record.results += [*check_earlier_findings(runner, record, extras), *watched]
    return record


def _note_installed(record: Record, found: Installed, expected: Expectations) -> None:
    record.python, record.versions = found.python, dict(found.versions)
    record.wheels = record.wheels or found.fingerprints
    for name, version in expected.versions.items():
        installed = record.versions.get(name, "nothing")
        record.results.append(
            Outcome(
                name=f"version of {name}",
                group="install",
                status="passed" if installed == version else "wrong",
                detail="" if installed == version else f"{installed} is installed, not {version}",
            )
        )


def _script(interpreter: Interpreter, job: Job, path: Path, device: str) -> Outcome:
    answer = run_script(interpreter, job, path, device)
    return Outcome(name=path.name, group="scripts", status=answer.status, detail=answer.detail)
