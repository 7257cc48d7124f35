"""Calling pip, with the user's settings or without them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from relight.system import process
from relight.system.errors import RelightError
from relight.system.job import Job

# Each would send the files somewhere else, fetch for another Python, or leave some out.
_REDIRECTS = ("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "PIP_NO_DEPS")
_FIXES = {
    "SOCKS": "pip in a new environment cannot use a SOCKS proxy. Give https_proxy an HTTP one.",
    "No space left": "Free some disk space and run again.",
}


@dataclass(frozen=True)
class Pip:
    python: Path
    """The Python whose pip runs."""
    environ: Mapping[str, str]
    on_behalf_of: Path | None = None
    """A Python without a pip of its own."""
    isolated: bool = False
    """Whether the user's pip settings are left out."""

    def run(
        self, job: Job, *words: str | Path, failure: str, fix: str, cwd: Path | None = None
    ) -> None:
        """Run pip in the job's log, and raise `failure` with pip's reason if it fails."""
        said: list[str] = []
        command = self._command(*words, "--progress-bar=off")
        if job.run(command, cwd=cwd, env=self._env, on_line=said.append, check=False):
            telling = [s.strip() for s in said if s.startswith("ERROR") or "depends on" in s]
            cause = "\n".join(telling[:4] or said[-2:])
            fix = next((better for sign, better in _FIXES.items() if sign in cause), fix)
            raise RelightError(failure, cause=cause, fix=fix, log=job.log_path)

    def succeeds(self, job: Job, *words: str | Path) -> bool:
        """Try a pip command without logging it, so its error is not blamed for a later one."""
        command = self._command(*words)
        return not process.stream(
            command, on_line=lambda _: None, on_tick=job.stop_if_due, env=self._env
        )

    def ask(self, *words: str) -> process.Captured:
        """Run pip and return its output."""
        return process.capture(self._command(*words), env=self._env, cwd=self.python.parent)

    def _command(self, *words: str | Path) -> list[str | Path]:
        other = ["--python", str(self.on_behalf_of)] if self.on_behalf_of else []
        return [self.python, "-m", "pip", "--disable-pip-version-check", *other, *words]

    @property
    def _env(self) -> dict[str, str]:
        dropped = ("PIP_",) if self.isolated else _REDIRECTS
        env = {name: text for name, text in self.environ.items() if not name.startswith(dropped)}
        if self.isolated:
            env["PIP_CONFIG_FILE"] = os.devnull
        elif any(self.python.parents[1].glob("lib/python*/site-packages/pip-24.2.dist-info")):
            env["PIP_USE_DEPRECATED"] = "legacy-certs"  # Its new way crashes on old macOS.
        return env


def only_from(folder: Path) -> list[str]:
    """Return the options that confine pip to one folder of wheels."""
    return ["--no-index", "--no-cache-dir", "--find-links", folder.as_uri()]
