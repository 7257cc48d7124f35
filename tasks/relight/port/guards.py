"""The machines on which each piece of a script can run, given the tests on the way to it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Flag, auto
from functools import reduce
from itertools import groupby
from operator import and_, or_

from relight.port.helpers import Helpers
from relight.port.syntax import Syntax, argument, identifier, receiver, text_of

CUDA_WORD = re.compile(r"(?i)cuda|gpu")
_MPS_WORD = re.compile(r"(?i)(^|[_.])mps($|[_:.])")
_NEGATIVE_WORD = re.compile(r"(?i)(^|_)(no|disable)_?(cuda|gpu|mps)")
_HAS_CUDA = re.compile(r"torch\.(cuda|backends\.(cuda|cudnn))\.is_(available|built|initialized)")
_HAS_FEATURE = ("is_bf16_supported", "is_nccl_available", "has_triton")
_CAPABILITY = ("get_device_capability", "major")
_DEEPEST = 40
"""How far a test is followed through variables and operators."""


class On(Flag):
    NOTHING = 0
    NEW_CUDA = auto()
    OLD_CUDA = auto()
    """A card or a build that lacks what the script tests for."""
    MPS = auto()
    CPU = auto()
    CUDA = NEW_CUDA | OLD_CUDA
    ANY = CUDA | MPS | CPU


_DEVICES = {"cuda": On.CUDA, "mps": On.MPS, "cpu": On.CPU}


@dataclass(frozen=True, eq=False)
class Guard:
    """A test that narrows where code runs, inside those that narrowed it before."""

    on: On = On.ANY
    test: ast.AST | None = None
    outer: Guard | None = None
    provides_for_mps: bool = False


class Guards:
    def __init__(self, syntax: Syntax, helpers: Helpers, knows_mps: bool | None = None) -> None:
        self.syntax, self._helpers = syntax, helpers
        self._answers: dict[tuple[ast.AST | str, bool], On] = {}
        self._with_mps = self._mentions_of_mps()
        self.knows_mps = syntax.tree in self._with_mps if knows_mps is None else knows_mps
        """Whether the script, as its author left it, has MPS in mind."""
        self._guards: dict[ast.AST, Guard] = {syntax.tree: Guard()}
        for node in syntax.nodes:
            if syntax.children[node]:
                self._descend(node)

    def of(self, node: ast.AST) -> Guard:
        return self._guards[node]

    def where(self, test: ast.AST, outcome: bool, depth: int = 0) -> On:
        """The machines on which `test` can come out as `outcome`."""
        if (test, outcome) not in self._answers:
            self._answers[test, outcome] = On.ANY
            if depth < _DEEPEST:
                self._answers[test, outcome] = self._where(test, outcome, depth + 1)
        return self._answers[test, outcome]

    def counts_cards(self, node: ast.AST) -> bool:
        return self.syntax.callee(self.syntax.latest(node)) == "torch.cuda.device_count"

    def devices_named(self, node: ast.AST) -> On:
        """By a string, a torch.device, a pattern or a collection of them."""
        if isinstance(node, ast.List | ast.Tuple | ast.Set | ast.pattern):
            return _any(map(self.devices_named, self.syntax.children[node]))
        if isinstance(node, ast.Call) and self.syntax.callee(node) == "torch.device" and node.args:
            node = node.args[0]
        return _DEVICES.get((text_of(node) or "").partition(":")[0], On.NOTHING)

    def _where(self, test: ast.AST, outcome: bool, depth: int) -> On:
        if isinstance(test, ast.Constant):
            return On.ANY if bool(test.value) == outcome else On.NOTHING
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return self.where(test.operand, not outcome, depth)
        if isinstance(test, ast.BoolOp):
            each = (self.where(value, outcome, depth) for value in test.values)
            return reduce(and_ if isinstance(test.op, ast.And) == outcome else or_, each)
        if isinstance(test, ast.IfExp):
            return _any(
                self.where(test.test, taken, depth) & self.where(value, outcome, depth)
                for taken, value in ((True, test.body), (False, test.orelse))
            )
        if isinstance(test, ast.pattern):
            return _among(self.devices_named(test), outcome)
        if isinstance(test, ast.Compare):
            return self._of_comparison(test, outcome)
        if isinstance(test, ast.Call):
            return self._of_call(test, outcome, depth)
        return self._of_name(test, outcome, depth)

    def _of_call(self, test: ast.Call, outcome: bool, depth: int) -> On:
        callee, name = self.syntax.callee(test), identifier(test.func)
        if _HAS_CUDA.fullmatch(callee) or self.counts_cards(test):
            return _among(On.CUDA, outcome)
        if name in _HAS_FEATURE or name == self._helpers.names["can_compile"]:
            return _among(On.NEW_CUDA, outcome)
        if callee == "bool" and test.args:
            return self.where(test.args[0], outcome, depth)
        if callee == ".startswith" and test.args:
            return _among(self.devices_named(test.args[0]), outcome)
        if callee in ("hasattr", "getattr") and test in self._with_mps:
            return On.ANY if outcome else ~On.MPS
        if callee == "hasattr" and test.args and self.syntax.dotted(test.args[0]):
            return ~On.OLD_CUDA if outcome else On.ANY
        return self._of_name(test.func, outcome, depth)

    def _of_comparison(self, test: ast.Compare, outcome: bool) -> On:
        operator, right = test.ops[-1], test.comparators[-1]
        left = [test.left, *test.comparators][-2]
        is_less = isinstance(operator, ast.Lt | ast.LtE)
        if self._is_capability(left):
            return ~On.OLD_CUDA if outcome != is_less else On.ANY
        if self.counts_cards(left) and isinstance(count := getattr(right, "value", None), int):
            without_cuda = {
                ast.Eq: count == 0, ast.NotEq: count != 0, ast.Lt: count > 0,
                ast.LtE: count >= 0, ast.Gt: count < 0, ast.GtE: count <= 0,
            }.get(type(operator))  # fmt: skip
            return On.CUDA if without_cuda is not outcome else On.ANY
        negated = isinstance(operator, ast.NotEq | ast.NotIn | ast.IsNot)
        return _among(self.devices_named(left) | self.devices_named(right), outcome != negated)

    def _is_capability(self, node: ast.AST) -> bool:
        node = self.syntax.latest(node)
        node = self.syntax.latest(node.value) if isinstance(node, ast.Subscript) else node
        name = identifier(node.func if isinstance(node, ast.Call) else node)
        return name in _CAPABILITY or name == self._helpers.names["cuda_major"]

    def _of_name(self, node: ast.AST, outcome: bool, depth: int) -> On:
        name, dotted = identifier(node), self.syntax.dotted(node)
        values = [] if dotted else self.syntax.values.get(name, [])
        if name == "is_cuda" and not values:
            return _among(On.CUDA, outcome)
        if values and (name, outcome) not in self._answers:
            self._answers[name, outcome] = On.ANY
            # A variable that is only ever set to constants is a setting, which people change.
            if not all(isinstance(value, ast.Constant) for value in values):
                each = (self.where(value, outcome, depth) for value in values)
                self._answers[name, outcome] = _any(each)
        if values and self._answers[name, outcome] != On.ANY:
            return self._answers[name, outcome]
        outcome = outcome != bool(_NEGATIVE_WORD.search(name))
        if _MPS_WORD.search(dotted or name):
            return _among(On.MPS, outcome)
        # Without MPS in mind, `args.cuda` only means that a GPU is wanted.
        return On.CUDA if outcome and self.knows_mps and "cuda" in name.lower() else On.ANY

    def _descend(self, node: ast.AST) -> None:
        guard = self._guards[node]
        self._guards.update(dict.fromkeys(self.syntax.children[node], guard))
        if isinstance(node, ast.IfExp):
            provides = self.syntax.whole(node) in self._with_mps
            self._guards[node.body] = self._under(guard, node.test, True, provides)
            self._guards[node.orelse] = self._under(guard, node.test, False, provides)
        elif isinstance(node, ast.BoolOp):
            for value in node.values:
                self._guards[value] = guard
                guard = self._under(guard, value, isinstance(node.op, ast.And))
        elif isinstance(node, ast.Call):
            self._descend_call(node, guard)
        elif isinstance(node, ast.If):
            provides = node in self._with_mps
            self._descend_block(node.body, self._under(guard, node.test, True, provides))
            self._descend_block(node.orelse, self._under(guard, node.test, False, provides))
        elif isinstance(node, ast.match_case):
            self._descend_block(node.body, self._under(guard, node.pattern, True, provides=True))
        elif self._helpers.is_definition(node):
            self._guards.update(dict.fromkeys(self.syntax.children[node], _NEVER))
        elif not isinstance(node, ast.expr):
            for field in ("body", "orelse", "finalbody"):
                self._descend_block(getattr(node, field, []), guard)
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                self._guards[annotation] = _NEVER

    def _descend_call(self, call: ast.Call, guard: Guard) -> None:
        values = self.syntax.children[call][1:]
        if identifier(call.func) in ("isinstance", self._helpers.names["constructor_of"]):
            self._guards.update(dict.fromkeys(values[-1:], _NEVER))
        elif identifier(call.func) == self._helpers.names["device_for"]:
            cuda_alone = Guard(guard.on & On.CUDA, provides_for_mps=True)
            self._guards.update({each: cuda_alone for each in values if isinstance(each, _PLAIN)})
        elif enabled := argument(call, "enabled"):
            inner = self._under(guard, enabled, True, provides=True)
            switch = (enabled, self.syntax.parent(enabled))
            self._guards.update({value: inner for value in values if value not in switch})

    def _descend_block(self, block: list[ast.stmt], guard: Guard) -> None:
        self._with_mps.update(self._beside_mps(block))
        for statement in block:
            self._guards[statement] = guard
            if isinstance(statement, ast.If) and (leaves(statement.body) or stops(statement.body)):
                guard = self._under(guard, statement.test, False, statement in self._with_mps)

    def _under(self, guard: Guard, test: ast.AST, outcome: bool, provides: bool = False) -> Guard:
        on = self.where(test, outcome)
        if isinstance(test, ast.Constant) or guard.on & on == guard.on:
            return guard
        provides = provides or self.is_ours(test) or on == On.NEW_CUDA
        return Guard(guard.on & on, test, guard, guard.provides_for_mps or provides)

    def is_ours(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Compare) and self._helpers.is_named(node.left)

    def _mentions_of_mps(self) -> set[ast.AST]:
        """Each node that holds one. What `port` wrote is not the author's care for MPS."""
        found: set[ast.AST] = set()
        for node in reversed(self.syntax.nodes):
            if isinstance(node, ast.Name | ast.Attribute):
                if _MPS_WORD.search(self.syntax.dotted(node) or identifier(node)):
                    found.add(node)
            elif isinstance(node, ast.Constant) and self.devices_named(node) == On.MPS:
                found.add(node)
            if node in found:
                test = getattr(node, "test", node)
                if self.is_ours(test) or self._helpers.is_definition(node):
                    found.remove(node)
                else:
                    found.add(self.syntax.parent(node))
        return found

    def _beside_mps(self, block: list[ast.stmt]) -> Iterator[ast.stmt]:
        """The tests in an if/elif chain, or in a run of tests, of which one is for MPS."""
        parent = self.syntax.parent(block[0]) if block else None
        if isinstance(parent, ast.If) and parent.orelse == block and parent in self._with_mps:
            yield from (each for each in block if len(block) == 1 and isinstance(each, ast.If))
        for is_test, run in groupby(
            block, lambda it: isinstance(it, ast.If | ast.Return | ast.Try)
        ):
            statements = list(run)
            if is_test and any(statement in self._with_mps for statement in statements):
                yield from statements


_NEVER = Guard(On.NOTHING)
_PLAIN = (ast.Constant, ast.JoinedStr)


def leaves(block: list[ast.stmt]) -> bool:
    return isinstance(block[-1], ast.Return | ast.Continue | ast.Break)


def stops(block: list[ast.stmt]) -> bool:
    last = block[-1]
    if isinstance(last, ast.Expr) and isinstance(call := last.value, ast.Call):
        name, owner = identifier(call.func), identifier(receiver(call))
        return name in ("exit", "quit") or (name == "error" and "parser" in owner)
    return isinstance(last, ast.Raise)


def _among(devices: On, is_among: bool) -> On:
    if not devices:
        return On.ANY
    return devices if is_among else ~devices


def _any(each: Iterable[On]) -> On:
    return reduce(or_, each, On.NOTHING)
