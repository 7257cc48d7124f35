"""Judging a case. The functions that judge are also copied into its reproduction script."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass
from typing import Any

from . import tracing
from .case import BOTH_LAYOUTS, Case

_REFERENCE_TOLERANCE = 1e-9
_SLOPE_TOLERANCE = 1e-4
_REMEMBERED = 8


def excess(got: Any, want: Any, tolerance: float) -> float:
    """The largest error as a share of what is allowed: above 1 is wrong."""
    if got.shape != want.shape:
        return float("inf")
    scale = float(want.square().mean()) ** 0.5
    allowed = want.abs().mul_(tolerance).add_(tolerance * scale + 1e-300)
    largest = float((got - want).abs_().div_(allowed).max())
    return largest if largest == largest else float("inf")  # NaN equals nothing.


def slopes(compute: Any, data: Any, fixed: Any) -> tuple[float, float]:
    """One directional derivative in float64: from autograd, and from a finite difference."""
    import torch

    inputs = [t.to(torch.float64, copy=True).requires_grad_() for t in data]
    steps = [1e-7 * torch.randn_like(t) for t in inputs]
    out = compute(*inputs, *fixed)
    upstream = torch.randn(out.shape, dtype=out.dtype)
    gradients = torch.autograd.grad(out, inputs, upstream)
    above = compute(*[t + step for t, step in zip(inputs, steps)], *fixed)
    below = compute(*[t - step for t, step in zip(inputs, steps)], *fixed)
    claimed = sum((gradient * step).sum().item() for gradient, step in zip(gradients, steps))
    return claimed * 1e7, ((above - below) * upstream).sum().item() / 2e-7


def compare(case: dict[str, Any], device: str, route: str = "") -> dict[str, Any]:
    """Run a case on the device, by a route if one is named, and judge it by float64 on the CPU."""
    import torch

    tried = Case(**case)
    with tracing.paused():
        reference = _reference(tried)
    program = _load(tried)
    if route:
        program["compute"] = _by_route(route, program["compute"], device)
    worst = 0.0
    for _ in range(tried.repeat):
        got = program["run"](device, getattr(torch, tried.dtype))
        with tracing.paused():
            for index, pair in enumerate(zip(got, reference.results)):
                worst = max(worst, excess(pair[0], pair[1], tried.tolerance))
                if worst > 1:
                    what = _output_name(tried, index)
                    return {"wrong": f"{what} {difference(*pair)}", "against": "float64"}
    # On the CPU, a fault that does not care about the type is in the reference too.
    if device == "cpu" and tried.layout in BOTH_LAYOUTS and tried.dtype != "bfloat16":
        if reference.doubt is None:
            with tracing.paused():
                reference.doubt = _doubt_reference(tried, _load(tried), reference.results[0])
        if reference.doubt:
            return dict(reference.doubt)
    return {"error": round(worst, 4)}


def forget_references() -> None:
    """Call this when the CPU's own ops have changed."""
    _references.clear()


def reproduction(case: Case, device: str, against: str) -> str:
    """A script that fails as the case did."""
    judge: Any = excess
    if against == "slope":
        judge = slopes
        ending = f"""
claimed, measured = slopes(compute, data, fixed)
print("autograd:", claimed, "finite difference:", measured)
assert abs(claimed - measured) <= {_SLOPE_TOLERANCE} * (abs(measured) + 1)
"""
    elif against == "numpy":
        ending = f"""
import numpy as np
{", ".join([*case.inputs, *case.fixed])}, = [t.double().numpy() for t in data] + \
[t.numpy() for t in fixed]
got, want = run("cpu", torch.float64)[0], torch.tensor(np.array({case.numpy}, dtype=float))
print("torch:", got, "NumPy:", want, sep="\\n")
assert excess(got, want, {_REFERENCE_TOLERANCE}) <= 1
"""
    else:
        runs = f"run({device!r}, torch.{case.dtype})"
        wanted = 'run("cpu", torch.float64)'
        if case.repeat > 1:
            runs = f"[t for _ in range({case.repeat}) for t in {runs}]"
            wanted += f" * {case.repeat}"
        ending = f"""
for got, want in zip({runs}, {wanted}):
    assert excess(got, want, {case.tolerance}) <= 1, f"got\\n{{got}}\\nbut wanted\\n{{want}}"
"""
    header = f"# {case.name}, on {device}\nfrom __future__ import annotations\n"
    return f"{header}{case.program()}\n{inspect.getsource(judge)}{ending}"


@dataclass
class _Reference:
    results: list[Any]
    doubt: dict[str, str] | None = None
    """What a second opinion has against the results. None until one is sought."""


_references: dict[tuple[str, bool], _Reference] = {}


def _reference(case: Case) -> _Reference:
    """The layouts of a case follow one another, and share their reference."""
    import torch

    key = (case.definitions(), case.backward)
    if key not in _references:
        if len(_references) >= _REMEMBERED:
            del _references[next(iter(_references))]
        _references[key] = _Reference(_load(case)["run"]("cpu", torch.float64))
    return _references[key]


def _load(case: Case) -> dict[str, Any]:
    program = dict(_defined(case.definitions()))
    # The fixed inputs are not copied on their way to the CPU, and a faulty op may write to them.
    program["fixed"] = [each.clone() for each in program["fixed"]]
    exec(_compiled(case.runner()), program)
    return program


@functools.lru_cache(maxsize=_REMEMBERED)
def _defined(source: str) -> dict[str, Any]:
    program: dict[str, Any] = {}
    with tracing.paused():
        exec(compile(source, "<case>", "exec"), program)
    return program


@functools.lru_cache(maxsize=None)
def _compiled(source: str) -> Any:
    return compile(source, "<case>", "exec")


def _by_route(route: str, compute: Any, device: str) -> Any:
    """Make `compute` work on the copies that a mend would give to the kernel."""
    from ..mends.copies import WIDER, copy_for, mapped

    def rerouted(*inputs: Any) -> Any:
        wider = WIDER.get(route, {})
        results = compute(*(copy_for(route, each, wider) for each in inputs))
        narrow = {wider.get(inputs[0].dtype): inputs[0].dtype}
        return mapped(lambda out: out.to(narrow.get(out.dtype, out.dtype)).to(device), results)

    return rerouted


def _doubt_reference(case: Case, program: dict[str, Any], result: Any) -> dict[str, str]:
    opinion = _from_numpy(case, program) if case.numpy else None
    if opinion is not None and excess(result, opinion, _REFERENCE_TOLERANCE) > 1:
        wrong = f"against NumPy, even the float64 result {difference(result, opinion)}"
        return {"wrong": wrong, "against": "numpy"}
    if case.backward:
        claimed, measured = slopes(program["compute"], program["data"], program["fixed"])
        if not abs(claimed - measured) <= _SLOPE_TOLERANCE * (abs(measured) + 1):
            wrong = f"the gradient gives a slope of {claimed:.6g}, but it is {measured:.6g}"
            return {"wrong": wrong, "against": "slope"}
    return {}


def _from_numpy(case: Case, program: dict[str, Any]) -> Any:
    """None without NumPy. Values go through lists: the bridge between the two may be broken."""
    import torch

    try:
        import numpy as np
    except ImportError:
        return None
    values = [t.double() for t in program["data"]] + program["fixed"]
    arrays = {name: np.array(t.tolist()) for name, t in zip([*case.inputs, *case.fixed], values)}
    return torch.tensor(eval(case.numpy, {"np": np, **arrays}).tolist(), dtype=torch.float64)


def _output_name(case: Case, index: int) -> str:
    if index == 0:
        return "the result"
    return f"the gradient of {list(case.inputs)[index - 1]}" if case.backward else f"output {index}"


def difference(got: Any, want: Any) -> str:
    """Say how two results differ, as the rest of a sentence about the first."""
    if got.shape != want.shape:
        return f"has shape {tuple(got.shape)}, not {tuple(want.shape)}"
    if not got.isfinite().all():
        return f"has NaN or infinity in {int((~got.isfinite()).sum())} of {got.numel()} values"
    errors = (got - want).abs().flatten().tolist()  # A list, as argmax may be the fault.
    at = errors.index(max(errors))
    found, wanted = (float(tensor.flatten()[at]) for tensor in (got, want))
    return f"is off by up to {errors[at]:.3g}: {found:.9g} where {wanted:.9g} is right"
