"""The copies of a tensor on which a faulty op can be run instead. Works with torch 1.9.

`mend` makes them around an op, and `verify` around a failed case, to try a workaround.
"""

from __future__ import annotations

from typing import Any, Callable, Iterator

import torch

HALVES = {torch.float16: torch.float32, torch.bfloat16: torch.float32}
DOUBLES = {
    **dict.fromkeys((*HALVES, torch.float32), torch.float64),
    torch.complex64: torch.complex128,
}
WIDER = {"float32": HALVES, "float64": DOUBLES, "cpu": HALVES}
"""The types that each route replaces. A CPU has few kernels for half types, and slow ones."""


def copy_for(route: str, tensor: Any, wider: dict[Any, Any]) -> Any:
    """The tensor as the route passes it to the kernel: itself, if nothing has to change."""
    if route == "contiguous":
        return tensor if is_plain(tensor) else tensor.clone(memory_format=torch.contiguous_format)
    device = torch.device("cpu") if route == "cpu" else tensor.device
    dtype = wider.get(tensor.dtype, tensor.dtype)
    must_copy = route == "dense" and not is_plain(tensor)
    if (device, dtype) == (tensor.device, tensor.dtype) and not must_copy:
        return tensor
    # Kernels choose their result's strides from their inputs', so the order of the axes is kept,
    # and an expanded axis stays expanded.
    if 0 in tensor.stride() and tensor.numel() and not tensor.requires_grad:
        first = tuple(slice(None) if step else slice(1) for step in tensor.stride())
        return tensor[first].to(device).to(dtype, copy=must_copy).expand(tensor.shape)
    return tensor.to(device).to(dtype, copy=must_copy)


def is_plain(tensor: Any) -> bool:
    """Whether it is contiguous, and starts where its memory does."""
    return bool(tensor.is_contiguous() and tensor.storage_offset() == 0)


def leaves(value: Any) -> Iterator[Any]:
    """Yield every value in nested lists, tuples and dicts."""
    if isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value


def tensors(value: Any) -> Iterator[Any]:
    return (each for each in leaves(value) if isinstance(each, torch.Tensor))


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """Apply `change` to every value in nested lists, tuples and dicts."""
    if isinstance(value, dict):
        return {name: mapped(change, each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        changed = [mapped(change, each) for each in value]
        return changed if isinstance(value, list) else tuple(changed)
    return change(value)
