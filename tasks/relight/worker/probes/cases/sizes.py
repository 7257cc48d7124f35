"""Sizes at which Metal's kernels change: more than four axes, and an axis beyond 16 bits."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import Iterator

from ..case import LAYOUTS, Case, normal, positive, weights

LONG = 2**16 + 1
# Each works along `dim`, for any shape. The flag says whether it has a gradient.
_ALONG_AN_AXIS = (
    ("sum", "x.sum(dim)", True),
    ("mean", "x.mean(dim, keepdim=True)", True),
    ("var", "x.var(dim, unbiased=False)", False),
    ("norm", "x.norm(dim=dim)", True),
    ("amax", "x.amax(dim)", False),
    ("max", "x.max(dim)[0]", False),
    ("argmax", "x.argmax(dim)", False),
    ("any", "(x > 1.375).any(dim)", False),
    ("cumsum", "(x - 1).cumsum(dim)", True),
    ("softmax", "x.softmax(dim) * x", True),
    ("log_softmax", "x.log_softmax(dim) + x", True),
    ("sort", "x.sort(dim)[0]", False),
    ("topk", "x.topk(1, dim)[0]", False),
    ("cat", "torch.cat([x, -x], dim)", True),
    ("flip", "x.flip(dim)", True),
    ("gather", "x.gather(dim, (x < 1).long() * (x.shape[dim] - 1))", False),
    ("index_select", "x.index_select(dim, torch.tensor([x.shape[dim] - 1]).to(x.device))", True),
    ("add", "x + x.narrow(dim, 0, 1)", True),
    ("where", "torch.where(x > 1, x, -x.narrow(dim, 0, 1))", False),
)
_EXACT = ("amax", "max", "argmax", "any", "sort", "topk", "gather", "where")
_ACTIVATIONS = "F.gelu(x) + F.silu(x) + F.relu(x - 1) + F.softplus(x) + x.tanh() + x.exp()"


def many_axes() -> Iterator[Case]:
    for size in ((2, 3, 4, 5), (2, 3, 4, 5, 6), (1, 2, 1, 1, 1), (2, 1, 3, 1, 4)):
        shape, inputs, rank = "x".join(map(str, size)), {"x": _unequal(size)}, len(size)
        # Metal's kernels for more than four axes have mistaken a negative dim.
        dims = f"range({-rank * (rank > 4)}, {rank})"
        for op, code, backward in _ALONG_AN_AXIS:
            code = f"torch.cat([({code}).flatten() for dim in {dims}])"
            label, terms = f"{shape} along each dim", 0 if op in _EXACT else 60
            case = Case(op, label, code, inputs, backward=backward, terms=terms)
            yield from _in_each_type(case, only_a_size=rank > 4 and min(size) == 1)
        case = Case("activations", shape, _ACTIVATIONS, inputs, backward=True)
        yield from _in_each_type(case, only_a_size=True)
    volumes = {"x": normal(2, 4, 3, 5, 7)}
    for op, code in (
        ("matmul", "x @ x.transpose(-1, -2)"),
        ("linear", "F.linear(x, x[0, 0, 0])"),
        ("layer_norm", "F.layer_norm(x, [7])"),
        ("batch_norm", "F.batch_norm(x, None, None, training=True)"),
        ("group_norm", "F.group_norm(x, 2)"),
        ("scaled_dot_product_attention", "F.scaled_dot_product_attention(x, x, x)"),
        ("pad", "F.pad(x, (1, 2, 0, 1))"),
    ):
        case = Case(op, "2x4x3x5x7", code, volumes, backward=True, terms=210, slack=4)
        yield from _in_each_type(case, only_a_size=False)


def long_axes() -> Iterator[Case]:
    for case in (*_along_a_long_axis(), *_long_products(), *_long_layers()):
        yield from _in_each_type(case, only_a_size=True)


def _long(op: str, along: str, code: str, backward: bool = True, **inputs: str) -> Case:
    terms = 0 if op in _EXACT else LONG
    return Case(op, f"{LONG} {along}", code, inputs, backward=backward, terms=terms)


def _along_a_long_axis() -> Iterator[Case]:
    for size, along in (((LONG, 2), "rows"), ((2, LONG), "columns")):
        x = _unequal(size)
        for op, code, backward in _ALONG_AN_AXIS:
            code = f"torch.cat([({code}).flatten() for dim in (0, -1)])"
            yield _long(op, along, code, backward, x=x)
        yield _long("activations", along, _ACTIVATIONS, x=x)


def _long_products() -> Iterator[Case]:
    for along, (batch, inputs, outputs) in {
        "samples": (LONG, 3, 2),
        "inputs": (2, LONG, 3),
        "outputs": (2, 3, LONG),
    }.items():
        x, w, b = normal(batch, inputs), weights(outputs, inputs), normal(outputs)
        yield _long("linear", along, "F.linear(x, w)", x=x, w=w)
        yield _long("linear", f"{along} with bias", "F.linear(x, w, b)", False, x=x, w=w, b=b)
        yield _long("bmm", along, "torch.bmm(x[None], w.T[None])", x=x, w=w)
        x, w = normal(batch, inputs, 3), weights(outputs, inputs, 3)
        yield _long("conv1d", along, "F.conv1d(x, w, padding=1)", x=x, w=w)
        yield _long("conv2d", along, "F.conv2d(x[..., None], w[..., None])", x=x, w=w)
    # MPS reshapes an input of more than two axes, in one way with a bias and in another without.
    shapes = ((LONG, 2, 2), (2, LONG, 2), (LONG, 1, 2, 2), (1, 2, LONG, 2))
    for size, bias in product(shapes, (False, True)):
        given = {"x": normal(*size), "w": weights(2, 2), **({"b": normal(2)} if bias else {})}
        shape = "x".join(map(str, size)) + " with bias" * bias
        yield Case("linear", shape, f"F.linear({', '.join(given)})", given, terms=2)
    pair = {"x": normal(LONG, 2, 2), "w": normal(LONG, 2, 1)}
    yield Case("bmm", f"{LONG} batches", "torch.bmm(x, w)", pair, terms=2)
    code = "torch.baddbmm(w, x, w)"
    yield Case("baddbmm", f"{LONG} batches", code, pair, terms=2)


def _long_layers() -> Iterator[Case]:
    for op, code in (
        ("conv1d", "F.conv1d(x, x[:, :, :3])"),
        ("layer_norm", f"F.layer_norm(x, [{LONG}])"),
        ("batch_norm", "F.batch_norm(x, None, None, training=True)"),
        ("avg_pool1d", "F.avg_pool1d(x, 2)"),
        ("pad", "F.pad(x, (1, 2))"),
    ):
        yield _long(op, "steps", code, x=normal(2, 2, LONG))
    images = {"x": _unequal((LONG, 2, 1, 2))}
    for op, code in (
        ("batch_norm", "F.batch_norm(x, x.new_ones(2), x.new_ones(2))"),
        ("softmax", "x.softmax(1)"),
        ("avg_pool2d", "F.avg_pool2d(x, (1, 2))"),
        ("max_pool2d", "F.max_pool2d(x, (1, 2))"),
    ):
        yield Case(op, f"{LONG} images", code, images, terms=4)
    rows = {"x": f"{normal(LONG, 1, 4)} * 0.2 + torch.arange(4)"}
    for op, code in (("layer_norm", "F.layer_norm(x, [4])"), ("group_norm", "F.group_norm(x, 1)")):
        yield Case(op, f"{LONG} samples", code, rows, terms=4, slack=2)
    last = f"torch.tensor([{LONG - 1}, 3]).to(x.device)"
    yield _long("embedding", "words", f"F.embedding({last}, x)", x=normal(LONG, 4))
    yield _long("cross_entropy", "words", f"F.cross_entropy(x, {last})", x=positive(2, LONG))


def _in_each_type(case: Case, *, only_a_size: bool) -> Iterator[Case]:
    """The case in float32, and without gradients in the half types that can hold its result."""
    # Equal rows make ties, and in a long sum their rounding errors add up instead of cancelling.
    needs_unequal_rows = case.op == "argmax" or case.terms == case.size[0] == LONG
    case = replace(case, only_a_size=only_a_size, without=("expanded",) * needs_unequal_rows)
    yield case
    # Halves have ties, a GPU keeps a running sum in their type, and float16 ends at 65,504.
    if case.op not in ("argmax", "cumsum"):
        dtype = "bfloat16" if case.op == "sum" and case.terms == LONG else "float16"
        without = LAYOUTS if only_a_size else ()
        yield replace(case, dtype=dtype, backward=False, without=without)


def _unequal(size: tuple[int, ...]) -> str:
    """Values from 0.5 to 1.5, with no ties in float32 and no sum that cancels."""
    count = "*".join(map(str, size))
    return f"(torch.randperm({count}).reshape({list(size)}) + 0.3) / ({count}) + 0.5"
