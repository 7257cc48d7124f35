"""The device as torch sees it, in any release from 1.9."""

from __future__ import annotations

import sys
from typing import Any

import torch

from .capabilities import tensors
from .protocol import BEST_DEVICE

_SHADER = """
kernel void total(device float* x, uint i [[thread_position_in_grid]]) {
  x[i] = metal::simd_sum(x[i]);
}
"""


def describe() -> dict[str, Any]:
    """torch's version and build settings, and which backends it has."""
    mps = getattr(torch.backends, "mps", None)
    return {
        "version": str(torch.__version__),
        "best": _best(),
        "backends": {
            "cuda": {
                "built": torch.backends.cuda.is_built(),
                "available": torch.cuda.is_available(),
            },
            "mps": {
                "built": bool(mps and mps.is_built()),
                "available": bool(mps and mps.is_available()),
            },
        },
        "build_settings": torch.__config__.show(),
    }


def first_use(device: str) -> dict[str, Any]:
    """Run one kernel. This is where a driver takes its time to start, or fails."""
    device = _best() if device == BEST_DEVICE else device
    back = (torch.tensor([1.0, 2.0, 3.0]).to(device) * 2).cpu().tolist()
    assert back == [2, 4, 6], f"twice [1, 2, 3] came back as {back}"
    return {"gpu": _name(device), "memory": _capacity(device)}


def lanes(device: str) -> dict[str, int]:
    """How many threads the GPU runs in step. Some of torch's Metal kernels assume 32."""
    device = _best() if device == BEST_DEVICE else device
    if device == "cuda":
        return {"lanes": torch.cuda.get_device_properties(0).warp_size}
    if device != "mps":
        return {}
    # The width belongs to a pipeline, and AMD's compiler may choose 32 or 64 for the same GPU.
    compile_shader = getattr(torch.mps, "compile_shader", None) or torch.mps._compile_shader
    return {"lanes": compile_shader(_SHADER).total.thread_execution_width}


def has_bfloat16(device: str) -> None:
    tensors(_best() if device == BEST_DEVICE else device, "bfloat16")


def memory_held(device: str) -> dict[str, int]:
    """The peak of device memory. Metal has no counter, but its allocator keeps what it took."""
    if device == "cuda":
        return {"peak": torch.cuda.max_memory_allocated()}
    held = _from_mps("driver_allocated_memory") if device == "mps" else None
    return {"peak": held} if held else {}


def mends() -> dict[str, Any]:
    """The mends that are installed here and turned on, and the notices that they printed."""
    package, stored = (sys.modules.get(f"relight_mends{part}") for part in ("", ".installed"))
    return {
        "mends": stored.read()["mends"] if stored else [],
        "notices": package.notices if package else [],
    }


def synchronise(device: str) -> None:
    if device == "cuda":
        torch.cuda.synchronize()
    elif device == "mps" and hasattr(torch, "mps"):
        torch.mps.synchronize()
    elif device == "mps":
        torch.ones(1, device=device).cpu()  # Before 2.0, a copy is the only way to wait.


def _best() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if hasattr(torch.backends, "mps") and torch.backends.mps.is_available() else "cpu"


def _name(device: str) -> str:
    if device == "cuda":
        return str(torch.cuda.get_device_name())
    named = device == "mps" and hasattr(torch.backends.mps, "get_name")
    return str(torch.backends.mps.get_name()) if named else ""


def _capacity(device: str) -> dict[str, int]:
    if device == "cuda":
        memory = {"total": torch.cuda.get_device_properties(0).total_memory}
        if hasattr(torch.cuda, "mem_get_info"):
            memory["free"] = torch.cuda.mem_get_info(0)[0]
        return memory
    usable = _from_mps("recommended_max_memory") if device == "mps" else None
    return {"usable": usable} if usable else {}


def _from_mps(function: str) -> int | None:
    ask = getattr(getattr(torch, "mps", None), function, None)
    return int(ask()) if ask else None
