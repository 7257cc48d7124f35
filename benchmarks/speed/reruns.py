"""How long relight takes when some or all of the work has been done before."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from relight import files
from relight.build import Build
from relight.compiling import ledger, ninja
from relight.compiling.surroundings import compile_environment, with_wrappers
from relight.errors import RelightError
from relight.host import machine
from relight.session import Session

_DODO = Path(__file__).resolve().parents[2] / "dodo.py"
_REPEATS = 9


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    own_cpu: float = 0
    own_bytes: int = 0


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


@dataclass(frozen=True)
class Doit:
    build: Build
    variables: Sequence[str]

    def command(self, *words: str) -> list[str]:
        return [sys.executable, str(_DODO), *self.variables, *words]

    def run(self, *words: str, watch: bool = False) -> Timing:
        return timed(self.command(*words), watch=watch)


def with_nothing_to_do(session: Session, doit: Doit) -> Iterator[str]:
    build, layout = session.build, session.build.layout
    doit.run()
    importing = [sys.executable, "-c", "import doit"]
    rounds = [(doit.run().wall, timed(importing).wall) for _ in range(_REPEATS)]
    idle, bare = map(min, zip(*rounds, strict=True))
    with session.job("setup.py", layout.log("benchmark")) as job:
        env = with_wrappers(build, compile_environment(build, job, "torch"))
        command: list[str | Path] = [layout.python, "setup.py", "-q", "bdist_wheel"]
        setup = timed([*command, "-d", layout.scratch], layout.source("torch"), env).wall
    files.remove(layout.scratch)
    yield f"Nothing to do: {idle:.2f} s, {idle / bare:.1f} times `import doit` ({bare:.2f} s)."
    yield f"That is {setup / idle:.0f} times faster than `setup.py bdist_wheel` ({setup:.0f} s)."


def resuming(session: Session, doit: Doit) -> Iterator[str]:
    build, layout = session.build, session.build.layout
    target = layout.source("torch") / max(ninja.all_objects(layout))

    def seconds_to_remake(command: list[str], cwd: Path | None, env: Mapping[str, str]) -> float:
        target.unlink(missing_ok=True)
        started = time.monotonic()
        with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL) as child:
            while not target.exists() and child.poll() is None:
                time.sleep(0.01)
            return time.monotonic() - started

    with session.job("ninja", layout.log("benchmark")) as job:
        env = compile_environment(build, job, "torch")
        bare = seconds_to_remake(["ninja", "install"], layout.build, env)
    doit.run("forget", "compile")
    ours = seconds_to_remake(doit.command("compile"), None, os.environ)
    yield f"Resuming: the first object after {ours:.1f} s, {ours - bare:.1f} s after bare ninja."


def after_clean_compile(session: Session, doit: Doit) -> Iterator[str]:
    doit.run("clean:compile")
    warm = doit.run("compile", watch=True)
    yield f"After clean:compile: {_against_cold(session.build, session.build, warm)}"
    yield f"relight's own process: {warm.own_cpu:.1f} s of CPU, at most {warm.own_bytes >> 20} MiB."


def for_a_second_python(session: Session, doit: Doit) -> Iterator[str]:
    first = session.build
    version = next(each for each in first.variant.pythons if each != first.python)
    second = Build(first.variant, replace(first.settings, python=version))
    doit.run("clean:compile", f"python={version}")
    doit.run("configure-cmake", f"python={version}")
    timing = doit.run("compile", f"python={version}")
    yield f"For Python {version}: {_against_cold(first, second, timing)}"
    if not second.stamps.facts("compile")["cache"]["misses"]:
        yield "The cache already held that Python's own objects, so this ratio is too high."


def _against_cold(cold: Build, warm: Build, timing: Timing) -> str:
    """The cold time is its objects' and headers' CPU time over the jobs: a lower bound."""
    objects = ninja.all_objects(cold.layout)
    cpu = sum(cost for name, cost in ledger.costs(cold.layout).items() if name in objects)
    cpu += sum(row["cpu"] for row in ledger.compiled(cold.layout, "header").values())
    jobs = cold.settings.jobs or machine.default_jobs(cold.variant.resources.job_memory_gb)
    cache = warm.stamps.facts("compile")["cache"]
    return (
        f"{timing.wall:.0f} s, {cpu / jobs / timing.wall:.1f} times faster than cold, with "
        f"{cpu / timing.cpu:.1f} times less CPU ({cache['hits']} hits, {cache['misses']} misses)."
    )
