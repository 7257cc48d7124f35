"""Questions about one node of a syntax tree."""

import ast
from collections.abc import Sequence

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
JUMPS = (ast.Return, ast.Continue, ast.Break)


def identifier(node: ast.AST | None) -> str:
    """A variable's name, or the last part of an attribute's."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def text_of(node: ast.AST | None) -> str:
    """The value of a string literal; empty for anything else."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def method_name(node: ast.AST | None) -> str:
    """The `method` of `x.method()`; empty for anything else."""
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return identifier(getattr(node, "func", None)) if is_method else ""


def receiver(node: ast.AST | None) -> ast.expr | None:
    """The `x` of `x.method()` or of `x.attribute`."""
    member = node.func if isinstance(node, ast.Call) else node
    return member.value if isinstance(member, ast.Attribute) else None


def arguments(call: ast.Call) -> dict[str, ast.expr]:
    """A call's arguments by keyword or position, and by `*` or `**` where that is unknown."""
    found: dict[str, ast.expr] = {}
    for position, value in enumerate(call.args):
        found["*" if "*" in found or isinstance(value, ast.Starred) else str(position)] = value
    return found | {word.arg or "**": word.value for word in call.keywords}


def argument(call: ast.Call, *names: str) -> ast.expr | None:
    given = arguments(call)
    return next((given[name] for name in names if name in given), None)


def is_store(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def stops(block: Sequence[ast.AST]) -> bool:
    """Whether the block ends by raising or exiting."""
    last = block[-1] if block else None
    if isinstance(last, ast.Expr) and isinstance(call := last.value, ast.Call):
        name, owner = identifier(call.func), identifier(receiver(call))
        return name in ("exit", "quit") or (name == "error" and "parser" in owner)
    return isinstance(last, ast.Raise)
