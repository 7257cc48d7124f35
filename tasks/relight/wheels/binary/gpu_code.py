"""Which cards a binary has kernels for, read from the fat binaries that nvcc embeds."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from relight.hardware.gpu import numbered, runs_on
from relight.system.errors import Problem
from relight.wheels.binary.scanning import scan

_CONTAINER = struct.pack("<IHH", 0xBA55ED50, 1, 16)
"""Magic, version and the header's size. The size of the entries follows."""
_ENTRY = struct.Struct("<HxxIQ12xI")
"""Kind, the header's size, the payload's size and the architecture."""
_PTX, _MACHINE_CODE = 1, 2


@dataclass(frozen=True)
class GpuCode:
    machine_code: tuple[str, ...]
    ptx: tuple[str, ...]
    """Both as compute capabilities."""

    def __str__(self) -> str:
        kinds = {"machine code": self.machine_code, "PTX": self.ptx}
        return " and ".join(f"{kind} for {', '.join(of)}" for kind, of in kinds.items() if of)


def gpu_code(binary: Path) -> GpuCode | None:
    """Return the architectures that a binary has kernels for; None if it has no kernels."""
    with binary.open("rb") as stream:
        found = {e for hit in scan(binary, [_CONTAINER]) for e in _entries(stream, hit.offset)}

    def of_kind(wanted: int) -> tuple[str, ...]:
        return tuple(f"{n // 10}.{n % 10}" for kind, n in sorted(found) if kind == wanted)

    code = GpuCode(of_kind(_MACHINE_CODE), of_kind(_PTX))
    return code if code.machine_code or code.ptx else None


def missing_kernels(found: Mapping[str, GpuCode], listed: str) -> Iterator[Problem]:
    """Report each binary that cannot run on an architecture of TORCH_CUDA_ARCH_LIST."""
    for name, code in found.items():
        has = ";".join([*code.machine_code, *(f"{each}+PTX" for each in code.ptx)])
        if absent := [each for each in numbered(listed) if not runs_on(has, each)]:
            yield Problem(
                f"{name} has no kernels for {', '.join(absent)}, only {code}.",
                "Take the -gencode or -arch options out of the project's build files with a patch, "
                "so that TORCH_CUDA_ARCH_LIST decides.",
            )


def shortfalls(found: Mapping[str, GpuCode], listed: str) -> Iterator[str]:
    """Describe kernels that will run, but are not in the form that was asked for."""
    for name, code in found.items():
        native = ";".join(code.machine_code)
        if late := [each for each in numbered(listed) if not runs_on(native, each)]:
            yield f"{name} has only PTX for {', '.join(late)}, which the driver must compile."
        if "+PTX" in listed and not code.ptx:
            yield f"{name} has no PTX, so it will not run on a later generation of cards."


def _entries(stream: BinaryIO, offset: int) -> Iterator[tuple[int, int]]:
    stream.seek(offset + len(_CONTAINER))
    left = int.from_bytes(stream.read(8), "little")
    while left > 0 and len(head := stream.read(_ENTRY.size)) == _ENTRY.size:
        kind, header, payload, architecture = _ENTRY.unpack(head)
        if header < _ENTRY.size or header + payload > left:
            return  # The magic was there by chance.
        yield kind, architecture
        stream.seek(header + payload - _ENTRY.size, 1)
        left -= header + payload
