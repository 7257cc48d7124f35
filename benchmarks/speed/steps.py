"""Runs in a Python that has torch: prints the seconds of each step's fastest call, as JSON."""

import json
import time
import timeit
from collections.abc import Callable
from typing import Any

started = time.perf_counter()
import torch  # noqa: E402

importing = time.perf_counter() - started
nn = torch.nn
Step = Callable[[], object]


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


def training(model: Any, *shape: int) -> Step:
    optimiser, x = torch.optim.SGD(model.parameters(), lr=0.001), torch.randn(shape)

    def step() -> None:
        optimiser.zero_grad()
        model(x).square().mean().backward()
        optimiser.step()

    return step


STEPS = {
    "1,000 small ops": dispatch,
    "autograd of 500 ops": autograd,
    "matrix product": product,
    "CNN step": cnn,
    "transformer step": transformer,
}

torch.manual_seed(0)
seconds = {name: min(timeit.repeat(make(), number=1, repeat=12)) for name, make in STEPS.items()}
print(json.dumps([torch.__version__, {"import torch": importing, **seconds}]))
