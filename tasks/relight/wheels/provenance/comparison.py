"""Saying which files of two wheels differ, and how."""

from __future__ import annotations

import itertools
import re
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from relight.system import files
from relight.system.text import some_of
from relight.wheels.binary import elf

_BLOCK = 1 << 20
_SHOWN = 60
_PRINTABLE = bytes(range(0x20, 0x7F))


@dataclass(frozen=True)
class Difference:
    name: str
    how: str


def compare_wheels(first: Path, second: Path) -> list[Difference]:
    """Empty only when the two are the same bytes."""
    if files.sha256(first) == files.sha256(second):
        return []
    with zipfile.ZipFile(first) as one, zipfile.ZipFile(second) as other:
        found = list(_compare_members(one, other))
        # RECORD only repeats the other differences.
        causes = [each for each in found if not each.name.endswith(".dist-info/RECORD")]
        how = "its files are in another order"
        if one.namelist() == other.namelist():
            how = "the same files are compressed differently, as by another version of zlib"
    return causes or found or [Difference(first.name, how)]


def _compare_members(one: zipfile.ZipFile, other: zipfile.ZipFile) -> Iterator[Difference]:
    ours, theirs = set(one.namelist()), set(other.namelist())
    for name in sorted(ours | theirs):
        if name not in ours or name not in theirs:
            yield Difference(name, f"only in the {'first' if name in ours else 'second'} build")
            continue
        a, b = one.getinfo(name), other.getinfo(name)
        ways = [
            f"{label} {was} against {now}"
            for label, was, now in (("mode", _mode(a), _mode(b)), ("date", _date(a), _date(b)))
            if was != now
        ]
        if (a.CRC, a.file_size) != (b.CRC, b.file_size):
            with tempfile.TemporaryDirectory(prefix="relight-") as folder:
                copies = one.extract(a, f"{folder}/first"), other.extract(b, f"{folder}/second")
                ways.append(how_files_differ(*map(Path, copies)))
        if ways:
            yield Difference(name, "; ".join(ways))


def _mode(member: zipfile.ZipInfo) -> str:
    return f"{member.external_attr >> 16 & 0o777:o}"


def _date(member: zipfile.ZipInfo) -> str:
    return "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*member.date_time)


def how_files_differ(first: Path, second: Path) -> str:
    offset = _first_difference(first, second)
    starts = _read(first, 0, _BLOCK), _read(second, 0, _BLOCK)
    if not any(b"\0" in start for start in starts):
        return f"line {_line_number(first, offset)}: {_excerpts(first, second, offset)}"
    sizes = first.stat().st_size, second.stat().st_size
    ways = ["{:,} bytes against {:,}".format(*sizes)] if sizes[0] != sizes[1] else []
    if all(start.startswith(elf.MAGIC) for start in starts):
        ways += _sections(first, second)
    ways.append(f"first at byte {offset:,}")
    if all(_is_text(path, offset) for path in (first, second)):
        ways[-1] += f": {_excerpts(first, second, offset)}"
    return "; ".join(ways)


def _sections(first: Path, second: Path) -> list[str]:
    """Which sections differ tells code from text, and both from the linker's bookkeeping."""
    with first.open("rb") as one, second.open("rb") as other:
        ours, theirs = elf.section_digests(one), elf.section_digests(other)
    changed = [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]
    return [f"sections {some_of(changed, 8)}"] if changed else []


def _first_difference(first: Path, second: Path) -> int:
    for start in itertools.count(0, _BLOCK):
        ours, theirs = _read(first, start, _BLOCK), _read(second, start, _BLOCK)
        if ours != theirs or not ours:
            break
    pairs = enumerate(itertools.zip_longest(ours, theirs))
    return start + next((index for index, (a, b) in pairs if a != b), 0)


def _line_number(path: Path, offset: int) -> int:
    blocks = (_read(path, start, min(_BLOCK, offset - start)) for start in range(0, offset, _BLOCK))
    return 1 + sum(block.count(b"\n") for block in blocks)


def _is_text(path: Path, offset: int) -> bool:
    return not _read(path, max(0, offset - 6), 7).translate(None, _PRINTABLE)


def _excerpts(first: Path, second: Path, offset: int) -> str:
    def around(path: Path) -> str:
        lead = min(offset, _SHOWN)
        before = re.split(rb"[\0\n]", _read(path, offset - lead, lead))[-1]
        after = re.split(rb"[\0\n]", _read(path, offset, _SHOWN))[0]
        return repr((before + after).decode(errors="replace"))

    return f"{around(first)} against {around(second)}"


def _read(path: Path, start: int, size: int) -> bytes:
    with path.open("rb") as stream:
        stream.seek(start)
        return stream.read(size)
