"""Chooses the wheels to install from a folder, before anything is changed."""

from __future__ import annotations

import json
import re
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from relight.hardware.advice import for_this_machine
from relight.hardware.cpu import ALL
from relight.system import files
from relight.system.errors import UsageError
from relight.system.text import some_of
from relight.variant.schema import PROJECTS
from relight.wheels.provenance.sbom import SBOM


class NoWheelFits(UsageError):
    """The wheels are for another Python or platform."""


@dataclass(frozen=True)
class WheelFile:
    """A wheel, described by its file name and, if relight built it, by its SBOM."""

    path: Path
    name: str
    version: Version
    tags: frozenset[Tag]

    @classmethod
    def at(cls, path: Path) -> WheelFile:
        try:
            name, version, _, tags = parse_wheel_filename(path.name)
            if " " in path.name:
                raise InvalidWheelFilename(path.name)
        except (InvalidWheelFilename, InvalidVersion):
            raise UsageError(
                f"{path} is not a valid name for a wheel.",
                cause="A browser may have added ' (1)' to it, or changed its '+'.",
                fix="Rename it to NAME-VERSION-PYTHON-ABI-PLATFORM.whl, or move it away.",
            ) from None
        return cls(path, name, version, tags)

    @cached_property
    def sbom(self) -> dict[str, Any]:
        """Empty if relight did not build it, or if it is damaged, which pip then reports."""
        with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(self.path) as archive:
            for name in archive.namelist():
                if name.endswith(f".dist-info/{SBOM}"):
                    return dict(json.loads(archive.read(name)))
        return {}

    @property
    def variant(self) -> str:
        """The variant that built it, or else its local version, such as cu126."""
        return self._built_with("variant") or self.version.local or ""

    @property
    def cpu(self) -> str:
        """The level of CPU that it was built for."""
        return self._built_with("cpu") or ALL

    def _built_with(self, name: str) -> str:
        for recipe in self.sbom.get("formulation", []):
            for each in recipe.get("properties", []):
                if each["name"] == f"relight:{name}":
                    return str(each["value"])
        return ""

    def is_of(self, variant: str) -> bool:
        return _words(self.variant) == _words(variant)

    @property
    def built_against(self) -> set[str]:
        """The torch that a companion's SBOM names, as name-version. Empty for any other wheel."""
        components = self.sbom.get("components", [])
        return {
            f"{each['name']}-{each['version']}"
            for each in components
            if each.get("purl", "").startswith("pkg:pypi/")
        }


def wheels_in(folder: Path) -> list[WheelFile]:
    """List torch and its companions. pip may still use the other wheels there as requirements."""
    # macOS leaves a ._ twin beside each file on a foreign disk.
    paths = sorted(path for path in folder.glob("*.whl") if not path.name.startswith("."))
    if not paths:
        raise UsageError(
            f"wheels={folder} {'holds no .whl file' if folder.is_dir() else 'is not a folder'}.",
            fix="Give the folder that holds the wheels.",
        )
    wheels = [WheelFile.at(path) for path in paths]
    return [wheel for wheel in wheels if wheel.name in PROJECTS or wheel.sbom] or wheels


def of_one_variant(
    wheels: Sequence[WheelFile], accepted: Sequence[Tag], named: str | None
) -> list[WheelFile]:
    """Keep the wheels of one variant: the one named, the only one that fits, or the best here."""
    torches = [wheel for wheel in wheels if wheel.name == "torch"] or [
        wheel for wheel in wheels if not wheel.built_against
    ]
    labels = {wheel.version.local for wheel in torches}
    if len(labels) < 2:
        return list(wheels)
    chosen = _choose_torch(torches, accepted, named)
    same_label = [wheel for wheel in torches if wheel.version.local == chosen.version.local]
    releases = {f"{wheel.name}-{wheel.version}" for wheel in same_label}

    def belongs(wheel: WheelFile) -> bool:
        if wheel.version.local in labels:
            return wheel.version.local == chosen.version.local
        # An official companion, or one of a variant that builds only companions.
        return bool(wheel.built_against & releases) if wheel.built_against else True

    return list(filter(belongs, wheels))


def _choose_torch(
    torches: Sequence[WheelFile], accepted: Sequence[Tag], named: str | None
) -> WheelFile:
    fitting = [wheel for wheel in torches if not wheel.tags.isdisjoint(accepted)]
    if not fitting and not named:
        raise _none_fits(torches, accepted)
    # The last revision of each variant. Opening one wheel for each version is enough.
    by_version = {wheel.version: wheel for wheel in (torches if named else fitting)}
    newest = {wheel.variant: wheel for _, wheel in sorted(by_version.items())}
    if len(newest) == 1:
        return next(iter(newest.values()))
    for name in [named] if named else [each.variant for each in for_this_machine()]:
        for wheel in newest.values():
            if wheel.is_of(name):
                return wheel
    found = ", ".join(sorted(name or "an official wheel" for name in newest))
    raise UsageError(
        f"{torches[0].path.parent} holds "
        + (f"no wheels of {named}, but those of " if named else "wheels of several variants: ")
        + f"{found}.",
        fix="Choose one with variant=NAME, or put its wheels in a folder of their own.",
    )


def dropped_companions(wheels: Sequence[WheelFile]) -> list[WheelFile]:
    """Find companions that a variant once built and no longer lists.

    They stay in the build's folder, but were built against an earlier torch of the same version.
    """
    folder = wheels[0].path.parent
    listed: set[str] = set()
    for path in (folder.parent / "manifest.json", *folder.glob("*manifest.json")):
        entries = (files.read_json(path) or {}).get("wheels", {})
        listed |= {entry["file"] for entry in entries.values()}
    described = {wheel.version.local for wheel in wheels if wheel.path.name in listed}
    known = {wheel.name for wheel in wheels if wheel.path.name in listed}
    return [each for each in wheels if each.version.local in described and each.name not in known]


def matching(wheels: Iterable[WheelFile], accepted: Sequence[Tag]) -> list[WheelFile]:
    """Pick, for each project, the wheel that suits a Python best. `accepted` is its tags."""
    rank = {tag: index for index, tag in reversed(list(enumerate(accepted)))}
    by_name: dict[str, list[WheelFile]] = {}
    for wheel in wheels:
        by_name.setdefault(wheel.name, []).append(wheel)
    chosen = []
    for name, offered in by_name.items():
        fitting = [wheel for wheel in offered if not wheel.tags.isdisjoint(rank)]
        if not fitting:
            raise _none_fits(offered, accepted)
        if len(versions := sorted({wheel.version for wheel in fitting})) > 1:
            raise UsageError(
                f"There are several versions of {name}: {', '.join(map(str, versions))}.",
                fix="Leave only one of them in the folder.",
            )
        chosen.append(min(fitting, key=lambda it: min(rank[tag] for tag in it.tags if tag in rank)))
    return chosen


def _none_fits(offered: Sequence[WheelFile], accepted: Sequence[Tag]) -> NoWheelFits:
    return NoWheelFits(
        f"No {offered[0].name} wheel fits this Python, so nothing was installed.",
        cause=some_of([_why_not(wheel, accepted) for wheel in offered], 5, separator="\n"),
        fix="Use wheels that were built for this environment, or name a new folder in into=: "
        "install then makes a venv with the wheels' Python.",
    )


def _why_not(wheel: WheelFile, accepted: Sequence[Tag]) -> str:
    tag, best = min(wheel.tags, key=str), accepted[0]
    if any((each.interpreter, each.abi) == (tag.interpreter, tag.abi) for each in accepted):
        return f"{wheel.path.name} is for {tag.platform}, and this Python is on {best.platform}."
    return f"{wheel.path.name} is for {tag.interpreter}-{tag.abi}, and this is {best.abi}."


def _words(name: str) -> list[str]:
    return re.findall("[a-z0-9]+", name.lower())
