"""The two runs of pip that put exactly these files into an environment."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from relight.install import constraints
from relight.install.choosing import Wheel
from relight.install.destination import Destination
from relight.system.job import Job
from relight.verify.installed import inspect_install
from relight.verify.interpreter import existing_interpreter


@dataclass(frozen=True)
class Order:
    wheels: Sequence[Wheel]
    wheelhouse: Path
    """A folder with more wheels, for the requirements."""
    requirements: Sequence[str] = ()
    no_index: bool = False


def install(order: Order, destination: Destination, job: Job) -> None:
    names = [wheel.name for wheel in order.wheels]
    before = inspect_install(existing_interpreter(destination.python), job, names).versions
    earlier = destination.prefix / constraints.FILE_NAME
    pins = constraints.pins(order.wheels, order.requirements, earlier)
    with tempfile.TemporaryDirectory(prefix="relight-") as folder:
        # The new pins stand in for the old ones, which stay until the install has worked.
        trial = Path(folder, constraints.FILE_NAME)
        trial.write_text(pins, encoding="utf-8")
        environ = {**destination.pip.environ, "PIP_CONSTRAINT": trial.as_uri()}

        def pip(*words: str | Path) -> None:
            replace(destination.pip, environ=environ).run(
                job,
                *("install", *words),
                cwd=Path(folder),
                failure=f"pip could not install the wheels into {destination.prefix}.",
                fix="Use whole wheels that were built together, and check that pip can get what "
                "they need.",
            )

        places = ["--find-links", order.wheelhouse.as_uri(), *["--no-index"] * order.no_index]
        pip(*places, *(wheel.path for wheel in order.wheels), *order.requirements)
        # pip skips a version that it has, though a rebuilt wheel holds other files.
        if skipped := [each.path for each in order.wheels if before.get(each.name) == each.version]:
            pip("--force-reinstall", "--no-deps", "--no-index", *skipped)
    for wheel in order.wheels:
        replaced = f", in place of {before[wheel.name]}" if wheel.name in before else ""
        job.note(f"Installed {wheel.name} {wheel.version}{replaced}.")
    constraints.keep(destination, pins, job)
