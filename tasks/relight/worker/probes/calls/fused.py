"""Kernels that only one device has, or whose saved statistics mean something else on each.

MPS saves a variance where the CPU saves 1/std. So these are judged, and mended, as the public
op that they implement, with both its passes.
"""

from __future__ import annotations

import re
from typing import Any

import torch

from ...mends.operators import Arguments, Operator, operator_of
from .call import Call, copied

_PUBLIC = {
    r"_scaled_dot_product_\w+": "scaled_dot_product_attention",
    r"(native|cudnn)_batch_norm(_backward)?": "batch_norm",
    r"native_layer_norm(_backward)?": "layer_norm",
    r"native_group_norm(_backward)?": "group_norm",
    r"_fused_rms_norm(_backward)?": "rms_norm",
    r"_?lstm_mps\w*|mkldnn_rnn_layer\w*|_cudnn_rnn\w*|_thnn_fused_lstm\w+": "lstm",
    r"_thnn_fused_gru\w+": "gru",
    r"log_sigmoid_(for|back)ward": "log_sigmoid",
    r"_embedding_bag\w*": "embedding_bag",
    r"(_cudnn)?_ctc_loss\w*": "ctc_loss",
    r"cudnn_grid_sampler\w*": "grid_sampler",
}
PUBLIC_OPS = sorted({f"aten::{name}" for name in _PUBLIC.values()})
_SPELLINGS = {
    "attn_bias": "attn_mask",
    "epsilon": "eps",
    "exponential_average_factor": "momentum",
    "train": "training",
    "group": "num_groups",
    "grad_out_": "grad_output",
    "grad_out": "grad_output",
}
_VARIABLES = {
    "scaled_dot_product_attention": ("query", "key", "value"),
    "batch_norm": ("input", "weight", "bias"),
    "layer_norm": ("input", "weight", "bias"),
    "group_norm": ("input", "weight", "bias"),
    "rms_norm": ("input", "weight"),
    "linear": ("input", "weight", "bias"),
    "max_pool2d": ("self",),
}
_MPS_BACKWARD = {"aten::linear_backward": "linear", "aten::max_pool2d_backward": "max_pool2d"}
_eps_by_address: dict[int, float | None] = {}


def mended_as(op: Operator) -> str:
    """The family that a mend for this kernel would cover."""
    stem = op.family.replace("aten::", "")
    public = (name for pattern, name in _PUBLIC.items() if re.fullmatch(pattern, stem))
    return next((f"aten::{name}" for name in public), op.family)


def remember(op: Operator, arguments: Arguments, result: Any) -> None:
    """Keep a normalisation's eps, which its backward kernel is not told."""
    if op.family in ("aten::native_layer_norm", "aten::native_group_norm", "aten::_fused_rms_norm"):
        if len(_eps_by_address) > 100_000:
            _eps_by_address.clear()
        _eps_by_address[result[-1].data_ptr()] = arguments.get("eps")


def as_public(op: Operator, arguments: Arguments) -> Call | None:
    """The call by which this one is judged. None where it cannot be told from the arguments."""
    name = _MPS_BACKWARD.get(op.family) or mended_as(op).replace("aten::", "")
    if op.family not in _MPS_BACKWARD and mended_as(op) == op.family:
        return Call(op, copied(arguments))
    given = {_SPELLINGS.get(each, each): value for each, value in arguments.items()}
    if name not in _VARIABLES or op.outs or given.get("dropout_p"):
        return None
    upstream = given.get("grad_output")
    if "backward" in op.family and upstream is None:
        return None
    if name == "batch_norm":
        given = {"training": True, "momentum": 0.0, "cudnn_enabled": True, **given}
    elif name == "linear":
        given["input"] = given["self"]
    elif "query" in given and given["query"].dim() > 3:
        given["enable_gqa"] = given["query"].size(-3) != given["key"].size(-3)
    elif "rstd" in given:
        given["eps"] = _eps_by_address.get(given["rstd"].data_ptr(), 1e-5)
    if upstream is not None and "bias" not in given and "weight" in given:
        weight = given["weight"]
        given["bias"] = None if weight is None else weight.new_zeros(len(weight))
    public = operator_of(getattr(torch.ops.aten, name).default)
    variables = [each for each in _VARIABLES[name] if given.get(each) is not None]
    return Call(
        public,
        copied({each: given[each] for each in public.names if each in given}),
        copied(upstream),
        tuple(variables) if upstream is not None else (),
    )


def aligned(call: Call, op: Operator, results: list[Any]) -> list[Any]:
    """A kernel's results, as those of the call by which it is judged."""
    if call.op is op:
        return results
    if not call.upstream:
        return results[:1]
    by_name = dict(zip(_VARIABLES[call.op.family.replace("aten::", "")], results))
    return [by_name[name] for name in call.variables]
