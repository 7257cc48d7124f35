"""`doit install into=PYTHON`: the matching wheels, pinned, verified and mended there."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from relight.commands.verify import verify_install
from relight.install.choosing import Wheel, matching, wheels_in
from relight.install.destination import Destination, open_destination
from relight.install.pip_install import Order, install
from relight.pipeline.session import Session
from relight.system import files
from relight.system.errors import UsageError
from relight.verify.examine import Expectations, expectations_of
from relight.verify.interpreter import (
    existing_interpreter,
    find_interpreter,
    finished_wheels,
    results_folder,
)
from relight.verify.mending.mend import failures_and_aborts, package_of, refusals_too
from relight.worker.probes.protocol import BEST_DEVICE
from relight.workspace.layout import Layout


def run(session: Session) -> None:
    settings = session.settings
    if settings.into is None:
        raise UsageError(
            "install needs an environment.",
            fix="Give into=PYTHON: the python of a venv or conda env, or its folder.",
        )
    python = find_interpreter("into", settings.into)
    with session.job("install", Layout(results_folder(settings, python)).log("install")) as job:
        destination = open_destination(python, settings, job)
        if settings.wheels:
            order, device, expected = _from_a_folder(session, settings.wheels, destination)
        else:
            order, device, expected = _from_the_build(session, destination)
        install(order, destination, job)
        # Whoever has run `mend` here keeps its routes round refusals.
        mended = package_of(existing_interpreter(python), job).mends()
    wanted = refusals_too if any(m.only == "refusals" for m in mended) else failures_and_aborts
    verify_install(session, python, device, expected, mend=wanted, forgive_known_faults=True)


def _from_the_build(session: Session, destination: Destination) -> tuple[Order, str, Expectations]:
    """The variant may be built for several Pythons; the environment's own is the one wanted."""
    build = session.build
    if session.settings.python is None:
        build = replace(build, settings=replace(build.settings, python=destination.version))
    offered = map(Wheel.at, finished_wheels(build).values())
    wheels = matching(offered, destination.tags(), destination.python)
    wheelhouse = build.layout.wheelhouse
    order = Order(wheels, wheelhouse, build.variant.runtime_requires, no_index=wheelhouse.is_dir())
    return order, build.device, expectations_of(build)


def _from_a_folder(
    session: Session, folder: Path, destination: Destination
) -> tuple[Order, str, Expectations]:
    """With `variant=` too, that variant's scripts run on them."""
    variant = session.build.variant if session.settings.variant else None
    offered = wheels_in(folder)
    if not any(wheel.name == "torch" for wheel in offered) and not (variant and variant.suite):
        raise UsageError(
            f"{folder} holds no torch wheel.",
            fix="Put it beside its companions, which work only with the torch they were built for.",
        )
    wheels = matching(offered, destination.tags(), destination.python)
    expected = Expectations(
        wheels={wheel.path.name: files.sha256(wheel.path) for wheel in wheels},
        versions={wheel.name: wheel.version for wheel in wheels},
        suite=variant.suite if variant else None,
        scripts=variant.probes if variant else (),
    )
    device = session.build.device if variant else session.settings.device or BEST_DEVICE
    return Order(wheels, folder), device, expected
