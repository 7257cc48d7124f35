"""The user's screen: a live display on a terminal, plain lines on a pipe."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from relight.system.errors import RelightError
from relight.system.invocation import with_program_name
from relight.system.job import Progress
from relight.system.text import duration, printable

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_HEARTBEAT_SECONDS = 30


@dataclass
class _Work:
    title: str
    started: float
    progress: Progress | None = None

    def figures(self) -> str:
        parts = [f"{duration(time.monotonic() - self.started)} elapsed"]
        if progress := self.progress:
            parts.insert(0, f"{progress.done:,}/{progress.total:,} {progress.unit}")
            if progress.seconds_left is not None:
                hedge = "roughly " if progress.rough else ""
                parts.append(f"ETA {hedge}{duration(progress.seconds_left)}")
        return " · ".join([*parts, _memory()])


class Display:
    def __init__(self) -> None:
        self._work: _Work | None = None

    @property
    def _live(self) -> bool:
        """Asked each time, because doit's reporters and verbosity replace the stream."""
        return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"

    @cached_property
    def console(self) -> Console:
        from rich.console import Console

        width = None if sys.stdout.isatty() else 200
        return Console(markup=False, highlight=False, emoji=False, width=width)

    def say(self, text: str, style: str = "") -> None:
        with contextlib.suppress(OSError):  # Its disk may be full, and the build's another.
            if self._live:
                self.console.print(_shown(text), style=style, soft_wrap=True)
            else:
                print(_shown(text), flush=True)

    def note(self, text: str) -> None:
        self.say(self._indented(text))

    def warn(self, text: str) -> None:
        self.say(self._indented(f"Warning: {text}"), "yellow")

    def warn_aside(self, text: str) -> None:
        """Warn on stderr, for a command whose output may be saved to a file."""
        with contextlib.suppress(OSError):
            print(_shown(f"Warning: {text}"), file=sys.stderr, flush=True)

    def progress(self, progress: Progress) -> None:
        if self._work:
            first = self._work.progress is None
            self._work.progress = progress
            if first and not self._live:
                self._say_figures(self._work)

    def fail(self, error: RelightError) -> None:
        with contextlib.suppress(OSError):
            print(_shown(str(error)), file=sys.stderr, flush=True)

    @contextlib.contextmanager
    def working_on(self, title: str) -> Iterator[None]:
        self._work = work = _Work(title, time.monotonic())
        try:
            with self._redrawing(work) if self._live else self._heartbeat(work):
                yield
        finally:
            self._work = None

    def _indented(self, text: str) -> str:
        return "  " + text.replace("\n", "\n  ") if self._work else text

    def _say_figures(self, work: _Work) -> None:
        self.say(f"  {work.title}: {work.figures()}")

    @contextlib.contextmanager
    def _heartbeat(self, work: _Work) -> Iterator[None]:
        over = threading.Event()

        def beat() -> None:
            while not over.wait(_HEARTBEAT_SECONDS):
                self._say_figures(work)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            over.set()

    @contextlib.contextmanager
    def _redrawing(self, work: _Work) -> Iterator[None]:
        from rich.live import Live

        live = Live(
            get_renderable=lambda: _panel(work),
            console=self.console,
            transient=True,
            refresh_per_second=2,
        )
        live.start()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                live.stop()


def _shown(text: str) -> str:
    return with_program_name(printable(text))


def _panel(work: _Work) -> RenderableType:
    from rich.console import Group
    from rich.padding import Padding
    from rich.panel import Panel
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    rows: list[RenderableType] = [Text(work.figures())]
    if progress := work.progress:
        bar = ProgressBar(progress.total or 1, progress.done, complete_style="green")
        detail = Text(printable(progress.detail), style="dim", no_wrap=True, overflow="ellipsis")
        rows = [Padding(bar), *rows, detail]
    return Panel(Group(*rows), title=Text(work.title, style="bold"), title_align="left")


def _memory() -> str:
    import psutil

    memory = psutil.virtual_memory()
    used, total = (amount / (1 << 30) for amount in (memory.total - memory.available, memory.total))
    return f"memory {used:.1f}/{total:.0f} GiB"
