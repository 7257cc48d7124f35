"""Finding the builds to hand out, and refusing those that `verify` has not passed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from relight.hardware.cpu import ALL
from relight.system import files
from relight.system.errors import RelightError, UsageError
from relight.system.text import counted
from relight.verify.record import Record, read_record
from relight.verify.summary import route
from relight.workspace.layout import Layout

NOT_ON_GPU = "not verified on the GPU"
NEEDS_MENDS = "right only with"
NOT_RUN = "built on another kind of machine; not yet run"
_DEEPEST = 2
"""A folder for each CI job, and that job's builds inside it."""
_BUILD_NAME = re.compile(r"([A-Za-z0-9][A-Za-z0-9._+-]*?)(?:-py3\.\d+)?")


@dataclass(frozen=True)
class Verified:
    """A finished build that may be published."""

    layout: Layout
    variant: str
    python: str
    wheels: dict[str, str]
    """The SHA-256 of each wheel, by file name."""
    verification: str
    """What it was verified on, in words."""

    @property
    def cpu(self) -> str:
        """The CPU level that it was built for."""
        return str((files.read_json(self.layout.manifest) or {}).get("cpu", ALL))

    @property
    def reports(self) -> tuple[Path, ...]:
        if self.verification == NOT_RUN:
            return (self.layout.manifest,)
        return (self.layout.report, self.layout.manifest, self.layout.verify_json)


def verification_of(record: Record) -> str:
    """Say in words what a verification showed."""
    if not record.passed:
        return f"failed verification on {record.device}"
    verdict = f"passed on the CPU; {NOT_ON_GPU}"
    if record.on_gpu:
        verdict = f"verified on {record.gpu or 'the GPU'} ({record.machine.os_build})"
    if record.mends:
        needs = f"{NEEDS_MENDS} {counted(len(record.mends), 'mend')}"
        verdict += f"; {needs} ({'; '.join(map(route, record.mends))})"
    return verdict


def verified_builds(place: Path) -> list[Verified]:
    """Return the build in `place`, or each one inside it. If any is unfit, all are refused."""
    folders = list(_build_folders(place, _DEEPEST))
    if not folders:
        raise UsageError(
            f"{place} holds no finished wheels.",
            fix="Build a variant first, or name the folder that holds the builds with artifacts=.",
        )
    builds, problems = [], []
    for folder in folders:
        try:
            builds.append(_verified(Layout(folder)))
        except ValueError as problem:
            problems.append(f"{folder.relative_to(place.parent)}: {problem}")
    if problems:
        raise RelightError(
            "Only wheels that passed `verify` are handed out, so nothing was written.",
            cause="\n".join(problems),
            fix="Run `doit verify` for that build until it passes, or pick another with variant=.",
        )
    return builds


def _build_folders(place: Path, depth: int) -> Iterator[Path]:
    if _wheels_in(place):
        yield place
    elif depth and place.is_dir() and not Layout(place).stamps.exists():
        for path in sorted(place.iterdir()):
            if not path.name.startswith((".", "_")):  # Such as `reproduce`'s copies.
                yield from _build_folders(path, depth - 1)


def _wheels_in(folder: Path) -> list[Path]:
    return sorted(Layout(folder).wheels.glob("*.whl"))


def _verified(layout: Layout) -> Verified:
    """Raise ValueError if the build is unfit. A cross build may go out marked as not yet run."""
    record, crossed = read_record(layout.root), files.read_json(layout.not_run)
    if record and not record.passed:
        raise ValueError(f"it {verification_of(record)}.")
    if crossed:  # Any record is from `install` on the Mac, and is named after an environment.
        variant, python, wheels = (crossed.get(key) for key in ("variant", "python", "wheels"))
        if not (_BUILD_NAME.fullmatch(f"{variant}-py{python}") and isinstance(wheels, dict)):
            raise ValueError(f"{layout.not_run.name} is damaged.")
    elif record and (name := _BUILD_NAME.fullmatch(record.subject)):
        variant, python = name[1], ".".join(record.python.split(".")[:2])
    else:
        raise ValueError("it has not been verified.")
    recorded, done = (record.wheels, "verified") if record else (dict(wheels or {}), "built")
    found = {path.name: files.sha256(path) for path in _wheels_in(layout.root)}
    for wheel in sorted({*found, *recorded}):
        if wheel not in found:
            raise ValueError(f"{wheel} is missing.")
        if wheel not in recorded:
            raise ValueError(f"{wheel} was not among the wheels {done}. If it is old, remove it.")
        if found[wheel] != recorded[wheel]:
            raise ValueError(f"{wheel} is not the file that was {done}.")
    verification = verification_of(record) if record else NOT_RUN
    build = Verified(layout, str(variant), str(python), found, verification)
    for report in build.reports:
        if not report.is_file():
            raise ValueError(f"{report.name} is missing.")
    return build
