"""What each name in a program refers to, by Python's rules of scope."""

from __future__ import annotations

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from relight.port.modules import Module
from relight.port.rules import is_library
from relight.port.syntax import FUNCTIONS, argument, identifier, is_store, receiver, text_of

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)
_NOT_CHILDREN = {"ctx", "op", "ops", "annotation", "returns"}
_TORCH = ("torch", "cuda")
_MOST = 30
"""How many values of a variable, or assignments in a row, are followed."""

Meaning = ast.AST | str
"""A string is a dotted name: `own.x` for the user's other modules, `port.x` for a helper."""


@dataclass(eq=False)
class Variable:
    name: str
    scope: ast.AST
    values: list[Meaning] = field(default_factory=list)
    """One for each binding. Where the value is unknown, it is the node that binds."""
    reads: list[ast.AST] = field(default_factory=list)


class Names:
    def __init__(self, modules: list[Module]) -> None:
        self.modules = {module.tree: module for module in modules}
        self.parents: dict[ast.AST, ast.AST] = {}
        self.nodes: list[ast.AST] = []
        """Each before its children, without annotations and `port`'s helpers."""
        self.variables: dict[ast.AST, Variable] = {}
        """Of each name, parameter and definition."""
        self.members: dict[str, list[ast.AST]] = defaultdict(list)
        """Each `x.name`, `x["name"]`, `x.get("name")` and `getattr(x, "name")`."""
        self.definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self.importers: dict[str, list[Variable]] = defaultdict(list)
        """The variables that may be another module's variable of that name."""
        self.scopes: dict[ast.AST, dict[str, Variable]] = defaultdict(dict)
        self._outer: dict[ast.AST, ast.AST] = {}
        self._declared: dict[tuple[ast.AST, str], ast.AST] = {}
        self._uses: list[tuple[ast.AST, str, ast.AST, Meaning | None]] = []
        self._stars: dict[ast.AST, list[tuple[int, str]]] = defaultdict(list)
        self._meanings: dict[ast.AST | Variable, frozenset[Meaning]] = {}
        for module in modules:
            self._index(module)
        self._link()
        self.calls = [it for it in self.nodes if isinstance(it, ast.Call)]
        self.named = [it for it in self.nodes if isinstance(it, ast.Name | ast.Attribute)]
        stores = (it for it in filter(is_store, self.named) if identifier(receiver(it)) in _TORCH)
        self._replaced = set(map(identifier, stores))

    def parent(self, node: ast.AST) -> ast.AST:
        """A module is its own parent."""
        return self.parents.get(node, node)

    def path(self, node: ast.AST) -> Iterator[ast.AST]:
        """The node, and then each that encloses it."""
        yield node
        while node in self.parents:
            yield (node := self.parents[node])

    def module_of(self, node: ast.AST) -> Module:
        return next(self.modules[it] for it in self.path(node) if isinstance(it, ast.Module))

    def call_of(self, node: ast.AST) -> ast.Call | None:
        """The call that `node` is the function of."""
        parent = self.parent(node)
        return parent if isinstance(parent, ast.Call) and parent.func is node else None

    def passed_to(self, node: ast.AST) -> tuple[ast.Call | None, str]:
        """The call that takes `node`, and its keyword or position as in `arguments`."""
        parent = self.parent(node)
        if isinstance(parent, ast.keyword) and isinstance(call := self.parent(parent), ast.Call):
            return call, parent.arg or "**"
        if not isinstance(parent, ast.Call) or parent.func is node:
            return None, ""
        first = parent.args[:_MOST]
        is_plain = node in first and ast.Starred not in map(type, first)
        return parent, str(first.index(node)) if is_plain else "*"  # type: ignore[arg-type]

    def assigned(self, target: ast.AST) -> ast.AST | None:
        """The expression that an assignment gives to this target."""
        parent = self.parent(target)
        return parent.value if isinstance(parent, ast.Assign | ast.AnnAssign) else None

    def meaning(self, node: ast.AST | None) -> Meaning | None:
        """The one import, definition or expression that `node` stands for on every path."""
        meanings = self.meanings(node) if node else ()
        return next(iter(meanings)) if len(meanings) == 1 else None

    def dotted(self, node: ast.AST | None) -> str:
        """The full name that `node` is proved to stand for; empty if there is none."""
        meaning = self.meaning(node)
        return meaning if isinstance(meaning, str) else ""

    def callee(self, node: ast.AST | None) -> str:
        return self.dotted(node.func) if isinstance(node, ast.Call) else ""

    def possible(self, node: ast.AST) -> str:
        """A library's name that `node` may stand for, though perhaps not on every path."""
        return _library_name(self.meanings(node))

    def meanings(self, value: Meaning | Variable, depth: int = 0) -> frozenset[Meaning]:
        """All that a name or an attribute may stand for. Anything else stands for itself."""
        if not isinstance(value, ast.Name | ast.Attribute | Variable):
            return frozenset([value])
        if value not in self._meanings:
            unknown = value.scope if isinstance(value, Variable) else value
            self._meanings[value] = frozenset([unknown])
            if depth < _MOST and (found := self._follow(value, depth + 1)):
                few = [it for it in found if isinstance(it, str)][:_MOST]
                self._meanings[value] = frozenset(found if len(found) < _MOST else [unknown, *few])
        return self._meanings[value]

    def _follow(self, value: ast.Name | ast.Attribute | Variable, depth: int) -> set[Meaning]:
        if isinstance(value, Variable):
            found = {it for each in value.values for it in self.meanings(each, depth)}
            # `torch = None`, after a failed import, cannot be mistaken for anything else.
            real = {it for it in found if not isinstance(it, ast.Constant) or it.value is not None}
            return real if all(isinstance(it, str) for it in real) else found
        if isinstance(value, ast.Name):
            return set() if is_store(value) else set(self.meanings(self.variables[value], depth))
        owners = self.meanings(value.value, depth)
        found = {f"{it}.{value.attr}" if isinstance(it, str) else value for it in owners}
        is_replaced = identifier(value.value) in _TORCH and value.attr in self._replaced
        return found | {value} if is_replaced else found

    def _index(self, module: Module) -> None:
        stack: list[tuple[ast.AST, ast.AST]] = [(module.tree, module.tree)]
        while stack:
            node, scope = stack.pop()
            if helper := module.helpers.present.get(node):
                self._uses.append((scope, module.helpers.names[helper], node, f"port.{helper}"))
                continue
            self.nodes.append(node)
            self._note(module, node, scope)
            if isinstance(node, _SCOPES):
                self._outer[node] = scope
            for name in () if isinstance(node, ast.Constant | ast.Name) else node._fields[::-1]:
                is_inside = name == "body" or isinstance(node, _COMPREHENSIONS)
                found = None if name in _NOT_CHILDREN else getattr(node, name, None)
                for child in found[::-1] if isinstance(found, list) else [found]:
                    if isinstance(child, ast.AST):
                        self.parents[child] = node
                        stack.append((child, node if is_inside and node in self._outer else scope))

    def _note(self, module: Module, node: ast.AST, scope: ast.AST) -> None:
        parent = self.parent(node)
        if isinstance(node, ast.Name):
            is_walrus = isinstance(parent, ast.NamedExpr) and is_store(node)
            while is_walrus and isinstance(scope, _COMPREHENSIONS):
                scope = self._outer[scope]
            value = (self.assigned(node) or node) if is_store(node) else None
            self._uses.append((scope, node.id, node, value))
        elif isinstance(node, ast.Attribute | ast.Subscript):
            self.members[identifier(node) or text_of(getattr(node, "slice", None))].append(node)
        elif isinstance(node, ast.Call) and identifier(node.func) in ("get", "getattr"):
            self.members[text_of(argument(node, "0" if receiver(node) else "1"))].append(node)
        elif isinstance(node, ast.arg):
            self._uses.append((self.parent(parent), node.arg, node, node))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            home = module.tree if isinstance(node, ast.Global) else self._outer.get(scope, scope)
            self._declared |= {(scope, name): home for name in node.names}
        elif isinstance(node, ast.alias):
            name = node.name if node.asname else node.name.partition(".")[0]
            is_own = node in module.own_imports or vars(parent).get("level")
            source = "own" if is_own else getattr(parent, "module", "")
            if name == "*":
                self._stars[scope].append((node.lineno, source))
            else:
                dotted = f"{source}.{name}".lstrip(".")
                self._uses.append((scope, node.asname or name, node, dotted))
        elif name := getattr(node, "name", ""):  # A definition, an exception or a pattern.
            self._uses.append((scope, name, node, node))
            self.definitions[name] += [node] if isinstance(node, _SCOPES) else []

    def _link(self) -> None:
        for scope, name, _, value in self._uses:
            home = self._declared.get((scope, name), scope)
            if value is not None and (home is scope or isinstance(home, ast.Module)):
                self.scopes[home].setdefault(name, Variable(name, home))
        for scope, name, node, value in self._uses:
            found = self._lookup(self._declared.get((scope, name), scope), name)
            self.variables[node] = found[0]
            found[0].values += [] if value is None else [value]
            if value is None or isinstance(self.parent(node), ast.AugAssign):
                for variable in found:
                    variable.reads.append(node)
            elif isinstance(node, ast.alias) and str(value).startswith("own."):
                self.importers[node.name].append(found[0])
            if isinstance(self.parent(node), ast.ImportFrom) and self._may_be_replaced(node, name):
                found[0].values.append(node)
        for tree in (it for it, stars in self._stars.items() if "own" in dict(stars).values()):
            for name, variable in self.scopes[tree].items():
                self.importers[name].append(variable)

    def _may_be_replaced(self, alias: ast.AST, name: str) -> bool:
        """Whether a star import further down may bind the name to something else."""
        stars = self._stars.get(self.module_of(alias).tree, [])
        later = [source for line, source in stars if line > vars(alias)["lineno"]]
        return any(self.definitions[name] if it == "own" else not is_library(it) for it in later)

    def _lookup(self, start: ast.AST, name: str) -> list[Variable]:
        """In a class's body a name may be the class's own or an outer one, so both are given."""
        scope, found = start, []
        while scope in self._outer:
            is_class = isinstance(scope, ast.ClassDef)
            if name in self.scopes[scope] and (scope is start or not is_class):
                found.append(self.scopes[scope][name])
                if not is_class:
                    return found
            scope = self._outer[scope]
        if name not in self.scopes[scope]:
            sources = ["builtins"] if hasattr(builtins, name) else dict(self._stars[scope]).values()
            values: list[Meaning] = [name if name == "torch" else f"{it}.{name}" for it in sources]
            self.scopes[scope][name] = Variable(name, scope, values)
        return [*found, self.scopes[scope][name]]


@lru_cache(4096)
def _library_name(meanings: frozenset[Meaning]) -> str:
    return max((it for it in meanings if isinstance(it, str) and is_library(it)), default="")
