"""Reading Linux binaries."""

from __future__ import annotations

import hashlib
import re
from typing import Any, BinaryIO

from relight.wheels.binary.reading import Binary, DamagedBinary

MAGIC = b"\x7fELF"
_EXECUTABLE = 1  # PF_X
_ARCHITECTURES = {"EM_X86_64": "x86_64", "EM_AARCH64": "arm64", "EM_386": "i686"}


def read_elf(stream: BinaryIO) -> list[Binary]:
    """Describe a library or program. Object files and GPU code give an empty list."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(stream)
        if elf["e_type"] not in ("ET_DYN", "ET_EXEC") or elf["e_machine"] == "EM_CUDA":
            return []
        return [_describe(elf)]
    except ELFError as error:
        raise DamagedBinary(str(error)) from None


def section_digests(stream: BinaryIO) -> dict[str, bytes]:
    """Return a digest of each section's content; empty for a damaged file."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        sections = [
            each for each in ELFFile(stream).iter_sections() if each["sh_type"] != "SHT_NOBITS"
        ]
    except ELFError:
        return {}
    digests = {}
    for section in sections:
        hasher, left = hashlib.sha256(), section["sh_size"]
        stream.seek(section["sh_offset"])
        while block := stream.read(min(left, 1 << 20)):
            hasher.update(block)
            left -= len(block)
        digests[section.name] = hasher.digest()
    return digests


def _describe(elf: Any) -> Binary:
    tags = [tag for segment in elf.iter_segments("PT_DYNAMIC") for tag in segment.iter_tags()]

    def values(kind: str) -> list[str]:
        return [getattr(tag, kind) for tag in tags if tag["d_tag"] == f"DT_{kind.upper()}"]

    symbol_versions = [
        version.name
        for section in elf.iter_sections("SHT_GNU_verneed")
        for _, versions in section.iter_versions()
        for version in versions
    ]
    glibc_versions = [
        tuple(map(int, found[1].split(".")))
        for name in symbol_versions
        if (found := re.fullmatch(r"GLIBC_(\d+\.\d+).*", name))
    ]
    machine = str(elf["e_machine"])
    return Binary(
        system="linux",
        architecture=_ARCHITECTURES.get(machine, machine.removeprefix("EM_").lower()),
        own_name="".join(values("soname")),
        needs=tuple(values("needed")),
        rpaths=tuple(
            rpath for text in values("runpath") or values("rpath") for rpath in text.split(":")
        ),
        min_os=max(glibc_versions, default=()),
        symbol_versions=tuple(sorted(set(symbol_versions))),
        needs_executable_stack=_needs_executable_stack(elf),
    )


def _needs_executable_stack(elf: Any) -> bool:
    if elf["e_type"] == "ET_EXEC" or any(True for _ in elf.iter_segments("PT_INTERP")):
        return False
    flags = [segment["p_flags"] for segment in elf.iter_segments("PT_GNU_STACK")]
    # On x86, the loader takes a library that says nothing to need one.
    return bool(flags[0] & _EXECUTABLE) if flags else elf["e_machine"] in ("EM_X86_64", "EM_386")
