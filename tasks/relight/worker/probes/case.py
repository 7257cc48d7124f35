"""A case is source text, so the script in a bug report is exactly the code that failed."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field, replace
from typing import Iterator

ORDERS = {
    "transposed": ("t.transpose(0, -1)",) * 2,
    # As attention's heads are: the last axis stays dense, so fast kernels accept it.
    "permuted": ("t.transpose(-3, -2) if t.dim() > 2 else t",) * 2,
    "channels-last": (
        "t.movedim(1, -1) if t.dim() > 2 else t",
        "t.movedim(-1, 1) if t.dim() > 2 else t",
    ),
}
"""Orders of the axes in memory: the view that puts them in that order, and the view back."""
PLACES = {
    "offset": "torch.stack([torch.ones_like(t), t])[1]",
    "strided": "torch.stack([torch.ones_like(t), t], -1)[..., 1]",
}
"""Ways to put values in a larger block of memory."""
LAYOUTS = (*ORDERS, *PLACES, "expanded")
ANY_LAYOUT = ("contiguous", "strided", "transposed")
BOTH_LAYOUTS = ("contiguous", "strided")
FLOATS = ("float32", "float16")
# Machine epsilon, the epsilons that any op may lose, and those that a sum may lose per root of
# its length. float32 allows for fast transcendentals, float16 for sums kept in float16.
_ROUNDING = {
    "float32": (2.0**-23, 256, 8),
    "float16": (2.0**-10, 8, 1),
    "bfloat16": (2.0**-7, 6, 0.25),
}
_LOOSEST = 0.3
"""Beyond this, even a result of zeros could pass."""


@dataclass(frozen=True)
class Case:
    """Code to run on the device, with its inputs and how exact its result must be."""

    op: str
    shape: str
    """What tells this case from the op's others."""
    code: str
    """Statements that end with the result: a tensor or, without `backward`, a tuple of them."""
    inputs: dict[str, str]
    """Made on the CPU and rounded to `dtype`. The reference gets the same values as float64."""
    fixed: dict[str, str] = field(default_factory=dict)
    """Indices and masks, which keep their type."""
    backward: bool = False
    terms: int = 1
    """The length of the longest sum. 0 where nothing is rounded, so results must be equal."""
    slack: int = 1
    """For algorithms that lose more by design (Winograd), and for chains of ops."""
    numpy: str = ""
    """The same result from NumPy, as a second opinion on the reference."""
    repeat: int = 1
    imports: str = ""
    prelude: str = ""
    dtype: str = "float32"
    layout: str = "contiguous"
    """One or two of LAYOUTS, with a space between them."""
    required: bool = False
    """Whether a device that refuses this is of no use."""
    without: tuple[str, ...] = ()
    """The layouts and types that `cases.axes` must not add, as where they would make ties."""
    only_a_size: bool = False
    """Whether it adds only a size to another case, so that pairs of layouts are tried there."""

    @property
    def name(self) -> str:
        words = [self.op, self.shape, self.dtype]
        words += [self.layout] * (self.layout != "contiguous") + ["+backward"] * self.backward
        return " ".join(filter(None, words))

    @property
    def size(self) -> tuple[int, ...]:
        """The shape of the first input: the first list of whole numbers in its source."""
        first = next(iter(self.inputs.values()))
        found = re.search(r"(?:randn?\(|\[)(\d+(?:, \d+)*)[])]", first)
        return tuple(map(int, found[1].split(", "))) if found else ()

    @property
    def tolerance(self) -> float:
        return tolerance(self.dtype, self.terms, self.slack)

    def across(
        self, dtypes: tuple[str, ...] = FLOATS, layouts: tuple[str, ...] = ("contiguous",)
    ) -> Iterator[Case]:
        """Yield the case in each of these types and layouts."""
        for dtype in dtypes:
            for layout in layouts:
                required = self.required and dtype == dtypes[0]
                yield replace(self, dtype=dtype, layout=layout, required=required)

    def program(self) -> str:
        """Source that defines `data`, `compute(...)` and `run(device, dtype)`."""
        return f"{self.definitions()}\n{self.runner()}"

    def definitions(self) -> str:
        """The part of the program that is the same in every layout."""
        *statements, result = self.code.strip().splitlines()
        lines = ["import torch", "import torch.nn.functional as F"]
        lines += [f"import {self.imports}"] * bool(self.imports)
        lines += ["", *self.prelude.strip().splitlines()] * bool(self.prelude)
        lines += ["", "torch.backends.cudnn.allow_tf32 = False"]
        lines += ["torch.backends.cuda.matmul.allow_tf32 = False"]
        lines += ["torch.default_generator.manual_seed(0)"]
        lines += [
            "data = [",
            *(f"    ({made}).to(torch.{self.dtype})," for made in self.inputs.values()),
            "]",
            f"fixed = [{', '.join(self.fixed.values())}]",
            "",
            f"def compute({', '.join([*self.inputs, *self.fixed])}):",
            *(f"    {statement}" for statement in statements),
            f"    return {result}",
        ]
        return "\n".join(lines) + "\n"

    def runner(self) -> str:
        return "\n    ".join(["def run(device, dtype):", *self._run()]) + "\n"

    def _laid_out(self) -> Iterator[str]:
        words = self.layout.split()
        there, back = next((ORDERS[word] for word in words if word in ORDERS), ("", ""))
        place = next((PLACES[word] for word in words if word in PLACES), there and "t.contiguous()")
        yield from ("if dtype == torch.float64:", "    return t")
        if "expanded" in words:
            yield from ("shape, first = t.shape, t is inputs[0]", "t = t[:1] if first else t")
        yield from (f"t = {step}" for step in (there, place, back) if step)
        yield "return t.expand(shape)" if "expanded" in words else "return t"

    def _run(self) -> Iterator[str]:
        yield "inputs = [t.to(device, dtype, copy=True) for t in data]"
        yield "others = [t.to(device) for t in fixed]"
        laid_out = self.layout != "contiguous"
        if laid_out:
            yield "def laid_out(t):"
            yield from (f"    {statement}" for statement in self._laid_out())
            yield "inputs, others = [*map(laid_out, inputs)], [*map(laid_out, others)]"
        if self.backward:
            yield "inputs = [t.requires_grad_() for t in inputs]"
        yield "out = compute(*inputs, *others)"
        if self.backward:
            yield "torch.default_generator.manual_seed(1)"
            yield f"upstream = torch.randn(out.shape).to(torch.{self.dtype}).to(device, dtype)"
            if laid_out:
                yield "upstream = laid_out(upstream)"
            yield "out = (out, *torch.autograd.grad(out, inputs, upstream))"
        yield "out = out if isinstance(out, tuple) else [out]"
        yield "return [t.detach().cpu().double() for t in out]"


def tolerance(dtype: str, terms: int, slack: int = 1) -> float:
    """The error allowed, as a share of a value's size plus the root mean square of all values."""
    if not terms or dtype not in _ROUNDING:
        return 0.0
    epsilon, base, growth = _ROUNDING[dtype]
    return float(f"{min(epsilon * (base * slack + growth * math.sqrt(terms)), _LOOSEST):.2g}")


def normal(*shape: int, scale: float = 1) -> str:
    made = f"torch.randn({', '.join(map(str, shape))})"
    return made if scale == 1 else f"{made} * {scale:.3g}"


def weights(*shape: int) -> str:
    """Normal values, scaled as a layer's weights are, so that float16 does not overflow."""
    return normal(*shape, scale=math.prod(shape[1:]) ** -0.5)


def positive(*shape: int) -> str:
    return f"torch.rand({', '.join(map(str, shape))}) + 0.5"


def distinct(*shape: int, scale: float = 1) -> str:
    """Values with no ties and no zero, even in float16, so that one index and gradient is right."""
    count = math.prod(shape)
    if count > 2048:
        raise ValueError("float16 cannot tell that many halves apart")
    made = f"torch.randperm({count}).reshape({list(shape)}) - {count // 2 - 0.5}"
    return made if scale == 1 else f"({made}) * {scale}"


def integers(limit: int, *shape: int) -> str:
    return f"torch.randint({limit}, {list(shape)})"
