"""Finding the op behind a failed check, and trying a mend on it. Nothing here is installed."""

from __future__ import annotations

import contextlib
import importlib
import time
from typing import Any, Dict

import torch

from ...mends import installed, router
from ...mends.operators import Arguments, Operator, mapped, tensors
from ..device import synchronise
from ..protocol import RUNNING, Step, Unsupported, tell
from ..worker import attempt
from .watcher import Watcher

Json = Dict[str, Any]
_GUESSES = 5
_won: set[int] = set()


def tried_on(device: str) -> Json:
    return {**installed.software(), "GPU": {device: installed.gpu(device)}}


def blame(check: Json, device: str, mends: list[Json], hint: str, deadly: bool) -> Json:
    """No suspects if the check passes now. `hint` is the name of what it is meant to test."""
    _put_in_force(mends)
    if mends and not deadly and _passes(check):
        return {"suspects": []}
    passed, watcher = _watched(check, device)
    if passed:
        return {"suspects": []}
    if watcher.findings:
        return {"suspects": [watcher.findings[0].as_suspect()], "certain": True}
    # The fault is in the reference too, comes and goes, or is in an op that has no reference.
    guesses = [each for each in reversed(watcher.dispatched.values()) if each.routes]
    guesses.sort(key=lambda each: (hint not in each.op, each.op not in watcher.not_compared))
    return {"suspects": [each.as_suspect() for each in guesses[:_GUESSES]]}


def try_mend(
    mend: Json, mends: list[Json], failed: list[Json], sound: list[Json], contest: int
) -> Json:
    """It must cure its own op in the checks that failed, and spoil none that were sound."""
    if contest in _won:
        raise Unsupported("a cheaper route has passed")
    _put_in_force([*mends, {**mend, "on_trial": True}])
    with _largest_call(mend["op"]) as largest:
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
    if not largest:
        return {"wrong": "it was never called"}
    _won.add(contest)
    cost = {"seconds": _seconds(mend["device"], *largest)}
    if mend["symptom"] == "wrong":
        _put_in_force([each for each in mends if each["op"] != mend["op"]])
        with contextlib.suppress(RuntimeError):
            cost["seconds_before"] = _seconds(mend["device"], *largest)
    return cost


def _put_in_force(mends: list[Json]) -> None:
    router.in_force.clear()
    for mend in mends:
        library = mend["op"].partition("::")[0]
        if library != "aten":
            importlib.import_module(library)
        router.add(mend)


def _passes(check: Json) -> bool:
    tell({RUNNING: None})  # Which also shows that this is not a hang.
    return bool(attempt(Step(**check))["status"] == "passed")


def _watched(check: Json, device: str) -> tuple[bool, Watcher]:
    """Watched first, so that a crash has a name, and then plainly, as users run it."""
    with Watcher(device) as watcher:
        answer = attempt(Step(**check))
    if answer["status"] == "crashed" and device == "cuda":
        torch.cuda.synchronize()  # Raises if the error sticks, and the process is replaced.
    return answer["status"] == "passed" and _passes(check), watcher


@contextlib.contextmanager
def _largest_call(name: str) -> Any:
    largest: list[Any] = []
    reroute = router.reroute

    def size(arguments: Arguments) -> int:
        # On the CPU the float64 reference comes this way too, and says nothing of the cost.
        return sum(t.numel() for t in tensors(arguments) if t.dtype != torch.float64)

    def recording(mend: Json, op: Operator, arguments: Arguments) -> Any:
        if op.family == name and (not largest or size(arguments) > size(largest[1])):
            largest[:] = op, arguments
        return reroute(mend, op, arguments)

    router.reroute = recording
    try:
        yield largest
    finally:
        router.reroute = reroute


def _seconds(device: str, op: Operator, arguments: Arguments) -> float:
    """The best of three runs of five calls."""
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
