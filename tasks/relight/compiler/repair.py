"""Removes what ninja would wrongly trust after a kill, a full disk or a power cut."""

from __future__ import annotations

import contextlib
import os
import struct
from collections.abc import Iterator
from os.path import getmtime, isfile
from pathlib import Path
from typing import BinaryIO

from relight.compiler import ninja_log
from relight.system.errors import DeadlineReached
from relight.system.job import Job
from relight.workspace.layout import Layout
from relight.workspace.state import CompileStarted

UNSYNCED_SECONDS = 60
"""Files written this long before a power cut may never have reached the disk."""
_BINARY_SUFFIXES = (".o", ".a", ".so", ".dylib")
_ELF_64, _MACH_O_64, _ARCHIVE = b"\x7fELF\x02\x01", b"\xcf\xfa\xed\xfe", b"!<arch>\n"
_SYMBOL_TABLE, _SEGMENT_64 = 0x2, 0x19


@contextlib.contextmanager
def watching(layout: Layout, folder: Path, job: Job) -> Iterator[None]:
    """Repair each ninja folder in `folder`, and record that a compile is running there."""
    import psutil

    marker = layout.state.compiling(folder.parent.name)
    earlier = marker.read()
    booted = psutil.boot_time()
    power_cut = bool(
        earlier and earlier.running and abs(earlier.booted - booted) > UNSYNCED_SECONDS
    )
    logs = [*folder.glob(ninja_log.NAME), *folder.glob(f"temp*/{ninja_log.NAME}")]
    if damaged := [path for log in logs for path in repair(log.parent, after_power_cut=power_cut)]:
        job.note(
            f"Making {len(damaged)} damaged or doubtful files again, such as {damaged[0].name}."
        )
    marker.write(CompileStarted(booted, running=True))
    try:
        yield
    except (SystemExit, DeadlineReached):
        marker.write(CompileStarted(booted, running=False))
        raise
    marker.remove()


def repair(folder: Path, *, after_power_cut: bool = False) -> list[Path]:
    """Delete damaged outputs, and return them."""
    doubtful_from = (folder / ninja_log.NAME).stat().st_mtime - UNSYNCED_SECONDS
    sound, damaged, sources = set(), [], f"{folder.parents[1]}/"
    for name in sorted(ninja_log.logged_names(folder)):
        if not os.path.exists(name):
            continue  # Its row goes: with it, a half-written successor would pass as finished.
        doubtful = after_power_cut and isfile(name) and getmtime(name) >= doubtful_from
        ours = name.startswith(sources) and not name.endswith("/build.ninja")
        if ours and (doubtful or (name.endswith(_BINARY_SUFFIXES) and is_cut_short(Path(name)))):
            os.unlink(name)
            damaged.append(Path(name))
        else:
            sound.add(name)
    ninja_log.keep_only(folder, sound)
    return damaged


def is_cut_short(path: Path) -> bool:
    """Tell whether an object or library is shorter than its header says. Unknown formats pass."""
    with path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(64)
        try:
            if head.startswith(_ELF_64):
                start, entry, count = struct.unpack_from("<Q10xHH", head, 40)
                return bool(start + entry * count > size)
            if head.startswith(_MACH_O_64):
                return _end_of_mach_o(file, head) > size
            if head.startswith(_ARCHIVE):
                return _end_of_archive(file, size) > size
        except (struct.error, ValueError):
            return True
    return size < len(_ARCHIVE) or not head[:4].strip(b"\0")


def _end_of_mach_o(file: BinaryIO, head: bytes) -> int:
    count, length = struct.unpack_from("<II", head, 16)
    file.seek(32)
    commands, position, end = file.read(length), 0, 32 + length
    for _ in range(count):
        kind, step = struct.unpack_from("<II", commands, position)
        if kind == _SEGMENT_64:
            end = max(end, sum(struct.unpack_from("<QQ", commands, position + 40)))
        elif kind == _SYMBOL_TABLE:
            end = max(end, sum(struct.unpack_from("<II", commands, position + 16)))
        position += step
    return int(end)


def _end_of_archive(file: BinaryIO, size: int) -> int:
    end = len(_ARCHIVE)
    while end + end % 2 < size:
        end += end % 2
        file.seek(end + 48)
        end += 60 + int(file.read(10))
    return end
