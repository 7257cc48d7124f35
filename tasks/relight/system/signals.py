"""Exits cleanly on Ctrl-C, SIGTERM and SIGHUP, and keeps running if the output is closed."""

from __future__ import annotations

import atexit
import contextlib
import errno
import io
import os
import signal
import sys
import threading
from functools import cache
from typing import TYPE_CHECKING, TextIO

from relight.system.errors import Interrupted

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

received = threading.Event()
"""Set by a signal, for other threads and for code that has swallowed the handler's exit."""


@cache
def install() -> None:
    sys.stdout, sys.stderr = _open_output(1, sys.stdout), _open_output(2, sys.stderr)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a closed terminal is meant to change nothing.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _leave)


class _Output(io.FileIO):
    """Discards output that cannot be written: a closed terminal must not end a long compile."""

    def write(self, data: ReadableBuffer) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            return memoryview(data).nbytes


def _open_output(descriptor: int, given: TextIO | None) -> TextIO:
    if given is None:  # Closed from the start. The next file to be opened would take its place.
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    raw = io.BufferedWriter(_Output(descriptor, "w", closefd=False))
    encoding = given.encoding if given else None
    return io.TextIOWrapper(raw, encoding, "backslashreplace", line_buffering=True)


def _leave(*_: object) -> None:
    if not received.is_set():
        received.set()
        atexit.register(_say_so)
    sys.exit(Interrupted.exit_code)  # Passes through every `except Exception`, doit's too.


def _say_so() -> None:
    with contextlib.suppress(OSError):
        print(Interrupted(), file=sys.stderr, flush=True)
