"""Trying workarounds on the failed cases, and recognising the faults in config/gpu-faults.yaml."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Literal

from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model
from relight.verify.plan import case_step
from relight.verify.record import KnownFault, Outcome, Record, Status, Workaround
from relight.verify.routes import by_hand
from relight.verify.supervisor import StepRunner, run_steps
from relight.worker.probes.case import Case

MOST_FATAL_RETRIES = 3
"""Crashed or hung cases to try workarounds for: each try can cost a new process, or a wait."""


class GpuFault(Model):
    summary: str
    reported_on: str
    links: tuple[str, ...] = ()
    device: Literal["mps", "cuda"]
    gpu: re.Pattern[str]
    cases: re.Pattern[str]
    ends: tuple[Status, ...] = ("wrong",)
    ops: tuple[str, ...] = ()


class _File(Model):
    format: Literal["1"]
    faults: dict[str, GpuFault]


def known_faults() -> dict[str, GpuFault]:
    return load(CONFIG / "gpu-faults.yaml", _File).faults


def investigate(record: Record, runner: StepRunner) -> None:
    """Fill in each failure's workarounds and known fault."""
    trials, fatal = [], 0
    for outcome in record.failures:
        arguments = outcome.steps[0].arguments if outcome.steps else {}
        fatal += outcome.status in ("crashed", "timed out")
        if "case" in arguments and (outcome.status == "wrong" or fatal <= MOST_FATAL_RETRIES):
            device = arguments["device"]
            for way in by_hand(Case(**arguments["case"]), device):
                step = case_step(f"{outcome.name}: {way.advice}", way.case, device, way.route)
                trials.append((outcome, way, step))
    answers = run_steps(runner.interpreter, runner.job, [step for _, _, step in trials])
    replaced: dict[str, set[str]] = {}
    for outcome, way, step in trials:
        status = answers[step.name].status
        outcome.workarounds.append(
            Workaround(advice=way.advice, code=way.case.prelude, status=status)
        )
        if status == "passed":
            replaced.setdefault(outcome.name, set()).add(way.replaces)
    faults = known_faults()
    for outcome in record.failures:
        if outcome.steps and outcome.steps[0].arguments["device"] == record.device:
            recognise(record, outcome, faults, replaced.get(outcome.name, ()))


def recognise(
    record: Record, outcome: Outcome, faults: dict[str, GpuFault], replaced: Collection[str]
) -> None:
    """Name the known fault, if any. `replaced` has the ops whose equivalents made the case pass."""
    for name, fault in faults.items():
        if (
            fault.device == record.device
            and fault.gpu.search(record.gpu)
            and outcome.status in fault.ends
            and (fault.cases.match(outcome.name) or any(op in replaced for op in fault.ops))
        ):
            outcome.fault = name
            record.faults[name] = KnownFault(
                summary=fault.summary, reported_on=fault.reported_on, links=list(fault.links)
            )
            return
