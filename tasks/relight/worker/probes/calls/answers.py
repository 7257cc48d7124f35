"""Ops with several right answers: checking that one is valid, and keeping what all have in common.

Tied values may be sorted in any order, colliding writes may have any winner, and a matrix's
factors may have any signs.
"""

from __future__ import annotations

import re
from typing import Any, Callable

import torch

from ...mends.operators import Arguments, Operator

_UNDEFINED = re.compile(
    # Memory that is not initialised, or is addressed by its strides.
    r"\w*empty\w*|resize\w*|set|as_strided\w*|_reshape_alias\w*|_resize_output|record_stream"
    r"|is_\w+|_has_\w+|sym_\w+|_?pin_memory|_use_cudnn\w+|_fused_sdp_choice|_cudnn_init\w+"
    r"|view_copy|_assert\w+|_linalg_check_errors|_efficientzerotensor|_to_sparse\w*|_sparse\w+"
    # Factors in a packed form that only the same library can read.
    r"|linalg_ldl_factor\w*|geqrf|_convert_weight_to_int4pack|_weight_int4pack_mm"
)
_WELL_CONDITIONED = 1e3


class InvalidAnswer(Exception):
    """A result that is not among the right answers."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(problem)
        self.index = index


def is_defined(op: Operator) -> bool:
    """Whether the op's results depend on its arguments alone."""
    return not (op.random or _UNDEFINED.fullmatch(op.family.partition("::")[2]))


def comparable(op: Operator, given: Arguments, results: list[Any]) -> list[Any]:
    """Turn the results into values that every right answer shares. Raises InvalidAnswer."""
    stem = op.family.partition("::")[2]
    for pattern, reduce in _REDUCERS.items():
        if re.fullmatch(pattern, stem):
            returned = len(op.overload._schema.returns)
            return reduce(stem, given, results[:returned])
    return results


def _first_only(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    """The others are saved for the backward pass, in whatever form suits the device."""
    return results[:1]


def _pointed_to(source: Any, dim: int, indices: Any, result: int) -> Any:
    """The values at the indices, which may have lost the axis that they run along."""
    source = source.reshape(1) if source.dim() == 0 else source
    kept = indices if indices.dim() == source.dim() else indices.unsqueeze(dim)
    if ((kept < 0) | (kept >= source.size(dim))).any():
        raise InvalidAnswer(result, "has an index that is out of range")
    return source.gather(dim, kept).reshape(indices.shape)


def _same(left: Any, right: Any) -> Any:
    return (left == right) | (left.isnan() & right.isnan())


def _ranked(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    if len(results) == 1 or given.get("stable"):
        return results
    values, indices = results
    source, dim = given["self"], given.get("dim", -1)
    if not _same(_pointed_to(source, dim, indices, 1), values).all():
        raise InvalidAnswer(1, "has an index that does not point to its value")
    if (
        stem in ("sort", "topk")
        and source.dim()
        and (indices.sort(dim)[0].diff(dim=dim) == 0).any()
    ):
        raise InvalidAnswer(1, "has an index twice")
    if stem == "mode" and source.dim():  # Any of the most frequent values will do.
        return [_same(source, values if given.get("keepdim") else values.unsqueeze(dim)).sum(dim)]
    return [values if given.get("sorted", True) else values.sort(dim)[0]]


def _position(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    if given.get("dim") is None:
        found = _pointed_to(given["self"].flatten(), 0, results[0].flatten(), 0)
        return [found.reshape(results[0].shape)]
    return [_pointed_to(given["self"], given["dim"], results[0], 0)]


def _pooled(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    if len(results) == 2:
        first = -int(re.findall(r"\d", stem)[0])
        source, values, indices = (each.flatten(first) for each in (given["self"], *results))
        if not _same(_pointed_to(source, -1, indices, 1), values).all():
            raise InvalidAnswer(1, "has an index that does not point to its value")
    return results[:1]


def _unique(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    values = results[0]
    inverse = results[1] if given.get("return_inverse") else None
    counts = results[2] if given.get("return_counts") else None
    if stem not in ("_unique", "_unique2") or given.get("sorted", True):
        return [values, inverse, counts]
    order = values.argsort()
    return [
        values[order],
        None if inverse is None else _pointed_to(values, 0, inverse.flatten(), 1),
        None if counts is None else counts[order],
    ]


def _scattered(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    """Where several values go to one place, any one of them may stay."""
    if given.get("accumulate") or given.get("reduce") or "value" in given:
        return results
    (result,) = results
    places = torch.arange(result.numel()).reshape(result.shape)
    if stem == "scatter":
        targets = places.gather(given["dim"], given["index"].long())
        written = torch.atleast_1d(given["src"])[tuple(map(slice, targets.shape))]
    elif stem == "index_copy":
        targets, written = places.index_select(given["dim"], given["index"]), given["source"]
    elif stem == "put":
        targets, written = places.take(given["index"]), given["source"]
    elif "unpool" in stem:
        first = -int(re.findall(r"\d", stem)[0])
        targets = places.flatten(first).gather(-1, given["indices"].flatten(first))
        written = given["self"]
    else:
        targets, written = torch.ops.aten.index(places, given["indices"]), given["values"]
        written = written.reshape(written.shape[max(written.dim() - targets.dim(), 0) :])
        written = written.expand(targets.shape)
    if not targets.numel():
        return results
    targets, flat = targets.flatten(), result.flatten().clone()
    contested = targets.bincount(minlength=len(flat)) > 1
    won = targets[_same(flat[targets], written.flatten()[: len(targets)])]
    if (contested & (won.bincount(minlength=len(flat)) == 0)).any():
        raise InvalidAnswer(0, "holds none of the values that were written to one place")
    return [flat.masked_fill(contested, 0).reshape(result.shape)]


def _distances(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    """These come from |x|² + |y|² - 2xy, so a distance near zero has only half its digits."""
    if given.get("p", 2) != 2:
        return results
    rows, columns = (given[name].double().square().sum(-1) for name in ("x1", "x2"))
    return [results[0].double().square() + rows[..., :, None] + columns[..., None, :]]


def _exact(tensor: Any) -> Any:
    return tensor.to(torch.promote_types(tensor.dtype, torch.float64))


def _gram(columns: Any) -> Any:
    return _exact(columns).mH @ _exact(columns)


def _factors(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    """Multiply the factors together again, and check those that must be orthonormal."""
    matrix = given["A" if "A" in given else "self"]
    if not matrix.isfinite().all():
        return []
    if stem == "_linalg_svd":
        u, values, vh = map(_exact, results)
        if not given.get("compute_uv", True):
            return [None, values]
        rank = values.size(-1)
        product = u[..., :rank] * values[..., None, :] @ vh[..., :rank, :]
        return [product, values, torch.cat([_gram(u).flatten(), _gram(vh.mH).flatten()])]
    if stem == "_linalg_eigh":
        values, vectors = map(_exact, results)
        if not given.get("compute_v", True):
            return [values]
        return [values, torch.stack([vectors * values[..., None, :] @ vectors.mH, _gram(vectors)])]
    if stem == "linalg_eig":
        values, vectors = map(_exact, results)
        residual = matrix.to(vectors.dtype) @ vectors - vectors * values[..., None, :]
        return [None, torch.cat([(residual + matrix).flatten(), vectors.norm(dim=-2).flatten()])]
    if stem == "linalg_qr":
        q, r = map(_exact, results)
        if given.get("mode") == "r":
            return [None, _gram(r.triu())]
        return [_gram(q), q @ r.triu()]
    if not given.get("pivot", True):
        return []
    if stem == "linalg_lu_factor_ex":
        packed, pivots, _ = results
        if ((pivots < 1) | (pivots > packed.size(-2))).any():
            raise InvalidAnswer(1, "has a pivot that is out of range")
        results = torch.lu_unpack(packed, pivots)
    permutation, lower, upper = map(_exact, results)
    return [permutation.to(lower.dtype) @ lower @ upper]


def _if_well_conditioned(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    """Of a matrix that is nearly singular, each algorithm gives its own answer."""
    matrix = _exact(given["A" if "A" in given else "self"])
    if not matrix.numel() or not matrix.isfinite().all():
        return []
    if not (torch.linalg.cond(matrix) < _WELL_CONDITIONED).all():
        return []
    return results[: 2 if stem == "_linalg_slogdet" else 1]


def _eigenvalues(stem: str, given: Arguments, results: list[Any]) -> list[Any]:
    values = _exact(results[0])
    return [torch.stack([values.real.sort()[0], values.imag.sort()[0]])]


_REDUCERS: dict[str, Callable[[str, Arguments, list[Any]], list[Any]]] = {
    r"sort|topk|max|min|kthvalue|(nan)?median|mode|cum(max|min)": _ranked,
    r"arg(max|min)": _position,
    r"\w*max_pool\dd(_with_indices)?": _pooled,
    r"_?unique\w*": _unique,
    r"scatter|_?(unsafe_)?index_put(_impl)?|index_copy|put|max_unpool\dd": _scattered,
    r"_euclidean_dist|_cdist_forward": _distances,
    r"_linalg_(svd|eigh)|linalg_(eig|qr|lu|lu_factor_ex)": _factors,
    r"_?linalg_eigvals": _eigenvalues,
    r"_linalg_(det|slogdet|solve_ex)|linalg_(lstsq|pinv|inv_ex|cholesky_ex)": _if_well_conditioned,
    r"\w+_forward|_weight_norm_interface|(?!\w*backward)\w*batch_norm\w*": _first_only,
}
