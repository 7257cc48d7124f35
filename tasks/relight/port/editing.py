"""Changes a module's text, and leaves every other character as it was."""

import ast
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from itertools import accumulate, takewhile

from relight.port.syntax import arguments

_BRACKET_OR_COMMENT = re.compile(r"[()]|#[^\r\n]*")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript)
_LOOSE = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.NamedExpr, ast.Yield)
_ROOMY = (ast.stmt, ast.keyword, ast.Dict, ast.FormattedValue)


class CannotEdit(Exception):
    """The code is left as it is, and listed. The message, if any, says why."""


def split_lines(text: str) -> list[str]:
    """Splits as Python does, where a form feed ends no line, and keeps the line ends."""
    return _LINE.findall(text)


class Editor:
    """Collects edits, those of outer nodes first. None copies code, so none runs any twice, and
    none removes a line end, so no comment is lost."""

    def __init__(self, rows: list[str], code: str, parent: Callable[[ast.AST], ast.AST]) -> None:
        self.edits: list[tuple[int, int, int, str]] = []
        """Start, end, rank and text. The rank puts the ends of inner nodes before other starts."""
        self._rows, self._code, self._parent = rows, code, parent
        self._starts = [0, *accumulate(map(len, rows))]
        self._wrapped: set[ast.AST] = set()
        self._newline = next(iter(re.findall(r"\r\n|\r|\n", "".join(rows[:1]))), "\n")

    def result(self) -> list[str]:
        """What each row becomes."""
        pieces: list[list[str]] = [[] for _ in self._rows]
        done = [0] * len(self._rows)
        for start, end, _, text in sorted(self.edits):
            row = bisect_right(self._starts, start) - 1
            pieces[row] += [self._rows[row][done[row] : start - self._starts[row]], text]
            done[row] = end - self._starts[row]
        return ["".join(pieces[n]) + row[done[n] :] for n, row in enumerate(self._rows)]

    def span(self, node: ast.AST) -> tuple[int, int]:
        place = vars(node)
        start = self._offset(place["lineno"], place["col_offset"])
        return start, self._offset(place["end_lineno"], place["end_col_offset"])

    def become(self, node: ast.AST, template: str) -> None:
        """Replaces an expression by the template, in which `$it` stands for the old one."""
        (start, end), parent = self.span(node), self._parent(node)
        if isinstance(node, _LOOSE) and "($it)" not in template:
            template = template.replace("$it", "($it)")
        has_room = isinstance(parent, _ROOMY) or (
            getattr(parent, "test", None) is node and " if " not in template
        )
        has_room = has_room or (isinstance(parent, ast.Call) and parent.func is not node)
        if not (has_room and node not in self._wrapped) and type(_parsed(template)) not in _ATOMS:
            template = f"({template})"
        self._wrapped.add(node)
        before, is_kept, after = template.partition("$it")
        self._add(start, start if is_kept else end, before)
        self.edits.append((end, end, -len(self.edits), after))

    def to_function(self, call: ast.Call, name: str) -> None:
        """Turns `x.method(a)` into `name(x, a)`."""
        start, end = self.span(call.func)
        brackets = _BRACKET_OR_COMMENT.finditer(self._code, end)
        if (opening := next(it for it in brackets if it[0] in "()"))[0] == ")":
            raise CannotEdit
        self._add(self._code.rindex(".", 0, end), opening.end(), ", " if arguments(call) else "")
        self._add(start, start, f"{name}(")

    def add_argument(self, call: ast.Call, text: str) -> None:
        given, closing = [*call.args, *call.keywords], self.span(call)[1] - 1
        at = max((self.span(each)[1] for each in given), default=closing)
        if {"*", "**"} & arguments(call).keys() or at > closing:
            raise CannotEdit("It may be among the arguments that are unpacked.")
        for match in _BRACKET_OR_COMMENT.finditer(self._code, at, closing):
            at = match.end() if match[0] == ")" else at
        self._add(at, at, f", {text}" if given else text)

    def add_block(self, statement: ast.stmt, is_after: bool, code: str) -> None:
        """Adds definitions on lines of their own, after or before a top-level statement."""
        if is_after:
            row = (statement.end_lineno or 0) - 1
            at = self._starts[row] + len(self._rows[row].rstrip("\r\n"))
            blanks = list(takewhile(str.isspace, self._rows[row + 1 : row + 3]))
            code = "\n" * 3 + code + "\n" * (2 - len(blanks))
        else:
            first = min(it.lineno for it in [statement, *getattr(statement, "decorator_list", [])])
            at, code = self._starts[first - 1], code + "\n" * 3
        self.edits.append((at, at, 0, code.replace("\n", self._newline)))

    def check_in_f_string(self, field: ast.FormattedValue, template: str) -> None:
        """Raises CannotEdit unless code in an f-string can be edited on every Python."""
        try:  # Before Python 3.12, positions in an f-string can be wrong.
            start, end = self.span(field.value)
            is_placed = ast.dump(_parsed(self._code[start:end])) == ast.dump(field.value)
        except (SyntaxError, ValueError, IndexError):
            is_placed = False
        if not is_placed or '"' in template or self._code[end : end + 80].lstrip(") ")[:1] == "=":
            raise CannotEdit("It is inside an f-string.")

    def _add(self, start: int, end: int, text: str) -> None:
        if re.search("[\r\n]", self._code[start:end]):
            raise CannotEdit("It is split over several lines.")
        self.edits.append((start, end, len(self.edits) + 1, text))

    def _offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes of UTF-8."""
        start, end = self._starts[line - 1], self._starts[line]
        if not self._rows[line - 1].isascii():
            column = len(self._code[start:end].encode()[:column].decode(errors="ignore"))
        return start + column


@cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template.replace("$it", "it"), mode="eval").body
