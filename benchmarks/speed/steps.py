"""Runs in a Python that has torch: times each step that its input names, and answers in JSON."""

import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import torch

nn = torch.nn
Step = Callable[[], object]


def importing() -> Step:
    return lambda: subprocess.run([sys.executable, "-c", "import torch"], check=True)


def dispatch() -> Step:
    x = torch.ones(4)
    return lambda: [(x + x).mul(x).view(2, 2).relu() for _ in range(250)]


def autograd() -> Step:
    leaf = torch.ones(4, requires_grad=True)

    def step() -> None:
        x = leaf
        for _ in range(250):
            x = (x * leaf).tanh()
        x.sum().backward()

    return step


def product() -> Step:
    x = torch.randn(1024, 1024)
    return lambda: x @ x


def cnn() -> Step:
    layers = []
    for inputs, outputs in ((3, 32), (32, 64), (64, 128)):
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]
    return training(nn.Sequential(*layers, nn.Flatten(), nn.Linear(2048, 10)), 32, 3, 32, 32)


def transformer() -> Step:
    layer = nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
    return training(nn.TransformerEncoder(layer, 2), 8, 64, 256)


def generation() -> Step:
    """Sixteen tokens from a small decoder, one at a time, with top-k sampling."""
    layer = nn.TransformerEncoderLayer(128, 4, 512, batch_first=True)
    embed, head = nn.Embedding(2000, 128), nn.Linear(128, 2000)
    body = nn.TransformerEncoder(layer, 2).eval()

    def step() -> None:
        tokens = torch.zeros(1, 8, dtype=torch.long)
        with torch.no_grad():
            for _ in range(16):
                mask = nn.Transformer.generate_square_subsequent_mask(tokens.shape[1])
                best = head(body(embed(tokens), mask, is_causal=True)[:, -1]).topk(40)
                chosen = best.indices.gather(1, best.values.softmax(-1).multinomial(1))
                tokens = torch.cat([tokens, chosen], 1)

    return step


class Recurrent(nn.Module):  # type: ignore[misc,name-defined]
    """A loop of small operators, so that TorchScript's interpreter takes much of the time."""

    def __init__(self) -> None:
        super().__init__()
        self.gates = nn.Linear(64, 64)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        state = torch.zeros_like(inputs[0])
        for position in range(inputs.size(0)):
            keep, new = self.gates(torch.cat([inputs[position], state], 1)).chunk(2, 1)
            state = torch.sigmoid(keep) * state + torch.tanh(new)
        return state


def torchscript() -> Step:
    model, x = torch.jit.script(Recurrent()), torch.randn(20, 4, 32)
    for _ in range(3):  # It profiles and optimises the model during the first calls.
        model(x).sum().backward()
    return lambda: [model(x).sum().backward() for _ in range(5)]


def training(model: Any, *shape: int) -> Step:
    optimiser, x = torch.optim.SGD(model.parameters(), lr=0.001), torch.randn(shape)

    def step() -> None:
        optimiser.zero_grad()
        model(x).square().mean().backward()
        optimiser.step()

    return step


STEPS = {
    "import torch": importing,
    "1,000 small ops": dispatch,
    "autograd of 500 ops": autograd,
    "matrix product": product,
    "CNN step": cnn,
    "transformer step": transformer,
    "generation": generation,
    "TorchScript step": torchscript,
}

torch.manual_seed(0)
steps = {name: make() for name, make in STEPS.items()}
first = {name: timeit.timeit(step, number=1) for name, step in steps.items()}
# Virtual cores differ in speed. Only this thread is bound: the first calls have made the others.
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
print(json.dumps(list(steps)), flush=True)
if sys.argv[1:]:  # For a profile: repeat each step for that many seconds, and say when.
    for name, step in steps.items():
        start = time.monotonic()
        while time.monotonic() < start + float(sys.argv[1]):
            step()
        print(json.dumps({"step": name, "start": start, "end": time.monotonic()}), flush=True)
else:
    for name in map(str.strip, sys.stdin):
        calls = 3 if first[name] < 0.5 else 1
        print(min(timeit.repeat(steps[name], number=1, repeat=calls)), flush=True)
