"""Run steps one after another, saying which has begun, so that a crash has a name."""

from __future__ import annotations

import faulthandler
import importlib
import json
import os
import resource
import traceback
import warnings
from pathlib import Path
from typing import Any

from .protocol import FALLBACK, Step, classify, describe, send


def main(plan_path: Path) -> None:
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    plan = json.loads(plan_path.read_text(encoding="utf-8"))
    if plan["import_torch"]:
        _forbid_fallback()
    for fields in plan["steps"]:
        step = Step(**fields)
        send(begin=step.name)
        answer = attempt(step)
        send(end=step.name, **answer)
        if answer["status"] == "crashed":
            break  # A CUDA error sticks to its process, and would be blamed on the next step.
    os._exit(0)  # A driver that is in a bad way can hang an orderly exit.


def _forbid_fallback() -> None:
    """Some MPS ops go to the CPU whatever the environment says, with a warning the first time."""
    import torch

    if hasattr(torch, "set_warn_always"):
        torch.set_warn_always(True)
    warnings.filterwarnings("error", FALLBACK)


def attempt(step: Step) -> dict[str, Any]:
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
