"""Records, timings and data sets for the tests of verify, bench, port and install."""

import gzip
import struct

from relight.pipeline.session import Session
from relight.variant.settings import read_settings
from relight.verify.bench.results import Bench, Timing
from relight.verify.record import Capability, Machine, Outcome, Record

RADEON = "AMD Radeon RX 6900 XT"
MAC = Machine(os_build="macOS 15.7.8 (24G100)", architecture="x86_64", gpus=[RADEON])
WHEELS = {"torch-2.6.0+amd.mps-cp310-cp310-macosx_11_0_x86_64.whl": "ab" * 32}


def session_in(folder, **variables):
    variables = {"artifacts": folder / "artifacts", **variables}
    return Session(read_settings({name: str(text) for name, text in variables.items()}, {}, folder))


def outcome(name, status="passed", **fields):
    return Outcome(name=name, group=fields.pop("group", "linear"), status=status, **fields)


def record_of(*results, usable=None, **fields):
    training = {name: Capability(usable=works) for name, works in (usable or {}).items()}
    defaults = {"subject": "amd-mps", "device": "mps", "gpu": RADEON, "on_gpu": True}
    defaults |= {"machine": MAC, "wheels": WHEELS, "training": training}
    return Record(**{**defaults, **fields}, results=list(results) or [outcome("copy")])


def timing(kind, size, device, *samples, **fields):
    return Timing(kind=kind, size=size, device=device, samples=list(samples), **fields)


def bench_of(*timings, **fields):
    defaults = {"subject": "amd-mps", "device": "mps", "machine": MAC, "wheels": WHEELS}
    defaults |= {"torch": "2.6.0", "gpu": RADEON, "processor": "Core i9", "threads": 8}
    defaults |= {"data": "MNIST", "peak_memory": 3 << 30}
    return Bench(**{**defaults, **fields}, timings=list(timings))


def idx(shape, values):
    return struct.pack(f">{len(shape) + 1}I", 0x800 + len(shape), *shape) + bytes(values)


def write_images(folder, labels, pack=gzip.compress, suffix=".gz"):
    """Each image is one bright band, at the height that its label says."""
    pixels = b"".join(bytes(56 * n + 84) + b"\xff" * 56 + bytes(644 - 56 * n) for n in labels)
    folder.mkdir(parents=True, exist_ok=True)
    images = idx((len(labels), 28, 28), pixels)
    (folder / f"train-images-idx3-ubyte{suffix}").write_bytes(pack(images))
    (folder / f"train-labels-idx1-ubyte{suffix}").write_bytes(pack(idx((len(labels),), labels)))
    return folder
