"""One overload of an op: what its schema says, and how to reach its kernel below the mends."""

from __future__ import annotations

import functools
import operator
from itertools import takewhile
from typing import Any, Callable, Dict, Iterator

import torch

Arguments = Dict[str, Any]
"""By the names in the schema."""
Key = torch._C.DispatchKey
_BACKENDS = torch._C._dispatch_keyset_full_after(Key.BackendSelect)
_COMPOSITES = (
    Key.CompositeExplicitAutogradNonFunctional,
    Key.CompositeExplicitAutograd,
    Key.CompositeImplicitAutograd,
)
_RUNNING_STATISTICS = ("running_mean", "running_var")
"""Batch normalisation writes to these, though its schema does not say so."""


class Operator:
    def __init__(self, overload: Any) -> None:
        self.overload = overload
        schema = overload._schema
        self.family: str = family(schema.name)
        self.names = [each.name for each in schema.arguments]
        self.written = [
            each.name
            for each in schema.arguments
            if (each.alias_info and each.alias_info.is_write) or each.name in _RUNNING_STATISTICS
        ]
        self.outs = [each.name for each in schema.arguments if each.is_out]
        self.inputs = [(e.name, str(e.type)) for e in schema.arguments if not e.is_out]
        self.pointwise = torch.Tag.pointwise in overload.tags
        self._positional = [each.name for each in schema.arguments if not each.kwarg_only]
        self._tensors = [name for name, kind in self.inputs if kind == "Tensor"]
        if torch._C._should_allow_numbers_as_tensors(schema.name.partition("::")[2]):
            self._tensors = []
        self._kernels: dict[Any, Any] = {}

    def bind(self, args: Any, kwargs: Arguments) -> Arguments:
        arguments = dict(zip(self.names, args), **kwargs)
        # A scalar that C++ had wrapped as a tensor arrives in Python as a plain number.
        for name in self._tensors:
            number = arguments.get(name)
            if isinstance(number, (int, float, complex)):
                other = next(tensors(arguments), number)
                exact = torch.tensor(number, dtype=torch.float64 if type(number) is float else None)
                arguments[name] = exact.to(torch.result_type(other, number))
        return arguments

    def unbind(self, arguments: Arguments) -> tuple[list[Any], Arguments]:
        rest = dict(arguments)
        return [
            rest.pop(name) for name in takewhile(arguments.__contains__, self._positional)
        ], rest

    def dispatch(self, arguments: Arguments) -> Any:
        args, kwargs = self.unbind(arguments)  # torch 2.2 takes no keyword named self.
        return self.overload(*args, **kwargs)

    def has_kernel(self, key: Any) -> bool:
        return bool(torch._C._dispatch_has_kernel_for_dispatch_key(self.overload.name(), key))

    def is_composite(self, key: Any) -> bool:
        """Whether autograd sees the ops that this one is made of, and never this one."""
        return bool(self.kernel_key(key) == Key.CompositeImplicitAutograd)

    def kernel_key(self, key: Any) -> Any:
        """Where the kernel for a backend is registered. None if it has none."""
        if key not in self._kernels:
            self._kernels[key] = next(filter(self.has_kernel, (key, *_COMPOSITES)), None)
        return self._kernels[key]

    def below(self, arguments: Arguments, key: Any = None) -> Any:
        """Straight to the kernel. To dispatch again would come back to the mend."""
        key = backend(arguments) if key is None else key
        found, name = self.kernel_key(key), self.overload.name()
        if found is None and not torch._C._dispatch_has_computed_kernel_for_dispatch_key(name, key):
            raise NotImplementedError(f"Could not run '{name}' with arguments from {key.name}.")
        return self.overload._op_dk(key if found is None else found, **arguments)


@functools.lru_cache(maxsize=None)
def operator_of(overload: Any) -> Operator:
    return Operator(overload)


def family(name: str) -> str:
    """aten::add, for add_ too: one kernel serves both."""
    return name if name.endswith("__") else name.rstrip("_")


def overloads(name: str) -> list[Operator]:
    """Of a family: functional, in place and with `out=`."""
    library, _, stem = name.partition("::")
    packets = (getattr(getattr(torch.ops, library), each, None) for each in (stem, f"{stem}_"))
    found = [getattr(packet, each) for packet in packets if packet for each in packet.overloads()]
    # The others exist only in TorchScript.
    return [operator_of(each) for each in found if torch._C._dispatch_has_kernel(each.name())]


@functools.lru_cache(maxsize=None)
def device_key(device: str) -> Any:
    return getattr(Key, torch._C._dispatch_key_for_device(device))


def backend(arguments: Arguments) -> Any:
    """The key that the dispatcher would choose next, such as MPS or SparseCPU."""
    keys = [torch._C._dispatch_keys(each) for each in tensors(arguments)]
    if isinstance(arguments.get("device"), torch.device) or not keys:
        device = arguments.get("device") or torch.device("cpu")
        keys.append(torch._C.DispatchKeySet(device_key(device.type)))
    return (functools.reduce(operator.or_, keys) & _BACKENDS).highestPriorityTypeId()


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value


def tensors(value: Any) -> Iterator[Any]:
    return (each for each in leaves(value) if isinstance(each, torch.Tensor))


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: mapped(change, each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        changed = [mapped(change, each) for each in value]
        return changed if isinstance(value, list) else tuple(changed)
    return change(value)
