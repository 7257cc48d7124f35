"""What can be proved about a program's values: whose they are, and how they are used."""

import ast
import re
import sys
from functools import cache, cached_property

from relight.port.flow import DEVICE_WORD, Flow, Steps, Use
from relight.port.guards import compared, devices_named
from relight.port.names import Meaning, Names
from relight.port.rules import is_library, rules
from relight.port.syntax import (
    argument,
    arguments,
    identifier,
    method_name,
    receiver,
    stops,
    text_of,
)

_HOLDING = (ast.IfExp, ast.BoolOp, ast.List, ast.Tuple, ast.Dict, ast.keyword)
_CONSUMING = (ast.Call, ast.Compare, ast.Attribute, ast.BinOp, ast.JoinedStr, ast.pattern)
_CAN_CATCH = ("", "BaseException", "Exception", "RuntimeError", "AssertionError")


def cuda_string(node: ast.AST) -> bool:
    """Whether the expression is "cuda", "cuda:1", `f"cuda:{n}"` or the like."""
    if not isinstance(node, (ast.Constant, ast.JoinedStr, ast.BinOp, ast.Call)):
        return False
    start = node.values[0] if isinstance(node, ast.JoinedStr) and node.values else None
    if isinstance(node, ast.BinOp) or method_name(node) == "format":
        start = getattr(node, "left", None) or receiver(node)
    pattern = r"cuda:(%[ds]|\{\w*\})?" if start else r"cuda(:\d+)?"
    text = text_of(start or node)
    return text.startswith("cuda") and bool(re.fullmatch(pattern, text))


class Values:
    """Follows a device's name as "text", a torch "device", a "message" that holds either, a
    "dtype", and a dict of "options"."""

    def __init__(self, names: Names) -> None:
        self.names, self.flow = names, Flow(names, self._judge)
        self._foreign: dict[Meaning, bool] = {}
        self._own_foreign_method = cache(self._defines_foreign)

    def called(self, call: ast.AST | None, group: str, label: str = "") -> bool:
        """Whether the call is of one of porting.yaml's `functions`."""
        if not isinstance(call, ast.Call):
            return False
        name = self.names.callee(call) or f".{method_name(call)}"
        return bool(rules().functions[group].fullmatch(f"{name}:{label}" if label else name))

    def is_device(self, node: ast.AST) -> bool:
        """Whether a string is proved to reach a device, and to matter in no other way."""
        return self.flow.uses(node, "text") & ~Use.LIKELY == Use.PROOF

    def may_be_device(self, node: ast.AST) -> bool:
        """Whether a string reaches a device, or may do so out of sight."""
        names, uses = self.names, self.flow.uses(node, "text")
        owners = (it for it in names.path(names.parent(node)) if not isinstance(it, _HOLDING))
        owner = next(it for it in owners if names.callee(it) != "torch.device")
        is_key = node in [*getattr(names.parent(node), "keys", ()), getattr(owner, "slice", None)]
        library = names.callee(owner).partition(".")[0]
        is_lost = library not in ("", "torch", *sys.stdlib_module_names)
        is_named = DEVICE_WORD.fullmatch(identifier(getattr(owner, "targets", [None])[0]))
        is_kept = is_named or (uses and (is_lost or not isinstance(owner, _CONSUMING)))
        return bool(uses & (Use.PROOF | Use.LIKELY) or (is_kept and not is_key))

    def is_foreign(self, value: Meaning | None) -> bool:
        """Whether it may come from an unknown library, or from a class that is not torch's."""
        if value is not None and value not in self._foreign:
            self._foreign[value] = False
            self._foreign[value] = self._is_foreign(value)
        return value is not None and self._foreign[value]

    def has_torch_method(self, call: ast.Call) -> bool:
        """Whether nothing but torch and known libraries can have given the object this method."""
        return not (self.is_foreign(receiver(call)) or self._own_foreign_method(method_name(call)))

    def is_on_cpu(self, node: ast.AST | None) -> bool:
        """Whether the expression is `x.cpu().double()`, `zeros(3, device="cpu")` or the like."""
        if not isinstance(node, ast.Call) or identifier(self.names.parent(node)) in ("to", "cuda"):
            return False
        if method_name(node) in ("cpu", "numpy") or "cpu" in map(text_of, arguments(node).values()):
            return True
        return method_name(node) not in ("to", "cuda") and self.is_on_cpu(receiver(node))

    def is_pure(self, node: ast.AST) -> bool:
        """Whether evaluating the expression does nothing but give its value."""
        effects = (ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)
        return all(self.called(it, "pure") for it in ast.walk(node) if isinstance(it, effects))

    def shows(self, call: ast.Call | None) -> bool:
        """Whether the call only prints or logs its arguments."""
        return bool(call and self.called(call, "printing") and not self.flow.targets(call.func))

    def spelling(self, node: ast.AST) -> str:
        """A constant or a sequence as it is written, 0 for `int(...)`, and else `<name>`."""
        value = self.names.meaning(node)
        if isinstance(value, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple):
            is_short = len(getattr(value, "elts", text_of(value))) < 100
            return ast.unparse(value) if is_short else "[]"
        if isinstance(value, ast.Call) and not self.names.callee(value):
            return f"<.{method_name(value)}()>"
        is_number = isinstance(value, ast.Call) and self.names.callee(value) == "builtins.int"
        return "0" if is_number else f"<{value if isinstance(value, str) else identifier(node)}>"

    @cached_property
    def scripted(self) -> set[ast.AST]:
        """The definitions that TorchScript may compile. They cannot call a helper."""
        names, roots = self.names, []
        for node in names.named:
            if names.possible(node).lower().startswith(("torch.jit.script", "torch.jit.export")):
                call = names.call_of(node)
                subject = argument(call, "0", "obj") if call else None
                named = self.flow.targets(subject) if subject else [names.parent(node)]
                roots += named or names.definitions["forward"]
        return self._with_callees(roots)

    @cached_property
    def probing(self) -> set[ast.AST]:
        """The code whose failure a `try` may take to mean that there is no CUDA."""
        roots, answers = list[ast.AST](), (ast.Assign, ast.Return)
        for node in (it for it in self.names.nodes if isinstance(it, ast.Try)):
            if any(map(_falls_back, node.handlers)):
                given = (it.value for it in ast.walk(node) if isinstance(it, answers) and it.value)
                # With no flag and no move, it only reports errors, as `try: main()` does.
                is_probe = any(ast.unparse(it) in ("True", "False") for it in given)
                moves = any(devices_named(it) or method_name(it) == "cuda" for it in ast.walk(node))
                roots += node.body if is_probe or moves else []
        return self._with_callees(roots)

    def _with_callees(self, waiting: list[ast.AST]) -> set[ast.AST]:
        found = set()
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                calls = (it for it in ast.walk(each) if isinstance(it, ast.Call))
                calls = (it for it in calls if method_name(it) != "__init__")
                waiting += [target for call in calls for target in self.flow.targets(call.func)]
        return found

    def _defines_foreign(self, method: str) -> bool:
        owners = map(self.names.parent, self.names.definitions[method])
        return any(isinstance(it, ast.ClassDef) and self.is_foreign(it) for it in owners)

    def _is_foreign(self, value: Meaning) -> bool:
        if isinstance(value, str) and value.startswith("own."):
            return any(map(self.is_foreign, self.names.definitions[value.rpartition(".")[2]]))
        if isinstance(value, str):
            return not is_library(value) and not value.startswith(("port.", "builtins.", "copy."))
        if isinstance(value, ast.ClassDef):
            return all(self.is_foreign(it) or identifier(it) == "object" for it in value.bases)
        if isinstance(value, ast.Call | ast.Attribute) and not self.names.dotted(value):
            return self.is_foreign(getattr(value, "func", None) or receiver(value))
        return any(map(self.is_foreign, self.names.meanings(value) - {value}))

    def _judge(self, node: ast.AST, kind: str) -> Steps | None:
        parent, (call, label) = self.names.parent(node), self.names.passed_to(node)
        if self.shows(call) or self.called(call, "asking") or isinstance(parent, ast.Assert):
            return []
        if kind == "options":
            if method_name(call) == "update":
                return [(self.names.variables.get(receiver(call) or node, "?"), kind)]
            is_taken = label == "**" and is_library(self.names.callee(call))
            return [Use.PROOF] if is_taken else [] if identifier(parent) == "update" else None
        if kind == "dtype":  # It may be picked from a table.
            is_held = isinstance(parent, ast.Dict | ast.Subscript)
            return [(parent, kind)] if is_held else [] if isinstance(parent, ast.Compare) else None
        if isinstance(parent, ast.Tuple) and isinstance(self.names.parent(parent), ast.BinOp):
            parent = self.names.parent(parent)
        if isinstance(parent, ast.FormattedValue | ast.JoinedStr | ast.BinOp):
            return [(parent, "message")]
        if call and identifier(call.func) in ("format", "repr"):
            return [(call, "message")]
        if kind == "message":
            return None
        if call:
            return self._as_argument(node, kind, call, label)
        if isinstance(parent, ast.Compare):
            is_plain = any(DEVICE_WORD.fullmatch(identifier(it)) for it in parent.comparators)
            is_plain = is_plain or isinstance(parent.comparators[0], ast.Constant)
            return [] if is_plain or kind == "device" or compared(parent) else [Use.UNKNOWN]
        if isinstance(parent, ast.Attribute) and parent.attr in ("type", "lower"):
            return [(self.names.call_of(parent) or parent, "text")]
        if (
            kind == "device"
            and type(parent) is ast.List
            and is_library(self.names.callee(self.names.passed_to(parent)[0]))
        ):
            return [Use.PROOF]  # As in `devices=[device]`.
        is_asked = identifier(parent) in ("startswith", "index") or type(parent) is ast.UnaryOp
        return [] if is_asked else None

    def _as_argument(self, node: ast.AST, kind: str, call: ast.Call, label: str) -> Steps | None:
        callee = self.names.callee(call)
        if callee == "torch.device":
            is_whole = len(arguments(call)) == 1 or devices_named(node)
            return [(call, "device")] if is_whole else [Use.UNKNOWN]
        if callee in ("builtins.str", "port._device"):
            return [(call, "text")]
        if is_library(callee) and label in ("device", "device_map", "map_location"):
            return [Use.PROOF]
        is_placed = self.called(call, "placing", label)
        if not is_placed and kind == "text":
            return None
        # Unknown code cannot take a torch.device for anything but a device.
        own = self.flow.into_call(call, label) if self.flow.targets(call.func) else []
        use = Use.PROOF if kind == "device" or self.has_torch_method(call) else Use.LIKELY
        return [use, *(it if isinstance(it, Use) else (it, kind) for it in own)]


def _falls_back(handler: ast.ExceptHandler) -> bool:
    types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return any(identifier(each) in _CAN_CATCH for each in types) and not stops(handler.body)
