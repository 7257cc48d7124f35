"""The steps of `install`: choose the wheels, make the venv if it is missing, install and pin."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.tags import Tag, compatible_tags, cpython_tags

from relight.hardware import cpu
from relight.install import choosing
from relight.install.choosing import NoWheelFits, WheelFile
from relight.install.destination import make_venv, needs_venv, open_destination
from relight.install.pip_install import PipRequest, pip_install
from relight.install.stack import rules_for
from relight.install.uv_project import UvProject
from relight.pipeline.freshness import refuse_stale_wheels
from relight.pipeline.session import Session
from relight.system import files, locking
from relight.system.errors import RelightError, UsageError
from relight.system.job import Job
from relight.system.pythons import find_python
from relight.verify.examine import Expectations, expectations_of
from relight.verify.interpreter import finished_wheels, results_folder
from relight.worker.probes.protocol import BEST_DEVICE
from relight.workspace.build import Build

_PYTHONS = ("3.12", "3.13", "3.11", "3.14", "3.15", "3.10", "3.9", "3.8")
"""For a new venv, in order of how many packages have wheels for each."""


@dataclass(frozen=True)
class Installation:
    """What to install, and how to verify it afterwards."""

    request: PipRequest
    device: str
    expected: Expectations


def install(session: Session, python: Path, job: Job) -> Installation:
    """Install the wheels for this Python, once no other install is changing its environment."""
    lock = results_folder(session.settings, python) / "install.lock"
    with locking.held(lock, while_waiting=lambda _: job.stop_if_due()):
        return _install(session, python, job)


def _install(session: Session, python: Path, job: Job) -> Installation:
    """Every refusal comes before the first change."""
    settings = session.settings
    project = UvProject.owning(python.parents[1])
    if needs_venv(python):
        wanted = settings.python or (project.python if project else None)
        version, wheels, base = _python_for_new_venv(session, wanted)
        _refuse_stale(session, version)
        if project:
            project.check(wheels, version)
        make_venv(base, python.parents[1], settings, job)
        destination = open_destination(python, settings, job)
    else:
        destination = open_destination(python, settings, job)
        _refuse_stale(session, destination.version)

    tags = destination.tags()
    if settings.wheels:
        installation = _from_a_folder(session, settings.wheels, tags, job)
    else:
        installation = _from_the_build(_build_for(session, destination.version), tags)
    request = installation.request
    torch = next((each for each in request.wheels if each.name == "torch"), request.wheels[0])
    rules = rules_for(tags[0].platform, torch.version)
    if project:
        project.check(request.wheels, destination.version)

    pip_install(request, rules, destination, job)
    if warning := cpu.slow_here(torch.cpu, cpu.this_machine()):
        job.warn(warning)
    if project:
        # Read again, as the user may have edited it while pip ran.
        UvProject(project.path).record(request.wheels, request.requirements, rules, job)
    elif destination.prefix.name == ".venv" and (python.parents[2] / "pyproject.toml").is_file():
        job.note(f"If {python.parents[2]} is a uv project, run `uv lock` there and install again.")
    return installation


def _refuse_stale(session: Session, python: str) -> None:
    folder = session.settings.wheels
    root = folder.parent if folder else _build_for(session, python).layout.root
    refuse_stale_wheels(session, [root])


def _build_for(session: Session, python: str) -> Build:
    """Return the variant's build for an environment's Python, unless python= names another."""
    build, settings = session.build, session.settings
    if settings.python or python == build.python:
        return build
    variant = settings.variant or build.variant.name
    return session.with_settings(replace(settings, variant=variant, python=python)).build


def _from_the_build(build: Build, tags: Sequence[Tag]) -> Installation:
    wheelhouse = build.layout.wheelhouse
    wheels = _wheels_of(build, tags)
    request = PipRequest(wheels, wheelhouse, build.variant.runtime_requires, wheelhouse.is_dir())
    return Installation(request, build.device, expectations_of(build))


def _wheels_of(build: Build, tags: Sequence[Tag]) -> list[WheelFile]:
    return choosing.matching(map(WheelFile.at, finished_wheels(build).values()), tags)


def _from_a_folder(session: Session, folder: Path, tags: Sequence[Tag], job: Job) -> Installation:
    """Take the wheels from `wheels=`. With `variant=` too, that variant's scripts verify them."""
    variant = session.build.variant if session.settings.variant else None
    wheels, dropped = _wheels_in_folder(session, folder, tags)
    for name in sorted({wheel.name for wheel in dropped}):
        job.note(f"Left out {name}: the variant no longer lists it, so its wheel is out of date.")
    expected = Expectations(
        wheels={wheel.path.name: files.sha256(wheel.path) for wheel in wheels},
        versions={wheel.name: str(wheel.version) for wheel in wheels},
        suite=variant.suite if variant else None,
        scripts=variant.probes if variant else (),
    )
    requirements: Sequence[str] = ()
    if variant and any(wheel.is_of(variant.name) for wheel in wheels):
        requirements = variant.runtime_requires
    device = session.build.device if variant else session.settings.device or BEST_DEVICE
    return Installation(PipRequest(wheels, folder, requirements), device, expected)


def _wheels_in_folder(
    session: Session, folder: Path, tags: Sequence[Tag]
) -> tuple[list[WheelFile], list[WheelFile]]:
    """Return the wheels to install, and the dropped companions that are left out."""
    variant = session.build.variant if session.settings.variant else None
    offered = choosing.wheels_in(folder)
    if not any(wheel.name == "torch" for wheel in offered) and not (variant and variant.suite):
        raise UsageError(
            f"{folder} holds no torch wheel.",
            fix="Put it beside its companions, which work only with the torch they were built for.",
        )
    offered = choosing.of_one_variant(offered, tags, variant.name if variant else None)
    dropped = choosing.dropped_companions(offered)
    return choosing.matching([each for each in offered if each not in dropped], tags), dropped


def _python_for_new_venv(session: Session, wanted: str | None) -> tuple[str, list[WheelFile], Path]:
    """Find an installed Python that there are wheels for: its version, those wheels, its path."""
    misfits: list[RelightError] = []
    not_installed: list[RelightError] = []
    for version in [wanted] if wanted else _pythons_to_try(session):
        numbers = tuple(map(int, version.split(".")))
        abi = f"cp{numbers[0]}{numbers[1]}"
        tags = [*cpython_tags(numbers, [abi]), *compatible_tags(numbers, abi)]
        try:
            if folder := session.settings.wheels:
                wheels, _ = _wheels_in_folder(session, folder, tags)
            else:
                wheels = _wheels_of(_build_for(session, version), tags)
        except NoWheelFits as error:
            misfits.append(error)
            continue
        try:
            return version, wheels, find_python(version)
        except RelightError as error:
            not_installed.append(error)
    raise [*not_installed, *misfits][0]


def _pythons_to_try(session: Session) -> Iterator[str]:
    if session.settings.wheels:
        yield from _PYTHONS
        return
    own = session.build.python
    built = [each for each in (own, *_PYTHONS) if _build_for(session, each).wheels()]
    yield from dict.fromkeys(built or [own])
