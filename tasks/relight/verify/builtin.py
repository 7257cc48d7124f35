"""The built-in probes, from importing torch to trying workarounds."""

from __future__ import annotations

from collections import Counter

from relight.system.job import Job
from relight.system.text import counted
from relight.system.versions import at_least
from relight.verify import plan
from relight.verify.device import open_device
from relight.verify.faults import investigate
from relight.verify.interpreter import Interpreter
from relight.verify.limits import Limits
from relight.verify.record import Capability, Mend, Outcome, Record
from relight.verify.supervisor import CannotStart, run_steps
from relight.worker.probes.protocol import BEST_DEVICE, Step


def probe(record: Record, interpreter: Interpreter, job: Job, features: frozenset[str]) -> None:
    """Add the probes' findings to `record`."""
    if not _first_tensor(record, interpreter, job):
        return
    device, installed, torch = record.device, set(record.versions), record.versions["torch"]
    capabilities = plan.capabilities(device)
    answers = run_steps(interpreter, job, capabilities)
    # Before 2.0, bfloat16 sums were kept in bfloat16, and no tolerance tells that from a fault.
    bfloat16 = answers["bfloat16"].status in ("passed", "wrong") and at_least(torch, "2.0")
    limits = Limits.of(device, torch, record.machine.os_build)
    checks = plan.other_checks(device, installed, features)
    probes = [*plan.comparisons(device, installed, features, limits, bfloat16), *checks.values()]
    memory, mends = (
        Step("memory", "device.memory_held", {"device": device}),
        Step("mends", "device.mends"),
    )
    answers |= run_steps(interpreter, job, [*(each.step for each in probes), memory, mends])

    not_run = Counter(each.step.series for each in probes if each.step.name not in answers)
    probes = [each for each in probes if each.step.name in answers]
    outcomes = [each.outcome(answers[each.step.name]) for each in probes]
    for each, outcome in zip(probes, outcomes, strict=True):
        limits.recognise(record, outcome)
        if answers[outcome.name].fatal and (count := not_run.pop(each.step.series, 0)):
            outcome.detail += f" ({counted(count, 'similar case')} not run)"
    record.results += outcomes
    stored = map(Mend.model_validate, answers[mends.name].data.get("mends", []))
    record.mends = [mend for mend in stored if mend.device == device]
    for notice in answers[mends.name].data.get("notices", []):
        job.warn(notice[0].upper() + notice[1:])
    for feature in sorted(features - {*checks, "torch:lapack"}):
        detail = "the variant expects this, but verify has no check for it"
        record.results.append(
            Outcome(
                name=feature, group="install", status="unsupported", detail=detail, required=True
            )
        )
    record.memory |= answers[memory.name].data
    for step in capabilities:
        answer = answers[step.name]
        detail = answer.data.get("detail", answer.detail)
        if answer.status not in ("passed", "unsupported"):
            detail = f"{answer.status}: {detail}"
        record.training[step.name] = Capability(usable=answer.status == "passed", detail=detail)
    failures = [
        (each, answers[each.step.name], outcome)
        for each, outcome in zip(probes, outcomes, strict=True)
        if outcome.failed
    ]
    investigate(record, interpreter, job, failures)


def _first_tensor(record: Record, interpreter: Interpreter, job: Job) -> bool:
    """Whether the device can hold a tensor. If not, hundreds of failures would say no more."""
    try:
        found = open_device(interpreter, job, record.device)
    except CannotStart as error:
        record.device = "cpu" if record.device == BEST_DEVICE else record.device
        record.results.append(
            Outcome(name="import torch", group="import", status="crashed", detail=error.cause)
        )
        return False
    answer = found.first_use
    record.device, record.backends = found.name, found.backends
    record.build_settings = found.build_settings
    record.versions["torch"] = found.version
    record.on_gpu = found.name != "cpu" and answer.status == "passed"
    if record.on_gpu:
        record.gpu = found.gpu
        record.memory = answer.data["memory"]
    record.results.append(
        Outcome(
            name=f"a first tensor on {found.name}",
            group="device",
            status=answer.status,
            detail=answer.detail,
            required=True,
        )
    )
    return answer.status == "passed"
