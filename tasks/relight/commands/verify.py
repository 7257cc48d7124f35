"""`doit verify using=PYTHON`: an existing install, whoever built it."""

from __future__ import annotations

from pathlib import Path

from relight.pipeline.session import Session
from relight.verify.examine import Expectations, examine
from relight.verify.interpreter import (
    Interpreter,
    existing_interpreter,
    find_interpreter,
    results_folder,
)
from relight.verify.mending.mend import Wanted, examine_and_mend, package_of
from relight.verify.record import Record
from relight.verify.report.page import write_report
from relight.verify.summary import conclude, failure
from relight.verify.watched import Extras, can_watch
from relight.worker.mends import SWITCH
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
) -> None:
    """Without `mend`, nothing in the environment changes."""
    folder = results_folder(session.settings, python)
    extras = Extras.asked_for(session.settings, folder)
    with session.job("verify", Layout(folder).log("verify")) as job:

        def check(interpreter: Interpreter) -> Record:
            return examine(interpreter, job, str(python), device, expected, extras)

        Layout(folder).verify_json.unlink(missing_ok=True)
        interpreter = existing_interpreter(python)
        record = (
            examine_and_mend(interpreter, job, check, mend, extras) if mend else check(interpreter)
        )
        conclude(record, folder, job)
        write_report(folder)
        mendable = can_watch(record.versions)
        if mend and record.mends:
            job.note(
                f"The mends are in {package_of(interpreter, job).folder}, and take effect when "
                f"torch is imported. {SWITCH}=0 turns them off, and `mend undo=1` removes them."
            )
        if record.passed:
            return
        if forgive_known_faults and not mendable and all(each.fault for each in record.failures):
            job.warn("Every failure is a known fault of this GPU. Use the workarounds above.")
            return
        again = [f"using={python}", f"device={record.device}", *extras.variables.values()]
        raise failure(record, folder, job, again if mendable and not mend else ())
