"""A script's tree, with each node's parent and each name's origin."""

from __future__ import annotations

import ast
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat

# What `from torch import *` brings that matters here, and cannot be a name of the script's own.
_FROM_TORCH = ("cuda", "backends", "amp", "autocast", "float64", "double", "bfloat16", "nn")
_FROM_TORCH_CUDA = ("amp", "synchronize", "empty_cache", "manual_seed_all", "is_available")
_STARS = {
    "torch": _FROM_TORCH,
    "torch.cuda": _FROM_TORCH_CUDA,
    "torch.cuda.amp": ("autocast", "GradScaler"),
    "torch.amp": ("autocast", "GradScaler"),
}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_LEAVES = (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)


class Syntax:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.nodes: list[ast.AST] = [tree]
        """Each before its children."""
        self.children: dict[ast.AST, list[ast.AST]] = {}
        self.values: dict[str, list[ast.expr]] = defaultdict(list)
        """What each variable or attribute is assigned, anywhere in the script."""
        self.reads: dict[str, list[ast.expr]] = defaultdict(list)
        self.defined: set[str] = set()
        """The names of functions, classes, parameters, imports and variables."""
        self.functions: set[str] = set()
        self._parents: dict[ast.AST, ast.AST] = {}
        self._scopes: dict[ast.AST, ast.AST] = {tree: tree}
        self._strings: dict[ast.AST, tuple[ast.AST, ...]] = {}
        self._wholes: dict[ast.AST, ast.AST] = {}
        self._labels: dict[ast.AST, str] = {}
        self._aliases = {"torch": "torch"}
        self._dotted: dict[ast.AST, str] = {}
        self._assigned: dict[tuple[ast.AST, str], list[ast.expr]] = defaultdict(list)
        for node in self.nodes:
            self._note(node)
        for values in self._assigned.values():
            values.sort(key=_end)
        for node in reversed(self.nodes):
            if isinstance(node, ast.Name) and node.id in self._aliases:
                self._dotted[node] = self._aliases[node.id]
            elif isinstance(node, ast.Attribute) and node.value in self._dotted:
                self._dotted[node] = f"{self._dotted[node.value]}.{node.attr}"

    def parent(self, node: ast.AST) -> ast.AST:
        """The module is its own parent."""
        return self._parents.get(node, node)

    def statement_of(self, node: ast.AST) -> ast.AST:
        while not isinstance(node, ast.stmt):
            node = self._parents[node]
        return node

    def scope(self, node: ast.AST) -> ast.AST:
        return self._scopes[node]

    def strings_around(self, node: ast.AST) -> tuple[ast.AST, ...]:
        """The f-strings that `node` is code in."""
        return self._strings.get(node, ())

    def dotted(self, node: ast.AST | None) -> str:
        """The full name of something imported; empty for anything else."""
        return self._dotted.get(node, "") if node else ""

    def name(self, node: ast.AST) -> str:
        """A dotted name, `.name` for any other attribute, or a variable's own."""
        dot = "." if isinstance(node, ast.Attribute) else ""
        return self.dotted(node) or dot + identifier(node)

    def callee(self, node: ast.AST | None) -> str:
        return self.name(node.func) if isinstance(node, ast.Call) else ""

    def label(self, node: ast.AST) -> str:
        """The keyword, position, key, variable or parameter that `node` is the value of."""
        return self._labels.get(node, "")

    def is_value(self, node: ast.AST) -> bool:
        """Of a label, though that may be empty: a dict's value rather than its key."""
        return node in self._labels

    def call_taking(self, node: ast.AST) -> ast.Call | None:
        parent = self.parent(node)
        if isinstance(parent, ast.keyword):
            parent = self.parent(parent)
        return parent if isinstance(parent, ast.Call) and parent.func is not node else None

    def call_of(self, node: ast.AST) -> ast.Call | None:
        parent = self.parent(node)
        return parent if isinstance(parent, ast.Call) and parent.func is node else None

    def whole(self, node: ast.AST) -> ast.AST:
        """The `a or b` or `a if test else b` that `node` is an alternative in, or else itself."""
        return self._wholes.get(node, node)

    def latest(self, node: ast.AST) -> ast.AST:
        """What a variable was last assigned above this use of it, or else the node itself."""
        values: list[ast.expr] = []
        if isinstance(node, ast.Name):
            own = self._assigned.get((self.scope(node), node.id))
            if own is None:
                values = self._assigned.get((self.tree, node.id), [])
            elif above := bisect_right(own, (node.lineno, node.col_offset), key=_end):
                return own[above - 1]
        elif isinstance(node, ast.Attribute) and identifier(node.value) == "self":
            values = self.values.get(node.attr, [])
        return values[-1] if values else node

    def spelling(self, node: ast.AST) -> str:
        """A constant's repr, `[]` for a sequence, `[1]` if of ones, and `<name>` for the rest.
        Any `int(...)` is spelled as 0."""
        value = self.latest(node)
        if isinstance(value, ast.Constant):
            return repr(value.value) if sys.getsizeof(value.value) < 200 else "''"
        if isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.USub):
            return "-1" if is_constant(value.operand, 1) else "<>"
        if isinstance(value, ast.List | ast.Tuple):
            ones = len(value.elts) < 4 and all(is_constant(each, 1, None) for each in value.elts)
            return "[1]" if ones else "[]"
        if self.callee(value) == "torch.device":
            return "<device>"
        return "0" if self.callee(value) == "int" else f"<{self.name(value) or self.name(node)}>"

    def _note(self, node: ast.AST) -> None:
        children = [each for each in ast.iter_child_nodes(node) if not isinstance(each, _LEAVES)]
        self.children[node] = children
        self.nodes += children
        scope = node if isinstance(node, _SCOPES) else self._scopes[node]
        for child in children:
            self._parents[child], self._scopes[child] = node, scope
        if isinstance(node, ast.BoolOp | ast.IfExp):
            alternatives = children[1:] if isinstance(node, ast.IfExp) else children
            self._wholes.update(dict.fromkeys(alternatives, self.whole(node)))
        is_string = isinstance(node, ast.JoinedStr)
        if strings := self.strings_around(node) + ((node,) if is_string else ()):
            self._strings.update(dict.fromkeys(children, strings))
        if isinstance(node, ast.Name | ast.Attribute):
            if isinstance(node.ctx, ast.Load):
                self.reads[identifier(node)].append(node)
            elif isinstance(node, ast.Name):
                self.defined.add(node.id)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self._note_import(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self._note_assignment(target, node.value)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            self.defined.add(node.name)
            self.functions.add(node.name)
        elif isinstance(node, ast.arg):
            self.defined.add(node.arg)
            self._assigned.setdefault((scope, node.arg), [])
        else:
            self._labels.update(_labelled(node))

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name in node.names:
            top = name.name.partition(".")[0]
            self.defined.add(name.asname or top)
            if isinstance(node, ast.Import):
                self._aliases[name.asname or top] = name.name if name.asname else top
            elif node.module and not node.level:
                for each in _STARS.get(node.module, ()) if name.name == "*" else [name.name]:
                    self._aliases[name.asname or each] = f"{node.module}.{each}"

    def _note_assignment(self, target: ast.expr, value: ast.expr) -> None:
        key = text_of(target.slice) if isinstance(target, ast.Subscript) else None
        self._labels[value] = key or identifier(target)
        if identifier(target):
            self.values[identifier(target)].append(value)
        if isinstance(target, ast.Tuple):  # Each part of a call's result stands for all of it.
            parts = value.elts if isinstance(value, ast.Tuple) else repeat(value)
            for name, part in zip(target.elts, parts, strict=False):
                if isinstance(name, ast.Name):
                    self._assigned[self.scope(target), name.id].append(part)
        elif isinstance(target, ast.Name):
            self._assigned[self.scope(target), target.id].append(value)
            if isinstance(value, ast.Attribute) and identifier(value.value) in self._aliases:
                module = f"{self._aliases[identifier(value.value)]}.{value.attr}"
                if module in _STARS:
                    self._aliases[target.id] = module


def identifier(node: ast.AST | None) -> str:
    """A variable's name, or the last part of an attribute's."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def text_of(node: ast.AST | None) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None


def is_constant(node: ast.AST | None, *values: object) -> bool:
    return isinstance(node, ast.Constant) and any(
        node.value == value and type(node.value) is type(value) for value in values
    )


def receiver(node: ast.AST) -> ast.expr | None:
    """The `x` of `x.method()` or of `x.attribute`."""
    member = node.func if isinstance(node, ast.Call) else node
    return member.value if isinstance(member, ast.Attribute) else None


def arguments(call: ast.Call) -> dict[str, ast.expr]:
    """By position or keyword; `**` for those that are unpacked."""
    by_position = {str(position): value for position, value in enumerate(call.args)}
    return by_position | {word.arg or "**": word.value for word in call.keywords}


def argument(call: ast.Call, *names: str) -> ast.expr | None:
    given = arguments(call)
    return next((given[name] for name in names if name in given), None)


def _labelled(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    if isinstance(node, ast.Call):
        yield from ((value, name) for name, value in arguments(node).items())
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            yield value, text_of(key) or ""
    elif isinstance(node, ast.arguments):
        pairs = [
            *zip(reversed(node.posonlyargs + node.args), reversed(node.defaults), strict=False),
            *zip(node.kwonlyargs, node.kw_defaults, strict=True),
        ]
        yield from ((default, name.arg) for name, default in pairs if default)


def _end(node: ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0
