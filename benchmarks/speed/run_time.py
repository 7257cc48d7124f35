"""Measures how fast the wheel runs, against another torch on the same processor."""

from __future__ import annotations

import json
import math
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Any

from relight.system import files
from relight.system.errors import RelightError
from relight.verify.interpreter import (
    Interpreter,
    clean_install,
    existing_interpreter,
    find_interpreter,
)
from relight.workspace import selection
from subject import Subject

ROUNDS = 10
TURNS = 4
Pair = tuple[float, float]  # Our seconds, and the other's just before or after.


def measure(subject: Subject) -> Iterator[str]:
    build, layout = subject.session.build, subject.session.build.layout
    if not build.settings.using:
        yield "Run time: not measured without using=."
        return
    other = existing_interpreter(find_interpreter("using", build.settings.using))
    subject.doit()
    lock = selection.claim_folder(build)
    with subject.session.job("steps", layout.log("benchmark")) as job:
        # Both get their bytecode written, so that no timed import pays for it.
        bytecode = {"PYTHONPYCACHEPREFIX": str(layout.scratch), "PYTHONDONTWRITEBYTECODE": ""}
        both = [each.setting(**bytecode) for each in (clean_install(build, job), other)]
        rounds = [_round(both) for _ in range(ROUNDS)]
    files.remove(layout.scratch)
    os.close(lock)
    yield f"{'Step, in ms':22}{'ours':>10}{'using=':>10}{'ratio':>8}{'standard error':>16}"
    for step in rounds[0]:
        pairs = [each[step] for each in rounds]
        own, others = (
            1000 * median(pair[side] for each in pairs for pair in each) for side in (0, 1)
        )
        ratio, error = paired_ratio(pairs)
        yield f"{step:22}{own:10.2f}{others:10.2f}{ratio:8.3f}{error:16.3f}"


def paired_ratio(rounds: Sequence[Sequence[Pair]]) -> tuple[float, float]:
    """Return the geometric mean of the rounds' median ratios, and its standard error."""
    logs = [median(math.log(own / others) for own, others in pairs) for pairs in rounds]
    ratio = math.exp(fmean(logs))
    return ratio, ratio * stdev(logs) / math.sqrt(len(logs))


def _round(both: Sequence[Interpreter]) -> dict[str, list[Pair]]:
    """Time each step in two new processes. They take short turns, so that load affects both."""
    pairs: dict[str, list[Pair]] = {}
    with ExitStack() as stack:
        ours, theirs = timers = [_Timer(each, stack) for each in both]
        for step in ours.steps:
            for _ in range(TURNS):
                timers.reverse()
                seconds = {each: each.time(step) for each in timers}
                pairs.setdefault(step, []).append((seconds[ours], seconds[theirs]))
    return pairs


class _Timer:
    """Runs steps.py in one Python. It is paused between turns, or its OpenMP threads would spin."""

    def __init__(self, interpreter: Interpreter, stack: ExitStack) -> None:
        self._python = interpreter.python
        self._process = stack.enter_context(
            subprocess.Popen(
                [interpreter.python, Path(__file__).with_name("steps.py")],
                env=interpreter.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        stack.callback(self._process.kill)
        self.steps: list[str] = self._answer()

    def time(self, step: str) -> float:
        self._process.send_signal(signal.SIGCONT)
        print(step, file=self._process.stdin, flush=True)
        return float(self._answer())

    def _answer(self) -> Any:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            raise RelightError(f"The steps failed in {self._python}.", cause="Its error is above.")
        self._process.send_signal(signal.SIGSTOP)
        return json.loads(line)
