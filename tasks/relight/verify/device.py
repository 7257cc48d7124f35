"""Choosing the device, and finding out whether it works at all."""

from __future__ import annotations

from dataclasses import dataclass

from relight.system import identity
from relight.system.errors import RelightError
from relight.system.versions import at_least
from relight.verify.record import BackendState
from relight.verify.supervisor import Answer, StepRunner
from relight.worker.probes.protocol import BEST_DEVICE, IMPORT_SECONDS, WorkerStep


@dataclass(frozen=True)
class Device:
    """The chosen device, and what torch says of it."""

    name: str
    backends: dict[str, BackendState]
    version: str
    build_settings: str
    first_use: Answer
    has_bfloat16: bool
    lanes: int | None

    @property
    def gpu(self) -> str:
        """Its name. Older releases cannot name their MPS device, so the system's list is used."""
        return self.first_use.data.get("gpu") or identity.gpus_on_offer()


def open_device(runner: StepRunner, wanted: str) -> Device:
    describe = WorkerStep("describe", "device.describe", timeout=IMPORT_SECONDS, traced=True)
    use, bfloat16, lanes = (
        WorkerStep(
            name, f"device.{name}", {"device": wanted}, IMPORT_SECONDS, "device", traced=True
        )
        for name in ("first_use", "has_bfloat16", "lanes")
    )
    answers = runner.run([describe, use, bfloat16, lanes])
    if (described := answers[describe.name]).status != "passed":
        raise RelightError(
            f"The torch in {runner.interpreter.python} cannot say which devices it has.",
            cause=f"{described.status}: {described.detail}",
            fix="Check the GPU's driver, and that this is torch 1.9 or newer.",
            log=runner.job.log_path,
        )
    found, first_use = described.data, answers[use.name]
    backends = {name: BackendState(**fields) for name, fields in found["backends"].items()}
    device = found["best"] if wanted == BEST_DEVICE else wanted
    if device != "cpu" and not backends[device].available:
        reason = f"torch is built without {device.upper()}"
        if backends[device].built:
            reason = f"torch is built with {device.upper()}, but finds no GPU or driver for it"
        first_use = Answer("unsupported", reason)
    tried, width = (answers.get(step.name, Answer("crashed")) for step in (bfloat16, lanes))
    # Before 2.0, bfloat16 sums were kept in bfloat16, and no tolerance tells that from a fault.
    has_bfloat16 = tried.status in ("passed", "wrong") and at_least(found["version"], "2.0")
    return Device(
        device,
        backends,
        found["version"],
        found["build_settings"],
        first_use,
        has_bfloat16,
        width.data.get("lanes"),
    )
