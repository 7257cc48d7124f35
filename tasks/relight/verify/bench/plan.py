"""What to time: config/bench.yaml."""

from __future__ import annotations

from typing import Literal

from relight.inputs.downloads import Archive
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model


class Sampling(Model):
    least_runs: int
    seconds: float


class Mnist(Model):
    epochs: int
    synthetic_images: int
    images: Archive
    labels: Archive


class Plan(Model):
    format: Literal["1"]
    sampling: Sampling
    matmul_sizes: tuple[int, ...]
    copy_mib: int
    linear_batches: tuple[int, ...]
    mnist: Mnist


def load_plan() -> Plan:
    return load(CONFIG / "bench.yaml", Plan)
