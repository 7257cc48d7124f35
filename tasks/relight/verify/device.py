"""Choosing the device, and finding out whether it works at all."""

from __future__ import annotations

from dataclasses import dataclass

from relight.system import identity
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.verify.interpreter import Interpreter
from relight.verify.record import Backend
from relight.verify.supervisor import Answer, run_steps
from relight.worker.probes.protocol import BEST_DEVICE, IMPORT_SECONDS, Step


@dataclass(frozen=True)
class Device:
    name: str
    backends: dict[str, Backend]
    version: str
    build_settings: str
    first_use: Answer

    @property
    def gpu(self) -> str:
        """Older releases cannot name their MPS device, so the system's list has to do."""
        return self.first_use.data.get("gpu") or identity.gpus_on_offer()


def open_device(interpreter: Interpreter, job: Job, wanted: str) -> Device:
    describe = Step("describe", "device.describe", timeout=IMPORT_SECONDS)
    use = Step("first use", "device.first_use", {"device": wanted}, IMPORT_SECONDS)
    answers = run_steps(interpreter, job, [describe, use])
    if (described := answers[describe.name]).status != "passed":
        raise RelightError(
            f"The torch in {interpreter.python} cannot say which devices it has.",
            cause=f"{described.status}: {described.detail}",
            fix="Check the GPU's driver, and that this is torch 1.9 or newer.",
            log=job.log_path,
        )
    found, first_use = described.data, answers[use.name]
    backends = {name: Backend(**fields) for name, fields in found["backends"].items()}
    device = found["best"] if wanted == BEST_DEVICE else wanted
    if device != "cpu" and not backends[device].available:
        reason = f"torch is built without {device.upper()}"
        if backends[device].built:
            reason = f"torch is built with {device.upper()}, but finds no GPU or driver for it"
        first_use = Answer("unsupported", reason)
    return Device(device, backends, found["version"], found["build_settings"], first_use)
