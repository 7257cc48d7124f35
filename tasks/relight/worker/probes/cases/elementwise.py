"""Activations, arithmetic, logic, new tensors, and integers too large for 32 bits."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from ..case import BOTH_LAYOUTS, FLOATS, LAYOUTS, Case, distinct, integers, normal, positive


def functions() -> Iterator[Case]:
    # Steps of 1/128, off zero, never land on the corners of relu, clamp or hardswish.
    signed, above_zero = {"x": distinct(31, 33, scale=1 / 128)}, {"x": positive(31, 33)}
    for code, inputs, numpy in (
        ("F.relu(x)", signed, "np.maximum(x, 0)"),
        ("F.leaky_relu(x, 0.2)", signed, "np.maximum(x, 0.2 * x)"),
        ("F.gelu(x)", signed, ""),
        ("F.silu(x)", signed, "x / (1 + np.exp(-x))"),
        ("F.elu(x)", signed, "np.where(x > 0, x, np.expm1(x))"),
        ("F.hardswish(x)", signed, "x * np.clip(x + 3, 0, 6) / 6"),
        ("F.softplus(x)", signed, "np.log1p(np.exp(x))"),
        ("F.selu(x)", signed, ""),
        ("F.mish(x)", signed, "x * np.tanh(np.log1p(np.exp(x)))"),
        ("F.relu6(x * 2)", signed, "np.clip(x * 2, 0, 6)"),
        ("F.threshold(x, 1, 7)", signed, "np.where(x > 1, x, 7)"),
        ("F.prelu(x, x.new_full([1], 0.25))", signed, "np.maximum(x, 0.25 * x)"),
        ("torch.neg(x)", signed, "-x"),
        ("torch.rsub(x, 1)", signed, "1 - x"),
        ("torch.sigmoid(x)", signed, "1 / (1 + np.exp(-x))"),
        ("torch.tanh(x)", signed, "np.tanh(x)"),
        ("torch.exp(x)", signed, "np.exp(x)"),
        ("torch.sin(x)", signed, "np.sin(x)"),
        ("torch.cos(x)", signed, "np.cos(x)"),
        ("torch.erf(x)", signed, ""),
        ("torch.abs(x)", signed, "np.abs(x)"),
        ("torch.clamp(x, -1, 2)", signed, "np.clip(x, -1, 2)"),
        ("torch.pow(x, 3)", signed, "x**3"),
        ("torch.log(x)", above_zero, "np.log(x)"),
        ("torch.log2(x)", above_zero, "np.log2(x)"),
        ("torch.reciprocal(x)", above_zero, "1 / x"),
        ("torch.sqrt(x)", above_zero, "np.sqrt(x)"),
        ("torch.rsqrt(x)", above_zero, "x**-0.5"),
    ):
        op = code.partition(".")[2].partition("(")[0]
        # These two take their gradient from their rounded result, which cancels near 1.
        slack = 4 if op in ("sigmoid", "tanh") else 1
        case = Case(op, "31x33", code, inputs, backward=True, slack=slack, numpy=numpy)
        # Four axes, for channels-last, and so few values that bfloat16 holds each exactly.
        few = distinct(2, 3, 5, 7, scale=1 / 32) if inputs is signed else positive(2, 3, 5, 7)
        yield from replace(case, shape="2x3x5x7", inputs={"x": few}).across()
        # bfloat16 would round onto the corners, where a gradient is a matter of convention.
        has_corners = op in ("hardswish", "relu6", "threshold", "clamp")
        case = replace(case, only_a_size=True, without=("bfloat16",) * has_corners)
        yield from case.across(layouts=BOTH_LAYOUTS if code.startswith("F.") else ("contiguous",))
    pair = {"x": normal(3, 31, 33), "y": positive(31, 1)}
    for op, code in (("add", "x + y"), ("sub", "y - x"), ("mul", "x * y"), ("div", "x / y")):
        case = Case(op, "broadcast", code, pair, backward=True, terms=99, numpy=code)
        yield from case.across(layouts=BOTH_LAYOUTS)
    for op, code in (
        ("addcmul", "torch.addcmul(x, x, y, value=0.5)"),
        ("addcdiv", "torch.addcdiv(x, x, y, value=0.5)"),
        ("lerp", "torch.lerp(x, y, 0.25)"),
    ):
        yield from Case(op, "broadcast", code, pair).across()
    for op, code in (("floor", "x.floor()"), ("sign", "x.sign()"), ("compare", "x >= 0.5")):
        yield from Case(op, "31x33", code, signed, terms=0).across()
    yield from Case("round", "31x33", "x.round()", signed, terms=0, numpy="x.round()").across()
    both = {**signed, "y": normal(33)}
    for op in ("maximum", "minimum"):
        code, numpy = f"torch.{op}(x, y)", f"np.{op}(x, y)"
        yield from Case(op, "broadcast", code, both, terms=0, numpy=numpy).across()


def in_place() -> Iterator[Case]:
    """An optimiser's steps. A kernel that writes to a dense copy of its output loses them."""
    inputs = {"x": normal(3, 5, 7, 9), "y": positive(3, 5, 7, 9)}
    for code, numpy in (
        ("add_(y, alpha=2)", "x + 2 * y"),
        ("sub_(y)", "x - y"),
        ("mul_(y)", "x * y"),
        ("div_(y)", "x / y"),
        ("addcmul_(y, y, value=0.5)", "x + 0.5 * y * y"),
        ("addcdiv_(y, y + 1, value=0.5)", "x + 0.5 * y / (y + 1)"),
        ("lerp_(y, 0.25)", "x + 0.25 * (y - x)"),
        ("relu_()", "np.maximum(x, 0)"),
        ("sigmoid_()", "1 / (1 + np.exp(-x))"),
        ("clamp_(-0.5, 0.5)", "np.clip(x, -0.5, 0.5)"),
        ("masked_fill_(y > 1, 2)", "np.where(y > 1, 2, x)"),
        ("zero_().add_(y)", "y"),
    ):
        op = code.partition("(")[0]
        case = Case(op, "3x5x7x9", f"x.{code}\nx", inputs, numpy=numpy, without=("expanded",))
        yield from case.across()
    yield Case(
        "erfinv_",
        "9x33",
        "x.erfinv_()\nx",
        {"x": "torch.rand(9, 33) - 0.5"},
        slack=4,
        without=("expanded",),
    )
    # What optimisers and clip_grad_norm_ call on a GPU.
    for op, code, numpy in (
        ("_foreach_mul_", "torch._foreach_mul_([x, y], 0.5)\nx + y", "(x + y) / 2"),
        ("_foreach_norm", "torch.stack(torch._foreach_norm([x, y]))", ""),
    ):
        case = Case(op, "2 tensors", code, inputs, terms=945, numpy=numpy, without=("expanded",))
        yield from case.across()


def logic() -> Iterator[Case]:
    pair = {"x": integers(4, 3, 5, 33), "y": integers(4, 5, 33)}
    signs = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
    for op, sign in signs.items():
        case = Case(op, "3x5x33", f"x {sign} y, x {sign} 2", pair, terms=0, numpy=f"x {sign} y")
        yield from case.across((*FLOATS, "int64"))
    for op, code, numpy in (
        ("bitwise_and", "(x > 0) & (y > 1), x.long() & 2", "(x > 0) & (y > 1)"),
        ("bitwise_or", "(x > 2) | (y > 1), x.long() | 2", "(x > 2) | (y > 1)"),
        ("bitwise_xor", "(x > 2) ^ (y > 1), x.long() ^ 2", "(x > 2) ^ (y > 1)"),
        ("bitwise_not", "~(x > 2), ~x.long()", "~(x > 2)"),
        ("logical_and", "torch.logical_and(x, y)", "np.logical_and(x, y)"),
        ("logical_not", "torch.logical_not(x)", "np.logical_not(x)"),
        ("any", "(x > 2).any(1), (x > 2).any(), (x > 3).any()", "(x > 2).any(1)"),
        ("all", "(x > 0).all(1), (x > 0).all(), (x < 4).all()", "(x > 0).all(1)"),
        ("isin", "torch.isin(x, x.new_tensor([1, 3]))", "np.isin(x, [1, 3])"),
        ("unique", "torch.unique(x * y)", "np.unique(x * y)"),
    ):
        yield from Case(op, "3x5x33", code, pair, terms=0, numpy=numpy).across(("float32", "int64"))


def factories() -> Iterator[Case]:
    """Each adds its new tensor to x, which gives it a device and a type."""
    like = "dtype=x.dtype, device=x.device"
    for op, code, numpy in (
        ("arange", f"torch.arange(33, {like})", "np.arange(33)"),
        ("arange", "torch.arange(70, 4, -2, device=x.device)", "np.arange(70, 4, -2)"),
        ("linspace", f"torch.linspace(-4, 4, 33, {like})", "np.linspace(-4, 4, 33)"),
        ("eye", f"torch.eye(9, 33, {like})", "np.eye(9, 33)"),
        ("full", f"torch.full([33], 3, {like}) + torch.full_like(x, 2) + x.new_full([1], 4)", "9"),
        ("ones", f"torch.ones(33, {like}) + torch.ones_like(x) + x.new_ones(1)", "3"),
        ("zeros", f"torch.zeros(33, {like}) + torch.zeros_like(x) + x.new_zeros(1)", "0"),
    ):
        shape = "of indices" if "dtype" not in code else "33"
        inputs, code, numpy = {"x": normal(9, 33)}, f"x + {code}", f"x + {numpy}"
        yield from Case(op, shape, code, inputs, numpy=numpy, without=LAYOUTS).across()


def whole_numbers() -> Iterator[Case]:
    """Every value is below 2**53, so float64 holds it exactly."""
    large = {"x": f"{integers(1000, 65)} + 2**33", "y": f"{integers(1000, 65)} + 1"}
    for op, code in (
        ("add", "x + 2**32"),
        ("sub", "y - x"),
        ("mul", "x * y"),
        ("compare", "x > y + 2**32"),
        ("sum", "x.sum()"),
        ("max", "x.max()"),
        ("cumsum", "x.cumsum(0)"),
    ):
        yield Case(op, "above 2**32", code, large, dtype="int64", numpy=code)
    small = {"x": f"{integers(2000, 65)} - 1000", "y": f"{integers(9, 65)} + 1"}
    for op, code, numpy in (
        ("remainder", "x % y", "x % y"),
        ("div", "torch.div(x, y, rounding_mode='floor')", "x // y"),
    ):
        yield from Case(op, "signed", code, small, numpy=numpy).across(("int32", "int64"))
    flags = {"x": "torch.rand(3, 300) > 0.1"}
    yield Case("cumsum", "3x300", "torch.cumsum(x, 1)", flags, dtype="bool", numpy="x.cumsum(1)")
    yield Case("sum", "3x300", "x.sum(1)", flags, dtype="bool", numpy="x.sum(1)")
    yield Case("all", "3x300", "x[:, :4].all(1)", flags, dtype="bool", numpy="x[:, :4].all(1)")
