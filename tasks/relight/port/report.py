"""Formats an outcome of `port`: its diff, and the place of each finding."""

from collections.abc import Iterator
from itertools import accumulate, chain, groupby

from relight.port.editing import split_lines
from relight.port.notebooks import Cell
from relight.port.porter import Ported, PortNote

_CONTEXT = 3
_LONGEST_LINE = 160


def diff(name: str, ported: Ported) -> Iterator[str]:
    """The lines of a unified diff, without their ends."""
    for cell, rows in ported.rows.items():
        if hunks := list(_hunks(split_lines(cell.source), rows)):
            title = f"{name}:cell {cell.number}" if cell.number else name
            yield f"\n--- {title}\n+++ {title}"
            for line in hunks:
                yield line.rstrip("\r\n")
                if not cell.number and line[0] != "@" and line[-1] not in "\r\n":
                    yield "\\ No newline at end of file"


def reasons(name: str, ported: Ported) -> list[str]:
    """Why the diff changes what it does: each problem, after the lines that have it."""
    lines: dict[str, dict[str, None]] = {}
    for note in sorted(ported.rewritten, key=lambda it: (it.cell.number, it.row)):
        lines.setdefault(note.rule.problem, {})[_line(note.cell, note.row)] = None
    return [f"{name}:{', '.join(each)}: {problem}" for problem, each in lines.items()]


def places_left(name: str, ported: Ported, is_written: bool) -> Iterator[tuple[str, PortNote]]:
    """Each finding that is left, after its line's number and text as the file now has them."""
    cells = {note.cell for note in ported.left}
    rows = {cell: ported.rows[cell] if is_written else split_lines(cell.source) for cell in cells}
    starts = {cell: _first_lines(rows[cell]) for cell in cells}
    for note in ported.left:
        code = rows[note.cell][note.row].lstrip()[:_LONGEST_LINE].splitlines()[0].rstrip()
        yield f"{name}:{_line(note.cell, starts[note.cell][note.row])}: {code}", note


def _hunks(old: list[str], rows: list[str]) -> Iterator[str]:
    """difflib would search, in quadratic time, for what the rows already say."""
    starts = _first_lines(rows)
    groups: list[list[int]] = []
    for row in (row for row, line in enumerate(old) if rows[row] != line):
        if not groups or row - _CONTEXT > groups[-1][1]:
            groups.append([max(row - _CONTEXT, 0), 0])
        groups[-1][1] = min(row + _CONTEXT + 1, len(old))
    for first, last in groups:
        added = starts[last] - starts[first]
        yield f"@@ -{first + 1},{last - first} +{starts[first] + 1},{added} @@"
        lines = chain.from_iterable(map(_marked, old[first:last], rows[first:last]))
        for _, run in groupby(lines, key=lambda line: line[0] == " "):
            yield from sorted(run, key=lambda line: line[0] == "+")


def _marked(line: str, row: str) -> list[str]:
    new = split_lines(row)
    kept = new.index(line) if line in new else None
    marked = [(" " if index == kept else "+") + each for index, each in enumerate(new)]
    return [f"-{line}", *marked] if kept is None else marked


def _first_lines(rows: list[str]) -> list[int]:
    """The index of each row's first line."""
    return [0, *accumulate(len(split_lines(row)) for row in rows)]


def _line(cell: Cell, index: int) -> str:
    return f"cell {cell.number}:{index + 1}" if cell.number else str(index + 1)
