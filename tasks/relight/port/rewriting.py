"""The edits for a finding. Each leaves what the script does on CUDA as it was."""

from __future__ import annotations

import ast
from functools import cached_property

from relight.port.editing import CannotEdit, Edit, Editor
from relight.port.finding import Finder, Finding
from relight.port.guards import On
from relight.port.idioms import rules
from relight.port.syntax import argument, is_constant, receiver, text_of
from relight.system import versions

_ON_CUDA = 'DEVICE == "cuda"'
_MPS_OR_CPU = '"mps" if torch.backends.mps.is_available() else $it'


class Rewriter:
    def __init__(self, finder: Finder, editor: Editor) -> None:
        self._finder, self._editor = finder, editor
        self._syntax, self._guards, self._target = finder.syntax, finder.guards, finder.target

    def edits(self, finding: Finding) -> list[Edit]:
        idiom, node = self._target.idioms[finding.key], finding.node
        is_uncalled = idiom.calls and not isinstance(node, ast.Call)
        if is_uncalled or self._is_torchscript(node):
            raise CannotEdit
        cuda, lacking = _ON_CUDA, 'DEVICE == "mps"'
        if self._target.device == "cuda":
            least = rules().features[idiom.needs].compute if idiom.needs else 0
            cuda, lacking = f"cuda_major() >= {least}", f"0 < cuda_major() < {least}"
            cuda = "can_compile()" if idiom.needs == "Triton" else cuda
        if idiom.switch:
            return self._only_if(node, cuda)
        if idiom.adds and isinstance(node, ast.Call):
            return self._editor.add_argument(node, idiom.adds)
        if idiom.becomes:
            template = idiom.becomes.replace("$cuda", cuda).replace("$lacking", lacking)
            return self._editor.become(node, template)
        if not idiom.rewrite:
            raise CannotEdit
        edits: list[Edit] = getattr(self, idiom.rewrite)(node)
        return edits

    def widen(self, test: ast.expr) -> list[Edit]:
        """So that a test for CUDA is one for any GPU."""
        become, choice = self._editor.become, self._syntax.parent(test)
        is_asked = self._syntax.callee(test) == "torch.cuda.is_available"
        if is_asked and isinstance(choice, ast.IfExp) and test is choice.test:
            cpu = choice.orelse
            if self._guards.devices_named(cpu) == On.CPU:
                return become(cpu.args[0] if isinstance(cpu, ast.Call) else cpu, _MPS_OR_CPU)
        is_positive = self._guards.where(test, True) == On.CUDA
        if isinstance(test, ast.Attribute) and test.attr == "is_cuda":
            return become(test, '$receiver.device.type in ("cuda", "mps")')
        if is_asked or self._guards.counts_cards(getattr(test, "left", test)):
            return become(
                test, '$it or DEVICE == "mps"' if is_positive else '$it and DEVICE != "mps"'
            )
        names = [each for each in ast.walk(test) if (text_of(each) or "").startswith("cuda")]
        source, (start, _) = self._editor.source(test), self._editor.span(test)
        first, last = (at - start for at in self._editor.span(names[0]))
        twin = source[:first] + self._editor.code('"mps"', test) + source[last:]
        return become(test, "$it or $twin" if is_positive else "$it and $twin", twin=twin)

    def stop_only_on_cuda(self, statement: ast.Assert | ast.If) -> list[Edit]:
        is_assert = isinstance(statement, ast.Assert)
        template = 'DEVICE != "cuda" or $it' if is_assert else f"{_ON_CUDA} and $it"
        return self._editor.become(statement.test, template)

    def offer_mps(self, choices: ast.List | ast.Tuple) -> list[Edit]:
        end = self._editor.span(choices.elts[-1])[1]
        return [Edit(end, end, self._editor.code(', "mps"', choices))]

    def number_only_on_cuda(self, node: ast.expr) -> list[Edit]:
        whole = self._finder.string_around(node) if text_of(node) else node
        return self._editor.become(whole or node, f"$it if {_ON_CUDA} else DEVICE")

    def device(self, node: ast.Constant) -> list[Edit]:
        call = self._syntax.call_taking(node)
        if call and self._syntax.callee(call) == "torch.device" and argument(call, "1", "index"):
            return self._editor.become(call, f"$it if {_ON_CUDA} else torch.device(DEVICE)")
        return self._editor.become(node, "DEVICE")

    def move(self, call: ast.Call) -> list[Edit]:
        editor, own = self._editor, self._syntax.functions
        if ("cuda" in own and "to" not in own) or argument(call, "**") or len(call.args) > 1:
            raise CannotEdit
        if self._syntax.callee(receiver(call)) == "super":
            raise CannotEdit
        if self._is_storage(call):
            return editor.become(call, f"$it if {_ON_CUDA} else $receiver")
        name = editor.member(call)
        rename = Edit(name, name + len("cuda"), "to")
        if card := argument(call, "0", "device"):
            if isinstance(card, ast.Starred):
                raise CannotEdit
            return [rename, *editor.become(card, "device_for($it)")]
        return [rename, *editor.add_first_argument(call, "DEVICE, " if call.keywords else "DEVICE")]

    def tensor_type(self, node: ast.expr) -> list[Edit]:
        syntax, become = self._syntax, self._editor.become
        name = (text_of(node) or syntax.dotted(node)).rpartition(".")[2]
        call = syntax.call_taking(syntax.whole(node))
        if call and syntax.callee(call) == "torch.set_default_tensor_type":
            return become(call, f"$it if {_ON_CUDA} else torch.set_default_device(DEVICE)")
        if call and syntax.callee(call) == ".type" and call.args == [node] and not call.keywords:
            return become(call, f"$receiver.{name.removesuffix('Tensor').lower()}().to(DEVICE)")
        is_made = syntax.call_of(node) or syntax.label(syntax.whole(node)) in self._constructors
        if text_of(node) or name == "DoubleTensor" or not is_made or call:
            raise CannotEdit
        return become(node, "constructor_of($it)")

    def like_tensor(self, call: ast.Call) -> list[Edit]:
        other = receiver(call.args[0]) if isinstance(call.args[0], ast.Call) else None
        if other is None or len(call.args) > 1 or call.keywords:
            raise CannotEdit
        is_name = isinstance(other, ast.Name)
        template = "to(device=$other.device, dtype=$other.dtype)" if is_name else "to($other)"
        return self._editor.become(call, f"$receiver.{template}", other=self._editor.source(other))

    def narrow(self, call: ast.Call) -> list[Edit]:
        editor, data = self._editor, call.args[0]
        if isinstance(data, ast.Starred):
            raise CannotEdit
        if self._finder.arrays.meets_float32(call):
            if self._syntax.callee(call) == "torch.from_numpy":
                return editor.become(call, "$it.float()")
            return editor.add_argument(call, "dtype=torch.float32")
        if isinstance(self._syntax.latest(data), ast.List | ast.Tuple | ast.ListComp):
            if not self._finder.arrays.is_float64(data):
                raise CannotEdit
            return editor.add_argument(call, 'dtype=torch.float32 if DEVICE == "mps" else None')
        return editor.become(data, "float32_on_mps($it)")

    def mixed_precision(self, call: ast.Call) -> list[Edit]:
        """Moved to the device where verify found that it works, and else kept to CUDA."""
        editor, edits = self._editor, []
        is_tied, device, enabled = self._finder.amp_arguments(call)
        test = _ON_CUDA if is_tied else 'DEVICE != "mps"'
        if self._target.device == "mps" and self._target.has("mixed precision"):
            test, name = 'DEVICE != "cpu"', self._syntax.callee(call).rpartition(".")[2]
            if device:
                edits += editor.become(device, "DEVICE")
            elif name == "autocast" and len(call.args) > 1:
                raise CannotEdit
            else:
                keyword = "enabled=" if name == "autocast" and call.args else ""
                edits += editor.become(call.func, f"torch.amp.{name}")
                edits += editor.add_first_argument(call, f"DEVICE, {keyword}")
        if is_constant(enabled, False):
            return edits
        if enabled:
            return edits + self._only_if(enabled, test)
        return edits + editor.add_argument(call, f"enabled={test}")

    def ask_only_on_cuda(self, call: ast.Call) -> list[Edit]:
        is_old_card = self._target.device == "cuda"
        return self._editor.become(
            call, "cuda_major() >= 8" if is_old_card else f"{_ON_CUDA} and $it"
        )

    def compile(self, node: ast.expr) -> list[Edit]:
        editor = self._editor
        call = node if isinstance(node, ast.Call) else self._syntax.call_of(node)
        if not versions.at_least(self._target.torch, "2"):
            if call is None or call is node:
                raise CannotEdit
            return editor.become(call, '$it if hasattr(torch, "compile") else $first')
        off = "not can_compile()" if self._target.device == "cuda" else 'DEVICE != "cuda"'
        if call and (disable := argument(call, "disable")):
            return editor.become(disable, f"$it or {off}")
        if call:
            return editor.add_argument(call, f"disable={off}")
        if node not in getattr(self._syntax.parent(node), "decorator_list", []):
            raise CannotEdit
        return editor.become(node, f"$it(disable={off})")

    def any_accelerator(self, gpus: ast.expr) -> list[Edit]:
        call, keyword = self._syntax.call_taking(gpus), self._syntax.parent(gpus)
        is_known = not self._syntax.spelling(gpus).startswith("<")
        if not call or not is_known or argument(call, "accelerator", "devices", "**"):
            raise CannotEdit
        start = self._editor.span(keyword)[0]
        return [
            Edit(start, start + len("gpus"), self._editor.code('accelerator="auto", devices', call))
        ]

    def skip_without_cuda(self, call: ast.Call) -> list[Edit]:
        """Where nothing uses its result, or only a message does."""
        statement = self._syntax.statement_of(call)
        whole = statement.value if isinstance(statement, ast.Expr) else None
        is_message = self._syntax.callee(whole).rpartition(".")[2] in ("print", "info", "debug")
        if whole is None or not (whole is call or is_message):
            raise CannotEdit
        return self._editor.become(whole, f"$it if {_ON_CUDA} else None")

    def _only_if(self, switch: ast.AST, test: str) -> list[Edit]:
        return self._editor.become(switch, test if is_constant(switch, True) else f"$it and {test}")

    def _is_storage(self, call: ast.Call) -> bool:
        """What a `map_location` function moves, which has no .to(device)."""
        scope = self._syntax.scope(call)
        loader = self._syntax.call_taking(scope) if isinstance(scope, ast.Lambda) else None
        return self._syntax.callee(loader) == "torch.load"

    def _is_torchscript(self, node: ast.AST) -> bool:
        """It cannot read a global string, or ask which devices there are."""
        function = self._syntax.scope(node)
        if not isinstance(function, ast.FunctionDef):
            return False
        decorators = map(self._syntax.dotted, function.decorator_list)
        is_scripted = function.name == "forward" and self._calls_script
        return is_scripted or any(name.startswith("torch.jit.script") for name in decorators)

    @cached_property
    def _calls_script(self) -> bool:
        uses = map(self._syntax.call_of, self._syntax.reads.get("script", []))
        return any(self._syntax.callee(call) == "torch.jit.script" for call in uses)

    @cached_property
    def _constructors(self) -> set[str]:
        """Variables that are only called or given to .type(), and so can hold a function."""
        syntax = self._syntax

        def is_made(read: ast.AST, values: list[ast.expr]) -> bool:
            is_converted = syntax.callee(syntax.call_taking(read)) == ".type"
            return bool(syntax.call_of(read)) or (is_converted and [syntax.latest(read)] == values)

        return {
            name
            for name, values in syntax.values.items()
            if (reads := [read for read in syntax.reads.get(name, []) if not syntax.dotted(read)])
            and all(is_made(read, values) for read in reads)
        }
