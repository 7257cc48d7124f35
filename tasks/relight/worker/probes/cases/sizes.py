"""Sizes at which Metal's kernels change: more than four axes, and an axis beyond 16 bits."""

from __future__ import annotations

from typing import Iterator

from ..case import ONLY_A_SIZE, Case, normal, positive, weights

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
    ("any", "(x > 1.4).any(dim)", False),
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


def five_axes() -> Iterator[Case]:
    for size in ((2, 3, 4, 5, 6), (1, 2, 1, 1, 1), (2, 1, 3, 1, 4)):
        shape, inputs = "x".join(map(str, size)), {"x": _unequal(size)}
        without = ("expanded",) if min(size) > 1 else ONLY_A_SIZE
        for op, code, backward in _ALONG_AN_AXIS:
            code = f"torch.cat([({code}).flatten() for dim in range(-5, 5)])"
            label, terms = f"{shape} along each dim", 0 if op in _EXACT else 60
            yield Case(op, label, code, inputs, backward=backward, terms=terms, without=without)
        yield Case("activations", shape, _ACTIVATIONS, inputs, backward=True, without=without)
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
        yield Case(op, "2x4x3x5x7", code, volumes, backward=True, terms=210, slack=4)


def long_axes() -> Iterator[Case]:
    def long(op: str, code: str, backward: bool = True, along: str = "", **sizes: str) -> Case:
        shape, terms = f"{LONG} {along}", 0 if op in _EXACT else LONG
        return Case(op, shape, code, sizes, backward=backward, terms=terms, without=ONLY_A_SIZE)

    for size, along in (((LONG, 2), "rows"), ((2, LONG), "columns")):
        x = _unequal(size)
        for op, code, backward in _ALONG_AN_AXIS:
            code = f"torch.cat([({code}).flatten() for dim in (0, -1)])"
            yield long(op, code, backward, along, x=x)
        yield long("activations", _ACTIVATIONS, along=along, x=x)
    for along, (batch, inputs, outputs) in {
        "samples": (LONG, 3, 2),
        "inputs": (2, LONG, 3),
        "outputs": (2, 3, LONG),
    }.items():
        x, w = normal(batch, inputs), weights(outputs, inputs)
        yield long("linear", "F.linear(x, w)", along=along, x=x, w=w)
        yield long("bmm", "torch.bmm(x[None], w.T[None])", along=along, x=x, w=w)
        x, w = normal(batch, inputs, 3), weights(outputs, inputs, 3)
        yield long("conv1d", "F.conv1d(x, w, padding=1)", along=along, x=x, w=w)
        yield long("conv2d", "F.conv2d(x[..., None], w[..., None])", along=along, x=x, w=w)
    sound = normal(2, 2, LONG)
    for op, code in (
        ("conv1d", "F.conv1d(x, x[:, :, :3])"),
        ("layer_norm", f"F.layer_norm(x, [{LONG}])"),
        ("batch_norm", "F.batch_norm(x, None, None, training=True)"),
        ("avg_pool1d", "F.avg_pool1d(x, 2)"),
        ("pad", "F.pad(x, (1, 2))"),
    ):
        yield long(op, code, along="steps", x=sound)
    last = f"torch.tensor([{LONG - 1}, 3]).to(x.device)"
    yield long("embedding", f"F.embedding({last}, x)", along="words", x=normal(LONG, 4))
    yield long("cross_entropy", f"F.cross_entropy(x, {last})", along="words", x=positive(2, LONG))


def _unequal(size: tuple[int, ...]) -> str:
    """From 0.5 to 1.5: no ties, no sum that cancels, and never a threshold that a case uses."""
    count = "*".join(map(str, size))
    return f"(torch.randperm({count}).reshape({list(size)}) + 0.3) / ({count}) + 0.5"
