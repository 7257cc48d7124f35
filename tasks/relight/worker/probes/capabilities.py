"""What training can use here. Each is tried, not asked about; one that raises is unusable."""

from __future__ import annotations

import os
import sys
import tempfile

import torch
import torch.nn.functional as F

from .protocol import Unsupported


def tensors(device: str, dtype: str) -> None:
    x = torch.arange(6.0).reshape(2, 3).to(getattr(torch, dtype)).to(device)
    result = (x @ x.T + 1).cpu().tolist()
    assert result == [[6, 15], [15, 51]], f"a small product came out as {result}"


def autocast(device: str, dtype: str) -> None:
    wanted = getattr(torch, dtype)
    if hasattr(torch, "autocast"):
        context = torch.autocast(device, dtype=wanted)
    elif (device, dtype) == ("cuda", "float16"):
        context = torch.cuda.amp.autocast()
    else:
        raise Unsupported("this torch has autocast only for float16 on CUDA")
    torch.manual_seed(0)
    x, w = torch.randn(8, 64), torch.randn(16, 64)
    weight = w.to(device, copy=True).requires_grad_()
    with context:
        out = F.linear(x.to(device), weight)
    if out.dtype != wanted:
        raise Unsupported("autocast turns itself off, with only a warning")
    out.float().sum().backward()
    assert torch.allclose(out.float().cpu(), x @ w.T, atol=1), "the result is wrong"
    assert torch.allclose(weight.grad.cpu(), x.sum(0), atol=0.5), "the gradient is wrong"


def grad_scaler(device: str) -> dict[str, str]:
    if hasattr(getattr(torch, "amp", None), "GradScaler"):
        scaler, spelling = torch.amp.GradScaler(device), f'torch.amp.GradScaler("{device}")'
    elif device == "cuda":
        scaler, spelling = torch.cuda.amp.GradScaler(), "torch.cuda.amp.GradScaler()"
    else:
        raise Unsupported("this torch has GradScaler only for CUDA")
    if not scaler.is_enabled():
        raise Unsupported("GradScaler turns itself off, with only a warning")
    w = torch.ones(4, device=device, requires_grad=True)
    optimiser = torch.optim.SGD([w], lr=0.25)
    for factor in (1.0, float("inf")):  # It must take the first step and skip the second.
        optimiser.zero_grad()
        scaler.scale(w.sum() * factor).backward()
        scaler.step(optimiser)
        scaler.update()
    assert w.tolist() == [0.75] * 4, f"the weights became {w.tolist()}, not 0.75"
    return {"detail": spelling}


def pinned_memory(device: str) -> None:
    if device == "cpu":
        raise Unsupported("there is no device to copy to")
    pinned = torch.arange(1000.0).pin_memory()
    if not pinned.is_pinned() or pinned.device.type != "cpu":
        raise Unsupported("pin_memory() does not give pinned host memory")
    assert pinned.to(device, non_blocking=True).cpu().equal(pinned), "the copy is wrong"


def seeding(device: str) -> dict[str, str]:
    def draw(seed: int) -> list[float]:
        torch.manual_seed(seed)
        return list(F.dropout(torch.randn(100, device=device)).tolist())

    assert draw(1) == draw(1), "the same seed gives different numbers"
    assert draw(1) != draw(2), "different seeds give the same numbers"
    return {"detail": "torch.manual_seed"}


def distributed(device: str) -> dict[str, str]:
    import torch.distributed as dist

    if not dist.is_available():
        raise Unsupported("torch is built without it")
    backend = "nccl" if device == "cuda" and dist.is_nccl_available() else "gloo"
    if backend == "gloo" and not getattr(dist, "is_gloo_available", lambda: False)():
        raise Unsupported("it imports, but torch is built without Gloo")
    # One process, on the loopback interface: nothing leaves this machine.
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    with tempfile.TemporaryDirectory() as folder:
        # The store gets no variable, because torch 1.9 hangs if it outlives its folder.
        path = os.path.join(folder, "store")
        dist.init_process_group(backend, store=dist.FileStore(path, 1), rank=0, world_size=1)
        try:
            values = torch.ones(4, device=device)
            dist.all_reduce(values)
            assert values.tolist() == [1] * 4, "all_reduce changed the values"
        finally:
            dist.destroy_process_group()
    return {"detail": backend}
