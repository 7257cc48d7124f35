"""One overload of an op: what its schema says, and how to reach its kernel below the mends."""

from __future__ import annotations

import functools
import operator
from itertools import takewhile
from typing import Any, Dict

import torch

from .copies import tensors

Arguments = Dict[str, Any]
"""The arguments of a call, by their names in the schema."""
Key = torch._C.DispatchKey
_BACKENDS = torch._C._dispatch_keyset_full_after(Key.BackendSelect).remove(Key.PythonDispatcher)
_COMPOSITES = (
    Key.CompositeExplicitAutogradNonFunctional,
    Key.CompositeExplicitAutograd,
    Key.CompositeImplicitAutograd,
)
_RUNNING_STATISTICS = ("running_mean", "running_var")
"""In training, batch normalisation writes to these, though its schema does not say so."""


class Operator:
    """One overload, such as aten::add.Tensor."""

    def __init__(self, overload: Any) -> None:
        self.overload = overload
        schema = overload._schema
        self.family: str = family(schema.name)
        self.names = [each.name for each in schema.arguments]
        self.outs = [each.name for each in schema.arguments if each.is_out]
        self.inputs = [(e.name, str(e.type)) for e in schema.arguments if not e.is_out]
        self.scalars = [name for name, kind in self.inputs if "number" in kind or "Tensor" in kind]
        """The arguments in which a Python number is an operand, and not a size or an option."""
        self.pointwise = torch.Tag.pointwise in overload.tags
        self.random = torch.Tag.nondeterministic_seeded in overload.tags and not {
            "dropout_p",
            "dropout",
        } & {*self.names}
        self._written = [e.name for e in schema.arguments if e.alias_info and e.alias_info.is_write]
        self.in_place = self._written[:1] == ["self"] and not self.outs
        self._positional = [each.name for each in schema.arguments if not each.kwarg_only]
        self._tensors = [name for name, kind in self.inputs if kind == "Tensor"]
        if torch._C._should_allow_numbers_as_tensors(schema.name.partition("::")[2]):
            self._tensors = []
        self._kernels: dict[Any, Any] = {}

    def written(self, arguments: Arguments) -> list[str]:
        """The names of the arguments that this call writes to."""
        updated = _RUNNING_STATISTICS if arguments.get("training") else ()
        return [name for name in arguments if name in self._written or name in updated]

    @functools.cached_property
    def functional(self) -> Operator | None:
        """The overload that returns what this one writes in place or to `out=`."""
        if not (self.outs or self.in_place):
            return self
        others = (each for each in overloads(self.family) if not (each.outs or each.in_place))
        return next((each for each in others if each.inputs == self.inputs), None)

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
        """The key at which a backend's kernel is registered, or None if it has none."""
        found = self._kernels.get(key)
        if found is None or key == Key.Meta:  # Libraries add their meta kernels late.
            found = self._kernels[key] = next(filter(self.has_kernel, (key, *_COMPOSITES)), None)
        return found

    def below(self, arguments: Arguments, key: Any = None) -> Any:
        """Call the kernel directly, because dispatching again would come back to the mend."""
        key = backend(arguments) if key is None else key
        found, name = self.kernel_key(key), self.overload.name()
        if torch._C._dispatch_tls_is_dispatch_key_included(Key.PythonDispatcher):
            # While torch compiles, it prefers kernels in Python that accept symbolic sizes.
            in_python = self.overload.py_kernels
            if kernel := in_python.get(key) or in_python.get(found):
                args, kwargs = self.unbind(arguments)
                return kernel(*args, **kwargs)
        has_fallback = torch._C._dispatch_has_computed_kernel_for_dispatch_key
        if found is None and not has_fallback(name, key.name):
            raise NotImplementedError(f"Could not run '{name}' with arguments from {key.name}.")
        return self.overload._op_dk(key if found is None else found, **arguments)


@functools.lru_cache(maxsize=None)
def operator_of(overload: Any) -> Operator:
    return Operator(overload)


def family(name: str) -> str:
    """The name shared by an op and its in-place form: aten::add for aten::add_."""
    return name if name.endswith("__") else name.rstrip("_")


def overloads(name: str) -> list[Operator]:
    """Every overload of a family: functional, in place and with `out=`."""
    library, _, stem = name.partition("::")
    packets = (getattr(getattr(torch.ops, library), each, None) for each in (stem, f"{stem}_"))
    found = [getattr(packet, each) for packet in packets if packet for each in packet.overloads()]
    # The others exist only in TorchScript.
    return [operator_of(each) for each in found if torch._C._dispatch_has_kernel(each.name())]


@functools.lru_cache(maxsize=None)
def device_key(device: str) -> Any:
    return getattr(Key, torch._C._dispatch_key_for_device(device))


def backend(arguments: Arguments) -> Any:
    """The key that the dispatcher would choose next, such as MPS, SparseCPU or Meta."""
    keys = [torch._C._dispatch_keys(each) for each in tensors(arguments)]
    if isinstance(arguments.get("device"), torch.device) or not keys:
        device = arguments.get("device") or torch.device("cpu")
        keys.append(torch._C.DispatchKeySet(device_key(device.type)))
    # A fake tensor has its device's key. Its mode adds Meta to the thread's keys.
    keys.append(torch._C._dispatch_tls_local_include_set())
    return (functools.reduce(operator.or_, keys) & _BACKENDS).highestPriorityTypeId()
