"""Changes to a script's text that leave every other character as it was."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, takewhile
from string import Template

from relight.port.syntax import Syntax, receiver

STRING = r"""
    \"\"\"(?:[^"\\]|\\.|"(?!""))*\"\"\" | '''(?:[^'\\]|\\.|'(?!''))*'''
    | "(?:[^"\\\r\n]|\\\r\n|\\.)*" | '(?:[^'\\\r\n]|\\\r\n|\\.)*'
"""
"""A verbose pattern for a literal, without its prefix."""
_STRING_OR_COMMENT = re.compile(rf"{STRING} | \#[^\r\n]*", re.VERBOSE | re.DOTALL)
_BRACKET_OR_COMMENT = re.compile(r"[()]|#[^\r\n]*")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript)
_LOOSE = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.NamedExpr)
_ROOMY = (ast.stmt, ast.keyword, ast.arguments, ast.withitem, ast.FormattedValue)


class CannotEdit(Exception):
    """The code is left as it is, and listed."""


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def split_lines(text: str) -> list[str]:
    """With their ends, and as Python counts them: a form feed ends none."""
    return _LINE.findall(text)


def applied(rows: list[str], edits: Iterable[Edit]) -> list[str]:
    """A row is what has become of one line of the original. No edit removes a line's end, so no
    comment is lost, and the rows are a diff that need not be searched for."""
    starts = [0, *accumulate(map(len, rows))]
    pieces: dict[int, list[str]] = {}
    done: dict[int, int] = {}
    for edit in sorted(edits, key=lambda edit: edit.start):
        row = min(bisect_right(starts, edit.start), len(rows)) - 1
        kept = rows[row][done.get(row, 0) : edit.start - starts[row]]
        pieces.setdefault(row, []).extend((kept, edit.text))
        done[row] = edit.end - starts[row]
    return [
        "".join(pieces[row]) + text[done[row] :] if row in pieces else text
        for row, text in enumerate(rows)
    ]


class Editor:
    """Makes edits in the script's own style of quotes, indentation and line ends."""

    def __init__(
        self, text: str, parsed: str, syntax: Syntax, rename: Callable[[str], str]
    ) -> None:
        """`parsed` is as long as `text`, with whatever is not Python masked."""
        self._text, self._syntax, self._rename = text, syntax, rename
        self._lines = split_lines(parsed)
        self._line_starts = [0, *accumulate(map(len, self._lines))]
        self._columns: dict[int, list[int]] = {}
        self._quotes: dict[ast.AST, set[str]] = {}

    def span(self, node: ast.AST) -> tuple[int, int]:
        line, column, end_line, end_column = (
            getattr(node, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")
        )
        return self._offset(line, column), self._offset(end_line, end_column)

    def source(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self._one_line(start, end)

    def become(self, node: ast.AST, template: str, **parts: str) -> list[Edit]:
        """`template` is an expression, as `becomes` in porting.yaml."""
        owner = receiver(node)
        if isinstance(node, ast.Call) and "$first" in template:
            if not node.args or isinstance(node.args[0], ast.Starred):
                raise CannotEdit
            parts["first"] = self.source(node.args[0])
        if isinstance(node, ast.Call) and "$callee" in template:
            node, template = node.func, template.replace("$callee", "$it")
        shape = ast.parse(template.replace("$", ""), mode="eval").body
        if not isinstance(shape, _ATOMS) and not self._has_room(node, shape):
            opening, closing = "(", ")"
        else:
            opening, closing = "", ""
        start, end = self.span(node)
        if template.startswith("$receiver."):
            text = self.code(template.removeprefix("$receiver."), node, **parts)
            return [
                Edit(start, start, opening),
                self.replace(self.member(node), end, text + closing),
            ]
        if "$receiver" in template and owner:
            parts["receiver"] = self.source(owner)
        if "$it" not in template:
            return [
                self.replace(start, end, opening + self.code(template, node, **parts) + closing)
            ]
        if isinstance(node, _LOOSE) and "($it)" not in template:
            template = template.replace("$it", "($it)")
        before, after = (self.code(half, node, **parts) for half in template.split("$it"))
        if isinstance(shape, ast.IfExp) and (lines := self._as_statement(node, before, after)):
            return [Edit(start, start, lines[0]), Edit(end, end, lines[1])]
        return [Edit(start, start, opening + before), Edit(end, end, after + closing)]

    def add_argument(self, call: ast.Call, template: str, **parts: str) -> list[Edit]:
        given = [*call.args, *call.keywords]
        if any(isinstance(it, ast.Starred) or getattr(it, "arg", "") is None for it in given):
            raise CannotEdit  # It may be among those that are unpacked.
        text, closing = self.code(template, call, **parts), self.span(call)[1] - 1
        if not given:
            return [Edit(closing, closing, text)]
        at = max(self.span(each)[1] for each in given)
        if at > closing:
            raise CannotEdit  # A generator, whose brackets are the call's.
        for match in _BRACKET_OR_COMMENT.finditer(self._text, at, closing):
            at = match.end() if match[0] == ")" else at
        return [Edit(at, at, f", {text}")]

    def add_first_argument(self, call: ast.Call, template: str) -> list[Edit]:
        brackets = _BRACKET_OR_COMMENT.finditer(self._text, self.span(call.func)[1])
        at = next(match.end() for match in brackets if match[0] == "(")
        return [Edit(at, at, self.code(template, call))]

    def add_block(self, statement: ast.stmt, is_after: bool, code: str) -> Edit:
        code = code.replace("    ", self._indent).replace("\n", self._newline)
        ends_in_a_body = code.rpartition(self._newline)[2].startswith(self._indent)
        blanks = 2 if ends_in_a_body or hasattr(statement, "decorator_list") else 1
        if is_after:
            line = (statement.end_lineno or 0) - 1
            at = self._line_starts[line] + len(self._lines[line].rstrip("\r\n"))
            below = takewhile(str.isspace, self._lines[line + 1 : line + 3])
            gap = self._newline * (blanks - len(list(below)))
            return Edit(at, at, self._newline * 2 + code + gap)
        first = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])])
        at = self._line_starts[first - 1]
        return Edit(at, at, code + self._newline * (blanks + 1))

    def member(self, node: ast.AST) -> int:
        """Where the name of an attribute or a method starts."""
        member = node.func if isinstance(node, ast.Call) else node
        return self.span(member)[1] - len(getattr(member, "attr", ""))

    def replace(self, start: int, end: int, text: str) -> Edit:
        self._one_line(start, end)
        return Edit(start, end, text)

    def code(self, template: str, near: ast.AST, **parts: str) -> str:
        quoted = self._rename(template).replace('"', self._quote_near(near, '"' in template))
        return Template(quoted).substitute(parts)

    def _offset(self, line: int, column: int) -> int:
        """The tree counts columns in bytes of UTF-8."""
        text = self._lines[line - 1]
        if not text.isascii():
            if line not in self._columns:
                self._columns[line] = list(accumulate(len(each.encode()) for each in text))
            column = bisect_right(self._columns[line], column)
        return self._line_starts[line - 1] + column

    def _one_line(self, start: int, end: int) -> str:
        text = self._text[start:end]
        if "\n" in text or "\r" in text:
            raise CannotEdit
        return text

    def _has_room(self, node: ast.AST, shape: ast.expr) -> bool:
        """Whether an expression of that shape can stand here without brackets."""
        parent = self._syntax.parent(node)
        if isinstance(parent, ast.BoolOp):
            return isinstance(shape, ast.Compare) or type(getattr(shape, "op", 0)) is type(
                parent.op
            )
        if isinstance(parent, ast.IfExp):
            return node is parent.orelse or not isinstance(shape, ast.IfExp)
        is_value = bool(self._syntax.call_taking(node)) or self._syntax.is_value(node)
        return is_value or isinstance(parent, _ROOMY)

    def _as_statement(self, node: ast.AST, before: str, after: str) -> tuple[str, str] | None:
        """A conditional call that has its lines to itself reads better as an `if`."""
        statement = self._syntax.parent(node)
        if not isinstance(statement, ast.Expr) or self.span(statement) != self.span(node):
            return None
        start, end = self.span(node)
        if statement.col_offset > 200:
            return None
        indent = self._text[self._line_starts[statement.lineno - 1] : start]
        rest = self._text[end : self._line_starts[statement.end_lineno or 0]].strip()
        choice = re.fullmatch(r"(.*) if (.+?) else (.*)", before + after)
        if indent.strip() or rest.startswith(";") or not choice:
            return None
        body, test, otherwise = choice.groups()
        inner = self._newline + indent + self._indent
        orelse = f"{self._newline}{indent}else:{inner}"
        if otherwise == "None":
            return f"if {test}:{inner}", ""
        if body:
            return f"if {test}:{inner}{body}{orelse}", ""
        # A comment would slide to the last line; a bare value is there for a notebook to show.
        is_plain = not rest and otherwise.startswith(("torch.", "getattr("))
        return (f"if {test}:{inner}", orelse + otherwise) if is_plain else None

    def _quote_near(self, node: ast.AST, is_needed: bool) -> str:
        """Before Python 3.12, code in an f-string cannot use that string's own quotes."""
        strings = self._syntax.strings_around(node)
        if not strings:
            return self._quote
        if len(strings) > 1 or not self._is_placed_right(node):
            raise CannotEdit
        if strings[0] not in self._quotes:
            literals = _STRING_OR_COMMENT.findall(self._text, *self.span(strings[0]))
            self._quotes[strings[0]] = {each[0] for each in literals}
        free = sorted({'"', "'"} - self._quotes[strings[0]])
        if is_needed and not free:
            raise CannotEdit
        return free[0] if free else self._quote

    def _is_placed_right(self, node: ast.AST) -> bool:
        """Before Python 3.12, positions inside an f-string can be wrong."""
        try:
            return ast.dump(ast.parse(self.source(node), mode="eval").body) == ast.dump(node)
        except (SyntaxError, ValueError, IndexError):
            return False

    @cached_property
    def _quote(self) -> str:
        literals = _STRING_OR_COMMENT.findall("".join(self._lines))
        counts = Counter(each[0] for each in literals if each[:3] not in ('"""', "'''"))
        return "'" if counts["'"] > counts['"'] else '"'

    @cached_property
    def _indent(self) -> str:
        blocks = (getattr(statement, "body", None) for statement in self._syntax.tree.body)
        lines = (self._lines[block[0].lineno - 1].lstrip("\f") for block in blocks if block)
        indents = (line[: len(line) - len(line.lstrip(" \t"))] for line in lines)
        return next(filter(None, indents), "    ")

    @cached_property
    def _newline(self) -> str:
        first = re.search(r"\r\n|\r|\n", self._text)
        return first[0] if first else "\n"
