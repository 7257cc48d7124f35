"""Porting one script: find, rewrite, and look again until nothing more can be rewritten."""

from __future__ import annotations

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from relight.port.editing import CannotEdit, Edit, Editor, applied, split_lines
from relight.port.finding import Finder, Finding
from relight.port.guards import Guards
from relight.port.helpers import Helpers
from relight.port.idioms import Harm
from relight.port.notebooks import Cell, as_python
from relight.port.rewriting import Rewriter
from relight.port.scripts import Script, Unreadable
from relight.port.syntax import Syntax
from relight.port.target import Target

_MOST_PASSES = 10
"""A rewrite can uncover another, as a widened test does what it guarded."""
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Note:
    cell: Cell
    row: int
    """The index of its line in the cell as it was read."""
    key: str
    harm: Harm
    problem: str
    advice: str


@dataclass
class Ported:
    rows: dict[Cell, list[str]] = field(default_factory=dict)
    """What has become of each line of each cell."""
    rewritten: list[Note] = field(default_factory=list)
    left: list[Note] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def sources(self) -> dict[Cell, str]:
        return {cell: "".join(rows) for cell, rows in self.rows.items()}


def port(script: Script, target: Target) -> Ported:
    ported = Ported()
    readable = []
    for cell in script.cells:
        try:
            if cell.number and cell.language in ("python", "file"):
                _parse(as_python(cell.source)[0])
            readable.append(cell)
        except Unreadable as error:
            ported.unread.append(f"cell {cell.number}, {error}")
    programs = [
        [cell for cell in readable if not cell.number or cell.language in ("python", "shell")],
        *([cell] for cell in readable if cell.number and cell.language == "file"),
    ]
    try:
        for cells in programs:
            _Program(cells, target).port(ported)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    for notes in (ported.rewritten, ported.left):
        notes[:] = sorted(dict.fromkeys(notes), key=lambda note: (note.cell.number, note.row))
    return ported


class _Program:
    """Cells that share their variables, read as one text. A line end is lent to each."""

    def __init__(self, cells: list[Cell], target: Target) -> None:
        self._target = target
        lines = {cell: split_lines(cell.source) for cell in cells if cell.source}
        self._places = [(cell, row) for cell in lines for row in range(len(lines[cell]))]
        self._rows = [
            line for cell in lines for line in (*lines[cell][:-1], lines[cell][-1] + "\n")
        ]
        bounds = pairwise([0, *accumulate(map(len, lines.values()))])
        self._cells = {cell: slice(*pair) for cell, pair in zip(lines, bounds, strict=True)}
        self._read()
        self._helpers = Helpers(self._syntax)

    def port(self, ported: Ported) -> None:
        knows_mps, is_changed = None, False
        for _ in range(_MOST_PASSES):
            guards = Guards(self._syntax, self._helpers, knows_mps)
            knows_mps = guards.knows_mps
            finder = Finder(self._syntax, self._helpers, guards, self._target)
            findings = finder.idioms()
            rewrites = dict(self._rewrites(finder, findings))
            if not rewrites:
                break
            ported.rewritten += [self._of_idiom(each.key, self._at(each)) for each in rewrites]
            self._apply([edit for edits in rewrites.values() for edit in edits])
            is_changed = True
        else:
            raise Unreadable("port's rewrites of it are nested too deeply")
        ported.left += [self._of_idiom(each.key, self._at(each)) for each in findings]
        ported.left += map(self._of_op, finder.faulty_ops())
        for at, command in self._commands:
            keys = self._target.matching("commands", " ".join(command.split()))
            ported.left += [self._of_idiom(key, at) for key in keys]
        if is_changed and (missing := self._helpers.missing(self._syntax)):
            self._apply([self._editor.add_block(*missing)])
        for cell, rows in self._cells.items():
            ported.rows[cell] = [*self._rows[rows][:-1], self._rows[rows][-1][:-1]]

    def _rewrites(
        self, finder: Finder, findings: list[Finding]
    ) -> Iterator[tuple[Finding, list[Edit]]]:
        """Those that keep clear of each other; the rest wait for the next pass."""
        rewriter = Rewriter(finder, self._editor)
        taken = bytearray(self._starts[-1] + 1)
        for finding in findings:
            with suppress(CannotEdit):
                edits = [
                    edit for edit in rewriter.edits(finding) if edit.text or edit.end > edit.start
                ]
                start, end = min(e.start for e in edits), max(e.end for e in edits) + 1
                if finding.key in ("autocast", "grad-scaler"):  # Its switch covers its arguments.
                    start = self._editor.span(finding.node)[0]
                if taken.find(1, start, end) < 0:
                    taken[start:end] = b"\1" * (end - start)
                    yield finding, edits

    def _apply(self, edits: list[Edit]) -> None:
        self._rows = applied(self._rows, edits)
        try:
            self._read()
        except Unreadable as error:
            raise Unreadable(f"port's own rewrite of it does not parse ({error})") from None

    def _read(self) -> None:
        self._starts = [0, *accumulate(map(len, self._rows))]
        self._commands: list[tuple[int, str]] = []
        masked = []
        for cell, rows in self._cells.items():
            source, start = "".join(self._rows[rows]), self._starts[rows.start]
            if cell.number and cell.language == "shell":
                self._commands += zip(self._starts[rows], self._rows[rows], strict=True)
                source = re.sub(r"[^\r\n]", " ", source)
            elif cell.number:
                source, commands = as_python(source)
                self._commands += [(start + at, command) for at, command in commands]
            masked.append(source)
        code = _UNDECODED.sub("x", "".join(masked))
        self._syntax = Syntax(_parse(code))
        self._editor = Editor("".join(self._rows), code, self._syntax, self._renamed)

    def _renamed(self, code: str) -> str:
        return self._helpers.renamed(code)

    def _at(self, finding: Finding) -> int:
        """A method's own name, which in a chain can be lines below where the chain starts."""
        node = finding.node
        if isinstance(getattr(node, "func", node), ast.Attribute):
            return self._editor.member(node)
        return self._editor.span(node)[0]

    def _place(self, offset: int) -> tuple[Cell, int]:
        return self._places[min(bisect_right(self._starts, offset), len(self._places)) - 1]

    def _of_idiom(self, key: str, offset: int) -> Note:
        idiom = self._target.idioms[key]
        problem, advice = (
            text.replace("{device}", self._target.device) for text in (idiom.problem, idiom.advice)
        )
        return Note(*self._place(offset), key, idiom.harm, problem, advice)

    def _of_op(self, finding: Finding) -> Note:
        op, failures = finding.key, self._target.faulty_ops[finding.key]
        first = failures[0]
        problem = (
            f"verify found {op} {first.status} on {self._target.device}, as in `{first.name}`."
        )
        advice = "Run `doit mend`, which reroutes the op with no change to this code."
        # A layer calls the op itself, so its line has nothing to replace.
        is_layer = self._syntax.callee(finding.node).rpartition(".")[2][0].isupper()
        for way in [] if is_layer else first.workarounds:
            if way.status == "passed" and all(way in each.workarounds for each in failures):
                advice += f" This passed too: {way.advice}"
                break
        harm: Harm = "wrong" if first.status == "wrong" else "crashes"
        return Note(*self._place(self._at(finding)), op, harm, problem, advice)


def _parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The script's bad escapes are not our warnings.
            return ast.parse(_UNDECODED.sub("x", code))
    except SyntaxError as error:
        raise Unreadable(
            f"line {error.lineno}: {error.msg}" if error.lineno else error.msg
        ) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(str(error) or "it is nested too deeply") from None
