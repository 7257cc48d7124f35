"""Searching files of any size in bounded memory."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

_BLOCK = 1 << 22
_CONTEXT = 256


@dataclass(frozen=True)
class Hit:
    offset: int
    before: bytes
    needle: bytes
    after: bytes


def scan(path: Path, needles: Collection[bytes]) -> Iterator[Hit]:
    """Yield each occurrence of any of `needles`, with the bytes around it."""
    margin = _CONTEXT + max(map(len, needles), default=0)
    with path.open("rb") as stream:
        for start in range(0, path.stat().st_size, _BLOCK):
            lead = min(start, _CONTEXT)
            stream.seek(start - lead)
            window = stream.read(lead + _BLOCK + margin)
            for needle in needles:
                at = window.find(needle, lead)
                while 0 <= at < lead + _BLOCK:
                    end = at + len(needle)
                    before, after = window[max(0, at - _CONTEXT) : at], window[end : end + _CONTEXT]
                    yield Hit(start - lead + at, before, needle, after)
                    at = window.find(needle, end)
