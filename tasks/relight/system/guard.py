"""Run a command, and end everything that it started once relight is gone.

Standard input is a pipe from relight. It closes however relight ends, SIGKILL included, and
closing it is also how relight stops a command. The guard inherits the variant's lock, so the
next run cannot begin while a compiler of this one is still writing.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

TIMEOUT_SECONDS = 5.0


def session_members(session: int) -> list[int]:
    """List a session's processes. A process group would not do: ninja gives each job its own."""
    if os.path.isdir("/proc/self"):
        candidates = [name for name in os.listdir("/proc") if name.isdigit()]
    else:
        candidates = subprocess.getoutput("ps -A -o pid=").split()
    members = []
    for pid in map(int, candidates):
        with contextlib.suppress(OSError):
            if os.getsid(pid) == session and not is_zombie(pid):
                members.append(pid)
    return members


def is_zombie(pid: int) -> bool:
    """Whether a process has ended. A container's first process may never collect it."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return stat.read().rpartition(b")")[2].split()[0] == b"Z"
    except (OSError, IndexError):
        return False


def end_session(session: int) -> None:
    # TERM comes first so that ninja records finished work and deletes partial outputs.
    for number in (signal.SIGTERM, signal.SIGKILL):
        told: set[int] = set()
        give_up = time.monotonic() + TIMEOUT_SECONDS
        while (members := session_members(session)) and time.monotonic() < give_up:
            for pid in set(members) - told:
                with contextlib.suppress(OSError):
                    os.kill(pid, number)
            told.update(members)
            time.sleep(0.02)
        if not members:
            return


def main(command: list[str]) -> None:
    over = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: over.set())
    try:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", flush=True)
        os._exit(127)

    def watch_relight() -> None:
        os.read(0, 1)
        over.set()

    def watch_child() -> None:
        child.wait()
        over.set()

    for watcher in (watch_relight, watch_child):
        threading.Thread(target=watcher, daemon=True).start()
    while not over.wait(0.5):
        pass
    end_session(child.pid)
    code = child.wait()
    os._exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    main(sys.argv[1:])
