"""Ops written with other ops, so that the work stays on the device.

Each takes the arguments of its schema. `verify` also tries them in place of the calls of the same
name in a failed case, and then shows their source and their docstring as advice.
"""

from __future__ import annotations

import math
from typing import Any

import torch


def linear(x: Any, weight: Any, bias: Any = None) -> Any:
    """Replace F.linear by torch.mm with a contiguous transposed weight."""
    out = torch.mm(_rows(x), _rows(weight).t().contiguous())
    out = out.reshape([*x.shape[:-1], *weight.shape[:-1]])
    return out if bias is None else out + bias


def linear_backward(x: Any, gradient: Any, weight: Any, wanted: list[bool]) -> Any:
    rows = gradient.reshape(_rows(x).size(0), _rows(weight).size(0))
    return (
        torch.mm(rows, _rows(weight)).reshape(x.shape) if wanted[0] else None,
        torch.mm(rows.t().contiguous(), _rows(x)).reshape(weight.shape) if wanted[1] else None,
        rows.sum(0) if wanted[2] else None,
    )


def mm(left: Any, right: Any) -> Any:
    """Replace torch.mm by torch.bmm with a batch of one."""
    return torch.bmm(left[None], right[None])[0]


def bmm(left: Any, right: Any) -> Any:
    """Replace torch.bmm by one torch.mm for each batch."""
    return torch.stack([torch.mm(*pair) for pair in zip(left, right)])


def mv(matrix: Any, vector: Any) -> Any:
    """Replace torch.mv by torch.mm with one column."""
    return torch.mm(matrix, vector[:, None])[:, 0]


def addmm(bias: Any, left: Any, right: Any, beta: Any = 1, alpha: Any = 1) -> Any:
    """Replace torch.addmm by a product and a sum."""
    return _scaled_sum(bias, torch.mm(left, right), beta, alpha)


def baddbmm(bias: Any, left: Any, right: Any, beta: Any = 1, alpha: Any = 1) -> Any:
    """Replace torch.baddbmm by a product and a sum."""
    return _scaled_sum(bias, torch.bmm(left, right), beta, alpha)


def argmax(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """Replace argmax by the indices that max returns."""
    return _indices(torch.max, x, dim, keepdim)


def argmin(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """Replace argmin by the indices that min returns."""
    return _indices(torch.min, x, dim, keepdim)


def max_pool2d_backward(
    gradient: Any,
    x: Any,
    kernel: Any,
    stride: Any = (),
    pad: Any = 0,
    gap: Any = 1,
    ceil: Any = False,
) -> Any:
    window = (kernel, stride, pad, gap, ceil)
    _, indices = torch.ops.aten.max_pool2d_with_indices(x, *window)
    return torch.ops.aten.max_pool2d_with_indices_backward(gradient, x, *window, indices)


def layer_norm(
    x: Any, shape: list[int], weight: Any = None, bias: Any = None, eps: float = 1e-5, *_: Any
) -> Any:
    """Replace F.layer_norm by means and products."""
    out = _standardised(x, list(range(-len(shape), 0)), eps)
    out = out if weight is None else out * weight
    return (out if bias is None else out + bias).to(x.dtype)


def group_norm(
    x: Any, groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5, *_: Any
) -> Any:
    """Replace F.group_norm by means and products."""
    out = _standardised(x.reshape(x.size(0), groups, -1), [-1], eps).reshape(x.shape)
    by_channel = [-1] + [1] * (x.dim() - 2)
    out = out if weight is None else out * weight.reshape(by_channel)
    return (out if bias is None else out + bias.reshape(by_channel)).to(x.dtype)


def scaled_dot_product_attention(
    query: Any,
    key: Any,
    value: Any,
    mask: Any = None,
    dropout: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """Replace fused attention by two products and a softmax."""
    if enable_gqa:
        key, value = (t.repeat_interleave(query.size(-3) // t.size(-3), -3) for t in (key, value))
    scale = query.size(-1) ** -0.5 if scale is None else scale
    scores = _at_least_float32(query) @ _at_least_float32(key).transpose(-1, -2) * scale
    if is_causal:
        mask = torch.ones(scores.shape[-2:], dtype=torch.bool, device=query.device).tril()
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf) if mask.dtype == torch.bool else scores + mask
    # A query with no key to attend to gives zeros, not NaN.
    idle = (scores == -math.inf).all(-1, keepdim=True)
    weights = scores.masked_fill(idle, 0).softmax(-1).masked_fill(idle, 0)
    return torch.dropout(weights, dropout, True).to(value.dtype) @ value


def _rows(x: Any) -> Any:
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def _scaled_sum(bias: Any, product: Any, beta: Any, alpha: Any) -> Any:
    if not (product.is_floating_point() or product.is_complex()):
        alpha, beta = int(alpha), int(beta)
    product = product if alpha == 1 else product * alpha
    return product if beta == 0 else product.add_(bias, alpha=beta)  # 0 ignores even NaN.


def _indices(extreme: Any, x: Any, dim: int | None, keepdim: bool) -> Any:
    if dim is None:
        return extreme(x.flatten(), 0).indices.reshape([1] * x.dim() * keepdim)
    return extreme(x, dim, keepdim).indices


def _at_least_float32(x: Any) -> Any:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _standardised(x: Any, dims: list[int], eps: float) -> Any:
    x = _at_least_float32(x)
    centred = x - x.mean(dims, keepdim=True)
    return centred * torch.rsqrt((centred * centred).mean(dims, keepdim=True) + eps)


EQUIVALENTS: dict[str, Any] = {
    f"aten::{function.__name__}": function
    for function in (
        *(linear, linear_backward, mm, bmm, mv, addmm, baddbmm, argmax, argmin),
        *(max_pool2d_backward, layer_norm, group_norm, scaled_dot_product_attention),
    )
}
