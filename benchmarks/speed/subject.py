"""The build that is measured, and how a command on it is timed."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

import psutil

from relight.compiler.sampling import Unit
from relight.pipeline.session import Session
from relight.system.errors import RelightError

_DODO = Path(__file__).resolve().parents[2] / "dodo.py"


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    own_cpu: float = 0
    own_bytes: int = 0


@dataclass
class Subject:
    session: Session
    variables: Sequence[str]
    objects: str = "*"
    """A pattern for the objects that `forecast` and `batches` look at."""
    stock_gcc: str = ""
    """The gcc that compiles the stock side, in place of the build's own compiler."""
    pace: float = 1
    """An object's CPU time now over its time in the cold build, once `cold` has measured that."""

    def command(self, *words: str) -> list[str]:
        return [sys.executable, str(_DODO), *self.variables, *words]

    def generators_of(self, units: Sequence[Unit]) -> list[str]:
        """Name CMake's targets for all that must exist before these objects can be compiled."""
        folders = {part for unit in units for part in PurePath(unit.output).parts}
        libraries = sorted(name.removesuffix(".dir") for name in folders if name.endswith(".dir"))
        return [f"cmake_object_order_depends_target_{name}" for name in libraries]

    def doit(self, *words: str, watch: bool = False) -> Timing:
        return timed(self.command(*words), watch=watch)


def timed(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    *,
    watch: bool = False,
) -> Timing:
    started, own_cpu, own_bytes = time.monotonic(), 0.0, 0
    child = psutil.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(child.pid, os.WNOHANG if watch else 0))[0]:
        with contextlib.suppress(psutil.Error):
            own_cpu = max(own_cpu, sum(child.cpu_times()[:2]))
            own_bytes = max(own_bytes, child.memory_info().rss)
        time.sleep(0.1)
    if ended[1]:
        raise RelightError(f"`{' '.join(map(str, command))}` failed.")
    cpu = ended[2].ru_utime + ended[2].ru_stime
    return Timing(time.monotonic() - started, cpu, own_cpu, own_bytes)
