"""One invocation: its settings, the build that it is about, and its screen."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from relight.pipeline.display import Display
from relight.system import files
from relight.system.job import Job
from relight.variant.secrets import hide_in_output
from relight.variant.settings import Settings
from relight.workspace import selection
from relight.workspace.build import Build

if TYPE_CHECKING:
    from rich.console import Console

    from relight.stages.step import Verdicts


class Session:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.display = Display()
        self._stop_at = None if settings.deadline is None else time.monotonic() + settings.deadline
        self._locks: dict[Path, int] = {}
        self.verdicts: Verdicts = {}
        self.restarts = 0
        """How often the source has changed under a running stage."""

    def with_settings(self, settings: Settings) -> Session:
        """Return a session for another build, which shares the screen, deadline and locks."""
        other = Session(settings)
        other.display, other._stop_at, other._locks = self.display, self._stop_at, self._locks
        return other

    @cached_property
    def build(self) -> Build:
        """The build that `variant=` and `python=` name, or the last one. Its folder is migrated."""
        build = selection.choose_build(self.settings, self.display)
        hide_in_output(build.variant)
        if files.format_of(build.layout.owner) == files.FORMAT or not build.layout.stamps.exists():
            return build
        from relight.pipeline.migration import migrate

        self._take(build)
        build = migrate(build)
        selection.write_owner(build)
        return build

    @property
    def console(self) -> Console:
        """For a command's own output. Markup is off, so that any text stays text."""
        return self.display.console

    def lock(self) -> None:
        """Take the artifact folder for the rest of this run."""
        self._take(self.build)
        selection.write_owner(self.build)

    def _take(self, build: Build) -> None:
        if build.layout.root not in self._locks:
            self._locks[build.layout.root] = selection.claim_folder(build)

    @contextmanager
    def job(self, title: str, log: Path) -> Iterator[Job]:
        """Start a piece of work with a fresh log, and show it on the screen while it lasts."""
        if log.exists():
            log.replace(log.with_suffix(".previous.log"))
        with self.display.working_on(title):
            yield Job(log, self.display, self._stop_at, tuple(self._locks.values()))
