"""The wheel's Python environment, installed from a wheelhouse that later stages use offline."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from relight.inputs.downloads import Offline
from relight.inputs.locks.lockfile import lock_command
from relight.inputs.locks.pins import Pins
from relight.inputs.pip import Pip, only_from
from relight.inputs.toolchain import find_wheel_python
from relight.system import files, process
from relight.system.errors import RelightError, UsageError
from relight.system.job import Job
from relight.system.paths import user_cache
from relight.workspace.build import Build
from relight.workspace.environment import fetch_environment

_DESCRIBE = """
import importlib.metadata as metadata, json, platform
packages = {d.metadata["Name"].lower(): d.version for d in metadata.distributions()}
print(json.dumps([platform.python_version(), dict(sorted(packages.items()))]))
"""


def create(build: Build, pins: Pins, tools: Sequence[str], job: Job) -> tuple[str, dict[str, str]]:
    """Make the environment. Returns the Python's full version, and each package's version."""
    layout = build.layout
    base = find_wheel_python(build)
    files.remove(layout.env)
    env = {**fetch_environment(build.settings), "TMPDIR": str(layout.scratch)}
    job.run([base, "-I", "-m", "venv", layout.env], env=env)
    pip = Pip(layout.python, env, isolated=True)
    files.empty_folder(layout.wheelhouse)
    for_build = _download(build, job, pip, "requires", pins.build_requirements, pins)
    _download(build, job, pip, "runtime_requires", pins.runtime_requirements, pins)
    pip.run(
        job,
        *("install", "--no-compile", *only_from(layout.wheelhouse), *for_build),
        failure="pip could not install `requires`.",
        fix="Run the same command again.",
    )
    if missing := [tool for tool in tools if not (layout.env / "bin" / tool).exists()]:
        raise UsageError(
            f"{build.variant.path} does not require {' or '.join(missing)}.",
            fix="Add it to `requires+`, with an exact version.",
        )
    version, packages = json.loads(process.capture([layout.python, "-I", "-c", _DESCRIBE]).stdout)
    return version, packages


def _download(
    build: Build, job: Job, pip: Pip, key: str, lines: Sequence[str], pins: Pins
) -> list[str]:
    """Fill the wheelhouse, from the shared wheels if they suffice. Returns pip's options."""
    wanted = []
    for option, listed in (("-r", lines), ("-c", pins.constraints.get(key, ()))):
        listing = build.layout.scratch / f"{key}{option}.txt"
        files.write(listing, "".join(f"{line}\n" for line in listed))
        wanted += [option, str(listing)]
    if not lines:
        return wanted
    shared = user_cache() / "wheels"
    arrived = build.layout.scratch / key
    words = ["download", "--only-binary=:all:", "--dest", str(arrived), *wanted]
    if not (
        shared.is_dir()
        and pip.succeeds(job, *words, *only_from(shared))
        and all(_is_intact(wheel, shared) for wheel in arrived.glob("*.whl"))
    ):
        files.empty_folder(arrived)
        fix = f"Check the network, pip's settings, and that each has a {build.python} wheel."
        if pins.borrowed:
            fix += f" If one clashes with an inherited pin, run `{lock_command(build.variant)}`."
        failure = RelightError(f"pip could not download `{key}`.", fix=fix)
        if build.settings.offline:
            failure = Offline(f"A package of `{key}`")
        replace(pip, isolated=False).run(job, *words, failure=failure.what, fix=failure.fix)
        for wheel in arrived.glob("*.whl"):
            with files.replacing(shared / wheel.name) as copy:
                shutil.copyfile(wheel, copy)
            files.write(shared / f"{wheel.name}.sha256", files.sha256(wheel))
    for wheel in arrived.glob("*.whl"):
        # pip takes hashes for every requirement or for none.
        locked = pins.borrowed and pins.sha256.get(wheel.name)
        if locked and locked != files.sha256(wheel):
            files.remove(shared / wheel.name)
            raise RelightError(
                f"{wheel.name} is not the file that was locked.", fix="Check where pip gets it."
            )
        wheel.replace(build.layout.wheelhouse / wheel.name)
    return wanted


def _is_intact(wheel: Path, shared: Path) -> bool:
    record = shared / f"{wheel.name}.sha256"
    return record.is_file() and record.read_bytes() == files.sha256(wheel).encode()
