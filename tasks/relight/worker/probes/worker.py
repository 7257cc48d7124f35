"""Run steps one after another, saying which has begun, so that a crash has a name."""

from __future__ import annotations

import contextlib
import faulthandler
import importlib
import json
import os
import resource
import traceback
import warnings
from pathlib import Path
from typing import Any

from . import tracing
from .protocol import CALLED, FALLBACK, WorkerStep, classify, describe, send


def main(plan_path: Path) -> None:
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    plan = json.loads(plan_path.read_text(encoding="utf-8"))
    if plan["import_torch"]:
        _forbid_fallback()
    for fields in plan["steps"]:
        step = WorkerStep(**fields)
        send(begin=step.name)
        answer = _traced(step) if plan["tracing"] and step.traced else attempt(step)
        send(end=step.name, **answer)
        if answer["status"] == "crashed":
            break  # A CUDA error sticks to its process, and would be blamed on the next step.
    os._exit(0)  # A failed driver can hang a normal exit.


def _forbid_fallback() -> None:
    """Turn into an error the warning with which some MPS ops move their work to the CPU."""
    import torch

    if hasattr(torch, "set_warn_always"):
        torch.set_warn_always(True)
    warnings.filterwarnings("error", FALLBACK)


def _traced(step: WorkerStep) -> dict[str, Any]:
    with contextlib.ExitStack() as stack:
        try:
            called = stack.enter_context(tracing.recording())
        except Exception:  # The profiler is private, and a later torch may change it.
            return attempt(step)
        answer = attempt(step)
    return {**answer, "data": {**answer.get("data", {}), CALLED: sorted(called)}}


def attempt(step: WorkerStep) -> dict[str, Any]:
    """Run a step, and give its status, detail and data."""
    module, _, function = step.call.rpartition(".")
    try:
        data = getattr(importlib.import_module(f".{module}", __package__), function)(
            **step.arguments
        )
    except Exception as error:
        status = classify(error)
        if status == "crashed":
            traceback.print_exc()
        return {"status": status, "detail": describe(error, status)}
    if data and "wrong" in data:
        return {"status": "wrong", "detail": data.pop("wrong"), "data": data}
    return {"status": "passed", "data": data or {}}
