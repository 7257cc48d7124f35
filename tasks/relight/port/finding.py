"""The places in a script that the target cannot run, or runs wrongly or slowly."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from relight.port.arrays import TO_TENSOR, Arrays
from relight.port.choosing import gpu_tests
from relight.port.guards import CUDA_WORD, Guards, On, stops
from relight.port.helpers import Helpers
from relight.port.syntax import (
    Syntax,
    argument,
    arguments,
    identifier,
    is_constant,
    receiver,
    text_of,
)
from relight.port.target import Target

# A string given to one of these is shown, looked up or compared: it chooses nothing.
_ONLY_READS = re.compile(
    r"print|debug|info|warn(ing)?|error|write|format|replace|r?(split|partition|find)|index|count"
    r"|(start|end)swith|hasattr|join|skipif|add_parser|Path|import_module|search|match|compile"
    r"|append|remove(prefix)?|which|assert\w*|\w*(Error|Exception)"
)
_TAKES_A_KEY_FIRST = re.compile(r"get\w*|pop|setdefault|add_argument|option")
_DEVICE_LABEL = re.compile(r"(?i)\d*|.*(dev|location|accelerator).*|default|const|value|fallback")
_MOVES = ("device", "numbered-device", "cuda-call", "tensor-type")
_BUILT_IN_METHODS = {name for kind in (str, list, dict, set) for name in dir(kind)}
_LONGEST_TEXT = 500


@dataclass(frozen=True)
class Finding:
    key: str
    """An idiom's key, or an op's name."""
    node: ast.AST


class Finder:
    def __init__(self, syntax: Syntax, helpers: Helpers, guards: Guards, target: Target) -> None:
        self.syntax, self.helpers, self.guards, self.target = syntax, helpers, guards, target
        self.here = On.OLD_CUDA if target.device == "cuda" else On.MPS
        """Code that is made to run without CUDA is made to use MPS, so the CPU shares its rules."""
        self._on_the_cpu: dict[ast.Call, bool] = {}

    @cached_property
    def arrays(self) -> Arrays:
        return Arrays(self.syntax)

    def idioms(self) -> list[Finding]:
        """Each before those inside it."""
        found, deciding = {}, []
        for node in self.syntax.nodes:
            guard = self.guards.of(node)
            key = next((key for key in self._keys(node) if key in self.target.idioms), None)
            if key and self.here in guard.on:
                found[node] = key
            elif guard.on & On.CUDA and (key in _MOVES or self._turns_on_a_flag(node)):
                deciding.append(guard)
        if "gpu-test" in self.target.idioms:
            found |= dict.fromkeys(gpu_tests(self.guards, deciding), "gpu-test")
        return [Finding(found[node], node) for node in self.syntax.nodes if node in found]

    def faulty_ops(self) -> Iterator[Finding]:
        """As a function, a method or a layer: `layer_norm` is `nn.LayerNorm` too."""
        by_spelling = {_plain(op): op for op in self.target.faulty_ops}
        for node in self.syntax.nodes if by_spelling else []:
            if not isinstance(node, ast.Call) or self.here not in self.guards.of(node).on:
                continue
            callee = self.syntax.callee(node)
            name = callee.rpartition(".")[2]
            is_method = callee.startswith(".") and identifier(receiver(node)) != "self"
            is_torchs = callee.startswith("torch.") or (is_method and name not in _BUILT_IN_METHODS)
            if is_torchs and _plain(name) in by_spelling and not self._is_on_the_cpu(node):
                yield Finding(by_spelling[_plain(name)], node)

    def amp_arguments(self, call: ast.Call) -> tuple[bool, ast.expr | None, ast.expr | None]:
        """Of an autocast or a GradScaler: whether it is tied to CUDA, its device and `enabled`."""
        callee = self.syntax.callee(call)
        is_autocast = callee.endswith("autocast")
        if callee.startswith("torch.cuda."):
            return True, None, argument(call, "enabled", "0" if is_autocast else "4")
        device = argument(call, "0", "device_type", "device")
        enabled = argument(call, "enabled", "2" if is_autocast else "5")
        return device is None or text_of(device) == "cuda", device, enabled

    def _keys(self, node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.expr):
            yield from self._of_argument(node)
        if isinstance(node, ast.Call):
            yield from self._of_call(node)
        elif isinstance(node, ast.Name | ast.Attribute):
            yield from self._of_name(node)
        elif (text := text_of(node)) is not None:
            yield from self._of_text(node, text)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from self._of_import(node)
        elif isinstance(node, ast.Assert | ast.If | ast.Raise):
            yield from self._of_stop(node)
        elif self.syntax.label(node) == "choices" and isinstance(node, ast.List | ast.Tuple):
            yield from ["choices"] if self.guards.devices_named(node) == ~On.MPS else []
        if isinstance(node, ast.Call | ast.Name | ast.Attribute) and self._scales_by_cards(node):
            yield "card-count"

    def _of_argument(self, node: ast.expr) -> Iterator[str]:
        syntax = self.syntax
        whole = syntax.whole(node)
        label, parent, call = syntax.label(whole), syntax.parent(whole), syntax.call_taking(whole)
        if call:
            owners = [syntax.callee(call)]
        elif isinstance(parent, ast.Dict) and syntax.is_value(whole):
            owners = ["", syntax.label(parent)]
        elif isinstance(parent, ast.Assign) and not isinstance(parent.targets[0], ast.Name):
            owners = [""] if isinstance(node, ast.Constant) else []
        else:
            return
        for owner in owners:
            if node is whole and self.here in self.guards.where(node, True):
                yield from self.target.matching("switch", owner, label, "")
            if isinstance(node, ast.IfExp | ast.BoolOp) or self.helpers.is_named(node):
                continue
            for key in self.target.matching("arguments", owner, label, syntax.spelling(node)):
                if self._is_harmful(key, node):
                    yield key

    def _of_call(self, call: ast.Call) -> Iterator[str]:
        callee = self.syntax.callee(call)
        for key in self.target.matching("calls", callee):
            idiom, given = self.target.idioms[key], arguments(call)
            if idiom.having and not any(
                idiom.having.matches("", name, self.syntax.spelling(value))
                for name, value in given.items()
            ):
                continue
            if not any(name in given for name in idiom.unless):
                yield from [key] if self._is_harmful(key, call) else []
                return
        if not call.args:
            return
        first = call.args[0]
        if callee in TO_TENSOR and not self.helpers.is_named(getattr(first, "func", first)):
            if self.arrays.brings_float64(call) and not self._is_on_the_cpu(call):
                yield "numpy-float64"
        elif callee == ".type":
            value = self.syntax.latest(first)
            if self.syntax.callee(value) == ".type" and isinstance(value, ast.Call):
                yield from [] if value.args else ["type-of-type"]
            elif value is not first and self._holds_a_constructor(value):
                yield "type-alias"

    def _of_name(self, node: ast.Name | ast.Attribute) -> Iterator[str]:
        syntax, parent = self.syntax, self.syntax.parent(node)
        if not isinstance(node.ctx, ast.Load):
            return
        if isinstance(parent, ast.Compare) and isinstance(parent.ops[0], ast.In | ast.NotIn):
            is_device = syntax.callee(syntax.latest(node)) == "torch.device"
            if is_device and text_of(parent.left):
                yield "in-device"
        dotted = syntax.dotted(node)
        if dotted and isinstance(parent, ast.Attribute):
            return
        for key in self.target.matching("names", syntax.name(node)):
            if not self._is_only_named(node) and self._is_harmful(key, node):
                yield key
        if dotted.startswith("torch.cuda.") and isinstance(parent, ast.Assign):
            # Another name for a function, whose calls cannot be followed.
            yield from (
                key
                for key in self.target.matching("calls", dotted)
                if key in ("synchronize", "event")
            )

    def _of_text(self, node: ast.AST, text: str) -> Iterator[str]:
        for key in self.target.matching("texts", text) if len(text) < _LONGEST_TEXT else []:
            if key in ("device", "numbered-device"):
                whole = self.string_around(node)
                is_used = whole and self._chooses_a_device(whole) and not self._is_only_named(whole)
                yield from [key] if is_used else []
            elif key == "nvidia-tool" or not self._is_only_named(node):
                yield from [key] if self._is_harmful(key, node) else []

    def _of_import(self, node: ast.Import | ast.ImportFrom) -> Iterator[str]:
        if getattr(node, "level", 0) or self._is_in_try(node):
            return
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for name in node.names:
            parts = (prefix + name.name).split(".")
            yield from self.target.matching("imports", parts[0])
            yield from self.target.matching("imports", ".".join(parts[:2]))

    def _of_stop(self, node: ast.Assert | ast.If | ast.Raise) -> Iterator[str]:
        guard = self.guards.of(node)
        if isinstance(node, ast.Raise):
            if guard.on == On.MPS and not self.guards.knows_mps and not guard.provides_for_mps:
                yield "unknown-device"
        elif isinstance(node, ast.Assert) or stops(node.body):
            stopping = isinstance(node, ast.If)
            stopped, passed = (self.guards.where(node.test, it) for it in (stopping, not stopping))
            if stopped == ~On.CUDA or (passed and passed in On.CUDA):
                yield "requires-cuda"
            elif stopped == On.MPS and not stopping and not self.guards.knows_mps:
                yield "unknown-device"

    def _is_harmful(self, key: str, node: ast.AST) -> bool:
        """What a pattern alone cannot tell."""
        needs = self.target.idioms[key].needs
        if key in ("autocast", "grad-scaler") and isinstance(node, ast.Call):
            return self._misuses_amp(node)
        if key == "seeding":
            return not self._seeds_every_device
        if key == "nvidia-tool":
            return not self._is_in_try(node) and not self._is_only_named(node, in_list=False)
        if key == "compile-method" and "compile" in self.syntax.functions:
            return False
        if key in ("compile", "compile-method"):
            call = node if isinstance(node, ast.Call) else self.syntax.call_of(node)
            disable = argument(call, "disable") if call else None
            is_on = not disable or self.here in self.guards.where(disable, False)
            return is_on and (key == "compile" or "torch" in self.syntax.defined)
        if key == "load-anywhere":
            return isinstance(node, ast.Constant)
        if key == "quantised":
            return self.here in self.guards.where(node, True)
        if needs in ("float64", "bfloat16") or key == "missing-op":
            call = node if isinstance(node, ast.Call) else self.syntax.call_taking(node)
            return not (call and self._is_on_the_cpu(call))
        return True

    def _misuses_amp(self, call: ast.Call) -> bool:
        is_tied, device, enabled = self.amp_arguments(call)
        may_be_on = not enabled or On.MPS in self.guards.where(enabled, True)
        if self.target.device == "mps" and self.target.has("mixed precision"):
            # A float32 island, with enabled=False, has to follow the autocast around it.
            return is_tied and (may_be_on or is_constant(enabled, False))
        is_chosen = text_of(device) is None and self.target.device == "mps"
        is_tried = bool(self.target.record) or not self.guards.knows_mps
        return may_be_on and (is_tied or (is_chosen and is_tried))

    def string_around(self, node: ast.AST) -> ast.AST | None:
        """All of `f"cuda:{n}"`, `"cuda:%d" % n` and their like; None if `node` does not lead it."""
        parent = self.syntax.parent(node)
        if isinstance(parent, ast.Attribute):
            return self.syntax.call_of(parent) if parent.attr == "format" else None
        if not isinstance(parent, ast.JoinedStr | ast.BinOp):
            return None if text_of(node) == "cuda:" else node
        leads = self.syntax.children[parent][0] is node
        return parent if leads and ":" in (text_of(node) or "") else None

    def _chooses_a_device(self, node: ast.AST) -> bool:
        whole = self.syntax.whole(node)
        parent, label = self.syntax.parent(whole), self.syntax.label(whole)
        if call := self.syntax.call_taking(whole):
            is_amp = self.syntax.callee(call).endswith(("autocast", "GradScaler", "_fwd", "_bwd"))
            return not is_amp and bool(_DEVICE_LABEL.fullmatch(label))
        if isinstance(parent, ast.Dict):
            in_map = self.syntax.label(parent) in ("map_location", "device_map")
            return in_map or bool(label and _DEVICE_LABEL.fullmatch(label))
        if isinstance(parent, ast.Tuple):  # device, steps = "cuda", 10
            return isinstance(self.syntax.parent(parent), ast.Assign | ast.Return) and not (
                self.syntax.label(parent)
            )
        return label.lower() not in ("cuda", "gpu") and not isinstance(parent, ast.List | ast.Set)

    def _is_only_named(self, node: ast.AST, in_list: bool = True) -> bool:
        """Compared, printed or offered among others, rather than used."""
        syntax = self.syntax
        whole = syntax.whole(node)
        parent, label = syntax.parent(whole), syntax.label(whole)
        if isinstance(parent, ast.Expr | ast.MatchValue | ast.Compare | ast.FormattedValue):
            return True
        if isinstance(parent, ast.JoinedStr) or label in ("help", "dest", "metavar", "name"):
            return True
        if isinstance(parent, ast.Subscript):
            return parent.slice is whole
        if isinstance(parent, ast.Dict):
            # A key, or an entry in a table between types and their names.
            is_reverse = not label and text_of(node) in ("bf16", "bfloat16")
            return (
                is_reverse or not syntax.is_value(whole) or _plain(label) in ("bf16", *_names(node))
            )
        if isinstance(parent, ast.List | ast.Tuple | ast.Set):
            is_compared = isinstance(syntax.parent(parent), ast.Compare)
            return is_compared or (in_list and bool(text_of(node) and syntax.label(parent)))
        call = syntax.call_taking(whole)
        if not call or not label.isdigit() or syntax.dotted(node):
            return False
        name = identifier(call.func)
        if name == "getattr":
            return label == "1" and text_of(node) != "bfloat16"
        return bool(
            _ONLY_READS.fullmatch(name) or (label == "0" and _TAKES_A_KEY_FIRST.fullmatch(name))
        )

    def _turns_on_a_flag(self, node: ast.AST) -> bool:
        is_assigned = is_constant(node, True) and isinstance(self.syntax.parent(node), ast.Assign)
        return is_assigned and bool(CUDA_WORD.search(self.syntax.label(node)))

    def _scales_by_cards(self, node: ast.AST) -> bool:
        operator = getattr(self.syntax.parent(node), "op", None)
        is_factor = isinstance(operator, ast.Mult | ast.Div | ast.FloorDiv | ast.Mod)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return is_factor and is_read and self.guards.counts_cards(node)

    def _holds_a_constructor(self, value: ast.AST) -> bool:
        options = [value.body, value.orelse] if isinstance(value, ast.IfExp) else [value]
        wrapper = self.helpers.names["constructor_of"]
        return any(self.syntax.callee(option) == wrapper for option in options)

    def _is_on_the_cpu(self, call: ast.Call) -> bool:
        """`x.cpu().double()`, `x.to("cpu", torch.float64)` or `zeros(..., device="cpu")`."""
        if call not in self._on_the_cpu:
            values, name = list(arguments(call).values()), identifier(call.func)
            source = call.args[0] if self.syntax.dotted(call.func) and call.args else receiver(call)
            converts = len(values) == 1 and self.syntax.dotted(values[0]).startswith("torch.")
            may_move = name == "cuda" or (name == "to" and not converts) or argument(call, "device")
            self._on_the_cpu[call] = (
                name in ("cpu", "numpy")
                or any(text_of(value) == "cpu" for value in values)
                or (not may_move and isinstance(source, ast.Call) and self._is_on_the_cpu(source))
            )
        return self._on_the_cpu[call]

    def _is_in_try(self, node: ast.AST) -> bool:
        return isinstance(self.syntax.parent(self.syntax.statement_of(node)), ast.Try)

    @cached_property
    def _seeds_every_device(self) -> bool:
        seeds = [
            *self.syntax.reads.get("manual_seed", []),
            *self.syntax.reads.get("seed_everything", []),
        ]
        return any(
            self.syntax.dotted(node).endswith(("torch.manual_seed", "seed_everything"))
            for node in seeds
        )


def _names(node: ast.AST) -> list[str]:
    name = _plain(identifier(node))
    return [name, name.replace("float", "fp")] if name else []


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
