"""A dispatch mode that checks each distinct call on the device, and says which op is at fault."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ...mends import routes
from ...mends.copies import DOUBLES, HALVES, is_plain, leaves, tensors
from ...mends.operators import Arguments, Key, Operator, backend, device_key, operator_of
from ..protocol import RUNNING, classify, describe, tell
from . import fused
from .answers import is_defined
from .call import Call, SavedTensor, is_ordinary, signature
from .judge import Wrong, judge, on_cpu, results_of

_LARGEST = 2**27
"""Values in a call. Their float64 copies and the comparison must fit in the host's memory."""
# The CPU's calls run in another thread, free of this one's modes, autocast and no_grad.
aside = ThreadPoolExecutor(1)


@dataclass(frozen=True)
class OpFailure:
    """An op that has failed, or that is about to run and may."""

    op: str
    """The family to mend."""
    routes: list[str]
    """The routes that would change this call."""
    floating: bool
    """Whether any input had a floating-point type."""
    status: str = "crashed"
    detail: str = ""
    call: Call | None = None
    wrong: Wrong | None = None

    def as_suspect(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("op", "routes", "floating", "status")}


class Watcher(TorchDispatchMode):  # type: ignore[misc]
    """Compares the first call of each kind with the CPU, and collects the failures."""

    def __init__(self, device: str) -> None:
        super().__init__()
        self.device = device
        self.findings: list[OpFailure] = []
        self.dispatched: dict[str, OpFailure] = {}
        self.not_compared: set[str] = set()
        self.seen: set[Any] = set()
        self.compared = 0
        self._wrong_ops: set[str] = set()
        self._key, self._process = device_key(device), os.getpid()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Or torch would import its compiler, which takes seconds.

    def __torch_dispatch__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if os.getpid() != self._process or not torch._C._dispatch_has_kernel(function.name()):
            return function(*args, **kwargs)
        op = operator_of(function)
        arguments = op.bind(args, kwargs)
        key = backend(arguments)
        if key != self._key or function.is_view or not is_ordinary(arguments):
            return function(*args, **kwargs)
        if op.is_composite(key):  # These come whole under inference_mode.
            with self:
                return function._op_dk(Key.CompositeImplicitAutograd, *args, **kwargs)
        known = signature(op, arguments)
        new = known not in self.seen
        self.seen.add(known)
        self.on_call(op, new)
        if new:
            result = self.check(op, arguments, lambda: function(*args, **kwargs))
        else:
            result = function(*args, **kwargs)
        fused.remember(op, arguments, result)
        return result

    def on_call(self, op: Operator, new: bool) -> None:
        """Called before each call on the device."""

    def announce(self, suspect: OpFailure) -> None:
        """Tell relight which op is about to run, in case the process dies in it."""
        tell({RUNNING: suspect.as_suspect()})

    def on_finding(self, finding: OpFailure) -> None:
        self.findings.append(finding)

    def on_refusal(self, op: Operator, arguments: Arguments, error: Exception) -> Any:
        raise error

    def check(self, op: Operator, arguments: Arguments, run: Any) -> Any:
        """Make the call with `run`, judge it, and return its result."""
        name = fused.mended_as(op)
        floating = any(each.is_floating_point() for each in tensors(arguments))
        small = sum(each.numel() for each in tensors(arguments)) <= _LARGEST
        call = fused.as_public(op, arguments) if small else None
        changing = [each for each in routes.NAMES if routes.changes_the_call(each, arguments)]
        suspect = OpFailure(name, changing, floating)
        suspect = self.dispatched[name] = replace(suspect, call=call)
        self.announce(suspect)
        try:
            result = run()
            results = results_of(op, arguments, result)
            got = [each.cpu() if isinstance(each, torch.Tensor) else each for each in results]
        except Exception as error:
            status = classify(error)
            if call and not aside.submit(self._is_the_devices, call, status, error).result():
                tell({RUNNING: None})
                raise
            self.on_finding(replace(suspect, status=status, detail=describe(error, status)))
            if status != "unsupported":
                raise
            return self.on_refusal(op, arguments, error)
        tell({RUNNING: None})
        if call is None:
            self.not_compared.add(name)
        elif (
            self._has_a_reference(arguments)
            and name not in self._wrong_ops
            and is_defined(op)
            and is_ordinary({"results": got})
        ):
            try:
                wrong = aside.submit(
                    judge, call, fused.aligned(call, op, got), self.device
                ).result()
            except Exception:
                self.not_compared.add(name)
                return result
            self.compared += 1
            if wrong:
                self._wrong_ops.add(name)
                self.on_finding(replace(suspect, status="wrong", detail=wrong.detail, wrong=wrong))
        return result

    def _has_a_reference(self, arguments: Arguments) -> bool:
        """On the CPU, a call on dense integers or float64 would be compared with itself."""
        differs = any(each.dtype in DOUBLES or not is_plain(each) for each in tensors(arguments))
        return self.device != "cpu" or differs or "dtype" in arguments

    def _is_the_devices(self, call: Call, status: str, error: Exception) -> bool:
        """Whether an error is the device's, and not the caller's mistake in shapes or types."""
        copies = [each for each in leaves(call.arguments) if isinstance(each, SavedTensor)]
        places = {each.on_cpu for each in copies if each.values.dim()}
        types = {each.values.dtype for each in copies if each.values.is_floating_point()}
        wider = DOUBLES if self.device == "cpu" else HALVES
        if status != "unsupported":
            if "out of memory" in str(error) or len(places) > 1:
                return False
            wider = wider if len(types) == 1 else {}
        try:
            on_cpu(call, wider)
        except Exception:
            return False
        return True
