"""The machines on which a piece of code can run, given the tests on the way to it."""

import ast
import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import reduce

from relight.port.flow import Holder
from relight.port.names import Names, Variable
from relight.port.syntax import JUMPS, argument, identifier, is_store, receiver, stops, text_of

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
_TRUE_ON = {
    r"torch\.(cuda|backends\.cud\w+)\.(is_available|device_count)|torch\.version\.cuda": On.CUDA,
    r"port\._(on_cuda|has_gpu)": On.CUDA,  # `_has_gpu()` is among the widened tests.
    r"torch\.(backends\.)?mps\.is_available|port\._on_mps": On.MPS,
    r"port\._has_card|torch\..*\.is_nccl_available": On.NEW_CUDA,
    r"port\._can_compile": On.NEW_CUDA | On.CPU,
}


def devices_named(node: ast.AST | None) -> On:
    """The devices that a string, a `torch.device(...)` or a collection of them names."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return _any(map(devices_named, node.elts))
    if isinstance(node, ast.Call) and identifier(node.func) == "device":
        node = argument(node, "0")
    return _DEVICES.get(text_of(node).partition(":")[0], On.NOTHING)


def compared(test: ast.AST) -> tuple[ast.AST, On, bool] | None:
    """Splits a test of a device into its subject, the devices, and its outcome for those."""
    pairs: list[tuple[ast.AST | None, ast.AST | None]] = []
    if isinstance(test, ast.Compare):
        pairs = [(test.left, test.comparators[0]), (test.comparators[0], test.left)]
    elif isinstance(test, ast.Call) and identifier(test.func) == "startswith":
        pairs = [(receiver(test), argument(test, "0"))]
    elif isinstance(test, ast.Attribute) and test.attr == "is_cuda":
        return test.value, On.CUDA, True
    is_negative = isinstance(getattr(test, "ops", [0])[0], ast.NotEq | ast.NotIn)
    found = ((it, devices_named(other), not is_negative) for it, other in pairs if it)
    return next((each for each in found if each[1]), None)


@dataclass
class Guards:
    names: Names
    fixed: set[Holder] = field(default_factory=set)
    """Expressions that may hold "cuda" on any machine, so that comparing them says nothing."""
    widened: set[ast.AST] = field(default_factory=set)
    """Tests for CUDA that will accept MPS."""
    narrowed: dict[ast.AST, bool] = field(default_factory=dict)
    """Uses of those that will still have this outcome only on CUDA."""
    _answers: dict[tuple[Holder, bool], On] = field(default_factory=dict)
    _guards: dict[ast.AST, On] = field(default_factory=dict)

    def of(self, node: ast.AST) -> On:
        """The machines on which `node` can run."""
        if node not in self._guards:
            parent = self.names.parent(node)
            on = On.ANY if parent is node else self.of(parent)
            if isinstance(node, ast.stmt) or isinstance(parent, ast.IfExp | ast.BoolOp):
                self._descend(parent, on)
            self._guards.setdefault(node, on)
        return self._guards[node]

    def where(self, test: Holder, outcome: bool, depth: int = 0) -> On:
        """The machines on which `test` can come out as `outcome`."""
        if (test, outcome) not in self._answers:
            self._answers[test, outcome] = On.ANY
            if depth < _DEEPEST:
                self._answers[test, outcome] = self._where(test, outcome, depth + 1)
        return self._answers[test, outcome]

    def _where(self, test: Holder, outcome: bool, depth: int) -> On:
        names = self.names
        if isinstance(test, Variable | str):
            stores = (it for it in names.members.get(str(test), []) if is_store(it))
            values = getattr(test, "values", None) or [names.assigned(it) for it in stores]
            if all(isinstance(it, ast.Constant | str | None) for it in values):
                return On.ANY  # A setting, which people change.
            return _any(self.where(it, outcome, depth) if it else On.ANY for it in values)
        if test in self.narrowed:
            return On.CUDA if outcome == self.narrowed[test] else On.ANY
        if isinstance(test, ast.Constant):
            return On.ANY if bool(test.value) == outcome else On.NOTHING
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            return self.where(test.operand, not outcome, depth)
        if isinstance(test, ast.BoolOp):
            combine = operator.and_ if isinstance(test.op, ast.And) == outcome else operator.or_
            return reduce(combine, (self.where(it, outcome, depth) for it in test.values))
        if isinstance(test, ast.IfExp):
            return _any(
                self.where(test.test, taken, depth) & self.where(value, outcome, depth)
                for taken, value in ((True, test.body), (False, test.orelse))
            )
        if found := self._asks_for(test):
            devices = found[0] | (
                On.MPS if {test, getattr(test, "left", 0)} & self.widened else On.NOTHING
            )
            is_bound = isinstance(test, ast.Compare) and not compared(test)  # Such as `n > 1`.
            return devices if outcome == found[1] else On.ANY if is_bound else ~devices
        if isinstance(test, ast.Name | ast.Attribute) and not is_store(test):
            return self.where(names.variables.get(test) or identifier(test), outcome, depth)
        return On.ANY

    def _asks_for(self, test: ast.AST) -> tuple[On, bool] | None:
        """The machines that a test tells from the rest, and its outcome on those."""
        if parts := compared(test):
            is_ours = self.names.callee(parts[0]) == "port._as_cuda"
            devices = parts[1] | (On.MPS if is_ours else On.NOTHING)
            return None if parts[0] in self.fixed else (devices, parts[2])
        subject, is_more = test, True
        if isinstance(test, ast.Compare):
            found = self.names.meaning(test.left)
            subject = found if isinstance(found, ast.expr) else test.left
            is_more = not re.search(r" (<|== 0|!= [^0]|is None)", ast.unparse(test))
            if re.search(r"get_device_capability|\.major$", ast.unparse(subject)):
                return On.NEW_CUDA, is_more
        dotted = self.names.callee(subject) or self.names.dotted(subject)
        answers = (on for pattern, on in _TRUE_ON.items() if re.fullmatch(pattern, dotted))
        return next(((on, is_more) for on in answers), None)

    def _descend(self, node: ast.AST, on: On) -> None:
        if isinstance(node, ast.BoolOp):
            for value in node.values:
                self._guards[value] = on
                on &= self.where(value, isinstance(node.op, ast.And))
        for name in ("body", "orelse", "finalbody"):
            block, inner = getattr(node, name, []), on
            if isinstance(node, ast.If | ast.IfExp) and not isinstance(node.test, ast.Constant):
                inner &= self.where(node.test, name == "body")
            for it in block if isinstance(block, list) else [block]:
                self._guards[it] = inner
                if isinstance(it, ast.If) and (isinstance(it.body[-1], JUMPS) or stops(it.body)):
                    inner &= self.where(it.test, False)


def _any(each: Iterable[On]) -> On:
    return reduce(operator.or_, each, On.NOTHING)
