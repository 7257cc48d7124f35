"""Measures how long relight takes when some or all of the work has been done before."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import median

from relight.compiler import ninja, object_log
from relight.compiler.environment import compile_environment
from relight.inputs.source.timestamps import building
from relight.stages.packing import run_backend
from relight.system import files, machine
from relight.workspace.build import Build
from subject import Subject, Timing, timed

_IDLE_RUNS = 9
_RESUMES = 3


def with_nothing_to_do(subject: Subject) -> Iterator[str]:
    build, layout = subject.session.build, subject.session.build.layout
    subject.doit()
    importing = [sys.executable, "-c", "import doit"]
    rounds = [(subject.doit().wall, timed(importing).wall) for _ in range(_IDLE_RUNS)]
    idle, bare = map(min, zip(*rounds, strict=True))
    with subject.session.job("backend", layout.log("benchmark")) as job:
        env = {**compile_environment(build, job, "torch"), "PYTHONWARNINGS": "ignore"}
        with building(build, "torch", job):
            started = time.monotonic()
            run_backend(build, job, "torch", env)
            upstream = time.monotonic() - started
    files.remove(layout.scratch)
    yield f"Nothing to do: {idle:.2f} s, {idle / bare:.1f} times `import doit` ({bare:.2f} s)."
    yield f"That is {upstream / idle:.0f} times faster than torch's backend ({upstream:.0f} s)."


def resuming(subject: Subject) -> Iterator[str]:
    build, layout = subject.session.build, subject.session.build.layout
    target = layout.source("torch") / max(ninja.all_objects(layout))

    def seconds_to_remake(command: list[str], cwd: Path | None, env: Mapping[str, str]) -> float:
        target.unlink(missing_ok=True)
        started = time.monotonic()
        with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL) as child:
            while not target.exists() and child.poll() is None:
                time.sleep(0.01)
            return time.monotonic() - started

    with subject.session.job("ninja", layout.log("benchmark")) as job:
        env = compile_environment(build, job, "torch")

    def both() -> tuple[float, float]:
        bare = seconds_to_remake(["ninja", "install"], layout.build, env)
        subject.doit("forget", "compile")
        return bare, seconds_to_remake(subject.command("compile"), None, os.environ)

    delays = [ours - bare for bare, ours in (both() for _ in range(_RESUMES))]
    yield (
        f"Resuming: the first object {median(delays):.1f} s after bare ninja, "
        f"and {max(delays):.1f} s at worst."
    )


def after_clean_compile(subject: Subject) -> Iterator[str]:
    subject.doit("clean:compile")
    warm = subject.doit("compile", watch=True)
    yield f"After clean:compile: {_against_cold(subject, subject.session.build, warm)}"
    yield f"relight's own process: {warm.own_cpu:.1f} s of CPU, at most {warm.own_bytes >> 20} MiB."


def for_a_second_python(subject: Subject) -> Iterator[str]:
    first = subject.session.build
    others = [
        Build(first.variant, replace(first.settings, python=each))
        for each in first.variant.pythons
        if each != first.python
    ]
    if not others:
        yield f"{first.name} lists no second Python under `pythons:`."
        return
    # The cache holds the bindings of any that has been built.
    second = min(others, key=lambda build: build.stamps.read("compile") is not None)
    version = second.python
    subject.doit("clean:compile", f"python={version}")
    subject.doit("configure-cmake", f"python={version}")
    timing = subject.doit("compile", f"python={version}")
    yield f"For Python {version}: {_against_cold(subject, second, timing)}"
    if not second.facts.compiled["cache"]["misses"]:
        yield "The cache already held that Python's own objects, so this ratio is too high."


def _against_cold(subject: Subject, warm: Build, timing: Timing) -> str:
    """Compare a timing with the cold build's CPU time divided by its jobs, a lower bound."""
    cold = subject.session.build
    objects = ninja.all_objects(cold.layout)
    cpu = sum(cost for name, cost in object_log.costs(cold.layout).items() if name in objects)
    cpu += object_log.cost_of_headers(cold.layout)
    cpu *= subject.pace
    jobs = cold.settings.jobs or machine.default_jobs(cold.variant.resources.job_memory_gb)
    cache = warm.facts.compiled["cache"]
    return (
        f"{timing.wall:.0f} s, {cpu / jobs / timing.wall:.1f} times faster than cold, with "
        f"{cpu / timing.cpu:.1f} times less CPU ({cache['hits']} hits, {cache['misses']} misses)."
    )
