"""Which probes run on an install, and how each one's answer becomes an outcome."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from relight.verify.limits import Limits
from relight.verify.record import Outcome
from relight.verify.supervisor import Answer
from relight.worker.probes import checks
from relight.worker.probes.case import Case
from relight.worker.probes.cases import catalogue
from relight.worker.probes.compare import reproduction
from relight.worker.probes.protocol import WorkerStep

CASE_SECONDS = 30.0
IMPORTING_CASE_SECONDS = 120.0
"""torchvision and the optimisers import most of torch's compiler stack."""
_MAX_CRASHES = 4
"""The crashes and hangs of one op, after which its other cases are not run."""
_NO_LIMITS = Limits({})


@dataclass(frozen=True)
class Probe:
    """A step of the plan, and the case that it runs, if any."""

    group: str
    step: WorkerStep
    required: bool
    case: Case | None = None

    def outcome(self, answer: Answer) -> Outcome:
        outcome = Outcome(
            name=self.step.name,
            group=self.group,
            status=answer.status,
            detail=answer.detail,
            required=self.required,
            op=self.case.op if self.case else "",
            error=answer.data.get("error"),
            steps=[self.step] if "device" in self.step.arguments else [],
        )
        if outcome.failed:
            outcome.script = self._script(answer)
        return outcome

    def _script(self, answer: Answer) -> str:
        arguments = self.step.arguments
        if self.case:
            return reproduction(self.case, arguments["device"], answer.data.get("against", ""))
        check = getattr(checks, self.step.call.partition(".")[2])
        call = f"{check.__name__}({', '.join(map(repr, arguments.values()))})"
        return f"{inspect.getsource(check)}\n{call}\n"


def case_step(name: str, case: Case, device: str, route: str = "") -> WorkerStep:
    arguments = {"case": vars(case), "device": device, "route": route}
    timeout = IMPORTING_CASE_SECONDS if case.imports else CASE_SECONDS
    return WorkerStep(name, "compare.compare", arguments, timeout, traced=True)


def comparisons(
    device: str,
    installed: set[str],
    features: frozenset[str],
    limits: Limits = _NO_LIMITS,
    bfloat16: bool = True,
) -> Iterator[Probe]:
    """A probe for each case. LAPACK's run on the CPU, whatever the device."""
    for group, cases in catalogue(device, installed, bfloat16).items():
        for case in cases:
            if group == "lapack":
                step = case_step(f"{case.name} on the CPU", case, "cpu")
                yield Probe(group, step, "torch:lapack" in features, case)
                continue
            case = limits.loosened(case)
            step = replace(
                case_step(case.name, case, device), series=case.op, max_crashes=_MAX_CRASHES
            )
            if any(limit.kind in ("aborts", "refuses") for limit in limits.about(case)):
                step = replace(step, series=f"{case.op}, at a known limit", max_crashes=1)
            yield Probe(group, step, case.required, case)


def other_checks(device: str, installed: set[str], features: frozenset[str]) -> dict[str, Probe]:
    """The checks that are not comparisons, by the feature that each one proves."""
    probes = {}

    def add(feature: str, name: str, check: Callable[..., None], **arguments: str) -> None:
        project = feature.partition(":")[0]
        if project in installed:
            call = f"checks.{check.__name__}"
            step = WorkerStep(name, call, arguments, IMPORTING_CASE_SECONDS, traced=True)
            group = "install" if project == "torch" else project
            required = feature in features or feature.endswith(":library")
            probes[feature] = Probe(group, step, required)

    add("torch:numpy", "NumPy interchange", checks.numpy_interchange, device=device)
    for first, second in (("numpy", "torch"), ("torch", "numpy")):
        name = f"import {first}, then {second}"
        add(f"torch:{first}-first", name, checks.import_order, first=first, second=second)
    add("torch:openmp", "OpenMP", checks.openmp)
    add("torch:dot", "BLAS dot products", checks.blas_dot)
    add("torch:random", "randn, rand, dropout and randperm", checks.random_numbers, device=device)
    add("torchvision:library", "torchvision's compiled library", checks.vision_library)
    add("torchaudio:library", "torchaudio's compiled library", checks.audio_library)
    add("torchaudio:load", "torchaudio.save and torchaudio.load", checks.audio_files)
    add("torchtext:library", "torchtext's compiled library", checks.text_library)
    for kind in ("jpeg", "png", "webp"):
        add(f"torchvision:{kind}", f"decode_{kind}", checks.vision_decodes, kind=kind)
    for project, check in (
        ("torch", checks.backend_is_built),
        ("torchvision", checks.vision_kernels),
        ("torchaudio", checks.audio_kernels),
    ):
        for backend in ("cuda", "mps"):
            if (feature := f"{project}:{backend}") in features:
                add(feature, f"{project} has {backend.upper()} kernels", check, backend=backend)
    return probes


def capabilities(device: str) -> list[WorkerStep]:
    """The steps that find out what training can use. None of them can fail a verification."""

    def step(name: str, function: str, **arguments: str) -> WorkerStep:
        arguments["device"] = device
        return WorkerStep(
            name, f"capabilities.{function}", arguments, IMPORTING_CASE_SECONDS, traced=True
        )

    return [
        *(step(name, "tensors", dtype=name) for name in ("float16", "bfloat16", "float64")),
        *(step(f"autocast {name}", "autocast", dtype=name) for name in ("float16", "bfloat16")),
        step("GradScaler", "grad_scaler"),
        step("pinned memory", "pinned_memory"),
        step("repeatable seeding", "seeding"),
        step("torch.distributed", "distributed"),
    ]
