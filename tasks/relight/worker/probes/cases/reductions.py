"""Reductions, normalisations and attention, at widths around a GPU's 32 or 64 lanes."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from ..case import BOTH_LAYOUTS, LAYOUTS, Case, distinct, normal, positive, weights

WIDTHS = (31, 32, 33, 64, 65, 1024)
_SOFTMAX = "np.exp(x) / np.exp(x).sum(-1, keepdims=True)"
_STANDARD = "(x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)"


def reductions() -> Iterator[Case]:
    for n in WIDTHS:
        rows = {"x": normal(9, n)}
        case = Case("sum", f"9x{n}", "x.sum(-1)", rows, backward=True, terms=n, numpy="x.sum(-1)")
        yield from _of_width(n, case).across(layouts=BOTH_LAYOUTS)
    block = {"x": normal(5, 33, 65)}
    for op, code, numpy in (
        ("sum", "x.sum((0, 2))", "x.sum((0, 2))"),
        ("mean", "x.mean(1)", "x.mean(1)"),
        ("var", "x.var(-1)", "x.var(-1, ddof=1)"),
        ("std", "x.std(1)", "x.std(1, ddof=1)"),
        ("norm", "x.norm(dim=-1)", "np.linalg.norm(x, axis=-1)"),
        ("logsumexp", "x.logsumexp(-1)", "np.log(np.exp(x).sum(-1))"),
        ("cumsum", "torch.cumsum(x, -1)", "x.cumsum(-1)"),
    ):
        case = Case(op, "5x33x65", code, block, backward=True, terms=325, numpy=numpy)
        yield from case.across(layouts=BOTH_LAYOUTS)
    unequal = {"x": distinct(31, 65)}
    yield from Case("amax", "31x65", "x.amax(1)", unequal, terms=0, numpy="x.max(1)").across()
    long = {"x": positive(1_000_003)}
    yield Case("mean", "1000003 values", "x.mean()", long, terms=1_000_003, only_a_size=True)
    # A diffusion schedule.
    alphas = {"x": "1 - torch.linspace(1e-4, 0.02, 1000)"}
    yield Case("cumprod", "1000 steps", "x.cumprod(0)", alphas, terms=1000, numpy="x.cumprod()")
    # On MPS these shuffle values between lanes in a way that only Apple's own GPUs can.
    for dim, along in ((-1, "rows"), (0, "columns")):
        for op in ("cummax", "cummin"):
            code, numpy = f"tuple(torch.{op}(x, {dim}))", f"np.{op[3:]}imum.accumulate(x, {dim})"
            ties = ("bfloat16", "expanded")
            case = Case(
                op, f"31x65 along {along}", code, unequal, terms=0, numpy=numpy, without=ties
            )
            yield from replace(case, only_a_size=dim == 0).across()
        code, numpy = f"torch.logcumsumexp(x, {dim})", f"np.logaddexp.accumulate(x, {dim})"
        case = Case("logcumsumexp", f"9x65 along {along}", code, {"x": normal(9, 65)}, terms=65)
        yield from replace(case, numpy=numpy, slack=2, only_a_size=dim == 0).across()


def normalisations() -> Iterator[Case]:
    for n in WIDTHS:
        rows = {"x": normal(9, n)}
        affine = {**rows, "w": positive(n), "b": normal(n)}
        for op, code, inputs, numpy in (
            ("softmax", "F.softmax(x, -1)", rows, _SOFTMAX),
            ("layer_norm", f"F.layer_norm(x, [{n}], w, b)", affine, f"{_STANDARD} * w + b"),
        ):
            case = Case(op, f"9x{n}", code, inputs, backward=True, terms=n, numpy=numpy)
            yield from _of_width(n, case).across(layouts=BOTH_LAYOUTS)
    # MPS has one kernel for rows of up to 4,096 values and one for longer. Both assume 32 lanes.
    for n in (33, 64, 1024, 4096, 8193):
        inputs, code = {"x": normal(3, n), "w": positive(n)}, f"F.rms_norm(x, [{n}], w, 1e-5)"
        numpy = "x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * w"
        case = Case("rms_norm", f"3x{n}", code, inputs, backward=True, terms=n, numpy=numpy)
        yield from _of_width(n, case).across()
    images = {"x": normal(3, 64, 7, 9)}
    affine = {**images, "w": positive(64), "b": normal(64)}
    for op, shape, code, inputs in (
        ("softmax", "over channels", "F.softmax(x, 1)", images),
        ("softmax", "of large logits", "F.softmax(x, 1)", {"x": f"{normal(9, 33, scale=3)} + 128"}),
        ("log_softmax", "over channels", "F.log_softmax(x, 1)", images),
        ("batch_norm", "training", "F.batch_norm(x, None, None, w, b, True)", affine),
        ("batch_norm", "not affine", "F.batch_norm(x, None, None, training=True)", images),
        ("layer_norm", "over images", "F.layer_norm(x, [7, 9])", images),
        ("group_norm", "32 groups", "F.group_norm(x, 32, w, b)", affine),
        ("instance_norm", "3x64x7x9", "F.instance_norm(x, weight=w, bias=b)", affine),
        ("normalize", "3x64x7x9", "F.normalize(x, dim=1)", images),
        ("rms_norm", "by hand", "x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-5)", images),
    ):
        case = Case(op, shape, code, inputs, backward=True, terms=189)
        yield from case.across(layouts=BOTH_LAYOUTS)
    running = {**affine, "mean": normal(64), "var": positive(64)}
    for shape, code in (
        ("evaluation", "F.batch_norm(x, mean, var, w, b)"),
        ("running statistics", "F.batch_norm(x, mean, var, w, b, True), mean, var"),
    ):
        # cuDNN does not update strided statistics, which no layer has.
        without = ("strided",) * (shape == "running statistics")
        yield from Case("batch_norm", shape, code, running, terms=189, without=without).across()


def attention() -> Iterator[Case]:
    by_hand = (
        "scores = (q @ k.transpose(-1, -2) / 4).masked_fill(~keep, float('-inf'))\n"
        "F.softmax(scores, -1) @ v"
    )
    fused = "F.scaled_dot_product_attention(q, k, v, keep)"
    for n in WIDTHS:
        inputs = {"q": normal(1, 2, 17, 16), "k": normal(1, 2, n, 16), "v": normal(1, 2, n, 16)}
        # Whole lanes of a row are masked, but never the whole row.
        keep = {"keep": f"torch.arange({n}) < torch.linspace({n // 4}, {n}, 17)[:, None]"}
        for op, code in (("attention", by_hand), ("scaled_dot_product_attention", fused)):
            case = Case(op, f"{n} masked keys", code, inputs, keep, backward=True, terms=n, slack=4)
            yield from _of_width(n, case, "bfloat16").across(layouts=BOTH_LAYOUTS)
    # Decoding takes few queries at a time, and has kernels of its own for the usual head sizes.
    for queries, head in ((1, 64), (4, 64), (8, 96), (4, 128), (33, 40)):
        inputs = {name: normal(2, 3, n, head) for name, n in zip("qkv", (queries, 33, 33))}
        op, shape = "scaled_dot_product_attention", f"{queries} by 33, heads of {head}"
        case = Case(op, shape, f"F.{op}(q, k, v)", inputs, backward=True, terms=head, slack=4)
        # cuDNN takes seconds to compile each kernel.
        case = case if (queries, head) == (4, 64) else replace(case, without=("bfloat16",))
        yield from case.across()
    yield from Case(
        "multi_head_attention",
        "fused",  # What nn.MultiheadAttention calls in evaluation.
        "torch._native_multi_head_attention(x, x, x, 32, 2, w, b, w[:32], b[:32])[0]",
        {"x": normal(2, 17, 32), "w": weights(96, 32), "b": normal(96)},
        terms=32,
        slack=4,
        without=LAYOUTS,  # On CUDA it takes its bias's alignment for granted.
    ).across()
    for queries, keys, causal in ((65, 65, True), (1, 1024, False), (256, 77, False)):
        yield from Case(
            "scaled_dot_product_attention",
            f"{queries} by {keys}" + " causal" * causal,
            "q, k, v = [t.transpose(1, 2) for t in (q, k, v)]\n"
            f"F.scaled_dot_product_attention(q, k, v, is_causal={causal})",
            {name: normal(2, n, 2, 64) for name, n in (("q", queries), ("k", keys), ("v", keys))},
            backward=True,
            terms=max(queries, keys),
            slack=4,
            without=("bfloat16",) * (not causal),
            only_a_size=True,
        ).across()


def _of_width(width: int, case: Case, *without: str) -> Case:
    return case if width == 33 else replace(case, only_a_size=True, without=without)
