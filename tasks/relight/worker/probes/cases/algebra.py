"""Matrix products, where AMD GPUs are known to go wrong, and LAPACK."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import Iterator

from ..case import ANY_LAYOUT, LAYOUTS, Case, normal


def products() -> Iterator[Case]:
    for batch, features, bias in product((1, 2, 8, 64), (255, 256, 320, 1280), (False, True)):
        outputs = 1280 if (batch, features) == (1, 320) else 96
        case = _linear((batch, features), outputs, bias, backward=False)
        yield from replace(case, only_a_size=True).across()
    for shape in ((1, 320), (2, 256), (33, 65), (2, 7, 320)):
        yield from _linear(shape, 65, True, backward=True).across(layouts=ANY_LAYOUT)
    yield from Case(
        "linear",
        "stride 0",
        "F.linear(x.expand(8, 320), w)",
        {"x": normal(1, 320), "w": normal(64, 320)},
        backward=True,
        terms=320,
    ).across()
    yield from Case(
        "linear",
        "summed",  # The gradient that comes back from a sum is expanded.
        "F.linear(x, w).sum(0)",
        {"x": normal(8, 7, 320), "w": normal(64, 320)},
        backward=True,
        terms=320,
    ).across()
    sizes = []
    for n in (255, 256, 320, 1280):
        sizes += [
            _product("mv", "torch.mv(w, x)", "w @ x", (n,), (96, n), n),
            _product("matmul", "x @ w.T", "x @ w.T", (2, n), (96, n), n),
            _product("mm", "torch.mm(x, w)", "x @ w", (2, n), (n, 96), n),
        ]
    for rows, n, columns in ((2, 8, 32769), (2, 32769, 4), (257, 257, 257)):
        terms = max(n, columns)
        sizes += [_product("mm", "torch.mm(x, w)", "x @ w", (rows, n), (n, columns), terms)]
    for case in sizes:
        yield from replace(case, only_a_size=True).across()
    for op, code, left, right in (
        ("mm", "torch.mm(x, w)", (31, 33), (33, 65)),
        ("mv", "torch.mv(x, w)", (31, 33), (33,)),
        ("bmm", "torch.bmm(x, w)", (3, 31, 33), (3, 33, 65)),
        ("matmul", "x @ w", (2, 1, 31, 33), (3, 33, 65)),
        ("einsum", "torch.einsum('bid,bdj->bij', x, w)", (3, 31, 33), (3, 33, 65)),
    ):
        yield from _product(op, code, "x @ w", left, right, 195).across(layouts=ANY_LAYOUT)
    for op, batches in (("addmm", ()), ("baddbmm", (3,))):
        yield from Case(
            op,
            "alpha and beta",
            f"torch.{op}(b, x, w, beta=0.5, alpha=2)",
            {"x": normal(*batches, 9, 64), "w": normal(*batches, 64, 33), "b": normal(9, 33)},
            backward=True,
            terms=64,
            numpy="0.5 * b + 2 * x @ w",
        ).across()
    square = {"x": normal(128, 128), "w": normal(128, 128)}
    yield Case("mm", "100 times", "torch.mm(x, w)", square, terms=128, repeat=100, without=LAYOUTS)


def matrix_kernels() -> Iterator[Case]:
    """On MPS these need SIMD-group matrices, which only Apple's own GPUs have."""
    # More than one block of 32 columns, or the kernel that updates the rest does not run.
    matrix = {"a": "torch.eye(97) * 4 + torch.randn(97, 97) * 0.1"}
    code, numpy = "torch.linalg.cholesky(a @ a.T)", "np.linalg.cholesky(a @ a.T)"
    yield Case("cholesky", "97x97", code, matrix, terms=97, slack=8, numpy=numpy, without=LAYOUTS)
    for rows in (1, 64):  # Each has a kernel of its own.
        yield from Case(
            "_weight_int8pack_mm",
            f"{rows}x64 to 96",
            # The op has no float64.
            "by_hand = x @ w.to(x.dtype).T * scales\n"
            "by_hand if x.dtype == torch.float64 else torch._weight_int8pack_mm(x, w, scales)",
            {"x": normal(rows, 64), "scales": normal(96, scale=0.1)},
            {"w": "torch.randint(-9, 10, [96, 64], dtype=torch.int8)"},
            terms=64,
            without=LAYOUTS,
        ).across()


def factorisations() -> Iterator[Case]:
    """LAPACK on the CPU. Each result is unique, and the matrix is well conditioned."""
    inputs = {"a": "torch.eye(33) * 4 + torch.randn(33, 33) * 0.2", "b": normal(33, 5)}
    for op, expression in (
        ("solve", "linalg.solve(a, b)"),
        ("inv", "linalg.inv(a)"),
        ("cholesky", "linalg.cholesky(a @ a.T)"),
        ("eigvalsh", "linalg.eigvalsh(a + a.T)"),
        ("svd", "linalg.svd(a)[1]"),
        ("slogdet", "linalg.slogdet(a)[1]"),
        ("qr", "linalg.qr(a)[1].__abs__()"),
    ):
        code, numpy = f"torch.{expression}", f"np.{expression}"
        yield Case(f"linalg.{op}", "33x33", code, inputs, terms=33, slack=8, numpy=numpy)


def _linear(shape: tuple[int, ...], outputs: int, bias: bool, *, backward: bool) -> Case:
    inputs = {"x": normal(*shape), "w": normal(outputs, shape[-1])}
    return Case(
        "linear",
        f"{_size(shape)} to {outputs}" + " with bias" * bias,
        "F.linear(x, w, b)" if bias else "F.linear(x, w)",
        {**inputs, "b": normal(outputs)} if bias else inputs,
        backward=backward,
        terms=shape[-1],
        numpy="x @ w.T" + " + b" * bias,
        required=True,
    )


def _product(
    op: str, code: str, numpy: str, left: tuple[int, ...], right: tuple[int, ...], terms: int
) -> Case:
    shape = f"{_size(left)} by {_size(right)}"
    inputs = {"x": normal(*left), "w": normal(*right)}
    return Case(op, shape, code, inputs, backward=True, terms=terms, numpy=numpy)


def _size(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))
