"""Ops that move values or name their places. Nothing is rounded, so results must be equal."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from ..case import ANY_LAYOUT, BOTH_LAYOUTS, FLOATS, Case, distinct, integers, normal

_ORDERED_TYPES = (*FLOATS, "int32", "int64")


def transfers() -> Iterator[Case]:
    for count in (1, 33, 1_000_003):
        yield from Case(
            "copy",
            f"{count} values",
            "x.clone()",
            {"x": normal(count)},
            terms=0,
            required=True,
            only_a_size=True,
        ).across()
    values = {"x": integers(100, 7, 33)}
    yield from Case("copy", "7x33", "x.clone()", values, terms=0, numpy="x").across(
        ("int64", "int32", "int16", "uint8"), ANY_LAYOUT
    )
    yield from Case("cast", "to int32", "x.int()", {"x": normal(7, 33, scale=50)}, terms=0).across()
    yield from Case("cast", "to float", "x.float()", values, terms=0).across(("int64", "uint8"))


def orderings() -> Iterator[Case]:
    for shape in ((3,), (3, 3), (10, 2), (4, 65), (2, 1024)):
        size = "x".join(map(str, shape))
        # Doubled, so that integers keep them apart too.
        inputs = {"x": distinct(*shape, scale=2)}
        ops = [
            ("argmax", "torch.argmax(x, -1)", "x.argmax(-1)"),
            ("argmin", "torch.argmin(x, -1)", "x.argmin(-1)"),
        ]
        if shape in ((10, 2), (4, 65)):
            ops += [("max", "torch.max(x, -1)", "x.max(-1)")]
        if shape[-1] > 30:
            ops += [
                ("topk", "torch.topk(x, 30)", "-np.sort(-x)[:, :30]"),
                ("sort", "torch.sort(x)", "np.sort(x)"),
            ]
        ties = ("bfloat16",) * (shape[-1] > 256)
        for op, code, numpy in ops:
            case = Case(op, size, code, inputs, terms=0, numpy=numpy, without=ties)
            case = replace(case, only_a_size=shape != (4, 65))
            yield from case.across(_ORDERED_TYPES)
    for op, shape_name, code, numpy in (
        ("argmax", "of all", "torch.argmax(x)", "x.argmax()"),
        ("argmax", "by column", "torch.argmax(x, 0)", "x.argmax(0)"),
        ("min", "by column", "torch.min(x, 0)", "x.min(0)"),
    ):
        inputs, ties = {"x": distinct(31, 33)}, ("bfloat16", "expanded")
        case = Case(op, shape_name, code, inputs, terms=0, numpy=numpy, without=ties)
        yield from case.across(layouts=BOTH_LAYOUTS)
    for width in (10, 1024, 50257):
        yield Case(
            "multinomial",
            f"one-hot of {width}",
            "torch.multinomial(x, 1)",
            {"x": f"F.one_hot({integers(width, 4)}, {width})"},
            terms=0,
            numpy="x.argmax(-1)[:, None]",
            only_a_size=True,
        )


def rearrangements() -> Iterator[Case]:
    matrix = {"x": normal(33, 65)}
    rows = {"i": integers(33, 50)}
    for op, code, fixed in (
        ("embedding", "F.embedding(i, x)", rows),
        ("index_select", "torch.index_select(x, 0, i)", rows),
        ("index", "x[i, 1::2]", rows),
        ("gather", "torch.gather(x, 1, i)", {"i": integers(65, 33, 7)}),
        ("scatter_add", "torch.scatter_add(x, 1, i, x[:, :7])", {"i": integers(65, 33, 7)}),
        ("index_add", "x.index_add(0, i, x)", {"i": integers(33, 33)}),
        ("where", "torch.where(mask, x, -x)", {"mask": "torch.rand(33, 65) > 0.5"}),
        ("masked_fill", "x.masked_fill(mask, 2)", {"mask": "torch.rand(65) > 0.5"}),
        ("masked_select", "x[mask]", {"mask": "torch.rand(33, 65) > 0.5"}),
        ("cat", "torch.cat([x, x[:, 1:32], x], 1)", {}),
        ("chunk", "torch.stack(x.chunk(5, 1)[::-1])", {}),
        ("permute", "x.reshape(3, 11, 5, 13).permute(2, 0, 3, 1).reshape(15, -1)", {}),
        ("repeat", "x.repeat(2, 3)", {}),
        ("repeat_interleave", "x.repeat_interleave(2, 0)", {}),
        ("flip", "x.flip(0, 1)", {}),
        ("roll", "x.roll(3, 1)", {}),
        ("tril", "x.tril(1)", {}),
        ("triu", "x.triu(1)", {}),
        ("select", "x[3] * x[:, 5:6]", {}),
    ):
        # Their gradients add up repeated places, which does round.
        case = Case(op, "33x65", code, matrix, fixed, backward=True, terms=8)
        yield from case.across(layouts=BOTH_LAYOUTS)
    for op, shape, code in (
        ("clamp_", "on a column", "x[:, 1].clamp_(-0.5, 0.5)\nx"),
        ("copy_", "into a slice", "x[1::2, 3:9] = x[0, 10:16].clone()\nx"),
        ("fill_", "a slice", "x[:, ::3] = 7\nx"),
        ("index_put_", "by mask", "x[x > 0.5] = 0\nx"),
    ):
        yield from Case(op, shape, code, matrix, terms=0, without=("expanded",)).across()
    numpy = "np.argwhere(x > 1)"
    yield from Case(
        "nonzero", "33x65", "torch.nonzero(x > 1)", matrix, terms=0, numpy=numpy
    ).across()
    # Each place is written once, or the winner would be the device's choice.
    order = {"i": "torch.randperm(65).repeat(33, 1)"}
    for op, code, numpy in (
        ("scatter", "x.scatter(1, i, x), x.scatter(1, i[:, :9], 2)", "x[:, i[0].argsort()]"),
        ("index_put", "x.T.index_put([i[0]], x.T)", "x.T[i[0].argsort()]"),
    ):
        yield from Case(op, "a shuffle", code, matrix, order, terms=0, numpy=numpy).across()
