"""The samples of torch's own OpInfo database, which ships inside the wheel under test."""

from __future__ import annotations

import contextlib
import functools
import sys
from dataclasses import replace
from typing import Any

import torch

from ...mends.copies import tensors
from ..protocol import CALLED, Unsupported, is_driver_error
from .reporter import Reporter
from .watcher import OpFailure

_LARGEST = 500_000
"""Values in a sample. The few above this would take most of the time."""


class _Sampler(Reporter):
    def on_finding(self, finding: OpFailure) -> None:
        # The samples go into corners, where devices decline in words of all kinds.
        declined = finding.status == "crashed" and not is_driver_error(finding.detail)
        super().on_finding(replace(finding, status="unsupported") if declined else finding)


def names(lent: str) -> dict[str, Any]:
    return {"names": list(database(lent)), CALLED: []}


def check(name: str, device: str, lent: str, folder: str) -> dict[str, Any]:
    """Run one entry's samples, and their gradients, under a watcher."""
    entry = database(lent)[name]
    supported = entry.supported_dtypes("cpu")
    dtype = next(filter(supported.__contains__, (torch.float32, torch.int64, torch.cfloat)), None)
    if dtype is None:
        raise Unsupported("the CPU cannot run it, so there is nothing to compare with")
    backward = entry.supports_autograd and dtype == torch.float32
    try:
        samples = list(entry.sample_inputs(device, dtype, requires_grad=backward))
    except Exception as error:
        raise Unsupported(f"its samples cannot be made: {error}") from error
    samples = [s for s in samples if sum(t.numel() for t in tensors(s.input)) <= _LARGEST]
    torch.manual_seed(0)
    with _Sampler(device, folder, name) as sampler:
        for sample in samples:
            # The watcher has told of any error that is the device's.
            with contextlib.suppress(Exception):
                results = tensors(entry(sample.input, *sample.args, **sample.kwargs))
                outs = [t for t in results if t.requires_grad and t.layout == torch.strided]
                if outs:
                    torch.autograd.backward(outs, [torch.randn_like(t) for t in outs])
    # After an error of its driver, the device would fail the next op too.
    torch.ones(1, device=device).cpu()
    return {"samples": len(samples), "compared": sampler.compared, CALLED: list(sampler.dispatched)}


@functools.lru_cache(maxsize=None)
def database(lent: str) -> dict[str, Any]:
    """The entries by name. `lent` is a folder of the packages that torch's tests import."""
    sys.path.append(lent)
    from torch.testing._internal.common_methods_invocations import op_db

    # Importing the test tools freezes these, and reproduction scripts set them.
    torch.backends.__allow_nonbracketed_mutation_flag = True
    return {".".join(filter(None, (e.name, e.variant_test_name))): e for e in op_db}
