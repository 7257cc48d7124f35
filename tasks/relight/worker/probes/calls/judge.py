"""Whether the results of any call are right, by the CPU's in float64."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Callable

import torch

from ...mends.operators import Arguments, Operator, leaves, mapped, tensors
from ...mends.routes import BOUND_TO_A_TYPE, DOUBLES, widened
from ..case import tolerance
from ..compare import difference
from .call import Call

_NO_ONE_ANSWER = re.compile(
    # Memory that is not initialised, or is addressed by its strides.
    r"\w*empty\w*|resize\w*|set|as_strided\w*|_reshape_alias\w*|_resize_output|record_stream"
    r"|is_\w+|_has_\w+|sym_\w+|_?pin_memory|_use_cudnn\w+|_fused_sdp_choice|_cudnn_init\w+"
    r"|view_copy|_assert\w+|_linalg_check_errors|_efficientzerotensor|_to_sparse\w*|_sparse\w+"
    # Factors that are right in any order, or with either sign.
    r"|_?linalg_(svd|eig\w*|qr|lstsq|lu\w*|ldl\w+|pinv|det|slogdet|solve_ex)|geqrf"
)
_ONLY_THE_FIRST = re.compile(r"\w+_forward|_weight_norm_interface|\w*batch_norm\w*")
"""The others are saved for the backward pass, in whatever form suits the device."""
_MAY_TIE = re.compile(r"sort|topk|max|min|kthvalue|(nan)?median|mode|cum(max|min)|arg(max|min)")
_SCATTERS = re.compile(r"scatter|_?(unsafe_)?index_put(_impl)?|index_copy|put|max_unpool\dd")
_DRAWS = 3


@dataclass(frozen=True)
class Wrong:
    detail: str
    index: int
    """Of the result."""
    tolerance: float


def has_one_answer(op: Operator) -> bool:
    random = torch.Tag.nondeterministic_seeded in op.overload.tags and "dropout_p" not in op.names
    return not (random or _NO_ONE_ANSWER.fullmatch(op.family.partition("::")[2]))


def results_of(op: Operator, arguments: Arguments, returned: Any) -> list[Any]:
    return list(leaves([returned, *(arguments[name] for name in op.written if name in arguments)]))


def on_cpu(call: Call, change: Callable[[Any], Any], wider: dict[Any, Any]) -> list[Any]:
    def place(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            value = value.to(wider.get(value.dtype, value.dtype), copy=True)
        return torch.device("cpu") if isinstance(value, torch.device) else change(value)

    arguments = mapped(place, widened(call.values, wider))
    if call.upstream is None:
        return results_of(call.op, arguments, call.op.dispatch(arguments))
    variables = [arguments[name].requires_grad_() for name in call.variables]
    out = call.op.dispatch(arguments)
    return list(torch.autograd.grad(out, variables, place(call.upstream.values)))


def judge(call: Call, got: list[Any], device: str) -> Wrong | None:
    """Raises if the CPU cannot make the call."""
    stem = call.op.family.partition("::")[2]
    wider = {} if call.op.family in BOUND_TO_A_TYPE else DOUBLES
    want = on_cpu(call, lambda value: value, wider)
    types = [each.dtype for each in tensors([call.values, got]) if each.is_floating_point()]
    coarsest = max(types, key=lambda each: torch.finfo(each).eps, default=torch.float32)
    limit = _tolerance(call, coarsest)
    if _ONLY_THE_FIRST.fullmatch(stem) and not call.upstream:
        got = got[:1]
    for index, pair in enumerate(zip(got, want)):
        if pair[0] is None or pair[1] is None:
            continue
        if "unique" in stem and index and 0 in (pair[0].numel(), pair[1].numel()):
            continue  # It was not asked for.
        found, wanted = (_comparable(call, stem, each) for each in pair)
        if _agree(found, wanted, limit) or (_SCATTERS.fullmatch(stem) and _collides(call)):
            continue
        if not _excused(call, stem, index, (found, wanted), coarsest, device):
            what = f"result {index}" if index else "the result"
            what = f"the gradient of {call.variables[index]}" if call.upstream else what
            found, wanted = _finite_part(found, wanted)
            return Wrong(f"{what} {difference(found, wanted)}", index, limit)
    return None


def _tolerance(call: Call, dtype: Any) -> float:
    if dtype in (torch.float16, torch.bfloat16):
        return tolerance(str(dtype).partition(".")[2], 64, 2)
    longest = max((each.numel() for each in tensors(call.values)), default=1)
    return tolerance("float32", longest or 1, 6)


def _comparable(call: Call, stem: str, result: Any) -> Any:
    if not isinstance(result, torch.Tensor):
        return torch.tensor(result, dtype=torch.complex128 if type(result) is complex else float)
    result = result.detach().resolve_conj()
    if result.dtype != torch.int64 or "self" not in call.arguments:
        return result
    # Of equal values any may be named, so it is the values at the indices that are compared.
    source, dim = call.values["self"], call.values.get("dim", None if "arg" in stem else -1)
    try:
        if "max_pool" in stem and "backward" not in stem:
            first = -int(re.findall(r"\d", stem)[0])
            return source.flatten(first).gather(-1, result.flatten(first)).double()
        if _MAY_TIE.fullmatch(stem) and source.dim() and source.is_floating_point():
            if dim is None:
                return source.flatten()[result].double()
            kept = result if result.dim() == source.dim() else result.unsqueeze(dim)
            return source.gather(dim, kept).double()
    except (IndexError, RuntimeError):
        pass  # Out of range, so it cannot agree.
    return result


def _finite_part(got: Any, want: Any) -> tuple[Any, Any]:
    """Both in float64, with zeros where the right answer is NaN, or an infinity that matches."""
    if got.is_complex() and want.is_complex():
        got, want = torch.view_as_real(got), torch.view_as_real(want)
    if got.shape != want.shape or not got.is_floating_point():
        return got.double(), want.double()
    # A mask's lowest number would drown the other values.
    huge = torch.finfo(got.dtype).max / 4
    got, want = got.double(), want.double()
    settled = want.isnan() | ((want.abs() > huge) & (got * want.sign() > huge))
    return got.masked_fill(settled, 0), want.masked_fill(settled, 0)


def _agree(got: Any, want: Any, limit: float, slack: Any = 0) -> bool:
    if got.shape != want.shape:
        return False
    if not (got.is_floating_point() or got.is_complex()):
        return bool((got == want).all())
    subnormal = torch.finfo(got.dtype).tiny * (2**-9 if got.dtype == torch.float16 else 1)
    got, want = _finite_part(got, want)
    allowed = limit * (want.abs() + want.square().mean().sqrt()) + subnormal + slack
    return bool((((got - want).abs() <= allowed) & want.isfinite()).all())


def _excused(
    call: Call, stem: str, index: int, pair: tuple[Any, Any], dtype: Any, device: str
) -> bool:
    """Whether rounding explains a difference, as where a sum cancels or a scalar is inexact."""
    got, want = pair
    limit = _tolerance(call, dtype)

    def again(change: Callable[[Any], Any], wider: dict[Any, Any] = DOUBLES) -> Any:
        try:
            return _comparable(call, stem, on_cpu(call, change, wider)[index])
        except Exception:
            return want

    def rounded(value: Any) -> Any:
        return torch.tensor(value, dtype=dtype).item() if isinstance(value, float) else value

    if _agree(got, again(rounded), limit):
        return True
    if device != "cpu" and _agree(got, again(lambda value: value, {}), limit):
        return True
    if got.shape != want.shape or not (got.is_floating_point() or got.is_complex()):
        return False
    # An op may be off by as much as the last digits of its inputs could change it.
    digit = torch.finfo(dtype).eps * (1 if torch.finfo(dtype).bits < 32 else 16)

    def shaken(seed: int, step: float) -> Any:
        generator = torch.Generator().manual_seed(seed)

        def shake(value: Any) -> Any:
            if not isinstance(value, torch.Tensor) or value.dtype not in DOUBLES.values():
                return value
            signs = torch.randint(2, value.shape, generator=generator).double() * 2 - 1
            return value * (1 + step * signs)

        return again(shake)

    # Each way, so that every step of a discontinuous op is met.
    draws = [shaken(seed, step) for seed in range(_DRAWS) for step in (digit, -digit)]
    draws = [each for each in draws if each.shape == want.shape]
    moves = torch.stack([(each - want).abs().nan_to_num(0, 0) for each in (want, *draws)]).amax(0)
    moves = moves[..., None] if got.is_complex() else moves
    slack = 3 * (moves + moves.square().mean().sqrt())
    if stem in ("layer_norm", "batch_norm", "group_norm", "rms_norm"):
        # Over one or two values the result cancels, and 1/sqrt(eps) magnifies the rounding.
        slack += 2e-3 * (float(call.upstream.values.abs().max()) if call.upstream else 1)
    return _agree(got, want, limit, slack)


def _collides(call: Call) -> bool:
    """Whether two values go to one place, so that either may win."""
    values = call.values
    if values.get("accumulate") or values.get("reduce"):
        return False
    if call.op.family == "aten::scatter":
        index = values["index"]
        hits = torch.zeros(values["self"].shape).scatter_add(values["dim"], index, index * 0 + 1.0)
    elif "index_put" in call.op.family:
        hits = torch.zeros(values["self"].shape)
        hits = torch.ops.aten.index_put(hits, values["indices"], torch.ones(()), True)
    else:
        hits = values["index" if "index" in values else "indices"].unique(return_counts=True)[1]
    return bool((hits > 1).any())
