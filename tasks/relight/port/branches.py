"""Decides which tests for CUDA may accept MPS too.

A test is widened only if the branches that it chooses between differ in nothing but where data
lies. Its other uses are narrowed again, and so keep the outcome that they had.
"""

import ast
import re
from bisect import bisect_right
from collections.abc import Sequence

from relight.port.flow import DEVICE_WORD, Flow, Holder, Steps, Use
from relight.port.guards import Guards, On, compared, devices_named
from relight.port.rules import is_library
from relight.port.syntax import JUMPS, arguments, identifier, method_name, receiver, stops, text_of
from relight.port.values import Values, cuda_string

_GPU_WORD = re.compile("(?i)gpu|cuda")
_NAMES = (ast.Name, ast.Attribute)
_TESTING = (ast.Compare, ast.If, ast.UnaryOp, ast.Assert)
_PASSING_ON = (ast.Assign, ast.AnnAssign, ast.Return, ast.arguments)
_WIDENED = {
    "torch.cuda.is_available": "_has_gpu()",
    "torch.cuda.device_count": "_has_gpu()",
    "torch.backends.cudnn.is_available": "",
    "torch.version.cuda": "",
    "port._has_gpu": "$it",
}
_OPPOSITE = {"test": "negated", "negated": "test"}
_LONGEST_BRANCH = 50
"""How many statements after an early return are taken as the other branch."""


class Branches:
    """Follows a "test" that is true with CUDA, and a "negated" one."""

    def __init__(self, values: Values, guards: Guards, devices: set[Holder]) -> None:
        """`devices` are the expressions that hold a device which `port` chooses."""
        self._values, self._names = values, values.names
        self._guards, self._devices = guards, devices
        self.flow = Flow(values.names, self._judge)
        self.to_narrow: dict[ast.AST, bool] = {}
        """Uses to narrow if their test is widened, each with the outcome that needs CUDA."""
        self._moves: dict[ast.AST, frozenset[str]] = {}
        moves = (it for it in self._names.nodes if values.called(it, "moving") or cuda_string(it))
        self._may_decide = any(
            On.CPU in guards.of(it) and self._moves_in(it) - {".cpu"} for it in moves
        )
        """Whether there is a move that a test which `port` loses sight of may decide."""

    def test_at(self, node: ast.AST) -> tuple[str, ast.AST, str] | None:
        """For a test for CUDA, gives its kind, and the node and the template that widen it.
        The template is empty unless the test is proved to be about a device."""
        names, parts = self._names, compared(node)
        if parts and parts[1] & ~On.CPU == On.CUDA and parts[0] not in self._guards.fixed:
            is_exact = parts[1] == On.CUDA and "cuda:" not in ast.unparse(node)
            is_proved = is_exact and (identifier(node) == "is_cuda" or parts[0] in self._devices)
            found = "test" if parts[2] else "negated", parts[0], "_as_cuda($it)" * is_proved
            return None if names.callee(parts[0]) == "port._as_cuda" else found
        asked = names.possible(getattr(node, "func", node)) or names.callee(node)
        if asked in _WIDENED and not names.call_of(node):
            is_count = asked.endswith("count") and type(names.parent(node)) not in _TESTING
            return "test", node, _WIDENED[asked] if names.callee(node) and not is_count else ""
        return None

    def _judge(self, node: ast.AST, kind: str) -> Steps | None:
        test, test_kind = self._whole_test(node, kind)
        owner, (call, label) = self._names.parent(test), self._names.passed_to(test)
        # Widening changes which operands are evaluated, so they must have no effects.
        doubt = Use.NONE if test is node or self._values.is_pure(test) else Use.UNKNOWN
        is_passed = call and (self.flow.targets(call.func) or label == "default")
        is_known = is_library(self._names.callee(call)) or self._values.called(call, "pure")
        is_lost = (call and not is_known) or isinstance(owner, ast.Dict | ast.Tuple | ast.List)
        if doubt and self._moves_in(test):
            return [Use.MOVES | doubt]
        if isinstance(owner, ast.If | ast.IfExp | ast.Assert) and owner.test is test:
            if use := self._of_branches(owner, test_kind):
                return [use | doubt]
        elif is_passed or isinstance(owner, _PASSING_ON):
            return None if test is node else [(test, test_kind), doubt]
        elif (
            is_lost
            and not self._values.shows(call)
            and (self._may_decide or _GPU_WORD.search(label))
        ):
            return [Use.MOVES | Use.UNKNOWN]
        if self._guards.where(node, kind == "test") in On.CUDA and self._values.is_pure(node):
            self.to_narrow[node] = kind == "test"
            return []
        return [] if self._values.shows(call) else [Use.UNKNOWN]

    def _whole_test(self, node: ast.AST, kind: str) -> tuple[ast.AST, str]:
        """Climbs through `not`, `and`, `or`, `> 0` and the like."""
        parent = self._names.parent(node)
        code = ast.unparse(parent) if isinstance(parent, ast.Compare | ast.IfExp) else ""
        if isinstance(getattr(parent, "op", 0), ast.Not) or re.fullmatch(r"\S+ (== 0|< 1)", code):
            return self._whole_test(parent, _OPPOSITE[kind])
        is_same = re.fullmatch(r"\S+ (> 0|>= 1|!= 0)|True if .* else False", code)
        is_part = is_same or isinstance(parent, ast.BoolOp)
        return self._whole_test(parent, kind) if is_part else (node, kind)

    def _of_branches(self, owner: ast.If | ast.IfExp | ast.Assert, kind: str) -> Use:
        if isinstance(owner, ast.Assert):
            return Use.MOVES if kind == "test" else Use.NONE
        branches = self._branches(owner)
        with_cuda, without = branches if kind == "test" else branches[::-1]
        if stops(without) and not stops(with_cuda):
            return Use.MOVES | (Use.UNKNOWN if self._shape(without[:-1]) else Use.NONE)
        moves = [frozenset().union(*map(self._moves_in, branch)) for branch in branches]
        if moves[0] == moves[1] and self._names.passed_to(owner)[1] != "device":
            return Use.NONE
        is_same = self._shape(with_cuda) == self._shape(without)
        return Use.MOVES if is_same else Use.MOVES | Use.UNKNOWN

    def _branches(self, owner: ast.If | ast.IfExp) -> list[Sequence[ast.AST]]:
        if isinstance(owner, ast.IfExp):
            return [[owner.body], [owner.orelse]]
        parent = self._names.parent(owner)
        for block in (getattr(parent, name, []) for name in ("body", "orelse")):
            after = bisect_right(block, owner.lineno, key=lambda each: each.lineno)
            if owner in block[after - 1 : after] and isinstance(owner.body[-1], JUMPS):
                return [owner.body, owner.orelse or block[after : after + _LONGEST_BRANCH]]
        return [owner.body, owner.orelse]

    def _moves_in(self, node: ast.AST) -> frozenset[str]:
        """A label for each place that the code, or a function that it calls, moves data to."""
        if node not in self._moves:
            self._moves[node] = frozenset()
            values, (call, label) = self._values, self._names.passed_to(node)
            is_placed = label == "device" or (label and values.called(call, "placing", label))
            is_flag = isinstance(node, ast.Assign) and getattr(node.value, "value", 0) is True
            found = {ast.dump(node)} if is_placed and self._is_device(node) else set()
            if values.called(node, "moving") or self._names.dotted(node).endswith("Tensor"):
                found.add(self._names.dotted(node) or f".{method_name(node) or 'cuda'}")
            elif cuda_string(node) and values.may_be_device(node):
                found.add(".cuda")
            elif text_of(node) == "cpu" and values.is_device(node):
                found.add(".cpu")
            elif is_flag and _GPU_WORD.search(ast.unparse(node)):
                found.add("a flag")
            inner = [*ast.iter_child_nodes(node)]
            inner += self.flow.targets(node.func) if isinstance(node, ast.Call) else []
            self._moves[node] = frozenset(found).union(*map(self._moves_in, inner))
        return self._moves[node]

    def _is_device(self, node: ast.AST) -> bool:
        is_named = DEVICE_WORD.fullmatch(identifier(node)) or devices_named(node)
        return bool(is_named or node in self._devices or self._values.spelling(node).isdigit())

    def _shape(self, node: object) -> object:
        """The code without its moves, messages and settings of CUDA; None if nothing is left."""
        values = self._values
        if isinstance(node, list):
            return [shape for shape in map(self._shape, node) if shape is not None]
        if not isinstance(node, ast.AST):
            return node
        if cuda_string(node) or text_of(node) == "cpu":
            return "a device" if values.is_device(node) else node
        if isinstance(node, ast.Call):
            given = [it for name, it in arguments(node).items() if name != "non_blocking"]
            is_to = method_name(node) == "to" and len(given) == 1 and self._is_device(given[0])
            is_pure = all(map(values.is_pure, given))
            if is_pure and (is_to or method_name(node) in ("cuda", "cpu", "pin_memory")):
                return self._shape(receiver(node))
            if self._names.callee(node) in ("torch.device", "port._to_device", "port._device"):
                return self._shape(given[0]) if given else "a device"
            if isinstance(self._names.parent(node), ast.Expr):
                is_idle = values.shows(node) or values.called(node, "settings")
                return None if is_pure and is_idle else ast.dump(node)
        parts = {name: self._shape(it) for name, it in ast.iter_fields(node) if name != "ctx"}
        if isinstance(node, ast.Assign):
            is_setting = self._names.dotted(node.targets[0]).startswith("torch.backends.")
            is_empty = parts["value"] == "a device" or [parts["value"]] == parts["targets"]
            return None if is_empty or (is_setting and values.is_pure(node.value)) else parts
        if isinstance(node, ast.Expr):  # A bare name is what is left of `model.cuda()`.
            is_name = isinstance(rest := parts["value"], tuple) and rest[0] in _NAMES
            return None if is_name else rest
        if isinstance(node, ast.If) and not parts["body"] and not parts["orelse"]:
            return None if values.is_pure(node.test) else node
        is_device = isinstance(node, ast.keyword) and node.arg in ("device", "map_location")
        return None if is_device and self._is_device(node.value) else (type(node), parts)  # type: ignore[attr-defined]
