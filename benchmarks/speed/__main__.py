"""Measure relight's speed on a build. docs/contributing/speed.md has the method.

Usage: .venv/bin/python benchmarks/speed [PART ...] variant=debian-cpu [name=value ...]
The default parts are cold, copies, hosts, run, profile, idle, resume, cached and python.
The parts forecast and batches need no finished build, and take objects=PATTERN.
With stock=gcc, cold and forecast compare with that gcc and not with the build's own compiler.
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tasks"))

import choosing_batches
import cold_build
import cold_code
import forecast
import other_machines
import reruns
import run_time
from relight.pipeline.display import Display
from relight.pipeline.failure import exit_on_error
from relight.pipeline.session import Session
from relight.system import signals
from relight.system.errors import UsageError, did_you_mean
from relight.variant.settings import read_settings
from subject import Subject

BEFORE_THE_COMPILE = {"forecast": forecast.measure, "batches": choosing_batches.choose}
DEFAULT_PARTS = {
    "cold": cold_build.measure,
    "copies": cold_code.kept_copies,
    "hosts": other_machines.measure,
    "run": run_time.measure,
    "profile": cold_code.profile,
    "idle": reruns.with_nothing_to_do,
    "resume": reruns.resuming,
    "cached": reruns.after_clean_compile,
    "python": reruns.for_a_second_python,
}
PARTS = BEFORE_THE_COMPILE | DEFAULT_PARTS


def main(words: list[str]) -> None:
    variables = dict(word.split("=", 1) for word in words if "=" in word)
    names = [word for word in words if "=" not in word] or list(DEFAULT_PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        raise UsageError(f"There is no part {unknown[0]}.", fix=did_you_mean(unknown[0], PARTS))
    objects, stock_gcc = variables.pop("objects", "*"), variables.pop("stock", "")
    session = Session(read_settings(variables, os.environ, Path.cwd()))
    for_doit = [f"{name}={value}" for name, value in variables.items()]
    subject = Subject(session, for_doit, objects, stock_gcc)
    subject.doit("configure-cmake" if set(names) <= set(BEFORE_THE_COMPILE) else "compile")
    for name in sorted(names, key=list(PARTS).index):
        for line in PARTS[name](subject):
            session.display.say(line)


signals.install()
with exit_on_error(Display()):
    main(sys.argv[1:])
