"""The types and strides that an op's results would have, found without running its kernel.

Elementwise ops follow one rule. For the others torch's fake tensors are asked, as they are by
`torch.compile`.
"""

from __future__ import annotations

import contextlib
import functools
import logging
import threading
from dataclasses import dataclass
from typing import Any, Iterator, NamedTuple

import torch

from .copies import leaves, mapped
from .operators import Arguments, Key, Operator

_thread = threading.local()


class Form(NamedTuple):
    """A result's type, and its axes from the innermost in memory to the outermost."""

    dtype: Any
    order: list[int]


@dataclass(frozen=True)
class TensorOutline:
    shape: tuple[int, ...]
    stride: tuple[int, ...]
    dtype: Any
    device: Any
    requires_grad: bool


def is_predicting() -> bool:
    """Whether this thread is inside `predict`, whose calls must not be rerouted."""
    return bool(getattr(_thread, "predicting", False))


def outline(op: Operator, arguments: Arguments) -> Arguments:
    """The arguments without their data. Take it before the call, which may resize them."""

    def part(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            shape, stride = part(value.shape), part(value.stride())
            return TensorOutline(shape, stride, value.dtype, value.device, value.requires_grad)
        if isinstance(value, (list, tuple)):
            return tuple(map(part, value))
        if isinstance(value, (torch.SymInt, torch.SymFloat)):
            return value.node.hint  # Asking for its value would fix it in the compiled graph.
        return None if isinstance(value, torch.Generator) else value

    # A learning rate changes at every step, and decides no type or stride.
    return {
        name: 0.5 if name in op.scalars and isinstance(value, float) else part(value)
        for name, value in arguments.items()
    }


def predict(op: Operator, outlined: Arguments, device: str) -> list[Form | None]:
    """The form of each result. Empty if torch cannot tell, as when a shape depends on values."""
    if op.outs and op.functional:  # Fake tensors give a resized `out` the wrong strides.
        op, outlined = op.functional, {n: v for n, v in outlined.items() if n not in op.outs}
    autocast_type = getattr(torch, "get_autocast_dtype", lambda _: torch.get_autocast_gpu_dtype())
    excluded = repr(torch._C._dispatch_tls_local_exclude_set())
    context = (torch.is_grad_enabled(), excluded, autocast_type(device))
    typed: Any = tuple((name, type(v), v) for name, v in outlined.items())  # As 1 == True.
    return _predict(op, typed, context)


def elementwise_order(operands: list[Any]) -> list[int]:
    """The order of an elementwise result's axes, as torch's TensorIterator chooses it."""
    shape = torch.broadcast_tensors(*operands)[0].shape
    strides = [each.expand(shape).stride() for each in operands]

    def goes_outside(axis: int, other: int) -> bool | None:
        """The first operand that tells the two axes apart decides."""
        for steps in strides:
            if steps[axis] and steps[other]:
                if steps[axis] != steps[other]:
                    return bool(steps[axis] > steps[other])
                if shape[axis] > shape[other]:
                    return True
        return None

    order = list(reversed(range(len(shape))))
    for moving in range(1, len(order)):  # An insertion sort that steps over undecided pairs.
        for earlier in reversed(range(moving)):
            verdict = goes_outside(order[earlier], order[moving])
            if verdict:
                order[earlier], order[moving], moving = order[moving], order[earlier], earlier
            elif verdict is not None:
                break
    return order


def form_of(tensor: Any) -> Form:
    order = sorted(range(tensor.dim()), key=lambda d: (tensor.stride(d), tensor.size(d), -d))
    return Form(tensor.dtype, order)


def strides_for(shape: Any, order: list[int]) -> list[Any]:
    """The strides of a dense tensor with its axes in this order."""
    strides, step = [1] * len(order), 1
    for axis in order:
        strides[axis], step = step, step * torch.sym_max(shape[axis], 1)
    return strides


@functools.lru_cache(maxsize=4096)
def _predict(op: Operator, outlined: tuple[Any, ...], context: Any) -> list[Form | None]:
    """`context` is only part of the cache's key."""

    def fake(value: Any) -> Any:
        if not isinstance(value, TensorOutline):
            return value
        options = {"dtype": value.dtype, "device": value.device}
        made = torch.empty_strided(value.shape, value.stride, **options)
        return made.requires_grad_(value.requires_grad and not op.outs)

    try:
        with _fake_mode():
            results = op.dispatch(mapped(fake, {name: value for name, _, value in outlined}))
            return [form_of(t) if isinstance(t, torch.Tensor) else None for t in leaves(results)]
    except Exception:
        return []


@contextlib.contextmanager
def _fake_mode() -> Iterator[None]:
    """A fake mode of our own, out of sight of the caller's modes and of any tracing."""
    from torch._subclasses import fake_tensor
    from torch.utils._python_dispatch import _disable_current_modes

    keys = torch._C.DispatchKeySet
    usual = keys(Key.BackendSelect) | keys(Key.ADInplaceOrView)
    excluded = torch._C._dispatch_tls_local_exclude_set() - keys(Key.Python)
    log = logging.getLogger(fake_tensor.__name__)
    with contextlib.ExitStack() as stack:
        stack.enter_context(_disable_current_modes())
        stack.enter_context(torch._C.DisableTorchFunction())
        stack.enter_context(torch._C._ForceDispatchKeyGuard(usual, excluded))
        stack.callback(setattr, log, "disabled", log.disabled)
        stack.callback(setattr, _thread, "predicting", False)
        log.disabled = _thread.predicting = True
        # Its fallback would run the faulty kernel.
        stack.enter_context(fake_tensor.FakeTensorMode(allow_fallback_kernels=False))
        yield
