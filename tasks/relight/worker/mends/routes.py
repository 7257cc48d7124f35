"""The routes round a faulty kernel. Each gives what a sound kernel would, for any input."""

from __future__ import annotations

import functools
import itertools
import re
from typing import Any, Callable, Iterable

import torch

from .copies import HALVES, WIDER, copy_for, is_plain, leaves, mapped, tensors
from .differences import (
    DIFFERS,
    FAITHFUL_DECOMPOSITIONS,
    NOT_QUITE_ELEMENTWISE,
    STRIDES_ARE_PREDICTED,
)
from .equivalents import EQUIVALENTS
from .operators import Arguments, Key, Operator, overloads
from .prediction import Form, elementwise_order, form_of, outline, predict, strides_for

NAMES = ("contiguous", "dense", "equivalent", "float32", "decomposition", "float64", "cpu")
"""Cheapest first."""
MADE_OF_OTHER_OPS = ("equivalent", "decomposition")
_KEEP_THE_LAYOUT = ("dense", "float32", "float64", "cpu")
"""The kernel sees the inputs' axes in their own order, and so lays out its results as usual."""
_NO_ROUTE = re.compile(
    # Every route needs these.
    r"aten::(copy|_to_copy|_copy_from\w*|clone|\w*empty\w*|resize\w*|set|_local_scalar_dense"
    # These address their input's memory, which a copy does not share.
    r"|lift_fresh|_?unsafe_(view|split\w*)|as_strided\w*|(un)?squeeze|t|transpose"
    r"|(select|slice|diagonal)_scatter)"
)
_COMPARES = re.compile(r"aten::(eq|ne|lt|le|gt|ge|isin|remainder|fmod)")
"""These convert both operands to one type first, and their results jump where the two are equal."""


def last_route(device: str) -> str:
    """The slowest route, which needs nothing of the faulty kernel."""
    return "float64" if device == "cpu" else "cpu"


def exists(name: str, route: str, device: str) -> bool:
    """Whether the op can take the route at all."""
    if _NO_ROUTE.fullmatch(name):
        return False
    if route == "equivalent":
        return any(op.overload.name() in EQUIVALENTS for op in overloads(name))
    if route == "decomposition":
        return any(op.overload in _decompositions() for op in overloads(name))
    return route not in ("float64", "cpu") or route == last_route(device)


def is_faithful(name: str, route: str, device: str) -> bool:
    """Whether the route gives exactly what the sound op gives."""
    stem = name.replace("aten::", "")
    if route == "decomposition":
        return stem in FAITHFUL_DECOMPOSITIONS
    # How the CPU differs from CUDA says nothing of how it differs from MPS.
    return (route == "cpu" and device != "cuda") or stem not in DIFFERS.get(route, ())


def changes_the_call(route: str, arguments: Arguments) -> bool:
    """Whether the route would do anything. If not, it could pass a trial only by luck."""
    if route in ("contiguous", "dense"):
        return not all(map(is_plain, tensors(arguments)))
    if route in ("float32", "float64"):
        return not _types(arguments).isdisjoint(WIDER[route])
    return True


def take(route: str, op: Operator, arguments: Arguments, device: str) -> Any:
    """Make the call by a route, and give the results the types and strides of the kernel's."""
    if route == "unpinned":  # Pinning only speeds up a later copy.
        return arguments["self"]
    if not changes_the_call(route, arguments):
        return op.below(arguments)
    wider = _wider(route, op, device)
    expected = _expectation(route, op, arguments, wider, device)
    # The op has its types by now, and autocast must not change those inside the route.
    with torch._C._DisableAutocast():
        if route in MADE_OF_OTHER_OPS:
            result, written = _by_other_ops(route, op, arguments)
        else:
            result, written = _on_copies(route, op, arguments, wider)
    forms, narrower = iter(expected()), _narrower(op, arguments, wider)
    targets = {id(values): target for target, values in written}
    home = _home(arguments) if route == "cpu" else None

    def restore(value: Any) -> Any:
        dtype, order = next(forms, None) or (None, [])
        if not isinstance(value, torch.Tensor):
            return value
        order = order if value.layout == torch.strided and len(order) == value.dim() else []
        if id(value) in targets:
            return _write(targets.pop(id(value)), value, order)
        value = value.to(dtype or narrower.get(value.dtype, value.dtype)).to(home or value.device)
        return _laid_out(value, order) if order else value

    result = mapped(restore, result)
    for target, values in written:
        if id(values) in targets:  # Written to, but not returned.
            _write(target, values, [])
    return result


def _expectation(
    route: str, op: Operator, arguments: Arguments, wider: dict[Any, Any], device: str
) -> Callable[[], Iterable[Form | None]]:
    """A function that gives the results' forms, as far as the route may have changed them.

    It is called after the route, so that a wrong call raises the kernel's own error.
    """
    stem = op.family.replace("aten::", "")
    keeps_strides = route in _KEEP_THE_LAYOUT and stem not in STRIDES_ARE_PREDICTED.get(route, ())
    if op.in_place or (keeps_strides and _types_are_known(op, arguments, wider)):
        return list
    if op.pointwise and stem not in NOT_QUITE_ELEMENTWISE:
        operands = [*tensors([arguments[name] for name in arguments if name not in op.outs])]
        return lambda: itertools.repeat(Form(None, elementwise_order(operands)))
    outlined = outline(op, arguments)
    if keeps_strides:
        return lambda: [form and Form(form.dtype, []) for form in predict(op, outlined, device)]
    return lambda: predict(op, outlined, device)


def widened(arguments: Arguments, wider: dict[Any, Any]) -> Arguments:
    """Replace the types in the arguments that name one."""
    changed = {
        name: wider.get(value, value) if isinstance(value, torch.dtype) else value
        for name, value in arguments.items()
    }
    return {**changed, "half_to_float": False} if wider and "half_to_float" in changed else changed


def _wider(route: str, op: Operator, device: str) -> dict[Any, Any]:
    """The types to replace. The last route leaves half types alone where they matter."""
    wider = WIDER.get(route, {})
    if route == "float32" or is_faithful(op.family, "float32", device):
        return wider
    return {narrow: wide for narrow, wide in wider.items() if narrow not in HALVES}


def _types(values: Any) -> set[Any]:
    found = (getattr(each, "dtype", each) for each in leaves(values))
    return {each for each in found if isinstance(each, torch.dtype)}


def _narrower(op: Operator, arguments: Arguments, wider: dict[Any, Any]) -> dict[Any, Any]:
    """The type that each widened result goes back to, by torch's rules of promotion."""
    inputs = {name: value for name, value in arguments.items() if name not in op.outs}
    asked_for = [each for each in inputs.values() if isinstance(each, torch.dtype)]
    for deciding in (asked_for, _with_axes(inputs), inputs):
        if floats := _floats(deciding):
            common = functools.reduce(torch.promote_types, floats)
            if common in (torch.float32, torch.complex64) and common in wider:
                return {torch.float64: torch.float32, torch.complex128: torch.complex64}
            return {wider[common]: common} if common in wider else {}
    return {}


def _floats(values: Any) -> set[Any]:
    return {each for each in _types(values) if each.is_floating_point or each.is_complex}


def _types_are_known(op: Operator, arguments: Arguments, wider: dict[Any, Any]) -> bool:
    """Whether promotion alone decides the results' types. Statistics of halves may be float32."""
    if torch._C._is_any_autocast_enabled() and op.is_composite(Key.CPU):
        return False
    floats = _floats(arguments)
    is_simple = len(floats) == 1 and floats.isdisjoint(HALVES)
    return op.pointwise or is_simple or floats.isdisjoint(wider)


def _home(arguments: Arguments) -> Any:
    """The device on which the kernel would have put its results."""
    places = (each.device for each in tensors(arguments))
    return arguments.get("device") or next((p for p in places if p.type != "cpu"), None)


def _on_copies(
    route: str, op: Operator, arguments: Arguments, wider: dict[Any, Any]
) -> tuple[Any, list[tuple[Any, Any]]]:
    """Run the kernel on copies. Gives its result, and each written argument with its copy."""

    def copy(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            if arguments.get("sparse") and value.requires_grad:
                return _WithSparseGradient.apply(value, route, wider)
            return copy_for(route, value, wider)
        if route == "cpu" and isinstance(value, torch.Generator):
            seed = torch.randint(2**31, [1], generator=value, device=value.device)
            return torch.Generator().manual_seed(int(seed))
        return torch.device("cpu") if route == "cpu" and isinstance(value, torch.device) else value

    copies = mapped(copy, widened(_rounded(op, arguments, wider), wider))
    for name in op.outs:  # The kernel may resize these, and would choose other strides.
        copies[name] = mapped(lambda out: out if out.numel() else out.new_empty(0), copies[name])
    if route == "cpu" and op.kernel_key(Key.CPU) is None and op.overload.name() in EQUIVALENTS:
        result, _ = _by_other_ops("equivalent", op, copies)
    elif copies.get("rounding_mode") == "trunc" and (narrower := _narrower(op, arguments, wider)):
        # The kernel rounds the quotient to its own type before it truncates.
        result = op.below({**copies, "rounding_mode": None})
        result.copy_(result.to(narrower.get(result.dtype, result.dtype)).trunc())
    else:
        result = op.below(copies)
    return result, [
        pair
        for name in op.written(arguments)
        for pair in zip(tensors(arguments[name]), tensors(copies[name]))
    ]


def _rounded(op: Operator, arguments: Arguments, wider: dict[Any, Any]) -> Arguments:
    """Round the operands as the kernel would. float32 0.7 equals 0.7, and its float64 does not."""
    if wider.keys().isdisjoint(each.dtype for each in tensors(arguments)):
        return arguments
    operands = {name: arguments[name] for name in op.scalars if name in arguments}
    compares = _COMPARES.fullmatch(op.family)
    if compares:
        common = torch.result_type(*operands.values())
    elif any(each.dim() and each.dtype == torch.float32 for each in tensors(operands)):
        common = functools.reduce(torch.promote_types, _floats(_with_axes(operands)))
    else:  # Arithmetic on half types keeps its scalars in float32.
        return arguments

    def rounded(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            is_number = not value.dim() and value.dtype == torch.float64
            return value.to(common) if compares or is_number else value
        if type(value) is float or (compares and type(value) is int):
            return torch.tensor(value, dtype=common, device="cpu").item()
        return value

    return {**arguments, **mapped(rounded, operands)} if common in wider else arguments


def _with_axes(values: Any) -> list[Any]:
    return [each for each in tensors(values) if each.dim()]


class _WithSparseGradient(torch.autograd.Function):  # type: ignore[misc]
    """A copy. The gradient of torch's own cannot be sparse, as an embedding's may be."""

    @staticmethod
    def forward(context: Any, tensor: Any, route: str, wider: dict[Any, Any]) -> Any:
        context.place = {"device": tensor.device, "dtype": tensor.dtype}
        return copy_for(route, tensor, wider)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return gradient.to(**context.place), None, None


def _by_other_ops(
    route: str, op: Operator, arguments: Arguments
) -> tuple[Any, list[tuple[Any, Any]]]:
    """An op that works in place, or has `out=`, is computed as its functional overload."""
    written, plain = op.outs or op.names[:1] * op.in_place, op.functional
    if plain is None:
        raise NotImplementedError(f"{op.overload} has no functional overload")
    args, kwargs = plain.unbind({n: value for n, value in arguments.items() if n not in op.outs})
    if route == "equivalent":
        result = EQUIVALENTS[plain.overload.name()](*args, **kwargs)
    else:
        result = _decompositions()[plain.overload](*args, **kwargs)

    # These may return an input, or a view of one, where the kernel makes a new tensor.
    given = list(tensors(arguments))

    def own(value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return value
        shared = any(torch._C._is_alias_of(value, each) for each in given)
        given.append(value)
        return value.clone() if shared or 0 in value.stride() else value

    result = mapped(own, result)
    return result, list(zip(tensors([arguments[name] for name in written]), tensors(result)))


def _laid_out(tensor: Any, order: list[int]) -> Any:
    strides = strides_for(tensor.shape, order)
    if list(tensor.stride()) == strides and tensor.storage_offset() == 0:
        return tensor
    return tensor.new_empty_strided(tensor.shape, strides).copy_(tensor)


def _write(target: Any, values: Any, order: list[int]) -> Any:
    """Put values in an argument, resizing it as the kernel would."""
    if values is not target:
        if target.shape != values.shape:
            strides = strides_for(values.shape, order or form_of(values).order)
            target.resize_(values.shape).as_strided_(values.shape, strides)
        with torch.no_grad():
            target.copy_(values)
    return target


def _decompositions() -> Any:
    from torch._decomp import decomposition_table

    return decomposition_table
