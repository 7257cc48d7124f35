"""The ways round a faulty kernel. Each gives what the op should have, for any shape."""

from __future__ import annotations

import re
from typing import Any, Callable

import torch

from .equivalents import EQUIVALENTS
from .operators import Arguments, Key, Operator, leaves, mapped, overloads, tensors

Route = Callable[[Operator, Arguments], Any]
HALVES = {torch.float16: torch.float32, torch.bfloat16: torch.float32}
DOUBLES = {
    **dict.fromkeys((*HALVES, torch.float32), torch.float64),
    torch.complex64: torch.complex128,
}
BOUND_TO_A_TYPE = ("aten::nan_to_num", "aten::nextafter")
"""In a wider type these mean something else."""
MADE_OF_OTHER_OPS = ("equivalent", "decomposition")
_NEEDED_BY_ROUTES = re.compile(
    r"aten::(copy|_to_copy|_copy_from\w*|clone|\w*empty\w*|resize\w*|set|_unsafe_view"
    r"|_local_scalar_dense|lift_fresh)"
)
_result_types: dict[Any, list[Any]] = {}


def contiguous(op: Operator, arguments: Arguments) -> Any:
    return _on_copies(op, arguments, {})


def float32(op: Operator, arguments: Arguments) -> Any:
    return _on_copies(op, arguments, HALVES)


def float64(op: Operator, arguments: Arguments) -> Any:
    return _on_copies(op, arguments, DOUBLES)


def cpu(op: Operator, arguments: Arguments) -> Any:
    """A CPU has few kernels for half types, and slow ones."""
    return _on_copies(op, arguments, HALVES, to_cpu=True)


def equivalent(op: Operator, arguments: Arguments) -> Any:
    return _functionally(op, arguments, lambda plain: EQUIVALENTS[plain.overload.name()])


def decomposition(op: Operator, arguments: Arguments) -> Any:
    return _functionally(op, arguments, lambda plain: _decompositions()[plain.overload])


def unpinned(op: Operator, arguments: Arguments) -> Any:
    """Pinning only speeds up a later copy."""
    return arguments["self"]


ROUTES: dict[str, Route] = {
    route.__name__: route
    for route in (contiguous, equivalent, float32, decomposition, float64, cpu, unpinned)
}


def last_route(device: str) -> str:
    return "float64" if device == "cpu" else "cpu"


def worth_trying(name: str, device: str, arguments: Arguments) -> list[str]:
    """Cheapest first. A route that would leave this call as it is could pass only by luck."""
    if _NEEDED_BY_ROUTES.fullmatch(name):
        return []
    every = overloads(name)
    types = {each.dtype for each in tensors(arguments)}
    scattered = not all(map(_is_plain, tensors(arguments)))
    applies = {
        "contiguous": scattered,
        "equivalent": any(op.overload.name() in EQUIVALENTS for op in every),
        "float32": scattered or not types.isdisjoint(HALVES),
        "decomposition": any(op.overload in _decompositions() for op in every),
        last_route(device): True,
    }
    return [route for route, useful in applies.items() if useful]


def laid_out_as_usual(op: Operator, arguments: Arguments, result: Any) -> Any:
    """An elementwise result has its input's strides, and a later `view` may count on that."""
    if op.pointwise and not op.written and isinstance(result, torch.Tensor):
        like = next((each for each in tensors(arguments) if each.shape == result.shape), result)
        if not like.is_contiguous() and like.stride() != result.stride():
            return torch.empty_like(like, dtype=result.dtype, device=result.device).copy_(result)
    return result


def widened(arguments: Arguments, wider: dict[Any, Any]) -> Arguments:
    """The arguments that name a type."""
    changed = {
        name: wider.get(value, value) if isinstance(value, torch.dtype) else value
        for name, value in arguments.items()
    }
    return {**changed, "half_to_float": False} if wider and "half_to_float" in changed else changed


def _is_plain(tensor: Any) -> bool:
    return bool(tensor.is_contiguous() and not tensor.storage_offset())


def _on_copies(
    op: Operator, arguments: Arguments, wider: dict[Any, Any], to_cpu: bool = False
) -> Any:
    """Run the kernel on dense copies, and put the results where and as the caller expects them."""
    wider = {} if op.family in BOUND_TO_A_TYPE else wider
    places = (getattr(each, "device", each) for each in leaves(arguments))
    home = next((p for p in places if isinstance(p, torch.device) and p.type != "cpu"), "cpu")

    def copy(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            value = value.cpu() if to_cpu else value
            value = value.to(wider.get(value.dtype, value.dtype))
            return value if _is_plain(value) else value.clone(memory_format=torch.contiguous_format)
        if to_cpu and isinstance(value, torch.Generator):
            seed = torch.randint(2**31, [1], generator=value, device=value.device)
            return torch.Generator().manual_seed(int(seed))
        return torch.device("cpu") if to_cpu and isinstance(value, torch.device) else value

    copies = mapped(copy, widened(arguments, wider))
    no_kernel = to_cpu and op.kernel_key(Key.CPU) is None
    result = equivalent(op, copies) if no_kernel else op.below(copies)

    originals = {}
    for name in op.written:
        for original, changed in zip(tensors(arguments.get(name)), tensors(copies.get(name))):
            originals[id(changed)] = _written(original, changed)
    given = (getattr(each, "dtype", each) for each in leaves(arguments))
    narrow = next((each for each in given if isinstance(each, torch.dtype) and each in wider), None)
    types = iter(_types_of_results(op, arguments) if narrow else ())

    def restore(value: Any) -> Any:
        dtype = next(types, None)
        if not isinstance(value, torch.Tensor) or id(value) in originals:
            return originals.get(id(value), value)
        if narrow and dtype is None and value.dtype == wider[narrow]:
            dtype = narrow
        return value.to(dtype or value.dtype).to(home if to_cpu else value.device)

    return mapped(restore, result)


def _written(original: Any, values: Any) -> Any:
    if values is not original:
        if original.shape != values.shape:
            original.resize_(values.shape)
        original.data.copy_(values.detach())
    return original


def _types_of_results(op: Operator, arguments: Arguments) -> list[Any]:
    """From a run on the meta device. Empty for an op whose shapes depend on values."""

    def kind(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value.dtype, value.dim() == 0
        return value if isinstance(value, (bool, torch.dtype)) else type(value)

    def hollow(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return torch.empty(value.shape, dtype=value.dtype, device="meta")
        return torch.device("meta") if isinstance(value, torch.device) else value

    key = (op, *arguments, *map(kind, leaves(arguments)))
    if key not in _result_types:
        try:
            results = leaves(op.dispatch(mapped(hollow, arguments)))
            _result_types[key] = [getattr(each, "dtype", None) for each in results]
        except Exception:
            _result_types[key] = []
    return _result_types[key]


def _functionally(op: Operator, arguments: Arguments, find: Callable[[Operator], Any]) -> Any:
    """An op that works in place, or has `out=`, is computed as its functional twin."""
    in_place = op.written[:1] == ["self"]
    plain = op
    if in_place or op.outs:
        twins = (each for each in overloads(op.family) if not each.written)
        plain = {tuple(each.inputs): each for each in twins}[tuple(op.inputs)]
    args, kwargs = plain.unbind({n: value for n, value in arguments.items() if n not in op.outs})
    result = find(plain)(*args, **kwargs)
    if plain is op:
        # A decomposition may hand an input back, where the kernel makes a new tensor.
        given = {id(each) for each in tensors(arguments)}
        return mapped(lambda each: each.clone() if id(each) in given else each, result)
    places = [arguments[name] for name in op.outs or ["self"]]
    written = [_written(*pair) for pair in zip(places, tensors(result))]
    return written[0] if len(written) == 1 else tuple(written)


def _decompositions() -> Any:
    from torch._decomp import decomposition_table

    return decomposition_table
