"""A stage in the graph of one build: why it would run, and running it. Only this writes a stamp."""

from __future__ import annotations

import contextlib
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from relight.stages.base import Stage
from relight.system import files
from relight.system.errors import FREE_SPACE, CommandFailed, RelightError
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.content import changed_among
from relight.workspace.stamps import Inputs, changed_inputs

NOT_DONE = "not done yet"
_NEARLY_FULL = 100 << 20
Verdicts = dict[str, tuple[list[str], list[str]]]
"""For each stage, all its reasons to run, and those that are not about a `file_dep`."""


@dataclass(frozen=True)
class FileDep:
    """A file that a stage depends on."""

    path: Path
    fingerprint: Callable[[], str]
    """Identifies what matters in the file. Unlike doit's checkers, it never uses an mtime."""


@dataclass(frozen=True)
class Step:
    """One stage of one build."""

    stage: Stage
    build: Build
    task_dep: Sequence[str]
    file_dep: Mapping[str, FileDep]
    """By the names that the stamp knows them by."""
    verdicts: Verdicts
    """Shared by all steps of a build, and emptied when any of them runs."""

    @property
    def name(self) -> str:
        return self.stage.name

    @property
    def applies(self) -> bool:
        return self.stage.applies(self.build)

    def reasons(self) -> list[str]:
        """Say why this step would run, whatever earlier ones do. Empty means that it is done."""
        return self._judged()[0]

    def reasons_besides_files(self) -> list[str]:
        return self._judged()[1]

    def run(self, job: Job) -> float:
        """Run the stage. Its stamp is deleted first and written last, so a kill leaves none."""
        build, started = self.build, time.monotonic()
        try:
            build.stamps.delete(self.name)
            inputs = self._inputs()
            files.empty_folder(build.layout.scratch)
            job.log(f"{self.name} of {build.name}")
            result = self.stage.run(build, job)
            seconds = time.monotonic() - started
            build.stamps.write(
                self.name, inputs, result.outputs, result.facts, seconds, result.read
            )
            return seconds
        finally:
            self.verdicts.clear()
            with contextlib.suppress(OSError):
                files.remove(build.layout.scratch)

    def explained(self, failure: RelightError) -> RelightError:
        """Add the stage's name, its log, and the cause that the log shows to a failure."""
        layout = self.build.layout
        if isinstance(failure, CommandFailed):
            from relight.diagnose import explained

            failure = explained(failure)
        failure.what = f"{self.name} failed. {failure.what}"
        failure.log = failure.log or layout.log(self.name)
        with contextlib.suppress(OSError):
            # Many tools hide a full disk behind some other complaint.
            free = shutil.disk_usage(layout.root).free
            if free < _NEARLY_FULL and "space" not in failure.fix:
                hint = f"Only {free >> 20} MiB are free in {layout.root}. {FREE_SPACE}"
                failure.fix = f"{hint} If that is not it: {failure.fix}" if failure.fix else hint
            # On a full disk Python keeps half of a .pyc, and fails on it ever after.
            files.remove(*layout.root.rglob("__pycache__"))
        return failure

    def _inputs(self) -> Inputs:
        of_files = {name: each.fingerprint() for name, each in self.file_dep.items()}
        return {**of_files, **self.stage.inputs(self.build)}

    def _judged(self) -> tuple[list[str], list[str]]:
        if self.name not in self.verdicts:
            self.verdicts[self.name] = self._judge() if self.applies else ([], [])
        return self.verdicts[self.name]

    def _judge(self) -> tuple[list[str], list[str]]:
        inputs = self._inputs()  # First, so that bad input is refused before any work.
        stamps = self.build.stamps
        stamp = stamps.read(self.name)
        if stamp is None:
            return [NOT_DONE], [NOT_DONE]
        if changed := changed_inputs(stamp.inputs, inputs):
            others = [reason for name, reason in changed.items() if name not in self.file_dep]
            return list(changed.values()), others
        reasons = (
            stamps.altered_outputs(stamp)
            or self.stage.stale_reasons(self.build)
            or [f"{path} changed" for path in changed_among(self.build.layout, stamp.read)]
        )
        return reasons, reasons
