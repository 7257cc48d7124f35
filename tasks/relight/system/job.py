"""What a running stage or command works with: its log, its programs and the user's screen."""

from __future__ import annotations

import re
import shlex
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from relight.system import process, signals
from relight.system.errors import CommandFailed, DeadlineReached, Interrupted
from relight.system.text import redact

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    unit: str
    seconds_left: float | None = None
    rough: bool = False
    """Whether `seconds_left` rests on no earlier timings."""
    detail: str = ""


class Screen(Protocol):
    def note(self, text: str) -> None: ...
    def warn(self, text: str) -> None: ...
    def progress(self, progress: Progress) -> None: ...


@dataclass
class Job:
    """The log, programs and screen of one stage or command. It is thread-safe."""

    log_path: Path
    screen: Screen
    stop_at: float | None = None
    """The deadline, on the monotonic clock."""
    locks: tuple[int, ...] = ()
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Ends the programs of worker threads, which signals do not reach."""

    def log(self, text: str) -> None:
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("a", encoding="utf-8", errors="replace") as log:
            log.write(redact(text) + "\n")

    def note(self, text: str) -> None:
        self.log(text)
        self.screen.note(redact(text))

    def warn(self, text: str) -> None:
        self.log(f"warning: {text}")
        self.screen.warn(redact(text))

    def seconds_late(self) -> float:
        """How far past the deadline it is; negative before it."""
        return float("-inf") if self.stop_at is None else time.monotonic() - self.stop_at

    def stop_if_due(self) -> None:
        if self.cancelled.is_set() or signals.received.is_set():
            raise Interrupted
        if self.seconds_late() >= 0:
            raise DeadlineReached

    def pause(self, seconds: float) -> None:
        self.cancelled.wait(max(0.0, min(seconds, -self.seconds_late())))
        self.stop_if_due()

    @contextmanager
    def threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """A pool whose work ends at once when the block fails or is interrupted."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(count) as pool:
            try:
                yield pool
            except BaseException:
                self.cancelled.set()
                pool.shutdown(cancel_futures=True)
                raise

    def run(
        self,
        command: process.Command,
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        on_line: Callable[[str], None] | None = None,
        on_tick: Callable[[], None] | None = None,
        check: bool = True,
    ) -> int:
        """Run a program with its output in the log. Without `on_tick`, the deadline ends it."""
        self.log("$ " + shlex.join(map(str, command)))
        with self.log_path.open("a", encoding="utf-8", buffering=1) as log:

            def record(line: str) -> None:
                line = redact(line)
                log.write(line + "\n")
                if on_line:
                    on_line(line)

            code = process.stream(
                command,
                on_line=record,
                on_tick=on_tick or self.stop_if_due,
                cwd=cwd,
                env=env,
                hold=self.locks,
            )
        if check and code:
            raise CommandFailed(
                f"`{_briefly(command)}` exited with code {code}.", log=self.log_path
            )
        return code


def _briefly(command: process.Command) -> str:
    """Name a command by its first words, stopping at a script, JSON or URL."""
    program, *rest = map(str, command[:3])
    words = takewhile(re.compile(r"[\w./+ -]{1,200}").fullmatch, rest)
    return redact(" ".join(Path(word).name for word in (program, *words)))
