"""One call of an op, copied to the CPU, and the source text that makes it again."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, Callable

import torch

from ...mends.copies import leaves, mapped, tensors
from ...mends.operators import Arguments, Operator

_FEW = 64
"""Up to this many values are written out."""
_LAID_OUT = """\
def tensor(values, stride, offset, device, exact):
    if exact:
        return values.to(torch.float64 if values.is_floating_point() else values.dtype, copy=True)
    length = offset + 1 + sum(max(n - 1, 0) * step for n, step in zip(values.shape, stride))
    memory = values.new_zeros(length)
    memory[torch.arange(length).as_strided(values.shape, stride, offset)] = values
    return memory.to(device).as_strided(values.shape, stride, offset)
"""


@dataclass(frozen=True)
class SavedTensor:
    """A tensor as it was before the call."""

    values: Any
    stride: tuple[int, ...]
    offset: int
    on_cpu: bool


@dataclass(frozen=True)
class Call:
    """A call whose tensors are kept on the CPU."""

    op: Operator
    arguments: Arguments
    """Each tensor is a SavedTensor."""
    upstream: SavedTensor | None = None
    """If given, the results are the gradients that this brings to the `variables`."""
    variables: tuple[str, ...] = ()

    @property
    def values(self) -> Arguments:
        found: Arguments = mapped(
            lambda v: v.values if isinstance(v, SavedTensor) else v, self.arguments
        )
        return found

    def changed(self, change: Callable[[Any], Any]) -> Call:
        """The same call with `change` applied to each tensor's values and each other argument."""

        def apply(value: Any) -> Any:
            is_copy = isinstance(value, SavedTensor)
            return replace(value, values=change(value.values)) if is_copy else change(value)

        return replace(self, arguments=mapped(apply, self.arguments))

    def summary(self) -> str:
        """Describe it in a line, such as `addmm(float32 8, float32 4x3 strides 1,4, ...)`."""

        def brief(copy: SavedTensor) -> str:
            values = copy.values
            words = [str(values.dtype).partition(".")[2], "x".join(map(str, values.shape))]
            if copy.stride != values.stride():
                words.append(f"strides {','.join(map(str, copy.stride))}")
            return " ".join(filter(None, [*words, f"offset {copy.offset}" * bool(copy.offset)]))

        shown = [brief(each) for each in leaves(self.arguments) if isinstance(each, SavedTensor)]
        name = self.op.overload._schema.name.replace("aten::", "")
        listed = ", ".join(shown[:4] + ["..."] * (len(shown) > 4))
        return f"{'the gradient of ' * bool(self.upstream)}{name}({listed})"

    def source(self, saved_to: str = "") -> str:
        """Source that defines `run(device, exact)`, with similar values or with saved ones."""
        saved: list[Any] = []

        def text(value: Any) -> str:
            if isinstance(value, SavedTensor):
                saved.append(value.values)
                made = f"saved[{len(saved) - 1}]" if saved_to else _similar(value.values)
                place = '"cpu"' if value.on_cpu else "device"
                return f"tensor({made}, {value.stride}, {value.offset}, {place}, exact)"
            if isinstance(value, (list, tuple)):
                return f"[{', '.join(map(text, value))}]"
            if isinstance(value, torch.dtype) and value.is_floating_point:
                return f"torch.float64 if exact else {value}"
            if isinstance(value, torch.device):
                return '"cpu"' if value.type == "cpu" else "device"
            return "None" if isinstance(value, torch.Generator) else repr(value)

        library = self.op.family.partition("::")[0]
        texts = {name: text(value) for name, value in self.arguments.items()}
        if self.arguments.get("half_to_float"):
            texts["half_to_float"] = "not exact"
        body = ["torch.manual_seed(0)", "arguments = {"]
        body += [*(f'    "{name}": {made},' for name, made in texts.items()), "}"]
        args, kwargs = self.op.unbind({name: f'arguments["{name}"]' for name in texts})
        listed = ", ".join([*args, *(f"{name}={value}" for name, value in kwargs.items())])
        called = f"torch.ops.{self.op.overload}({listed})"
        if self.upstream:
            body += [f"variables = [arguments[n].requires_grad_() for n in {self.variables}]"]
            body += [f"return torch.autograd.grad({called}, variables, {text(self.upstream)})"]
        else:
            written = "".join(f', arguments["{n}"]' for n in self.op.written(self.arguments))
            body += [f"return tree_flatten([{called}{written}])[0]"]
        head = ["from math import inf, nan", "", "import torch"]
        head += [f"import {library}"] * library.startswith("torch")
        head += ["from torch.utils._pytree import tree_flatten", ""]
        head += ["torch.backends.cudnn.allow_tf32 = False"]
        if saved_to:
            torch.save(saved, saved_to)
            head.append(f"saved = torch.load({saved_to!r}, weights_only=True)")
        lines = [*head, "", _LAID_OUT, "def run(device, exact=False):"]
        return "\n".join([*lines, *(f"    {line}" for line in body), ""])


def copied(value: Any) -> Any:
    """Replace each tensor by a SavedTensor."""

    def copy(each: Any) -> Any:
        if not isinstance(each, torch.Tensor):
            return each
        values = each.detach().cpu().resolve_conj().resolve_neg()
        values = values.clone(memory_format=torch.contiguous_format)
        return SavedTensor(values, each.stride(), each.storage_offset(), each.device.type == "cpu")

    return mapped(copy, value)


def signature(op: Operator, arguments: Arguments) -> tuple[Any, ...]:
    """What chooses a kernel. A scalar's value does not: a learning rate changes at every step."""

    def part(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            offset = value.storage_offset()
            return value.dtype, value.shape, value.stride(), offset > 0, offset % 8 > 0
        return value if isinstance(value, (bool, int, str, torch.dtype)) else type(value)

    return (
        op,
        *(
            type(each) if name in op.scalars and isinstance(each, int) else part(each)
            for name, value in arguments.items()
            for each in leaves(value)
        ),
    )


def is_ordinary(arguments: Arguments) -> bool:
    """Whether every tensor is dense, holds data, and is not of a subclass."""
    return all(
        type(each) in (torch.Tensor, torch.nn.Parameter)
        and each.layout == torch.strided
        and not (each.is_quantized or each.is_nested or each.is_meta or each._is_zerotensor())
        for each in tensors(arguments)
    )


def _similar(values: Any) -> str:
    shape, dtype = list(values.shape), values.dtype
    if values.numel() <= _FEW and not values.is_complex():
        return f"torch.tensor({values.flatten().tolist()}, dtype={dtype}).reshape({shape})"
    if values.is_complex():
        return f"torch.randn({shape}, dtype={dtype})"
    numbers = values.double().nan_to_num(0, 0, 0)
    low, high = float(numbers.min()), float(numbers.max())
    if not values.is_floating_point():
        return f"torch.randint({int(low)}, {min(int(high) + 1, 2**62)}, {shape}).to({dtype})"
    if not math.isfinite(high - low):
        low, high = -1, 1
    return f"(torch.rand({shape}) * {high - low:.3g} + {low:.3g}).to({dtype})"
