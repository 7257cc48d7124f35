"""What a Python has installed, found without importing torch."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from relight.system.errors import RelightError
from relight.system.job import Job
from relight.variant.schema import PROJECTS
from relight.verify.interpreter import Interpreter
from relight.verify.supervisor import run_steps
from relight.worker.probes.protocol import WorkerStep


@dataclass(frozen=True)
class Installed:
    """A Python and the distributions in it."""

    python: str
    prefix: str
    site_packages: str
    in_venv: bool
    versions: dict[str, str]
    records: dict[str, str]
    """The SHA-256 of each distribution's RECORD."""
    requires: dict[str, list[str]] = field(default_factory=dict)

    @property
    def promised_features(self) -> frozenset[str]:
        """A torchaudio that requires soundfile, as relight's do, must load and save with it."""
        wanted = map(Requirement, self.requires.get("torchaudio", []))
        has_backend = any(canonicalize_name(e.name) == "soundfile" and not e.marker for e in wanted)
        return frozenset(["torchaudio:load"] * has_backend)

    @property
    def fingerprints(self) -> dict[str, str]:
        """What stands in for the hashes of wheels that are no longer at hand."""
        return {
            f"{name}-{self.versions[name]}.dist-info/RECORD": digest
            for name, digest in self.records.items()
            if name in PROJECTS
        }


def inspect_install(interpreter: Interpreter, job: Job, others: Iterable[str] = ()) -> Installed:
    """Ask a Python about its torch, the companions, NumPy and the `others`."""
    names = list(dict.fromkeys([*others, *PROJECTS, "numpy"]))
    step = WorkerStep("installed", "installed.describe", {"names": names})
    answer = run_steps(interpreter, job, [step], import_torch=False)[step.name]
    if answer.status != "passed":
        raise RelightError(
            f"{interpreter.python} cannot list what it has installed.",
            cause=answer.detail,
            fix="Name a Python 3.8 or newer.",
            log=job.log_path,
        )
    return Installed(**answer.data)
