"""Checks that there is enough disk space and memory."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from relight.preflight.context import Context
from relight.preflight.findings import Caution, Finding
from relight.system import machine
from relight.system.errors import Problem

_GB = 10**9
_TEMPORARY_SHARE = 0.05
"""Of the variant's disk: 1 GB for PyTorch, whose largest files preprocess to tens of MB a job."""


def check_disk(context: Context) -> Iterator[Finding]:
    folder = context.build.layout.root
    needed = _needed(context, "disk_gb")
    free = _free(folder)
    if free < needed and (held := _held(folder, enough=needed - free)) < needed - free:
        yield Problem(
            f"{folder} needs {_gb(needed - held)} more, and its disk has {_gb(free)} free.",
            "Free some space, or build on another disk with artifacts=DIR.",
        )

    temporary = Path(context.env.get("TMPDIR") or "/tmp")
    fix = "Set TMPDIR to a folder on a disk with room."
    if not (temporary.is_dir() and os.access(temporary, os.W_OK)):
        yield Problem(f"The temporary folder {temporary} is missing or read-only.", fix)
    elif (free := _free(temporary)) < needed * _TEMPORARY_SHARE:
        yield Problem(
            f"The compiler needs {_gb(needed * _TEMPORARY_SHARE)} in the temporary folder "
            f"{temporary}, which has {_gb(free)} free.",
            fix,
        )


def check_memory(context: Context) -> Iterator[Finding]:
    resources, jobs = context.variant.resources, context.build.settings.jobs
    heaviest = _needed(context, "memory_gb")
    total, available = machine.total_memory(context.root), machine.available_memory(context.root)
    needs = f"The heaviest file needs {_gb(heaviest)} of memory"
    # macOS makes more swap as it is needed.
    if total < heaviest and machine.system() != "macos":
        yield Problem(
            f"{needs}, even with jobs=1, and there is {_gb(total)} with swap.",
            "Add swap or memory, or raise the container's limit.",
        )
    elif available < heaviest:
        yield Caution(f"{needs}, and {_gb(available)} is free. Close other programs.")
    elif jobs and not context.build.settings.hosts:
        fitting = max(1, int(available / (resources.job_memory_gb * _GB)))
        if jobs > fitting:
            yield Caution(
                f"jobs={jobs} needs about {_gb(jobs * resources.job_memory_gb * _GB)} of memory, "
                f"and {_gb(available)} is free. jobs={fitting} would fit."
            )


def _needed(context: Context, resource: str) -> float:
    """Return the bytes needed. The defaults are for compiling torch; a prebuilt one needs less."""
    resources = context.variant.resources
    if context.variant.torch.wheel and resource not in resources.model_fields_set:
        return _GB
    return float(getattr(resources, resource)) * _GB


def _free(folder: Path) -> int:
    return shutil.disk_usage(next(filter(os.path.exists, (folder, *folder.parents)))).free


def _held(folder: Path, enough: float) -> int:
    """Count the bytes that earlier runs have used, stopping at `enough`."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_blocks * 512
        if total >= enough:
            break
    return total


def _gb(size: float) -> str:
    return f"{size / _GB:.1f} GB" if size >= _GB / 10 else f"{size / 10**6:.0f} MB"
