"""One whole verification: what is installed, the built-in probes, and the variant's scripts."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path

from relight.compiler import mangling
from relight.system import files, identity, machine
from relight.system.job import Job
from relight.system.paths import CONFIG
from relight.variant.schema import PROJECTS, Variant
from relight.verify.installed import inspect_install
from relight.verify.interpreter import Interpreter, finished_wheels
from relight.verify.record import Machine, Outcome, Record
from relight.verify.supervisor import run_script
from relight.verify.watched import Extras, check_extras, require_watching
from relight.workspace.build import Build


@dataclass(frozen=True)
class Expectations:
    """What is known about an install beforehand. Of somebody else's, nothing is."""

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
    others = [CONFIG / "probes/companions_load.py"] if variant.projects.keys() - PROJECTS else []
    return Expectations(
        wheels={path.name: files.sha256(path) for path in wheels.values()},
        versions={path.name.split("-")[0]: path.name.split("-")[1] for path in wheels.values()},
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
    features = {
        f"{name}:{feature}"
        for name, project in variant.projects.items()
        for feature in project.expect
    }
    flags = variant.flags_of("torch")
    if (variant.blas or "eigen").lower() != "eigen" and flags.get("USE_LAPACK") != "0":
        features.add("torch:lapack")
    if variant.openmp not in (None, "none") and flags.get("USE_OPENMP") != "0":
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
) -> Record:
    started = time.monotonic()
    record = Record(subject=subject, device=device, machine=this_machine(), wheels=expected.wheels)
    _note_installed(record, interpreter, job, expected)
    extras = extras or Extras()
    for variable in extras.variables.values():
        require_watching(variable, record.versions)
    if expected.suite:
        record.results.append(_script(interpreter, job, expected.suite, device))
        record.on_gpu = device != "cpu" and record.results[-1].status == "passed"
    else:
        from relight.verify.builtin import probe

        probe(record, interpreter, job, expected.features)
    if not record.stopped_early:
        check_extras(record, interpreter, job, extras)
    record.results += [_script(interpreter, job, path, record.device) for path in expected.scripts]
    record.seconds = round(time.monotonic() - started, 1)
    return record


def _note_installed(
    record: Record, interpreter: Interpreter, job: Job, expected: Expectations
) -> None:
    found = inspect_install(interpreter, job, expected.versions)
    record.python, record.versions = found.python, found.versions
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
