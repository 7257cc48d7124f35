"""Which wheels go into an environment, judged by their names before anything is changed."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion

from relight.system.errors import UsageError
from relight.variant.schema import PROJECTS
from relight.wheels.provenance.sbom import SBOM


@dataclass(frozen=True)
class Wheel:
    path: Path
    name: str
    version: str
    tags: frozenset[Tag]

    @classmethod
    def at(cls, path: Path) -> Wheel:
        try:
            name, version, _, tags = parse_wheel_filename(path.name)
            if " " in path.name:
                raise InvalidWheelFilename(path.name)
        except (InvalidWheelFilename, InvalidVersion):
            raise UsageError(
                f"{path} is not named as a wheel must be.",
                cause="A browser may have added ' (1)' to it, or changed its '+'.",
                fix="Give it back its name, NAME-VERSION-PYTHON-ABI-PLATFORM.whl, or move it away.",
            ) from None
        return cls(path, name, str(version), tags)


def wheels_in(folder: Path) -> list[Wheel]:
    """torch and its companions; other wheels there are only offered to pip as requirements."""
    # macOS leaves a ._ twin beside each file on a foreign disk.
    paths = sorted(path for path in folder.glob("*.whl") if not path.name.startswith("."))
    if not paths:
        raise UsageError(
            f"wheels={folder} {'holds no .whl file' if folder.is_dir() else 'is not a folder'}.",
            fix="Give the folder that holds the wheels.",
        )
    wheels = [Wheel.at(path) for path in paths]
    return [wheel for wheel in wheels if wheel.name in PROJECTS or _is_ours(wheel)] or wheels


def _is_ours(wheel: Wheel) -> bool:
    """A damaged one is not: pip says so, if it needs it."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(wheel.path) as archive:
        return any(name.endswith(f".dist-info/{SBOM}") for name in archive.namelist())
    return False


def matching(wheels: Iterable[Wheel], accepted: Sequence[Tag], python: Path) -> list[Wheel]:
    """For each project, the one wheel that suits this Python best."""
    rank = {tag: index for index, tag in reversed(list(enumerate(accepted)))}
    by_name: dict[str, list[Wheel]] = {}
    for wheel in wheels:
        by_name.setdefault(wheel.name, []).append(wheel)
    chosen = []
    for name, offered in by_name.items():
        fitting = [wheel for wheel in offered if not wheel.tags.isdisjoint(rank)]
        if not fitting:
            raise UsageError(
                f"No {name} wheel fits {python}, so nothing was installed.",
                cause="\n".join(_misfit(wheel, accepted) for wheel in offered),
                fix="Use an environment that fits the wheels, or wheels built for this one.",
            )
        if len(versions := sorted({wheel.version for wheel in fitting})) > 1:
            raise UsageError(
                f"There are several versions of {name} to choose from: {', '.join(versions)}.",
                fix="Leave only one of them in the folder.",
            )
        chosen.append(min(fitting, key=lambda it: min(rank[tag] for tag in it.tags if tag in rank)))
    return chosen


def _misfit(wheel: Wheel, accepted: Sequence[Tag]) -> str:
    tag, best = min(wheel.tags, key=str), accepted[0]
    if not any((each.interpreter, each.abi) == (tag.interpreter, tag.abi) for each in accepted):
        return f"{wheel.path.name} is for {tag.interpreter}-{tag.abi}, and this is {best.abi}."
    return f"{wheel.path.name} is for {tag.platform}, and this Python is on {best.platform}."
