"""The machines that a wheel's tag promises to run on."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from relight.system.errors import RelightError
from relight.variant.policy import System
from relight.wheels.binary import elf, macho
from relight.wheels.binary.reading import Binary, DamagedBinary

MANYLINUX_FLAG = "AUDITWHEEL_PLAT"
"""The flag by which a toolchain names the manylinux tag that its wheels deserve."""
_TAG = re.compile(r"(linux|manylinux|macosx)(?:_(\d+)_(\d+))?_(\w+)")
_ARCHITECTURES = {"aarch64": ("arm64",), "universal2": ("x86_64", "arm64")}


@dataclass(frozen=True)
class PlatformTag:
    """The system, processors and oldest release that a wheel's name promises."""

    tag: str
    system: System | None
    """None for a tag that promises no binaries, such as `any`."""
    architectures: tuple[str, ...] = ()
    min_os: tuple[int, ...] = ()

    @classmethod
    def of(cls, wheel_name: str) -> PlatformTag:
        tag = wheel_name.removesuffix(".whl").rpartition("-")[2]
        found = next(filter(None, map(_TAG.fullmatch, tag.split("."))), None)
        if not found:
            return cls(tag, None)
        family, major, minor, architecture = found.groups()
        return cls(
            tag,
            "macos" if family == "macosx" else "linux",
            _ARCHITECTURES.get(architecture, (architecture,)),
            (int(major), int(minor)) if major else (),
        )

    def fits(self, binary: Binary) -> bool:
        return binary.system == self.system and binary.architecture in self.architectures

    def is_too_old_for(self, binary: Binary) -> bool:
        # From macOS 11 on, a tag cannot say the minor version.
        digits = 1 if self.system == "macos" and self.min_os >= (11,) else 2
        return bool(self.min_os) and binary.min_os[:digits] > self.min_os[:digits]

    def read(self, path: Path) -> Binary | None:
        """Describe the part of a file that these machines would load, if it has one."""
        return next(filter(self.fits, read_binaries(path)), None)


def is_binary(start: bytes) -> bool:
    return start.startswith((elf.MAGIC, *macho.MAGICS))


def read_binaries(path: Path) -> list[Binary]:
    """Describe each architecture of a library or program; empty for any other file."""
    with path.open("rb") as stream:
        magic = stream.read(4)
        stream.seek(0)
        if not is_binary(magic):
            return []
        try:
            return elf.read_elf(stream) if magic == elf.MAGIC else macho.read_macho(stream)
        except DamagedBinary as damage:
            raise RelightError(
                f"{path} is a damaged binary.",
                cause=str(damage),
                fix="Build or install it again; for one of torch's, run `doit clean:compile`.",
            ) from None
