"""What `bench` times. Each function returns its samples in seconds, and the memory it held."""

from __future__ import annotations

import resource
import sys
import time
from pathlib import Path
from typing import Any, Callable

import torch
import torch.nn.functional as F
from torch import nn

from .case import tolerance
from .compare import excess
from .device import memory_held, synchronise
from .protocol import Unsupported

_SHORTEST_SAMPLE = 0.02
_BATCH = 128


def matmul(device: str, size: int, dtype: str, sampling: dict[str, float]) -> dict[str, Any]:
    _in_full_precision()
    torch.manual_seed(0)
    left, right = torch.randn(2, size, size).to(getattr(torch, dtype))
    a, b = left.to(device), right.to(device)
    # The time of a wrong product would mean nothing.
    rows = slice(0, size, size // 8 or 1)
    got, want = (a @ b).cpu()[rows].double(), left[rows].double() @ right.double()
    if excess(got, want, tolerance(dtype, size)) > 1:
        return {"wrong": "the product differs from float64"}
    return _sample(device, lambda: a @ b, **sampling)


def copy(device: str, size: int, route: str, sampling: dict[str, float]) -> dict[str, Any]:
    host = torch.ones(size // 4)
    there = host.to(device)
    if route == "pinned":
        if device != "cuda":
            raise Unsupported("only CUDA copies faster from pinned memory")
        host = host.pin_memory()
    target, source = (host, there) if route == "back" else (there, host)
    return _sample(device, lambda: target.copy_(source), **sampling)


def linear(device: str, size: int, sampling: dict[str, float]) -> dict[str, Any]:
    """One training step on a batch that is already on the device."""
    _in_full_precision()
    torch.manual_seed(0)
    model = nn.Linear(784, 10).to(device)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.001)
    x, labels = torch.rand(size, 784).to(device), torch.randint(10, [size]).to(device)
    return _sample(device, lambda: _step(model, optimiser, x, labels), **sampling)


def mnist(device: str, epochs: int, folder: str | None, synthetic: int) -> dict[str, Any]:
    """Batches come from the host, as a DataLoader's do. A sample is one epoch."""
    _in_full_precision()
    torch.manual_seed(0)
    if folder:
        images = _bytes(Path(folder, "images")).reshape(-1, 1, 28, 28) / 255
        labels = _bytes(Path(folder, "labels")).long()
    else:
        images, labels = torch.rand(synthetic, 1, 28, 28), torch.randint(10, [synthetic])

    def train(model: Any, optimiser: Any, order: Any) -> float:
        started = time.perf_counter()
        for batch in order.split(_BATCH):
            _step(model, optimiser, images[batch].to(device), labels[batch].to(device))
        synchronise(device)
        return time.perf_counter() - started

    # On a network of its own, and with the short last batch, whose kernels are chosen afresh.
    train(*_network(device), torch.arange(min(len(labels), 3 * _BATCH + len(labels) % _BATCH)))
    model, optimiser = _network(device)
    samples = [train(model, optimiser, torch.randperm(len(labels))) for _ in range(epochs)]
    found = {"samples": samples, **_peak(device)}
    if folder:
        with torch.no_grad():
            # argmax stays on the CPU, because it is among the known faults.
            scores = torch.cat([model(part.to(device)).cpu() for part in images.split(_BATCH)])
        found["accuracy"] = int((scores.argmax(1) == labels).sum()) / len(labels)
    return found


def threads() -> dict[str, int]:
    return {"threads": torch.get_num_threads()}


def _network(device: str) -> tuple[Any, Any]:
    """Build the network, with the same initial weights on every device."""
    torch.manual_seed(0)
    layers = []
    for inputs, outputs in ((1, 8), (8, 16)):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(784, 10), nn.Softmax(1)).to(device)
    return model, torch.optim.Adam(model.parameters(), lr=0.001)


def _step(model: Any, optimiser: Any, x: Any, labels: Any) -> None:
    optimiser.zero_grad()
    F.cross_entropy(model(x), labels).backward()
    optimiser.step()


def _sample(
    device: str, work: Callable[[], object], least_runs: float, seconds: float
) -> dict[str, Any]:
    def timed(calls: int) -> float:
        synchronise(device)
        started = time.perf_counter()
        for _ in range(calls):
            work()
        synchronise(device)
        return time.perf_counter() - started

    # The first call chooses kernels. The next ones warm the clocks, and find how many calls
    # make a sample long enough to hide the cost of synchronising.
    timed(1)
    calls = 1
    while timed(calls) < _SHORTEST_SAMPLE:
        calls *= 2
    samples: list[float] = []
    while len(samples) < least_runs or sum(samples) < seconds:
        samples.append(timed(calls))
    return {"samples": [sample / calls for sample in samples], **_peak(device)}


def _in_full_precision() -> None:
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False


def _peak(device: str) -> dict[str, Any]:
    if device != "cpu":
        return memory_held(device)
    unit = 1 if sys.platform == "darwin" else 1024
    return {"peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit}


def _bytes(path: Path) -> Any:
    data = bytearray(path.read_bytes())
    if hasattr(torch, "frombuffer"):
        return torch.frombuffer(data, dtype=torch.uint8)
    return torch.ByteTensor(torch.ByteStorage.from_buffer(data))
