import os
import random
import signal
import time
from typing import NamedTuple

import pytest

from rehearsal import LAST_WHEEL, STAGES
from relight.workspace.layout import Layout
from relight.workspace.stamps import Stamps

SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGKILL")
KILLS = 200


class Kill(NamedTuple):
    stage: str
    signal: str
    moment: float
    """As a share of the time that the stage last took."""
    whole_group: bool

    def __str__(self):
        return f"{self.stage}-{self.signal}-{self.moment:.3f}"


def kills():
    draw = random.Random(0)
    for number in range(KILLS):
        stage, name = STAGES[number % len(STAGES)], SIGNALS[number // len(STAGES) % len(SIGNALS)]
        yield Kill(stage, name, draw.random(), draw.random() < 0.5)


@pytest.fixture(scope="module")
def seconds(_rehearsal):
    """With a warm cache, as it is when the kills come."""
    demo = _rehearsal.restore()
    demo.run()
    return {stage: Stamps(Layout(demo.root)).read(stage).seconds for stage in STAGES}


@pytest.mark.faults(kills(), quick=6)
def test_a_kill_at_any_moment(before, recovers, seconds, fault):
    target = "verify" if fault.stage == "verify" else LAST_WHEEL
    while True:
        demo = before(fault.stage)
        wheels, stamp = demo.wheels(), demo.root / f"stamps/{fault.stage}.json"
        running = demo.start(target)
        next(line for line in running.stdout if line.split()[:1] == [fault.stage])
        began = time.monotonic()
        while time.monotonic() - began < fault.moment * seconds[fault.stage] and not stamp.exists():
            time.sleep(0.01)
        if not stamp.exists():
            break
        seconds[fault.stage] = time.monotonic() - began  # It was quicker, so this try is void.
        running.kill()
        running.communicate()
        assert demo.processes_left() == []
    number = getattr(signal, fault.signal)
    (os.killpg if fault.whole_group else os.kill)(running.pid, number)
    finished_meanwhile = (0, -number) if fault.stage == target else ()
    demo.finish(running, (-number if number == signal.SIGKILL else 130, *finished_meanwhile))
    assert wheels.items() <= demo.wheels().items()
    recovers(target)
    if fault.stage != "compile":  # A resumed one says nothing of a whole one.
        seconds[fault.stage] = Stamps(Layout(demo.root)).read(fault.stage).seconds
