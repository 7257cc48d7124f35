"""bench.json: every sample, and what follows from them."""

from __future__ import annotations

import statistics
from pathlib import Path
from typing import Literal

from pydantic import Field

from relight.system import files
from relight.verify.record import Machine, Status, StoredModel, read_stored

Kind = Literal["matmul", "copy", "linear", "mnist"]


class Timing(StoredModel):
    kind: Kind
    size: int
    """A matrix's side, a copy's bytes, a batch, or an epoch's images."""
    form: str = ""
    """A product's dtype, or a copy's route."""
    device: str
    status: Status = "passed"
    detail: str = ""
    samples: list[float] = Field(default_factory=list)
    """Seconds."""
    accuracy: float | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def spread(self) -> float:
        """Half the distance between the quartiles, as a share of the median."""
        if len(self.samples) < 2:
            return 0
        low, _, high = statistics.quantiles(self.samples, method="inclusive")
        return (high - low) / 2 / self.median


class Bench(StoredModel):
    subject: str
    device: str
    machine: Machine
    wheels: dict[str, str]
    torch: str
    gpu: str
    processor: str
    threads: int
    data: str | None
    """None for synthetic images."""
    peak_memory: int | None
    timings: list[Timing]

    @property
    def failures(self) -> list[Timing]:
        return [each for each in self.timings if each.status not in ("passed", "unsupported")]

    def measured(self, kind: Kind, device: str) -> dict[tuple[int, str], Timing]:
        """The timings by size and form."""
        return {
            (each.size, each.form): each
            for each in self.timings
            if (each.kind, each.device, each.status) == (kind, device, "passed")
        }

    @property
    def winning_batch(self) -> int | None:
        """The smallest batch from which the device is always faster than the CPU."""
        cpu, device = (self.measured("linear", name) for name in ("cpu", self.device))
        winning = None
        for key in sorted(cpu.keys() & device.keys(), reverse=True):
            if device[key].median >= cpu[key].median:
                break
            winning = key[0]
        return winning


def read_bench(folder: Path) -> Bench | None:
    return read_stored(folder / "bench.json", Bench)


def write_bench(folder: Path, bench: Bench) -> None:
    files.write_json(folder / "bench.json", bench.model_dump(exclude_defaults=True))
