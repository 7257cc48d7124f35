"""OpFailure the op behind a failed check, and trying a mend on it. Nothing here is installed."""

from __future__ import annotations

import contextlib
import importlib
import time
from typing import Any, Dict, Iterator

import torch

from ...mends import installed, router, routes
from ...mends.copies import mapped, tensors
from ...mends.operators import Arguments, Operator
from ..compare import forget_references
from ..device import synchronise
from ..protocol import RUNNING, Unsupported, WorkerStep, tell
from ..worker import attempt
from .watcher import Watcher

Json = Dict[str, Any]
_GUESSES = 5
_solved: set[int] = set()
"""The groups of trials in which a route has passed."""


def tried_on(device: str) -> Json:
    """Identify the torch, system and GPU, so that the mends can notice a change."""
    return {**installed.software(), "GPU": {device: installed.gpu(device)}}


def blame(check: Json, device: str, mends: list[Json], hint: str, fatal: bool) -> Json:
    """Name the ops that may have failed a check: none if it passes with these mends.

    `hint` is the op that the check is about, and `fatal` whether it crashed or hung.
    """
    _put_in_force(mends)
    if mends and not fatal and _passes(check):
        return {"suspects": []}
    passed, watcher = _watched(check, device)
    if passed:
        return {"suspects": []}
    if watcher.findings:
        return {"suspects": [watcher.findings[0].as_suspect()], "certain": True}
    # The fault is in the reference too, comes and goes, or is in an op that has no reference.
    called = reversed(watcher.dispatched.values())
    guesses = [each for each in called if routes.exists(each.op, "contiguous", device)]
    guesses.sort(key=lambda each: (hint not in each.op, each.op not in watcher.not_compared))
    return {"suspects": [each.as_suspect() for each in guesses[:_GUESSES]]}


def try_mend(
    mend: Json, mends: list[Json], failed: list[Json], sound: list[Json], group: int
) -> Json:
    """Try a mend: its op must pass in the `failed` checks, and the `sound` ones must still pass."""
    if group in _solved:
        raise Unsupported("a cheaper route has passed")
    if not routes.is_faithful(mend["op"], mend["route"], mend["device"]):
        raise Unsupported("this route does not give exactly what the op gives")
    if not routes.exists(mend["op"], mend["route"], mend["device"]):
        raise Unsupported("the op has no such route")
    _put_in_force([*mends, {**mend, "on_trial": True}])
    with _observed(mend) as (largest, differences):
        for check in failed:
            if mend["symptom"] in ("wrong", "unsupported") and _passes(check):
                continue
            passed, watcher = _watched(check, mend["device"])
            faulty = {each.op for each in watcher.findings}
            if not passed and (mend["op"] in faulty or not faulty):
                return {"wrong": f"{check['name']} still fails"}
        for check in sound:
            if not _passes(check):
                return {"wrong": f"{check['name']} no longer passes"}
    if differences:
        return {"wrong": differences[0]}
    if not largest:
        return {"wrong": "it was never called"}
    _solved.add(group)
    cost = {"seconds": _seconds(mend["device"], *largest)}
    if mend["symptom"] == "wrong":
        _put_in_force([each for each in mends if each["op"] != mend["op"]])
        with contextlib.suppress(RuntimeError):
            cost["seconds_before"] = _seconds(mend["device"], *largest)
    return cost


def _put_in_force(mends: list[Json]) -> None:
    router.in_force.clear()
    forget_references()
    for mend in mends:
        library = mend["op"].partition("::")[0]
        if library != "aten":
            importlib.import_module(library)
        router.add(mend)


def _passes(check: Json) -> bool:
    tell({RUNNING: None})  # Any message also restarts the timeout.
    return bool(attempt(WorkerStep(**check))["status"] == "passed")


def _watched(check: Json, device: str) -> tuple[bool, Watcher]:
    """Run a check under a watcher, so that a crash names its op, and then as users run it."""
    with Watcher(device) as watcher:
        answer = attempt(WorkerStep(**check))
    if answer["status"] == "crashed" and device == "cuda":
        torch.cuda.synchronize()  # Raises if the error sticks, and the process is replaced.
    return answer["status"] == "passed" and _passes(check), watcher


@contextlib.contextmanager
def _observed(tried: Json) -> Iterator[tuple[list[Any], list[str]]]:
    """Give the op and arguments of the mend's largest call, and how its results' forms differ.

    A kernel that only gives wrong values still shows the right types and strides. That checks the
    route on this very device and release, unless it is the last one left.
    """
    largest: list[Any] = []
    differences: list[str] = []
    reroute = router.reroute
    compares = tried["symptom"] == "wrong" and tried["route"] != routes.last_route(tried["device"])

    def size(arguments: Arguments) -> int:
        # On the CPU the float64 reference comes this way too, and says nothing of the cost.
        return sum(t.numel() for t in tensors(arguments) if t.dtype != torch.float64)

    def observing(mend: Json, op: Operator, arguments: Arguments) -> Any:
        result = reroute(mend, op, arguments)
        if op.family == tried["op"]:
            if not largest or size(arguments) > size(largest[1]):
                largest[:] = op, arguments
            if compares and not op.written(arguments):
                with contextlib.suppress(RuntimeError):
                    got, want = _forms(result), _forms(op.below(arguments))
                    differences.extend([f"it gives {got}, not {want}"] * (got != want))
        return result

    router.reroute = observing
    try:
        yield largest, differences
    finally:
        router.reroute = reroute


def _forms(results: Any) -> list[Any]:
    """Each result's type, and the strides that say where its values are."""
    return [
        (each.dtype, [step for step, size in zip(each.stride(), each.shape) if size > 1])
        for each in tensors(results)
        if each.numel() and each.layout == torch.strided
    ]


def _seconds(device: str, op: Operator, arguments: Arguments) -> float:
    """The time of one call: the best of three runs of five."""
    arguments = mapped(lambda v: v.detach() if isinstance(v, torch.Tensor) else v, arguments)
    runs = []
    for _ in range(3):
        synchronise(device)
        started = time.perf_counter()
        for _ in range(5):
            op.dispatch(arguments)
        synchronise(device)
        runs.append((time.perf_counter() - started) / 5)
    return min(runs)
