"""config/wheels.yaml: which libraries a wheel may leave to the machine that runs it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Literal

from relight.system import versions
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model

System = Literal["linux", "macos"]


class Platform(Model):
    """Where one system keeps libraries, and which of them every machine has."""

    system: tuple[str, ...]
    folders: tuple[Path, ...]
    vendor_folders: tuple[Path, ...]
    driver_rpaths: tuple[str, ...] = ()


class WheelFeature(Model):
    """An optional part of a companion, and the symbols that show it was built."""

    symbols: tuple[str, ...]
    fix: str


class Policy(Model):
    format: Literal["1"]
    linux: Platform
    macos: Platform
    manylinux: dict[str, dict[str, str]]
    vendor: tuple[str, ...]
    vendor_flags: tuple[str, ...]
    interpreter: tuple[str, ...]
    openmp: tuple[str, ...]
    plugins: dict[str, tuple[str, ...]]
    header_folders: tuple[str, ...]
    embedded_settings: tuple[str, ...]
    licence_files: tuple[str, ...]
    linked_requirements: tuple[str, ...]
    accelerators: tuple[str, ...]
    features: dict[str, WheelFeature]

    def platform(self, system: System) -> Platform:
        return self.linux if system == "linux" else self.macos

    def is_system(self, reference: str, system: System) -> bool:
        return matches(reference, self.platform(system).system)

    def too_new_for(self, glibc: str, symbol_versions: Iterable[str]) -> list[str]:
        """Return the symbol versions that the manylinux tag for this glibc does not allow."""
        limits = self.manylinux.get(glibc, {})
        split = (name.rpartition("_") for name in symbol_versions)
        return [
            f"{family}_{version}"
            for family, _, version in split
            if family in limits and versions.numbers(version) > versions.numbers(limits[family])
        ]

    def is_vendor(self, reference: str) -> bool:
        return matches(posixpath.basename(reference), self.vendor)

    def is_interpreter(self, reference: str) -> bool:
        return matches(posixpath.basename(reference), self.interpreter)

    def is_accelerator(self, library: str) -> bool:
        return matches(library, self.accelerators)

    def is_openmp(self, reference: str) -> bool:
        return matches(posixpath.basename(reference), self.openmp)


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


@cache
def policy() -> Policy:
    return load(CONFIG / "wheels.yaml", Policy)
