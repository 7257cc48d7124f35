"""The definitions that rewritten code uses: their names in one script, and where they go."""

from __future__ import annotations

import ast
import re

from relight.port.idioms import rules
from relight.port.syntax import Syntax

_WORD = re.compile(r"(?<![\w.])\w+")


class Helpers:
    def __init__(self, syntax: Syntax) -> None:
        """Takes those that an earlier run added, and gives the rest names that are free."""
        self.names: dict[str, str] = {}
        own = {_defined_by(statement): statement for statement in syntax.tree.body}
        for helper in rules().helpers:
            name = helper
            while True:
                self.names[helper] = name
                is_taken = name in syntax.defined or any(
                    isinstance(read, ast.Name) for read in syntax.reads.get(name, [])
                )
                if not is_taken or (name in own and self._is(helper, own[name])):
                    break
                name = ("PORTED_" if helper.isupper() else "ported_") + name
        self.device = self.names["DEVICE"]
        self._in_script = set(self.names.values())

    def renamed(self, code: str) -> str:
        return _WORD.sub(lambda word: self.names.get(word[0], word[0]), code)

    def is_named(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id in self._in_script

    def is_definition(self, statement: ast.AST) -> bool:
        return _defined_by(statement) in self._in_script

    def missing(self, syntax: Syntax) -> tuple[ast.stmt, bool, str] | None:
        """Code to add, after (True) or before (False) a statement. It goes as late as the imports
        do, since a script may prepare its environment among them."""
        unbound = [name for name in self.names.values() if name not in syntax.defined]
        if not any(map(_imports_torch, syntax.tree.body)):
            unbound.append("torch")
        uses = [
            read
            for name in unbound
            for read in syntax.reads.get(name, [])
            if isinstance(read, ast.Name)
        ]
        if not uses:
            return None
        first = min(use.lineno for use in uses)
        body = syntax.tree.body
        at = next(n for n, statement in enumerate(body) if (statement.end_lineno or 0) >= first)
        while at and body[at - 1].end_lineno == body[at].lineno:
            at -= 1
        code = self._definitions({use.id for use in uses}, syntax)
        if not any(_imports_torch(statement) for statement in body[:at]):
            code = f"import torch\n\n{code}".strip()
        for n in reversed(range(at)):
            is_import = isinstance(body[n], ast.Import | ast.ImportFrom) or _imports_torch(body[n])
            ends_line = body[n].end_lineno != body[n + 1].lineno
            if ends_line and (is_import or self.is_definition(body[n])):
                return body[n], True, code
        return body[at], False, code

    def _definitions(self, used: set[str], syntax: Syntax) -> str:
        blocks: list[str] = []
        for helper, name in reversed(self.names.items()):
            if name in used and name not in syntax.defined:
                blocks.insert(0, self._code(helper))
                used |= set(_WORD.findall(blocks[0]))
        return "".join(
            f"\n\n{block}" if block.count("\n") > 1 else block for block in blocks
        ).strip()

    def _code(self, helper: str) -> str:
        return self.renamed(rules().helpers[helper])

    def _is(self, helper: str, statement: ast.stmt) -> bool:
        return ast.dump(statement) == ast.dump(ast.parse(self._code(helper)).body[0])


def _defined_by(statement: ast.AST) -> str:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    return target.id if isinstance(target, ast.Name) else ""


def _imports_torch(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Try):
        return any(map(_imports_torch, statement.body))
    return isinstance(statement, ast.Import) and any(
        (name.asname or name.name.partition(".")[0]) == "torch" for name in statement.names
    )
