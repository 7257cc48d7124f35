"""Deciding whether the results of a call are right, by the CPU's results in float64."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import Any, Callable, Iterator

import torch

from ...mends.copies import DOUBLES, leaves, mapped, tensors
from ...mends.operators import Arguments, Operator
from ...mends.routes import widened
from ..case import tolerance
from ..compare import difference
from .answers import InvalidAnswer, comparable
from .call import Call

_BOUND_TO_A_TYPE = ("aten::nan_to_num", "aten::nextafter")
"""In a wider type these mean something else."""
_NORMALISATIONS = ("aten::layer_norm", "aten::batch_norm", "aten::group_norm", "aten::rms_norm")
_DRAWS = 3
_TIMES_THE_CPUS_LOSS = 4


@dataclass(frozen=True)
class Wrong:
    """Which result of a call is wrong, and how."""

    detail: str
    index: int
    tolerance: float


def results_of(op: Operator, arguments: Arguments, returned: Any) -> list[Any]:
    """What a call returned, followed by the arguments that it wrote to."""
    return list(leaves([returned, *(arguments[name] for name in op.written(arguments))]))


def on_cpu(call: Call, wider: dict[Any, Any]) -> list[Any]:
    """Make the call on the CPU, with its types replaced by `wider` ones."""

    def place(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value.to(wider.get(value.dtype, value.dtype), copy=True)
        return torch.device("cpu") if isinstance(value, torch.device) else value

    arguments = mapped(place, widened(call.values, wider))
    if call.upstream is None:
        return results_of(call.op, arguments, call.op.dispatch(arguments))
    variables = [arguments[name].requires_grad_() for name in call.variables]
    out = call.op.dispatch(arguments)
    return list(torch.autograd.grad(out, variables, place(call.upstream.values)))


def judge(call: Call, results: list[Any], device: str) -> Wrong | None:
    """Say what is wrong with a call's results, if anything. Raises if the CPU cannot make it."""
    wanted = _reference(call, {} if call.op.family in _BOUND_TO_A_TYPE else DOUBLES)
    dtype = coarsest_type([call.values, results])
    limit = tolerance_of(call.values, dtype)
    try:
        found = _comparable(call, results)
    except InvalidAnswer as invalid:
        return Wrong(f"{_name(call, invalid.index)} {invalid}", invalid.index, limit)
    for index, (got, want) in enumerate(zip(found, wanted)):
        if got is None or want is None or agree(got, want, limit):
            continue
        if not _Difference(call, index, got, want, dtype).is_rounding(device):
            return Wrong(f"{_name(call, index)} {difference(*_finite(got, want))}", index, limit)
    return None


def coarsest_type(values: Any) -> Any:
    types = [each.dtype for each in tensors(values) if each.is_floating_point()]
    return max(types, key=lambda each: torch.finfo(each).eps, default=torch.float32)


def tolerance_of(arguments: Arguments, dtype: Any) -> float:
    if dtype in (torch.float16, torch.bfloat16):
        return tolerance(str(dtype).partition(".")[2], 64, 2)
    longest = max((each.numel() for each in tensors(arguments)), default=1)
    return tolerance("float32", longest or 1, 6)


def agree(got: Any, want: Any, limit: float, slack: Any = 0) -> bool:
    """Whether each value is within the tolerance, and `slack` beyond it. Integers must be equal."""
    if got.shape != want.shape:
        return False
    if not _is_inexact(got):
        return bool((got == want).all())
    return bool((_excess(got, want, limit) <= slack).all())


@dataclass(frozen=True)
class _Difference:
    """One result that is not within the tolerance of its reference."""

    call: Call
    index: int
    got: Any
    want: Any
    dtype: Any
    """The coarsest type in the call."""

    def is_rounding(self, device: str) -> bool:
        """Whether rounding explains it, as where a sum cancels or a scalar is inexact."""
        limit = tolerance_of(self.call.values, self.dtype)
        others = [*self._made(self.call.changed(self._rounded), DOUBLES)]
        if device != "cpu":  # The CPU cannot be its own witness.
            others += self._made(self.call, {})
        if any(agree(self.got, each, limit) for each in others):
            return True
        if self.got.shape != self.want.shape or not _is_inexact(self.got):
            return False
        slack = self._effect_of_last_digits()
        if agree(self.got, self.want, limit, slack):
            return True
        return device != "cpu" and self._is_like_the_cpus_loss(limit, slack)

    def _effect_of_last_digits(self) -> Any:
        """How far the exact result moves when the last digits of the inputs change."""
        exact = self.call.changed(_to_float64)
        # Each way, so that every step of a discontinuous op is met.
        shaken = (exact.changed(self._shake(n, sign)) for n in range(_DRAWS) for sign in (1, -1))
        draws = [self.want, *(each for call in shaken for each in self._made(call, DOUBLES))]
        moves = torch.stack([(each - self.want).abs().nan_to_num(0, 0) for each in draws]).amax(0)
        slack = 3 * (moves + _root_mean_square(moves))
        if self.call.op.family in _NORMALISATIONS:
            # Over one or two values the result cancels, and 1/sqrt(eps) magnifies the rounding.
            upstream = self.call.upstream
            slack += 2e-3 * (float(upstream.values.abs().max()) if upstream else 1)
        return slack[..., None] if self.got.is_complex() else slack

    def _is_like_the_cpus_loss(self, limit: float, slack: Any) -> bool:
        """Whether the CPU, in the call's own types, is about as far from the exact result."""
        calls = [self.call, *(self.call.changed(self._shake(n, 1)) for n in range(_DRAWS))]
        losses = [
            torch.sub(*_finite(narrow, exact)).abs().nan_to_num(0, 0)
            for call in calls
            for narrow in self._made(call, {})
            for exact in self._made(call, DOUBLES)
        ]
        if not losses:
            return False
        allowed = _TIMES_THE_CPUS_LOSS * torch.stack(losses).amax(0)
        excess = (_excess(self.got, self.want, limit) - slack).clamp_min(0)
        if self.call.op.pointwise:
            return bool((excess <= allowed).all())
        # Another order of summing loses as much, but in other places.
        return bool(
            excess.max() <= allowed.max()
            and _root_mean_square(excess) <= _root_mean_square(allowed)
        )

    def _made(self, call: Call, wider: dict[Any, Any]) -> Iterator[Any]:
        """Yield this result of a similar call, unless the CPU refuses that call."""
        with contextlib.suppress(Exception):
            result = _reference(call, wider)[self.index]
            if result.shape == self.want.shape:
                yield result

    def _rounded(self, value: Any) -> Any:
        return torch.tensor(value, dtype=self.dtype).item() if isinstance(value, float) else value

    def _shake(self, seed: int, sign: int) -> Callable[[Any], Any]:
        generator, precision = torch.Generator().manual_seed(seed), torch.finfo(self.dtype)
        step = sign * precision.eps * (1 if precision.bits < 32 else 16)

        def shake(value: Any) -> Any:
            if not isinstance(value, torch.Tensor) or not _is_inexact(value):
                return value
            signs = torch.randint(2, value.shape, generator=generator).double() * 2 - 1
            return (_to_float64(value) * (1 + step * signs)).to(value.dtype)

        return shake


def _reference(call: Call, wider: dict[Any, Any]) -> list[Any]:
    return _comparable(call, on_cpu(call, wider))


def _comparable(call: Call, results: list[Any]) -> list[Any]:
    def as_tensor(result: Any) -> Any:
        if isinstance(result, torch.Tensor):
            return result.detach().resolve_conj()
        exact = torch.complex128 if isinstance(result, complex) else torch.float64
        return None if result is None else torch.tensor(result, dtype=exact)

    results = list(map(as_tensor, results))
    return results if call.upstream else comparable(call.op, call.values, results)


def _name(call: Call, index: int) -> str:
    if call.upstream:
        return f"the gradient of {call.variables[index]}"
    return f"result {index}" if index else "the result"


def _is_inexact(tensor: Any) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _to_float64(value: Any) -> Any:
    is_narrow = isinstance(value, torch.Tensor) and value.dtype in DOUBLES
    return value.to(DOUBLES[value.dtype]) if is_narrow else value


def _root_mean_square(values: Any) -> Any:
    return values.square().mean().sqrt()


def _finite(got: Any, want: Any) -> tuple[Any, Any]:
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


def _excess(got: Any, want: Any, limit: float) -> Any:
    """How far each value is beyond the tolerance: zero or less if within, NaN if not finite."""
    subnormal = torch.finfo(got.dtype).tiny * (2**-9 if got.dtype == torch.float16 else 1)
    got, want = _finite(got, want)
    return (got - want).abs() - limit * (want.abs() + _root_mean_square(want)) - subnormal
