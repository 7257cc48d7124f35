"""Recognising a failure as a known fault, and trying ways round it on the same device."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from relight.system.job import Job
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model
from relight.verify.interpreter import Interpreter
from relight.verify.plan import Probe, case_step
from relight.verify.record import KnownFault, Outcome, Record, Status, Workaround
from relight.verify.supervisor import Answer, run_steps
from relight.worker.probes.case import Case

MOST_FATAL_RETRIES = 3
"""Crashed or hung cases to try workarounds for: each try can cost a new process, or a wait."""


class Substitute(Model):
    advice: str
    replaces: str
    """The call, as the cases spell it."""
    code: str
    """Defines a function named like the last part of `replaces`."""

    def applied_to(self, case: Case) -> Case | None:
        if f"{self.replaces}(" not in case.code:
            return None
        code = case.code.replace(f"{self.replaces}(", f"{self.replaces.rpartition('.')[2]}(")
        return replace(case, code=code, prelude=self.code)


class Fault(Model):
    summary: str
    reported_on: str
    links: tuple[str, ...]
    device: Literal["mps", "cuda"]
    gpu: re.Pattern[str]
    cases: re.Pattern[str]
    ends: tuple[Status, ...] = ("wrong",)
    workarounds: tuple[Substitute, ...] = ()


class Faults(Model):
    format: Literal["1"]
    faults: dict[str, Fault]


@dataclass(frozen=True)
class Attempt:
    advice: str
    case: Case
    device: str
    fault: str = ""
    """The fault that this is the workaround for."""


def known_faults() -> dict[str, Fault]:
    return load(CONFIG / "gpu-faults.yaml", Faults).faults


def investigate(
    record: Record,
    interpreter: Interpreter,
    job: Job,
    failures: Sequence[tuple[Probe, Answer, Outcome]],
) -> None:
    """Fill in each failure's workarounds and known fault."""
    faults = known_faults()
    tried, steps, fatal = [], [], 0
    for probe, answer, outcome in failures:
        fatal += outcome.status in ("crashed", "timed out")
        if probe.case is None or (outcome.status != "wrong" and fatal > MOST_FATAL_RETRIES):
            continue
        # Where the reference itself is wrong, a workaround is judged afresh.
        reference = probe.case if answer.data.get("against", "float64") == "float64" else None
        for attempt in attempts(probe.case, probe.step.arguments["device"], faults):
            name = f"{outcome.name}: {attempt.advice}"
            steps.append(case_step(name, attempt.case, attempt.device, reference))
            tried.append((outcome, attempt, name))
    answers = run_steps(interpreter, job, steps)
    cured_by: dict[str, set[str]] = {}
    for outcome, attempt, name in tried:
        status = answers[name].status
        outcome.workarounds.append(
            Workaround(advice=attempt.advice, code=attempt.case.prelude, status=status)
        )
        if status == "passed":
            cured_by.setdefault(outcome.name, set()).add(attempt.fault)
    for probe, _, outcome in failures:
        if probe.step.arguments.get("device") == record.device:
            recognise(record, outcome, faults, cured_by.get(outcome.name, set()))


def attempts(case: Case, device: str, faults: dict[str, Fault]) -> Iterator[Attempt]:
    """Any fault's workaround is worth a try, on whichever GPU that fault was reported."""
    for name, fault in faults.items():
        for substitute in fault.workarounds:
            if changed := substitute.applied_to(case):
                yield Attempt(substitute.advice, changed, device, name)
    if case.layout != "contiguous":
        yield Attempt(
            "Call .contiguous() on the inputs.", replace(case, layout="contiguous"), device
        )
    if case.dtype in ("float16", "bfloat16"):
        # The same rounded values, so that the reference still holds.
        inputs = {name: f"({made}).to(torch.{case.dtype})" for name, made in case.inputs.items()}
        case = replace(case, inputs=inputs, dtype="float32", slack=case.slack * 256)
        yield Attempt("Do this op in float32.", case, device)
    if device != "cpu":
        yield Attempt("Do this op on the CPU.", case, "cpu")


def recognise(
    record: Record, outcome: Outcome, faults: dict[str, Fault], cured_by: set[str]
) -> None:
    """A model that a fault's own workaround cures has that fault too."""
    for name, fault in faults.items():
        if (
            fault.device == record.device
            and fault.gpu.search(record.gpu)
            and outcome.status in fault.ends
            and (fault.cases.match(outcome.name) or name in cured_by)
        ):
            outcome.fault = name
            record.faults[name] = KnownFault(
                summary=fault.summary, reported_on=fault.reported_on, links=list(fault.links)
            )
            return
