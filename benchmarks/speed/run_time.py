"""How fast the wheel runs, against another torch on the same processor."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from relight.model import selection
from relight.system import files, process
from relight.system.errors import RelightError
from relight.verify.interpreter import (
    Interpreter,
    clean_install,
    existing_interpreter,
    find_interpreter,
)
from subject import Subject

ROUNDS = 7


def measure(subject: Subject) -> Iterator[str]:
    build, layout = subject.session.build, subject.session.build.layout
    if not build.settings.using:
        yield "Run time: not measured without using=."
        return
    other = existing_interpreter(find_interpreter("using", build.settings.using))
    subject.doit()
    lock = selection.claim_folder(build)
    with subject.session.job("steps", layout.log("benchmark")) as job:
        # The first round writes the bytecode of both, so that neither import pays for it.
        bytecode = {"PYTHONPYCACHEPREFIX": str(layout.scratch), "PYTHONDONTWRITEBYTECODE": ""}
        both = [each.setting(**bytecode) for each in (clean_install(build, job), other)]
        # In turns, so that a busy spell of the machine falls on both.
        ours, theirs = zip(*([_steps(each) for each in both] for _ in range(ROUNDS)), strict=True)
    files.remove(layout.scratch)
    os.close(lock)
    yield f"{'Step, in ms':22}{ours[0][0]:>16}{theirs[0][0]:>16}{'ratio':>7}"
    for step in ours[0][1]:
        own, others = (min(seconds[step] for _, seconds in runs) for runs in (ours, theirs))
        yield f"{step:22}{own * 1000:16.2f}{others * 1000:16.2f}{own / others:7.2f}"


def _steps(interpreter: Interpreter) -> tuple[str, dict[str, float]]:
    command = [interpreter.python, Path(__file__).with_name("steps.py")]
    ran = process.capture(command, env=interpreter.environment, timeout=None)
    if ran.code:
        raise RelightError(f"The steps failed in {interpreter.python}.", cause=ran.stderr)
    version, seconds = json.loads(ran.stdout)
    return version, seconds
