"""verify.json: what was checked, on what, and how each check ended."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from relight.system import files
from relight.worker.probes.protocol import FALLBACK, WorkerStep
from relight.workspace.layout import Layout

Status = Literal["passed", "wrong", "crashed", "timed out", "unsupported"]
STATUSES: tuple[Status, ...] = get_args(Status)


class StoredModel(BaseModel):
    """Part of a JSON file that relight writes."""

    model_config = ConfigDict(defer_build=True)


S = TypeVar("S", bound=StoredModel)


class Workaround(StoredModel):
    """A change that users could make in their own code."""

    advice: str
    code: str
    status: Status
    """How it ended when it was tried, on the same device with the same inputs."""


class Outcome(StoredModel):
    """How one check ended."""

    name: str
    group: str
    status: Status
    detail: str = ""
    required: bool = False
    """Whether being unsupported is a failure too."""
    error: float | None = None
    """The largest difference from the reference, as a share of the tolerance."""
    op: str = ""
    """The op that a comparison is about."""
    script: str = ""
    """Reproduces a failure."""
    fault: str = ""
    """The name of the known fault that this failure is."""
    workarounds: list[Workaround] = []
    limit: str = ""
    """The name of the release's known limit that this is."""
    excused: bool = False
    """Whether every wheel of the release fails this way, so that it does not fail this one."""
    found_with: str = ""
    """The variable, such as depth=full, that added this check."""
    steps: list[WorkerStep] = Field(default=[], exclude=True)
    """The step that repeats the check, if it can be repeated with a workaround or a mend."""

    @property
    def falls_back(self) -> bool:
        """Whether torch hands it to the CPU by itself, so that it works, if slowly."""
        return self.status == "unsupported" and bool(re.match(FALLBACK, self.detail, re.IGNORECASE))

    @property
    def failed(self) -> bool:
        if self.excused:
            return False
        return self.required if self.status == "unsupported" else self.status != "passed"


class KnownFault(StoredModel):
    summary: str
    reported_on: str
    links: list[str]


class Mend(StoredModel):
    """The route that one op takes on one device."""

    op: str
    """Such as aten::addmm, with all its overloads."""
    device: str
    route: str
    only: Literal["", "integers", "refusals"] = ""
    """The calls that take the route, if not all."""
    symptom: Status
    cures: str
    """One of the checks that showed the fault."""
    found_with: str = ""
    """The variable, such as depth=full, without which no check shows the fault."""
    seconds: float | None = None
    seconds_before: float | None = None
    """The time of the largest call in its trial, with the mend and without."""


class Capability(StoredModel):
    usable: bool
    detail: str = ""


class BackendState(StoredModel):
    built: bool
    available: bool


class Machine(StoredModel):
    os_build: str
    architecture: str
    gpus: list[str]


class Record(StoredModel):
    """One verification."""

    subject: str
    """The variant's name, or the Python that was checked."""
    device: str
    machine: Machine
    wheels: dict[str, str] = {}
    """The SHA-256 of each wheel, by file name; of its RECORD, for an existing install."""
    python: str = ""
    versions: dict[str, str] = {}
    backends: dict[str, BackendState] = {}
    gpu: str = ""
    lanes: int | None = None
    """The SIMD width of a real pipeline on the GPU."""
    memory: dict[str, int] = {}
    """Bytes of device memory: total, free, and the peak that the checks took."""
    build_settings: str = ""
    on_gpu: bool = False
    results: list[Outcome] = []
    faults: dict[str, KnownFault] = {}
    limits: dict[str, str] = {}
    """What each limit that was met is, by name."""
    mends: list[Mend] = []
    """The mends that were in force. The results hold only with them."""
    training: dict[str, Capability] = {}
    seconds: float = 0

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.results if outcome.failed]

    @property
    def passed(self) -> bool:
        return bool(self.results) and not self.failures

    @property
    def stopped_early(self) -> bool:
        """Whether torch did not import, or the device could not hold a tensor."""
        return any(outcome.group in ("import", "device") for outcome in self.failures)

    @property
    def counts(self) -> dict[Status, int]:
        counted = Counter(outcome.status for outcome in self.results)
        return {status: counted[status] for status in STATUSES}


def read_record(folder: Path) -> Record | None:
    return read_stored(Layout(folder).verify_json, Record)


def write_record(folder: Path, record: Record) -> None:
    headline: dict[str, Any] = {"passed": record.passed, "counts": record.counts}
    results = [outcome.model_dump(exclude_defaults=True) for outcome in record.results]
    fields = record.model_dump(exclude={"results"})
    files.write_json(Layout(folder).verify_json, {**headline, **fields, "results": results})


def read_stored(path: Path, model: type[S]) -> S | None:
    try:
        return model.model_validate(files.read_json(path))
    except ValidationError:
        return None
