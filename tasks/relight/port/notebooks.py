"""Reads a Jupyter notebook's code as Python, and changes its JSON only where the code changes."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from relight.port.editing import split_lines

_STRING = r"""
    \"\"\"(?:[^"\\]|\\.|"(?!""))*\"\"\" | '''(?:[^'\\]|\\.|'(?!''))*'''
    | "(?:[^"\\\r\n]|\\\r\n|\\.)*" | '(?:[^'\\\r\n]|\\\r\n|\\.)*'
"""
_SPACE = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
_REST = r"(?:[^\r\n\\]|\\\r\n|\\.)*"
_TOKEN = re.compile(
    rf"""{_STRING} | \#[^\r\n]* | \\\r?\n | [(\[{{)\]}}] | \r\n|[\r\n] | ["'][^\r\n]*""",
    re.VERBOSE | re.DOTALL,
)
_TIMED = re.compile(
    r"([ \t]*)(\w[\w, ]*=[ \t]*)?"
    r"(%(?:time|timeit|prun|memit)(?:[ \t]+-(?:[nrpsl][ \t]*\w+|\w))*[ \t]+)(?=\S)"
)
_MAGIC = re.compile(
    rf"""([ \t]*) (?:
      (?:\w[\w, ]*=[ \t]*)? (?:!|%%?(?=[a-zA-Z])) (?P<command>{_REST})
      | (?P<bare>(?:pip|conda|mamba|cd|ls|pwd|mkdir|cat|rm|cp|mv)[ \t]+[\w/~.$"'-]{_REST})
      | \?{_REST} | [\w.*]+\?\??[ \t]*(?![^\r\n]) )""",
    re.VERBOSE | re.DOTALL,
)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)([^\r\n]*)")
_OF_PYTHON = ("time", "timeit", "capture", "prun", "memit")
_OF_THE_SHELL = ("bash", "sh", "shell", "system", "script")


@dataclass(frozen=True)
class Cell:
    number: int
    source: str = field(compare=False)
    start: int = 0
    end: int = 0
    """Where its source lies in the notebook's text."""

    @property
    def missing_end(self) -> str:
        return "" if self.source.endswith(("\r", "\n")) else "\n"

    @property
    def language(self) -> str:
        """`python`, `file` for a Python file that it writes, `shell`, or `other`."""
        magic = _CELL_MAGIC.match(self.source)
        if not self.number or not magic or magic[1] in _OF_PYTHON:
            return "python"
        if magic[1] in ("writefile", "file") and magic[2].strip(" \"'").endswith(".py"):
            return "file"
        return "shell" if magic[1] in _OF_THE_SHELL else "other"


def code_cells(text: str) -> Iterator[Cell]:
    """Raises KeyError, TypeError or ValueError for anything but a notebook of format 4."""
    cells = json.loads(text)["cells"]
    spans = _items(text, _members(text, text.index("{"))["cells"][0])
    for number, (cell, (start, _)) in enumerate(zip(cells, spans, strict=True), 1):
        if cell["cell_type"] == "code":
            yield Cell(number, "".join(cell["source"]), *_members(text, start)["source"])


def with_sources(text: str, sources: dict[Cell, str]) -> str:
    """The notebook's text with these cells' sources replaced."""
    pieces, done = [], 0
    for cell in sorted(sources, key=lambda cell: cell.start):
        if sources[cell] != cell.source:
            pieces += [
                text[done : cell.start],
                _encoded(sources[cell], text[cell.start : cell.end]),
            ]
            done = cell.end
    return "".join([*pieces, text[done:]])


def as_python(cell: Cell, source: str) -> tuple[str, list[tuple[int, str]]]:
    """Blanks out IPython's own syntax, keeping every offset, and gives each shell command with
    the index of its line."""
    if not cell.number:
        return source, []
    lines, language = split_lines(source), cell.language
    if language in ("shell", "other"):
        return re.sub(r"[^\r\n]", " ", source), list(enumerate(lines)) * (language == "shell")
    starts = list(accumulate(map(len, lines)))
    pieces, commands = [], []
    at = done = depth = 0
    starts_statement = True
    while at < len(source):
        if starts_statement and (timed := _TIMED.match(source, at)):
            indent, target, magic = timed.groups("")
            # A form feed takes no column, so the statement stays at its own indentation.
            mask = indent + target + " " * len(magic) if target else "\f" * len(magic) + indent
            pieces += [source[done:at], mask]
            at = done = timed.end()
        elif starts_statement and (line := _MAGIC.match(source, at)):
            commands.append((bisect_right(starts, at), line["command"] or line["bare"] or ""))
            pieces += [
                source[done:at],
                line[1],
                "0",
                re.sub(r"[^\r\n]", " ", line[0][len(line[1]) + 1 :]),
            ]
            at = done = line.end()
        if not (token := _TOKEN.search(source, at)):
            break
        depth += (token[0] in "([{") - (token[0] in ")]}")
        starts_statement = depth <= 0 and token[0] in "\r\n"
        at = token.end()
    return "".join([*pieces, source[done:]]), commands


def _items(text: str, opening: int) -> Iterator[tuple[int, int]]:
    """The span of each value in an array, or of each key and value in an object."""
    end = opening + 1
    while (space := _SPACE.match(text, end)) and text[space.end()] not in "]}":
        end = _DECODER.raw_decode(text, space.end())[1]
        yield space.end(), end


def _members(text: str, opening: int) -> dict[str, tuple[int, int]]:
    spans = list(_items(text, opening))
    keys = (json.loads(text[start:end]) for start, end in spans[::2])
    return dict(zip(keys, spans[1::2], strict=True))


def _encoded(source: str, old: str) -> str:
    """Encodes a cell in the layout of the JSON it replaces. Unchanged lines keep their escapes."""
    if old.startswith('"'):
        return json.dumps(source, ensure_ascii=old.isascii())
    spans, is_ascii = list(_items(old, 0)), old.isascii()
    spelled = {json.loads(old[start:end]): old[start:end] for start, end in spans}
    opening, closing = old[: spans[0][0]], old[spans[-1][1] :]
    between = old[spans[0][1] : spans[1][0]] if len(spans) > 1 else "," + (opening[1:] or " ")
    lines = (
        spelled.get(line) or json.dumps(line, ensure_ascii=is_ascii) for line in split_lines(source)
    )
    return opening + between.join(lines) + closing
