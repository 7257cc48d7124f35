"""Recording which ops a step calls, with torch's profiler: it changes no choice of kernel."""

from __future__ import annotations

import contextlib
from typing import Iterator

_recording = False


@contextlib.contextmanager
def recording() -> Iterator[set[str]]:
    """Give a set that holds the names of the ops once the block has ended. Needs torch 2.2."""
    global _recording
    import torch
    from torch._C._profiler import ProfilerConfig, ProfilerState, _ExperimentalConfig

    called: set[str] = set()
    config = ProfilerConfig(ProfilerState.CPU, *[False] * 5, _ExperimentalConfig())
    torch.autograd._enable_profiler_legacy(config)
    _recording = True
    try:
        yield called
    finally:
        _recording = False
        names = {e.name() for thread in torch.autograd._disable_profiler_legacy() for e in thread}
        called.update(name for name in names if "::" in name and "autograd::" not in name)


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Leave out the ops that only judge a result."""
    global _recording
    if not _recording:
        yield
        return
    import torch

    _recording = False
    torch.autograd._enable_record_function(False)
    try:
        yield
    finally:
        torch.autograd._enable_record_function(True)
        _recording = True
