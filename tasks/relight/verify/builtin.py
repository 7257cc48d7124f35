"""The built-in checks: the first tensor on the device, the cases, and the install."""

from __future__ import annotations

from collections import Counter

from relight.system.text import counted
from relight.verify import plan
from relight.verify.device import Device, open_device
from relight.verify.limits import Limits
from relight.verify.record import Capability, Mend, Outcome, Record
from relight.verify.supervisor import CannotStart, StepRunner
from relight.worker.probes.protocol import BEST_DEVICE, WorkerStep


def check_device(record: Record, runner: StepRunner) -> Device | None:
    """Add the device to `record`. None if it holds no tensor, when no other check can say more."""
    try:
        found = open_device(runner, record.device)
    except CannotStart as error:
        record.device = "cpu" if record.device == BEST_DEVICE else record.device
        record.results.append(
            Outcome(name="import torch", group="import", status="crashed", detail=error.cause)
        )
        return None
    answer = found.first_use
    record.device, record.backends = found.name, found.backends
    record.build_settings = found.build_settings
    record.versions["torch"] = found.version
    record.on_gpu = found.name != "cpu" and answer.status == "passed"
    if record.on_gpu:
        record.gpu, record.lanes = found.gpu, found.lanes
        record.memory = dict(answer.data["memory"])
    record.results.append(
        Outcome(
            name=f"a first tensor on {found.name}",
            group="device",
            status=answer.status,
            detail=answer.detail,
            required=True,
        )
    )
    return found if answer.status == "passed" else None


def check_ops(record: Record, runner: StepRunner, device: Device, features: frozenset[str]) -> None:
    """Add the results of the cases, the other checks and the capabilities to `record`."""
    installed = set(record.versions)
    limits = Limits.of(device.name, device.version, record.machine.os_build)
    checks = plan.other_checks(device.name, installed, features)
    cases = plan.comparisons(device.name, installed, features, limits, device.has_bfloat16)
    probes, capabilities = [*cases, *checks.values()], plan.capabilities(device.name)
    memory = WorkerStep("memory", "device.memory_held", {"device": device.name}, traced=True)
    mends = WorkerStep("mends", "device.mends")
    answers = runner.run([*(each.step for each in probes), memory, mends, *capabilities])

    not_run = Counter(each.step.series for each in probes if each.step.name not in answers)
    for each in probes:
        if answer := answers.get(each.step.name):
            outcome = each.outcome(answer)
            limits.recognise(record, outcome)
            if answer.fatal and (count := not_run.pop(each.step.series, 0)):
                outcome.detail += f" ({counted(count, 'similar case')} not run)"
            record.results.append(outcome)
    for feature in sorted(features - {*checks, "torch:lapack"}):
        detail = "the variant expects this, but verify has no check for it"
        record.results.append(
            Outcome(
                name=feature, group="install", status="unsupported", detail=detail, required=True
            )
        )
    stored = map(Mend.model_validate, answers[mends.name].data.get("mends", []))
    record.mends = [mend for mend in stored if mend.device == device.name]
    for notice in answers[mends.name].data.get("notices", []):
        runner.job.warn(notice[0].upper() + notice[1:])
    if peak := answers[memory.name].data.get("peak"):
        record.memory["peak"] = peak
    for step in capabilities:
        answer = answers[step.name]
        detail = answer.data.get("detail", answer.detail)
        if answer.status not in ("passed", "unsupported"):
            detail = f"{answer.status}: {detail}"
        record.training[step.name] = Capability(usable=answer.status == "passed", detail=detail)
