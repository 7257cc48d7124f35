"""What a Python has installed, found without importing torch."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from relight.system.errors import RelightError
from relight.system.job import Job
from relight.variant.schema import PROJECTS
from relight.verify.interpreter import Interpreter
from relight.verify.supervisor import run_steps
from relight.worker.probes.protocol import Step


@dataclass(frozen=True)
class Installed:
    python: str
    prefix: str
    site_packages: str
    in_venv: bool
    versions: dict[str, str]
    records: dict[str, str]
    """The SHA-256 of each distribution's RECORD."""

    @property
    def fingerprints(self) -> dict[str, str]:
        """What stands in for the hashes of wheels that are no longer at hand."""
        return {
            f"{name}-{self.versions[name]}.dist-info/RECORD": digest
            for name, digest in self.records.items()
            if name in PROJECTS
        }


def inspect_install(interpreter: Interpreter, job: Job, others: Iterable[str] = ()) -> Installed:
    """About torch, its companions, NumPy and the `others`."""
    names = list(dict.fromkeys([*others, *PROJECTS, "numpy"]))
    step = Step("installed", "installed.describe", {"names": names})
    answer = run_steps(interpreter, job, [step], import_torch=False)[step.name]
    if answer.status != "passed":
        raise RelightError(
            f"{interpreter.python} cannot list what it has installed.",
            cause=answer.detail,
            fix="Name a Python 3.8 or newer.",
            log=job.log_path,
        )
    return Installed(**answer.data)
