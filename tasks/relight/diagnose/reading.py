"""Read a log of any size, and give its lines as a terminal would have shown them."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import webencodings

from relight.system.errors import UsageError

CONTEXT_LINES = 60
_BLOCK = 1 << 18
_LONGEST_LINE = 4000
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
            rf"{_STAMP}(?: \|| -|:)?(?:[ \t]|$)",
            r"\[ *\d+(?:\.\d+s?|s|\d{9})\] ",
            r"#\d+ \d+\.\d+ |\d+\.\d+ ",  # docker build
            r"##\[\w+\]",
            r"(?: *│)+ ",  # rattler-build
            r"[\w.+-]*torch[\w.+-]*> ",  # nix
            r"\[(?:rank|default)\d+\]: ?",  # torchrun
            r"\(\w+ pid=\d+[^)]*\) ",  # Ray, vLLM
            rf"ERROR \d\d-\d\d {_TIME} \[?[\w./]+:\d+\] ",  # vLLM
            r"[a-z][\w.-]*[-_]\d+ +\| ",  # docker compose
            r" {0,4}\|(?: |$)(?! *[~^])",  # Poetry, Yocto, exception groups; gcc indents further
            r"\d*>(?: |$)",  # A quotation in Markdown
        )
    )
    + ")*"
)


@dataclass(frozen=True)
class LogLine:
    """One line, which can give its neighbours up to CONTEXT_LINES away."""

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

    def below(self, distance: int) -> LogLine:
        index = self._index + distance
        return LogLine(self.number + distance, _as_shown(self._window[index]), self._window, index)


def notable_lines(log: Path, words: Sequence[str]) -> Iterator[LogLine]:
    """Yield the first line, and each line that holds one of the lower-case `words`."""
    window: list[str] = []
    offset = 0  # Lines that have left the window.
    waiting: list[int] = []
    for block in chain(_blocks(log), [None]):
        if block is not None:
            waiting += [len(window) + index for index in _lines_with(words, block)]
            if not window and waiting[:1] != [0]:
                waiting.insert(0, 0)
            window = window + block.split("\n")
        ready = len(window) - (0 if block is None else CONTEXT_LINES)
        for index in waiting:
            if index < ready:
                yield LogLine(offset + index + 1, _as_shown(window[index]), window, index)
        dropped = max(0, ready - CONTEXT_LINES)
        waiting = [index - dropped for index in waiting if index >= ready]
        window = window[dropped:]
        offset += dropped


def ending(log: Path) -> list[str]:
    """Return the log's last lines."""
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
    """Yield the indexes of the lines with any of the words. This is far faster than a pattern."""
    lowered = block.encode().lower()
    for option in (b"-werror", b"-wno-error"):  # On every compiler's command line.
        lowered = lowered.replace(option, b"")
    ends = set()
    is_ascii = block.isascii()
    for word in (word.encode() for word in words if word.isascii() or not is_ascii):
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
    """Yield runs of whole lines without colour codes. A very long line keeps only its two ends."""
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
            # A carriage return usually redraws a progress line, but some terminals save no other
            # line ends.
            line_end = "\n" if b"\n" in start or b"%" in start or b"\r" not in start else "\r"
            blocks = iter(partial(stream.read, _BLOCK), b"")
            for text in webencodings.iter_decode(blocks, "utf-8", "ignore")[0]:
                # A log that was emptied while open begins with zeros.
                yield text.replace("\0", "").replace(line_end, "\n")
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(
            f"{log} cannot be read.",
            cause=getattr(error, "strerror", None) or str(error),
            fix="Give the path of a build log, as text or gzip.",
        ) from None
