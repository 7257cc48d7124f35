import os
import signal
import subprocess
import sys

import psutil
import pytest

from relight.system import process
from relight.system.errors import CommandFailed
from support import CHECKOUT


def test_a_missing_program_is_a_result():
    assert process.capture(["no-such-program"]).code == process.NOT_FOUND
    assert process.stream(["no-such-program"], on_line=print) == process.NOT_FOUND


def test_an_endless_line_arrives_in_pieces():
    sizes = []
    script = "import sys; sys.stdout.buffer.write(b'\\xff' * 5_000_000)"
    process.stream([sys.executable, "-c", script], on_line=lambda line: sizes.append(len(line)))
    assert sum(sizes) == 5_000_000
    assert max(sizes) < 200_000


def test_a_callback_that_raises_ends_everything_that_was_started():
    def stop(line):
        raise LookupError(psutil.Process(int(line)))

    with pytest.raises(LookupError) as caught:
        process.stream(["sh", "-c", "sleep 100 & echo $!; wait"], on_line=stop)
    sleeper = caught.value.args[0]
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE


def test_a_job_in_a_group_of_its_own_dies_with_relight():
    job = "import os, time; os.fork() or os.setpgrp() or print(os.getpid()); time.sleep(100)"
    command = [sys.executable, "-uc", job]
    script = f"from relight.system import process; process.stream({command}, on_line=print)"
    with subprocess.Popen(
        [sys.executable, "-uc", script], cwd=CHECKOUT / "tasks", stdout=subprocess.PIPE
    ) as relight:
        grandchild = psutil.Process(int(relight.stdout.readline()))
        os.kill(relight.pid, signal.SIGKILL)
    alive = psutil.wait_procs([grandchild], timeout=5)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_failed_command_is_named_without_its_script_or_data(job):
    with pytest.raises(CommandFailed, match=r"`sh -c` exited with code 1"):
        job.run(["/bin/sh", "-c", 'false {"build-dir": "/a/b"}'])
