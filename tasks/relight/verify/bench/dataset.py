"""The training images: from `data=DIR`, downloaded, or none."""

from __future__ import annotations

import gzip
import math
import re
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from relight.inputs.downloads import download
from relight.system.errors import DeadlineReached, Interrupted, RelightError, UsageError
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.verify.bench.plan import Mnist

_FIX = (
    "Give a folder with MNIST's or Fashion-MNIST's train-images-idx3-ubyte and "
    "train-labels-idx1-ubyte, gzipped or not."
)
_SIDE, _CLASSES = 28, 10


@dataclass(frozen=True)
class Dataset:
    name: str
    images: bytes
    labels: bytes


def obtain(job: Job, settings: Settings, mnist: Mnist) -> Dataset | None:
    """Read or download the images. None if there is no `data=` and the download fails."""
    if settings.data:
        return read_folder(settings.data)
    try:
        images, labels = (
            download(job, settings, each.url, each.sha256, retry=False)
            for each in (mnist.images, mnist.labels)
        )
    except (DeadlineReached, Interrupted):
        raise
    except RelightError as error:
        job.warn(
            f"{error.what} The network is timed on synthetic data, so it has no accuracy. "
            "data=DIR takes files in IDX format."
        )
        return None
    return _read_pair("MNIST", images, labels)


def read_folder(folder: Path) -> Dataset:
    if not folder.is_dir():
        raise UsageError(f"data={folder} is not a folder.", fix=_FIX)
    # torchvision keeps them in MNIST/raw.
    for pattern in ("*", "*/*", "*/*/*"):
        found = sorted(path for path in folder.glob(pattern) if path.is_file())
        images, labels = (
            [path for path in found if re.search(f"train-{kind}-ubyte(.gz)?$", path.name, re.I)]
            for kind in ("images.idx3", "labels.idx1")
        )
        if images and labels:
            return _read_pair(folder.name, images[0], labels[0])
    raise UsageError(f"{folder} holds no training images with their labels.", fix=_FIX)


def _read_pair(name: str, images_path: Path, labels_path: Path) -> Dataset:
    (count, *size), images = _read_idx(images_path, dimensions=3)
    _, labels = _read_idx(labels_path, dimensions=1)
    if size != [_SIDE, _SIDE]:
        problem = f"Its images are {size[0]} by {size[1]}, and the network takes 28 by 28."
    elif count != len(labels) or not count:
        problem = f"It has {count:,} images, and {labels_path.name} has {len(labels):,} labels."
    elif max(labels) >= _CLASSES:
        problem = f"Its labels go up to {max(labels)}, and the network has {_CLASSES} classes."
    else:
        return Dataset(name, images, labels)
    raise UsageError(f"{images_path} cannot be trained on.", cause=problem, fix=_FIX)


def _read_idx(path: Path, dimensions: int) -> tuple[list[int], bytes]:
    def damaged(cause: str) -> UsageError:
        return UsageError(f"{path} is not a whole IDX file.", cause=cause, fix=_FIX)

    try:
        data = path.read_bytes()
        # By content, because some browsers unpack a download and keep its name.
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        magic, *shape = struct.unpack_from(f">{dimensions + 1}I", data)
    except (OSError, EOFError, zlib.error, struct.error) as error:
        raise damaged(str(error)) from None
    if magic != 0x800 + dimensions:
        raise damaged(f"It begins with {magic:#010x}, not {0x800 + dimensions:#010x}.")
    values = data[4 * (dimensions + 1) :]
    if len(values) != math.prod(shape):
        raise damaged(f"It announces {math.prod(shape):,} values and holds {len(values):,}.")
    return shape, values
