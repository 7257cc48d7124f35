"""Checks that are not comparisons with float64.

Each has its own imports, because its source is its reproduction script.
"""

from __future__ import annotations


def numpy_interchange(device: str) -> None:
    import importlib.util

    if importlib.util.find_spec("numpy") is None:
        raise NotImplementedError("NumPy is not installed")
    import numpy as np
    import torch

    for dtype in (np.float32, np.int64, np.uint8):
        array = np.arange(12, dtype=dtype).reshape(3, 4)
        back = (torch.from_numpy(array.T).to(device) + 1).cpu().numpy()
        assert back.dtype == dtype, f"{dtype.__name__} came back as {back.dtype}"
        assert (back == array.T + 1).all(), f"{dtype.__name__} values changed on the way"
        torch.from_numpy(array)[0, 0] = 7
        assert array[0, 0] == 7, "from_numpy does not share memory"


def import_order(first: str, second: str) -> None:
    """Two copies of OpenMP or BLAS abort in one order only, and only once both do work."""
    import importlib.util
    import subprocess
    import sys

    if importlib.util.find_spec("numpy") is None:
        raise NotImplementedError("NumPy is not installed")
    work = "import {0}; a = {0}.ones((300, 300)); assert (a @ a + a).sum() > 27e6"
    code = "\n".join(work.format(name) for name in (first, second))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"exit code {done.returncode}: {' '.join(done.stderr.split())[-300:]}")


def openmp() -> None:
    import torch

    if "parallel backend: OpenMP" not in torch.__config__.parallel_info():
        raise NotImplementedError("torch is built without OpenMP")
    threads = torch.get_num_threads()
    try:
        torch.set_num_threads(3)
        assert "omp_get_max_threads() : 3" in torch.__config__.parallel_info(), "it has one thread"
        total = int((torch.arange(1_000_003) * 2).sum())
    finally:
        torch.set_num_threads(threads)
    assert total == 1_000_003 * 1_000_002, f"three threads add up to {total}"


def blas_dot() -> None:
    """A BLAS that is called by the wrong convention returns its scalars in the wrong place."""
    import torch

    for values in ([1.0, 2.0, 3.0] * 11, [1 + 2j, 3 - 1j, 2j] * 11):
        x = torch.tensor(values)
        got, want = torch.dot(x, x).item(), sum(value * value for value in values)
        assert got == want, f"the {x.dtype} dot product is {got}, not {want}"


def random_numbers(device: str) -> None:
    import torch

    torch.manual_seed(0)
    normal = torch.randn(4, 5, 6, 7, 32, device=device).cpu()
    assert normal.unique().numel() > 0.98 * normal.numel(), "5-D randn repeats its values"
    uniform = torch.rand(normal.numel(), device=device).cpu()
    kept = torch.nn.functional.dropout(torch.ones(normal.numel(), device=device), 0.25).cpu()
    # Each limit is more than eight standard errors away.
    assert abs(normal.mean()) + abs(normal.std() - 1) < 0.1, "randn is not standard normal"
    assert abs(uniform.mean() - 0.5) < 0.02, "rand is not uniform"
    assert abs((kept == 0).float().mean() - 0.25) < 0.03, "dropout drops the wrong share"
    # In place, as layers are initialised, and into a view.
    blanks = torch.zeros(3, 160, 168, device=device).transpose(1, 2)
    blanks[0].normal_(2, 1), blanks[1].uniform_(0, 4), blanks[2].bernoulli_(0.25).mul_(8)
    means = blanks.cpu().mean((1, 2))
    assert (means - 2).abs().max() < 0.2, f"normal_, uniform_ and bernoulli_ give means {means}"
    dice = torch.randint(6, [1000], device=device).tolist()
    assert set(dice) == set(range(6)), "randint does not give each number in its range"
    shuffled = torch.randperm(1000, device=device).tolist()
    assert sorted(shuffled) == list(range(1000)) != shuffled, "randperm is not a shuffle"


def backend_is_built(backend: str) -> None:
    import torch

    if not hasattr(torch.backends, backend) or not getattr(torch.backends, backend).is_built():
        raise NotImplementedError(f"torch is built without {backend.upper()}")


def vision_library() -> None:
    import torch
    import torchvision

    assert torchvision.extension._has_ops(), "its compiled ops do not load with this torch"
    boxes = torch.tensor([[0.0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30]])
    kept = torchvision.ops.nms(boxes, torch.tensor([0.5, 0.9, 0.7]), 0.5).tolist()
    assert kept == [1, 2], f"nms keeps boxes {kept}, not [1, 2]"


def vision_kernels(backend: str) -> None:
    """Asks the dispatcher, so it needs no GPU."""
    import torch
    import torchvision  # noqa: F401

    if f"\n{backend.upper()}:" not in torch._C._dispatch_dump("torchvision::nms"):
        raise NotImplementedError(f"torchvision is built without {backend.upper()} kernels")


def vision_decodes(kind: str) -> None:
    import io

    import torch
    import torchvision
    from PIL import Image

    pixels = bytes(v for y in range(24) for x in range(33) for v in (7 * x, 10 * y, 3 * (x + y)))
    encoded = io.BytesIO()
    Image.frombytes("RGB", (33, 24), pixels).save(encoded, kind, quality=95, lossless=True)
    decode = getattr(torchvision.io, f"decode_{kind}")
    image = decode(torch.tensor(list(encoded.getvalue()), dtype=torch.uint8))
    assert image.shape == (3, 24, 33), f"the image has shape {tuple(image.shape)}"
    error = int((image.permute(1, 2, 0).flatten() - torch.tensor(list(pixels))).abs().max())
    assert error <= (16 if kind == "jpeg" else 0), f"a pixel is off by {error} of 255"


def audio_library() -> None:
    """Without its library torchaudio still filters, in Python, a hundred times slower."""
    import torch
    import torchaudio  # noqa: F401

    padded = torch.zeros(1, 1, 4)
    wave, feedback = torch.ones(1, 1, 3), torch.tensor([[-0.5, 1.0]])
    if tuple(map(int, torch.__version__.split(".")[:2])) < (1, 10):
        padded, wave, feedback = padded[0], wave[0], feedback[0]
    torch.ops.torchaudio._lfilter_core_loop(wave, feedback, padded)
    assert padded.flatten().tolist() == [0, 1, 1.5, 1.75], f"its filter gives {padded.tolist()}"


def audio_files() -> None:
    import os
    import tempfile

    import torch
    import torchaudio

    wave = torch.stack([torch.linspace(-0.9, 0.9, 800), torch.linspace(0, 40, 800).sin() / 2])
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "sound.wav")
        try:
            torchaudio.save(path, wave, 8000)
            loaded, rate = torchaudio.load(path)
        except Exception as error:  # Each release reports a missing backend in its own way.
            raise NotImplementedError(f"it has no backend that works for WAV: {error}") from error
    assert (loaded.shape, rate) == (wave.shape, 8000), f"it reads {loaded.shape} at {rate} Hz"
    assert (loaded - wave).abs().max() < 1e-3, "the samples that it reads are not those it wrote"


def audio_kernels(backend: str) -> None:
    import torch
    import torchaudio  # noqa: F401

    operators = torch._C._dispatch_get_all_op_names()
    dumps = [torch._C._dispatch_dump(name) for name in operators if name.startswith("torchaudio::")]
    if not any(f"\n{backend.upper()}:" in dump for dump in dumps):
        raise NotImplementedError(f"torchaudio is built without {backend.upper()} kernels")


def text_library() -> None:
    from collections import OrderedDict

    import torchtext.vocab

    vocabulary = torchtext.vocab.vocab(OrderedDict(old=2, light=1))
    indices = vocabulary.lookup_indices(["light", "old"])
    assert indices == [1, 0], f"its compiled vocabulary gives {indices}, not [1, 0]"
