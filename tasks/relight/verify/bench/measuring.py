"""Taking the timings, in the wheel's Python."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relight.system import identity
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.verify.bench.dataset import Dataset
from relight.verify.bench.plan import Plan
from relight.verify.bench.results import Bench, Timing
from relight.verify.device import open_device
from relight.verify.examine import this_machine
from relight.verify.installed import inspect_install
from relight.verify.interpreter import Interpreter
from relight.verify.supervisor import StepRunner, run_steps
from relight.worker.probes.protocol import WorkerStep

# An unoptimised BLAS on one core needs minutes for the largest product.
_TIMEOUT_SECONDS = 3600.0


def measure(
    interpreter: Interpreter,
    job: Job,
    plan: Plan,
    dataset: Dataset | None,
    *,
    subject: str,
    device: str,
    wheels: dict[str, str],
) -> Bench:
    """Take every timing of the plan, on the CPU and on the device."""
    found = open_device(StepRunner(interpreter, job), device)
    if found.first_use.status != "passed":
        raise RelightError(
            f"{found.name} cannot be timed here.",
            cause=found.first_use.detail,
            fix="Run it where the device works, or time the CPU alone with device=cpu.",
            log=job.log_path,
        )
    with tempfile.TemporaryDirectory(prefix="relight-") as folder:
        if dataset:
            Path(folder, "images").write_bytes(dataset.images)
            Path(folder, "labels").write_bytes(dataset.labels)
        planned = list(_timings(plan, found.name, dataset, folder))
        threads = WorkerStep("threads", "timing.threads")
        answers = run_steps(interpreter, job, [threads, *(step for _, step in planned)])
    peaks = []
    for timing, step in planned:
        answer = answers[step.name]
        timing.status, timing.detail = answer.status, answer.detail
        timing.samples = answer.data.get("samples", [])
        timing.accuracy = answer.data.get("accuracy")
        if timing.device == found.name and "peak" in answer.data:
            peaks.append(answer.data["peak"])
    return Bench(
        subject=subject,
        device=found.name,
        machine=this_machine(),
        wheels=wheels or inspect_install(interpreter, job).fingerprints,
        torch=found.version,
        gpu=found.gpu,
        processor=identity.processor(),
        threads=answers[threads.name].data.get("threads", 0),
        data=dataset.name if dataset else None,
        peak_memory=max(peaks, default=None),
        timings=[timing for timing, _ in planned],
    )


def _timings(
    plan: Plan, device: str, dataset: Dataset | None, folder: str
) -> Iterator[tuple[Timing, WorkerStep]]:
    def paired(timing: Timing, **arguments: Any) -> tuple[Timing, WorkerStep]:
        name = " ".join(filter(None, [timing.kind, str(timing.size), timing.form, timing.device]))
        arguments["device"] = timing.device
        return timing, WorkerStep(name, f"timing.{timing.kind}", arguments, _TIMEOUT_SECONDS)

    sampling = plan.sampling.model_dump()
    for where in dict.fromkeys(["cpu", device]):
        for dtype in ("float32",) if where == "cpu" else ("float32", "float16"):
            for size in plan.matmul_sizes:
                timing = Timing(kind="matmul", size=size, form=dtype, device=where)
                yield paired(timing, size=size, dtype=dtype, sampling=sampling)
        for route in () if where == "cpu" else ("pageable", "pinned", "back"):
            timing = Timing(kind="copy", size=plan.copy_mib << 20, form=route, device=where)
            yield paired(timing, size=timing.size, route=route, sampling=sampling)
        for size in plan.linear_batches:
            timing = Timing(kind="linear", size=size, device=where)
            yield paired(timing, size=size, sampling=sampling)
        images = len(dataset.labels) if dataset else plan.mnist.synthetic_images
        yield paired(
            Timing(kind="mnist", size=images, device=where),
            epochs=plan.mnist.epochs,
            folder=folder if dataset else None,
            synthetic=images,
        )
