"""The system, processor and memory that a build really has."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

GIB = 1 << 30


def system() -> str:
    return "macos" if sys.platform == "darwin" else sys.platform


def architecture() -> str:
    machine = os.uname().machine
    return "arm64" if machine == "aarch64" else machine


def macos_version() -> str:
    """Ask sw_vers, because every later macOS tells a Python built with an old SDK 10.16."""
    return _ask("sw_vers", "-productVersion")


def under_rosetta() -> bool:
    return system() == "macos" and _ask("sysctl", "-n", "sysctl.proc_translated") == "1"


def is_virtual_mac() -> bool:
    return _ask("sysctl", "-n", "kern.hv_vmm_present") == "1"


def cores(root: Path = Path("/")) -> int:
    counts = [os.cpu_count() or 1]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    for group in _control_groups(root, "cpu"):
        quota = _numbers(group / "cpu.max") or [
            *_numbers(group / "cpu.cfs_quota_us"),
            *_numbers(group / "cpu.cfs_period_us"),
        ]
        if len(quota) == 2:
            counts.append(math.ceil(quota[0] / quota[1]))
    return min(counts)


def available_memory(root: Path = Path("/")) -> int:
    """Bytes that new processes can have, within every control group's limit."""
    import psutil

    amounts = [psutil.virtual_memory().available]
    for group in _control_groups(root, "memory"):
        amounts += [max(0, limit - _memory_held(group)) for limit in _memory_limits(group)]
    return min(amounts)


def total_memory(root: Path = Path("/")) -> int:
    """The most bytes that one process could ever have, swap included."""
    import psutil

    memory, swap = [psutil.virtual_memory().total], [psutil.swap_memory().total]
    for group in _control_groups(root, "memory"):
        memory += _memory_limits(group)
        swap += _numbers(group / "memory.swap.max")
    return min(memory) + min(swap)


def default_jobs(job_memory_gb: float) -> int:
    return max(1, min(cores(), int(available_memory() / (job_memory_gb * GIB))))


def _ask(*command: str) -> str:
    from relight.system import process

    return process.capture(command, timeout=10).stdout.strip()


def _memory_limits(group: Path) -> list[int]:
    return _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")


def _memory_held(group: Path) -> int:
    """Return a group's memory use, without the page cache, which the kernel gives back."""
    rows = dict(line.split()[:2] for line in _read(group / "memory.stat").splitlines())
    return int(rows.get("anon") or rows.get("total_rss") or 0)


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and its ancestors, in cgroup v1 or v2."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                yield root / "sys/fs/cgroup" / controllers / level


def _numbers(path: Path) -> list[int]:
    """Read a file's numbers. "max" and -1 mean no limit, and give none."""
    words = _read(path).split()
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
