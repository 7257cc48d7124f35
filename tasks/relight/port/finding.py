"""Finds the code that the target cannot run, or runs wrongly or slowly."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from relight.port.flow import Holder, Use
from relight.port.guards import Guards, On, compared
from relight.port.names import Variable
from relight.port.rules import PortRule
from relight.port.syntax import (
    argument,
    arguments,
    identifier,
    is_store,
    method_name,
    receiver,
    stops,
    text_of,
)
from relight.port.target import PortTarget
from relight.port.values import Values, cuda_string

_NOT_PROVED = "port cannot prove that this is torch's or a known library's."
_OTHER_USES = "port cannot prove that the value is used as a device and as nothing else."
_BUILT_IN_METHODS = {name for kind in (str, list, dict, set) for name in dir(kind)}
_IN_PLACE = re.compile(r"(?!requires_grad)[a-z]\w*_")
_NARROWING = ("float", "half", "long", "int", "bool", "item", "tolist")
_LONGEST_TEXT = 500


class RuleMatch(NamedTuple):
    key: str
    """A rule's key, or an op's name."""
    node: ast.AST
    doubt: str = ""
    """Why the code must not be rewritten."""
    template: str = ""
    """Takes the place of the rule's `becomes`."""


@dataclass
class Finder:
    values: Values
    guards: Guards
    target: PortTarget
    devices: set[Holder]
    """The expressions that hold a device which `port` chooses."""
    hard_coded: set[Holder]
    """Those of them that hold "cuda" even without CUDA, until it is rewritten."""

    def __post_init__(self) -> None:
        self._names = self.values.names
        self._here = {"cuda": On.OLD_CUDA, "mps": On.MPS}.get(self.target.device, On.CPU)
        self._ops = {op.lower().replace("_", ""): op for op in self.target.faulty_ops}
        self._is_written_to = cache(self._writes_to)
        self._is_on_cpu = cache(self.values.is_on_cpu)

    def matches(self) -> Iterator[RuleMatch]:
        for node in self._names.nodes:
            found: list[RuleMatch] = []
            if cuda_string(node):
                found += self._of_string(node)
            elif isinstance(node, ast.Call):
                found += [*self._of_call(node), *self._of_arguments(node), *self._of_op(node)]
            elif isinstance(node, ast.Name | ast.Attribute):
                found += self._of_name(node)
            elif isinstance(node, ast.If | ast.Assert):
                found += self._of_dead_end(node)
            elif isinstance(node, ast.Constant | ast.Dict | ast.alias):
                found += self._of_words(node)
            for match in found:
                is_wanted = match.key in self.target.rules or match.key in self.target.faulty_ops
                if is_wanted and self._here in self.guards.of(match.node):
                    yield match

    def _callee(self, call: ast.Call) -> str:
        return self._names.possible(call.func) or f".{method_name(call)}"

    def _doubt_about(self, call: ast.Call) -> str:
        is_function = self._names.possible(call.func)
        is_proved = self._names.callee(call) if is_function else self.values.has_torch_method(call)
        return "" if is_proved else _NOT_PROVED

    def _of_call(self, call: ast.Call) -> Iterator[RuleMatch]:
        names, owner = self._names, receiver(call)
        is_move = (
            method_name(call) in ("cuda", "to", "cpu") or names.callee(call) == "port._to_device"
        )
        if is_move and self._shares_memory(call):
            yield RuleMatch("shared-memory", call)
        keys = self.target.matching("calls", self._callee(call))
        key = next((key for key in keys if self._fits(self.target.rules[key], call)), "")
        if key and self._is_harmful(key, call):
            doubt = self._doubt_about(call)
            if self.target.rules[key].method:  # The helper checks the object's type as it runs.
                in_loader = any(getattr(it, "arg", "") == "map_location" for it in names.path(call))
                is_module = names.dotted(owner).partition(".")[0] not in ("", "own")
                is_other = in_loader or is_module or names.callee(owner) == "builtins.super"
                doubt = _NOT_PROVED if is_other else ""
            elif key == "adaptive-layer" and self.values.scripted:
                doubt = "TorchScript may compile this layer."
            yield RuleMatch(key, call, doubt)

    def _of_op(self, call: ast.Call) -> Iterator[RuleMatch]:
        """Matches an op as a function, a method or a layer: `layer_norm` is `LayerNorm` too."""
        owner, _, name = self._callee(call).rpartition(".")
        if op := self._ops.get(name.lower().replace("_", "")):
            is_method = name not in _BUILT_IN_METHODS and identifier(receiver(call)) != "self"
            is_torchs = owner or (is_method and not self._names.callee(call))
            yield from [RuleMatch(op, call)] if is_torchs and self._is_harmful(op, call) else []

    def _of_name(self, node: ast.Name | ast.Attribute) -> Iterator[RuleMatch]:
        names = self._names
        is_tensors = getattr(node, "attr", "") == "device" and node in self.devices
        if is_tensors and self.values.flow.uses(node, "device") & ~Use.PROOF == Use.UNKNOWN:
            yield RuleMatch("unknown-device", node)
        for key in self.target.matching("names", names.possible(node))[:1]:
            call = names.passed_to(node)[0]
            # In `alias = torch.compile` it is the right side that gets rewritten.
            origins = getattr(names.variables.get(node), "values", [])
            is_idle = ast.Attribute in map(type, origins) or self._is_on_cpu(call)
            is_type = "float" in self.target.rules[key].needs or key == "tensor-type"
            if not is_idle and not (is_type and not self.values.flow.uses(node, "dtype")):
                yield RuleMatch(key, node, "" if names.dotted(node) else _NOT_PROVED)

    def _of_arguments(self, call: ast.Call) -> Iterator[RuleMatch]:
        callee = self._callee(call)
        for label, value in arguments(call).items():
            for key in self.target.matching("argument", label):
                rule = self.target.rules[key]
                if rule.argument and rule.argument.of.fullmatch(callee):
                    is_cpus = "autocast" in key and self._is_on_cpu(call)
                    if (
                        self._fits(rule, call)
                        and self._is_harmful_value(key, value)
                        and not is_cpus
                    ):
                        # A CPU that stands in for CUDA must not get float16 either.
                        is_typed = key == "autocast-device" and argument(call, "dtype", "1")
                        is_forced = is_typed and value in self.hard_coded
                        template = "_as_cuda($it, _device())" if is_forced else ""
                        yield RuleMatch(key, value, self._doubt_about(call), template)
                        break
                elif not label.isdigit() and not self.values.flow.targets(call.func):
                    yield from self._of_option(key, value, call)

    def _of_option(self, key: str, value: ast.AST, owner: ast.AST) -> Iterator[RuleMatch]:
        """Matches a distinctive keyword that is not given straight to a known function."""
        is_distinctive = getattr(self.target.rules[key].argument, "distinctive", False)
        if is_distinctive and type(value) is ast.Constant and self._is_harmful_value(key, value):
            is_dict = isinstance(owner, ast.Dict) or self._names.callee(owner) == "builtins.dict"
            is_proved = is_dict and self.values.flow.uses(owner, "options") == Use.PROOF
            yield RuleMatch(key, value, "" if is_proved else _NOT_PROVED)

    def _of_string(self, node: ast.AST) -> Iterator[RuleMatch]:
        names, call = self._names, self._names.passed_to(node)[0]
        is_numbered = call and names.callee(call) == "torch.device" and len(arguments(call)) > 1
        whole = call if call and is_numbered else node
        if names.callee(names.parent(whole)) != "port._device" and self.values.may_be_device(node):
            template = "_device()" if text_of(node) == "cuda" else ""
            template = "torch.device(_device($it))" if is_numbered else template
            doubt = "" if self.values.is_device(node) else _OTHER_USES
            yield RuleMatch("device", whole, doubt, template)

    def _of_words(self, node: ast.Constant | ast.Dict | ast.alias) -> Iterator[RuleMatch]:
        """Matches the entries of a dict, an import, or the name of a program."""
        keys, parent = [], self._names.parent(node)
        if isinstance(node, ast.Dict):
            for label, value in zip(map(text_of, node.keys), node.values, strict=True):
                for key in self.target.matching("argument", label):
                    yield from self._of_option(key, value, node)
                is_card = re.fullmatch(r"\d+|'cuda.*", self.values.spelling(value))
                if is_card and getattr(parent, "arg", "") in ("device_map", "map_location"):
                    yield RuleMatch("device", value, _NOT_PROVED)
        elif isinstance(node, ast.alias) and node not in self._names.module_of(node).own_imports:
            name = f"{getattr(parent, 'module', '')}.{node.name}".lstrip(".")
            keys = self.target.matching("imports", name)
        elif 0 < len(text_of(node)) < _LONGEST_TEXT and not isinstance(parent, ast.Compare):
            keys = self.target.matching("texts", text_of(node))
        if keys and ast.Try not in map(type, self._names.path(node)):
            yield RuleMatch(keys[0], node)

    def _of_dead_end(self, node: ast.If | ast.Assert) -> Iterator[RuleMatch]:
        """Matches a stop without CUDA, or a choice of devices that has no branch for MPS."""
        parts, is_assert = compared(node.test), isinstance(node, ast.Assert)
        for outcome in (True, False):
            block = getattr(node, "body" if outcome else "orelse", [])
            is_stop = stops(block) or (is_assert and not outcome)
            if is_stop and self.guards.where(node.test, not outcome) == On.CUDA:
                yield RuleMatch("requires-cuda", node)
            elif parts and parts[0] in self.devices and On.MPS not in parts[1]:
                is_mps = self.guards.of(node) & self.guards.where(node.test, outcome) == On.MPS
                if is_mps and (is_stop or not (outcome or block)):
                    yield RuleMatch("unknown-device", node)

    def _shares_memory(self, call: ast.Call) -> bool:
        """Whether a move that copies on CUDA would not on the CPU, and one side is written to."""
        names, source = self._names, receiver(call) or argument(call, "0")
        is_forced = method_name(call) not in ("to", "cpu") or self.hard_coded & {*call.args}
        while isinstance(source, ast.Subscript) or self.values.called(source, "sharing"):
            source = [*getattr(source, "args", []), receiver(source) or vars(source)["value"]][0]
        targets = getattr(names.parent(call), "targets", [])
        pair = {names.variables[it] for it in (source, *targets) if it in names.variables}
        is_copy = is_forced or (method_name(call) == "cpu" and self.hard_coded)
        is_shared = is_copy and len(pair) > 1 and On.CPU in self.guards.of(call)
        return bool(is_shared) and any(map(self._is_written_to, pair))

    def _writes_to(self, variable: Variable) -> bool:
        """Whether the variable is the object of `x += 1`, `x[0] = 1` or `x.add_(1)`."""
        uses = [*variable.reads, *map(self._names.parent, variable.reads)]
        return any(is_store(it) or _IN_PLACE.fullmatch(getattr(it, "attr", "")) for it in uses)

    def _fits(self, rule: PortRule, call: ast.Call) -> bool:
        given, having = arguments(call), rule.having
        found = (it for label, it in given.items() if having and having.name.fullmatch(label))
        has_it = not having or any(having.value.fullmatch(self.values.spelling(it)) for it in found)
        return has_it and not given.keys() & set(rule.unless)

    def _is_harmful(self, key: str, call: ast.Call) -> bool:
        """Decides what a pattern alone cannot."""
        names, values, parent = self._names, self.values, self._names.parent(call)
        if key in ("cuda-call", "pin-call", "compile-method"):
            # A class of the program's own is ported where it defines the method.
            is_own = values.flow.targets(call.func) or key == "compile-method"
            return not (is_own and values.is_foreign(receiver(call)))
        if key == "seeding":
            seeds = names.members["manual_seed"] + names.members["seed_everything"]
            return all(names.dotted(it).startswith("torch.cuda") for it in seeds)
        if key == "card-count":
            return isinstance(getattr(parent, "op", None), ast.Mult | ast.Div | ast.FloorDiv)
        if key == "numpy-float64":
            array = names.meaning(argument(call, "0", "data"))
            code = ast.unparse(array) if isinstance(array, ast.expr) else ""
            makers = map(names.callee, ast.walk(array)) if isinstance(array, ast.expr) else ()
            is_array = any(it.startswith(("numpy.", "sklearn.", "scipy.")) for it in makers)
            is_typed = re.search(r"(astype\(|dtype=)(?![\w.']*(float64|double|float\b))", code)
            is_narrowed = identifier(parent) in _NARROWING and not argument(call, "device")
            if not (is_array or identifier(call.func) == "from_numpy") or is_typed or is_narrowed:
                return False
        is_on_cpu = values.is_on_cpu(call) or values.is_on_cpu(argument(call, "0"))
        is_about_data = key not in self.target.rules or self.target.rules[key].keeps_on_cpu
        return not (is_on_cpu and is_about_data) and names.callee(parent) != "port._any_size"

    def _is_harmful_value(self, key: str, value: ast.AST) -> bool:
        rule = self.target.rules[key]
        if rule.works:
            return self._here in self.guards.where(value, True)
        # The script, or an earlier run, has already asked the machine.
        is_chosen = isinstance(value, ast.IfExp) and self.guards.where(value.test, True) != On.ANY
        if is_chosen or self._names.callee(value).startswith("port."):
            return False
        if key == "autocast-device":
            return value in self.devices and not isinstance(value, ast.Constant)
        return bool(rule.argument and rule.argument.value.fullmatch(self.values.spelling(value)))
