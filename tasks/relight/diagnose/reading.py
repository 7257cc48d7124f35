"""A log of any size, as a terminal would have shown it."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from json import detect_encoding
from pathlib import Path

from relight.system.errors import UsageError

CONTEXT_LINES = 60
_BLOCK = 1 << 18
_LONGEST_LINE = 4000
# A log that was emptied while open begins with zeros, and stray bytes can pass for a mark.
_LEADING_DEBRIS = re.compile(rb"\A(?:\0{4})*.{4}", re.DOTALL)
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\a\x1b\n]*(?:\a|\x1b\\)|\([A-Z])")
_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d\d? )?\d\d:\d\d:\d\d(?:[.,]\d+)?"
_STAMP = rf"{_TIME}(?:Z| UTC| ?[+-]\d\d:?\d\d)?"
_PREFIXES = re.compile(
    "(?:"
    + "|".join(
        (
            "\ufeff",
            rf"[^\t]+\t[^\t]+\t\ufeff?{_STAMP} ",  # gh run view --log
            rf"{_STAMP} \d\d[OE][ +]",  # GitLab
            rf"\[{_STAMP}\]:? ?",
            rf"{_STAMP}(?: \||:)?(?:[ \t]|$)",
            r"\[ *\d+(?:\.\d+s?|s|\d{9})\] ",
            r"#\d+ \d+\.\d+ |\d+\.\d+ ",  # docker build
            r"##\[\w+\]",
            r"(?: *│)+ ",  # rattler-build
            r"[\w.+-]*torch[\w.+-]*> ",  # nix
        )
    )
    + ")*"
)


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    _window: Sequence[str]
    _index: int

    def before(self) -> list[str]:
        start = max(0, self._index - CONTEXT_LINES)
        return [_as_shown(raw) for raw in self._window[start : self._index]]

    def after(self) -> list[str]:
        start = self._index + 1
        return [_as_shown(raw) for raw in self._window[start : start + CONTEXT_LINES]]


def notable_lines(log: Path, words: Sequence[str]) -> Iterator[Line]:
    """The lines that hold one of the lower-case `words`, each able to show its neighbours."""
    window: list[str] = []
    offset = 0  # Lines that have left the window.
    waiting: list[int] = []
    for block in chain(_blocks(log), [None]):
        if block is not None:
            waiting += [len(window) + index for index in _lines_with(words, block)]
            window = window + block.split("\n")
        ready = len(window) - (0 if block is None else CONTEXT_LINES)
        for index in waiting:
            if index < ready:
                yield Line(offset + index + 1, _as_shown(window[index]), window, index)
        dropped = max(0, ready - CONTEXT_LINES)
        waiting = [index - dropped for index in waiting if index >= ready]
        window = window[dropped:]
        offset += dropped


def ending(log: Path) -> list[str]:
    lines: list[str] = []
    for block in _blocks(log):
        lines = (lines + block.split("\n"))[-CONTEXT_LINES:]
    return [_as_shown(raw) for raw in lines]


def _as_shown(raw: str) -> str:
    # After a carriage return, a progress line is overwritten by what follows.
    text = raw.rstrip().rpartition("\r")[2]
    if len(text) > _LONGEST_LINE:  # A command ends with its source, and an error with its option.
        text = f"{text[: _LONGEST_LINE - 1000]} ... {text[-995:]}"
    return _PREFIXES.sub("", text, count=1)


def _lines_with(words: Sequence[str], block: str) -> Iterator[int]:
    """Searching a block for plain words is many times faster than any pattern on each line."""
    lowered = block.encode().lower()
    for option in (b"-werror", b"-wno-error"):  # On every compiler's command line.
        lowered = lowered.replace(option, b"")
    ends = set()
    for word in map(str.encode, words):
        end = 0
        while (found := lowered.find(word, end)) >= 0:
            end = lowered.find(b"\n", found)
            end = len(lowered) if end < 0 else end
            ends.add(end)
    index = start = 0
    for end in sorted(ends):
        index += lowered.count(b"\n", start, end)
        start = end
        yield index


def _blocks(log: Path) -> Iterator[str]:
    """Whole lines without colour codes. An endless line keeps only its two ends."""
    pending = ""
    for text in _text(log):
        block, newline, pending = (pending + text).rpartition("\n")
        if newline:
            yield _ESCAPES.sub("", block)
        if len(pending) > 4 * _LONGEST_LINE:
            pending = pending[: 2 * _LONGEST_LINE] + pending[-2 * _LONGEST_LINE :]
    if pending:
        yield _ESCAPES.sub("", pending)


def _text(log: Path) -> Iterator[str]:
    try:
        with log.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            start = stream.peek(4096)
            # Only where no line ends otherwise is a lone carriage return a line's end.
            newline = None if b"\n" not in start and b"%" not in start else ""
            encoding = detect_encoding(_LEADING_DEBRIS.sub(b"", start))
            reader = io.TextIOWrapper(stream, encoding, "ignore", newline)
            while text := reader.read(_BLOCK):
                yield text.replace("\0", "")
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(
            f"{log} cannot be read.",
            cause=getattr(error, "strerror", None) or str(error),
            fix="Give the path of a build log, as text or gzip.",
        ) from None
