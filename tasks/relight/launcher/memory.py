"""Runs fewer jobs while a file that ran out of memory is compiled again.

There is one lock file for each job. A command normally holds one. Each time it is killed for
memory, it tries again holding twice as many, which keeps that many other jobs from starting.
"""

import fcntl
import os
import time

from relight.launcher import child
from relight.launcher.settings import LauncherSettings


def run_within_memory(settings: LauncherSettings, words: list[str], name: str) -> child.RunResult:
    wanted = 1
    while True:
        slots = _take_slots(settings, wanted)
        try:
            outcome = child.run(words)
        finally:
            for slot in slots:
                os.close(slot)
        if not outcome.out_of_memory:
            return outcome
        if wanted >= settings.jobs:
            outcome.errors += f"relight: error: out of memory on {name}, even alone\n".encode()
            return outcome
        wanted = min(settings.jobs, wanted * 2)
        settings.record(event="out of memory", name=name, jobs=settings.jobs - wanted + 1)


def lock(path: str, *, wait: bool = True) -> int | None:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def _take_slots(settings: LauncherSettings, wanted: int) -> list[int]:
    # One command gathers at a time, so a heavy one is neither starved nor deadlocked.
    turn = lock(settings.tool("slots", "turn"))
    assert turn is not None
    held: dict[int, int] = {}
    while True:
        for number in set(range(settings.jobs)) - set(held):
            slot = lock(settings.tool("slots", str(number)), wait=False)
            if slot is not None:
                held[number] = slot
            if len(held) == wanted:
                os.close(turn)
                return list(held.values())
        time.sleep(0.05)
