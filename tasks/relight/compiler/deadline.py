"""Stops at the deadline without throwing away the objects that are being compiled."""

from __future__ import annotations

from collections.abc import Callable
from types import TracebackType

from relight.launcher.settings import STOP
from relight.system import files, signals
from relight.system.errors import CommandFailed, DeadlineReached, Interrupted
from relight.system.job import Job
from relight.workspace.layout import Layout

GRACE_SECONDS = 120


class Deadline:
    """Stops the launcher from starting compiles at the deadline, and lets running ones finish."""

    def __init__(self, layout: Layout, job: Job) -> None:
        self._stop = layout.tools / STOP
        self._job = job
        self._passed = False

    def __enter__(self) -> Callable[[], None]:
        self._job.stop_if_due()
        return self._tick

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        files.remove(self._stop)
        if self._passed and isinstance(error, CommandFailed):
            raise DeadlineReached from None

    def _tick(self) -> None:
        if signals.received.is_set():
            raise Interrupted
        late = self._job.seconds_late()
        if late >= GRACE_SECONDS:
            raise DeadlineReached
        if late >= 0 and not self._passed:
            self._passed = True
            self._stop.touch()
            self._job.note("The deadline has passed. Letting the running compiles finish.")
