"""Judging a case. The functions that judge are also copied into its reproduction script."""

from __future__ import annotations

import inspect
from typing import Any

from .case import BOTH_LAYOUTS, Case

_REFERENCE_TOLERANCE = 1e-9
_SLOPE_TOLERANCE = 1e-4


def excess(got: Any, want: Any, tolerance: float) -> float:
    """The largest error as a share of what is allowed: above 1 is wrong."""
    if got.shape != want.shape or not got.isfinite().all():
        return float("inf")
    allowed = tolerance * (want.abs() + want.square().mean().sqrt()) + 1e-300
    return float(((got - want).abs() / allowed).max())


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


def compare(
    case: dict[str, Any], device: str, reference: dict[str, Any] | None = None
) -> dict[str, Any]:
    """`reference` is the case that this one is a workaround for."""
    import torch

    tried = Case(**case)
    program = _load(tried)
    want = (_load(Case(**reference)) if reference else program)["run"]("cpu", torch.float64)
    worst = 0.0
    for _ in range(tried.repeat):
        got = program["run"](device, getattr(torch, tried.dtype))
        for index, pair in enumerate(zip(got, want)):
            worst = max(worst, excess(pair[0], pair[1], tried.tolerance))
            if worst > 1:
                what = _output_name(tried, index)
                return {"wrong": f"{what} {difference(*pair)}", "against": "float64"}
    # On the CPU, a fault that does not care about the type is in the reference too.
    doubtful = device == "cpu" and tried.layout in BOTH_LAYOUTS and tried.dtype != "bfloat16"
    doubt = _doubt_reference(tried, program, want[0]) if doubtful and not reference else {}
    return doubt or {"error": round(worst, 4)}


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


def _load(case: Case) -> dict[str, Any]:
    program: dict[str, Any] = {}
    exec(compile(case.program(), f"<{case.name}>", "exec"), program)
    return program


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
    if got.shape != want.shape:
        return f"has shape {tuple(got.shape)}, not {tuple(want.shape)}"
    if not got.isfinite().all():
        return f"has NaN or infinity in {int((~got.isfinite()).sum())} of {got.numel()} values"
    errors = (got - want).abs().flatten().tolist()  # A list, as argmax may be the fault.
    at = errors.index(max(errors))
    found, wanted = (float(tensor.flatten()[at]) for tensor in (got, want))
    return f"is off by up to {errors[at]:.3g}: {found:.9g} where {wanted:.9g} is right"
