"""Reading the load commands of macOS binaries, on any system."""

from __future__ import annotations

import io
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from macholib import mach_o
from macholib.MachO import MachOHeader, lc_str_value

from relight.wheels.binary.reading import Binary, DamagedBinary

_THIN = {
    b"\xcf\xfa\xed\xfe": (mach_o.MH_MAGIC_64, mach_o.mach_header_64),
    b"\xce\xfa\xed\xfe": (mach_o.MH_MAGIC, mach_o.mach_header),
}
_FAT = {b"\xca\xfe\xba\xbe": mach_o.fat_arch, b"\xca\xfe\xba\xbf": mach_o.fat_arch64}
MAGICS = (*_THIN, *_FAT)

_FIRST_JAVA_VERSION = 45
"""A Java class has the fat magic too, with its version in place of the count."""
_ARCHITECTURES = {0x01000007: "x86_64", 0x0100000C: "arm64", 7: "i386"}
_LOADABLE = (mach_o.MH_EXECUTE, mach_o.MH_DYLIB, mach_o.MH_BUNDLE)
_LOADS = (
    mach_o.LC_LOAD_DYLIB,
    mach_o.LC_LOAD_WEAK_DYLIB,
    mach_o.LC_REEXPORT_DYLIB,
    mach_o.LC_LOAD_UPWARD_DYLIB,
)


@dataclass(frozen=True)
class Slice:
    """One architecture of a file."""

    offset: int
    header: MachOHeader

    def commands(self, *codes: int) -> list[Any]:
        return [command for load, command, _ in self.header.commands if load.cmd in codes]

    def paths(self, *codes: int) -> tuple[str, ...]:
        found = []
        for entry in self.header.commands:
            load, command, _ = entry
            if load.cmd in codes:
                start = command.path if load.cmd == mach_o.LC_RPATH else command.name
                found.append(os.fsdecode(lc_str_value(start, entry).partition(b"\0")[0]))
        return tuple(found)

    @property
    def is_two_level(self) -> bool:
        """Whether a symbol that the linker found is bound to the library that had it."""
        return bool(self.header.header.flags & mach_o.MH_TWOLEVEL)

    @property
    def is_for_another_platform(self) -> bool:
        platforms = [each.platform for each in self.commands(mach_o.LC_BUILD_VERSION)]
        return bool(platforms) and mach_o.PLATFORM_MACOS not in platforms

    @property
    def binary(self) -> Binary:
        versions = [each.version for each in self.commands(mach_o.LC_VERSION_MIN_MACOSX)]
        built_for = self.commands(mach_o.LC_BUILD_VERSION)
        versions += [each.minos for each in built_for if each.platform == mach_o.PLATFORM_MACOS]
        cpu = self.header.header.cputype
        return Binary(
            system="macos",
            architecture=_ARCHITECTURES.get(cpu, f"processor type {cpu:#x}"),
            own_name="".join(self.paths(mach_o.LC_ID_DYLIB)),
            needs=self.paths(*_LOADS),
            rpaths=self.paths(mach_o.LC_RPATH),
            min_os=max(((each >> 16, each >> 8 & 0xFF) for each in versions), default=()),
        )


def read_macho(stream: BinaryIO) -> list[Binary]:
    return [each.binary for each in read_slices(stream)]


def read_slices(stream: BinaryIO) -> list[Slice]:
    """Return each architecture of the file that a loader could open."""
    try:
        return [each for place in _places(stream) for each in _read_slice(stream, *place)]
    except (struct.error, ValueError, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise DamagedBinary(f"it is cut short, or its load commands are wrong ({error})") from None


def _places(stream: BinaryIO) -> list[tuple[int, int]]:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    entry = _FAT.get(stream.read(4))
    if entry is None:
        return [(0, size)]
    count = int.from_bytes(stream.read(4), "big")
    entries = [entry.from_fileobj(stream) for _ in range(count * (count < _FIRST_JAVA_VERSION))]
    return [(each.offset, min(each.size, size - each.offset)) for each in entries]


def _read_slice(stream: BinaryIO, offset: int, size: int) -> Iterator[Slice]:
    stream.seek(offset)
    (magic,) = struct.unpack("4s", stream.read(4))
    if magic not in _THIN:
        return
    number, kind = _THIN[magic]
    stream.seek(offset)
    header = kind.from_fileobj(stream, _endian_="<")
    if header.filetype in _LOADABLE:
        # macholib reads each section that it can reach: all 450 MB of libtorch_cpu.
        commands = io.BytesIO(header.to_str() + stream.read(min(header.sizeofcmds, size)))
        yield Slice(offset, MachOHeader(None, commands, 0, size, number, kind, "<", True))
