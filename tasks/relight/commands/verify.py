"""`doit verify using=PYTHON`: an existing install, whoever built it."""

from __future__ import annotations

from pathlib import Path

from relight.pipeline.session import Session
from relight.verify.examine import Expectations
from relight.verify.existing import verify_environment
from relight.verify.interpreter import find_interpreter, results_folder
from relight.verify.mending.mend import Wanted
from relight.verify.record import Record
from relight.worker.probes.protocol import BEST_DEVICE
from relight.workspace.layout import Layout


def verify_existing(session: Session) -> None:
    python = find_interpreter("using", session.settings.using or "")
    verify_install(session, python, session.settings.device or BEST_DEVICE, Expectations())


def verify_install(
    session: Session,
    python: Path,
    device: str,
    expected: Expectations,
    *,
    mend: Wanted | None = None,
    forgive_known_faults: bool = False,
) -> Record:
    """Verify an environment as a job of this session, for `verify`, `mend` and `install`."""
    log = Layout(results_folder(session.settings, python)).log("verify")
    with session.job("verify", log) as job:
        return verify_environment(
            python,
            session.settings,
            job,
            device,
            expected,
            mend=mend,
            forgive_known_faults=forgive_known_faults,
        )
