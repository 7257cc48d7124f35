"""Which probes run on an install, and how each one's answer becomes an outcome."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace

from relight.verify.limits import Limits
from relight.verify.record import Outcome
from relight.verify.supervisor import Answer
from relight.worker.probes import checks
from relight.worker.probes.case import Case
from relight.worker.probes.cases import catalogue
from relight.worker.probes.compare import reproduction
from relight.worker.probes.protocol import Step

CASE_SECONDS = 30.0
IMPORTING_CASE_SECONDS = 120.0
"""torchvision and the optimisers import most of torch's compiler stack."""
_LIVES = 4
"""The crashes and hangs of one op, after which its other cases are not run."""
_NO_LIMITS = Limits({})


@dataclass(frozen=True)
class Probe:
    group: str
    step: Step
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


def case_step(name: str, case: Case, device: str, reference: Case | None = None) -> Step:
    arguments = {
        "case": asdict(case),
        "device": device,
        "reference": reference and asdict(reference),
    }
    timeout = IMPORTING_CASE_SECONDS if case.imports else CASE_SECONDS
    return Step(name, "compare.compare", arguments, timeout)


def comparisons(
    device: str,
    installed: set[str],
    features: frozenset[str],
    limits: Limits = _NO_LIMITS,
    bfloat16: bool = True,
) -> Iterator[Probe]:
    for group, cases in catalogue(device, installed, bfloat16).items():
        for case in cases:
            if group == "lapack":
                step = case_step(f"{case.name} on the CPU", case, "cpu")
                yield Probe(group, step, "torch:lapack" in features, case)
                continue
            case = limits.loosened(case)
            step = replace(case_step(case.name, case, device), series=case.op, lives=_LIVES)
            if any(limit.kind in ("aborts", "refuses") for limit in limits.about(case)):
                step = replace(step, series=f"{case.op}, at a known limit", lives=1)
            yield Probe(group, step, case.required, case)


def other_checks(device: str, installed: set[str], features: frozenset[str]) -> dict[str, Probe]:
    """By the feature that each one proves."""
    probes = {}

    def add(feature: str, name: str, check: Callable[..., None], **arguments: str) -> None:
        project = feature.partition(":")[0]
        if project in installed:
            step = Step(name, f"checks.{check.__name__}", arguments, IMPORTING_CASE_SECONDS)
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


def capabilities(device: str) -> list[Step]:
    def step(name: str, function: str, **arguments: str) -> Step:
        arguments["device"] = device
        return Step(name, f"capabilities.{function}", arguments, IMPORTING_CASE_SECONDS)

    return [
        *(step(name, "tensors", dtype=name) for name in ("float16", "bfloat16", "float64")),
        *(step(f"autocast {name}", "autocast", dtype=name) for name in ("float16", "bfloat16")),
        step("GradScaler", "grad_scaler"),
        step("pinned memory", "pinned_memory"),
        step("repeatable seeding", "seeding"),
        step("torch.distributed", "distributed"),
    ]
