"""Runs pip to put exactly the chosen files into an environment, even after a killed attempt."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from relight.install import constraints
from relight.install.choosing import WheelFile
from relight.install.destination import Destination
from relight.install.stack import StackRule
from relight.system import files
from relight.system.job import Job
from relight.verify.installed import inspect_install
from relight.verify.interpreter import existing_interpreter

_UNFINISHED = "relight-is-installing"


@dataclass(frozen=True)
class PipRequest:
    """The wheels to install, and where their requirements come from."""

    wheels: Sequence[WheelFile]
    wheelhouse: Path
    """A folder with more wheels, for the requirements."""
    requirements: Sequence[str] = ()
    no_index: bool = False


def pip_install(
    request: PipRequest, rules: Sequence[StackRule], destination: Destination, job: Job
) -> None:
    """Install the wheels, and then pin them. The earlier pins stay if pip fails."""
    wheels = request.wheels
    pins = constraints.constraints_text(
        [*(f"{wheel.name}=={wheel.version}" for wheel in wheels), *request.requirements],
        rules,
        earlier=constraints.read_text(destination.prefix / constraints.FILE_NAME),
    )
    with _recovering(destination, job), tempfile.TemporaryDirectory(prefix="relight-") as folder:
        names = [wheel.name for wheel in wheels]
        before = inspect_install(existing_interpreter(destination.python), job, names).versions
        new_pins = Path(folder, constraints.FILE_NAME)
        files.write(new_pins, pins)
        environ = {**destination.pip.environ, "PIP_CONSTRAINT": new_pins.as_uri()}

        def pip(*words: str | Path) -> None:
            replace(destination.pip, environ=environ).run(
                job,
                *("install", *words),
                cwd=Path(folder),
                failure=f"pip could not install the wheels into {destination.prefix}.",
                fix="Use undamaged wheels that were built together, and check that pip can get "
                "what they need.",
            )

        places = ["--find-links", request.wheelhouse.as_uri(), *["--no-index"] * request.no_index]
        pip(*places, *(wheel.path for wheel in wheels), *request.requirements)
        # pip skips a version that it has, though a rebuilt wheel holds other files.
        if skipped := [each.path for each in wheels if before.get(each.name) == str(each.version)]:
            pip("--force-reinstall", "--no-deps", "--no-index", *skipped)
    for wheel in wheels:
        replaced = f", in place of {before[wheel.name]}" if wheel.name in before else ""
        job.note(f"Installed {wheel.name} {wheel.version}{replaced}.")
    constraints.make_pip_obey(destination, pins, job)


@contextmanager
def _recovering(destination: Destination, job: Job) -> Iterator[None]:
    """Remove what a killed pip left behind in an earlier install, and mark this one as begun.

    pip takes a package for installed once its metadata is there, but writes INSTALLER only after
    the last file. While it replaces a package, it renames the old files to begin with ~.
    """
    marker, folder = destination.prefix / _UNFINISHED, destination.site_packages
    if marker.exists():
        partial = [path for path in folder.glob("*.dist-info") if not (path / "INSTALLER").exists()]
        began = marker.stat().st_ctime_ns
        leftovers = {*partial, *folder.glob("~*")}
        for path in sorted(path for path in leftovers if path.lstat().st_ctime_ns >= began):
            job.log(f"Removing {path}, which an interrupted install left.")
            files.remove(path)
    marker.touch()
    yield
    marker.unlink()
