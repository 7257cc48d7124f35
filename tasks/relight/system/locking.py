"""Locks that the system releases however their holder ends."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def acquire(path: Path, while_waiting: Callable[[str], None]) -> int:
    """Lock `path` and return its descriptor. `while_waiting` gets the holder's pid."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        while not _try_lock(descriptor):
            while_waiting(os.pread(descriptor, 32, 0).decode(errors="replace").strip())
            time.sleep(0.05)
        # Padded and written in place, so that it works on a full disk too.
        os.pwrite(descriptor, f"{os.getpid():<31}\n".encode(), 0)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def held(path: Path, while_waiting: Callable[[str], None]) -> Iterator[None]:
    descriptor = acquire(path, while_waiting)
    try:
        yield
    finally:
        os.close(descriptor)


def holder(path: Path) -> str:
    """Return the pid that holds the lock, or "" if none does."""
    if not path.exists():
        return ""
    with path.open() as file:
        return "" if _try_lock(file.fileno()) else file.read().strip()


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
