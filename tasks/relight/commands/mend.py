"""`doit mend using=PYTHON`: route the faulty ops of an installed torch round their faults."""

from __future__ import annotations

from relight.commands.verify import verify_install
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.system.text import counted
from relight.verify.examine import Expectations
from relight.verify.existing import remove_mends, require_mendable
from relight.verify.interpreter import find_interpreter, results_folder
from relight.verify.mending.mend import refusals_too
from relight.worker.probes.protocol import BEST_DEVICE
from relight.workspace.layout import Layout


def run(session: Session) -> None:
    settings, say = session.settings, session.display.say
    if settings.using is None:
        raise UsageError(
            "mend needs an environment.",
            fix="Give using=PYTHON: the python of a venv or conda env, or its folder.",
        )
    python = find_interpreter("using", settings.using)
    with session.job("mend", Layout(results_folder(settings, python)).log("mend")) as job:
        if settings.undo:
            count, where = remove_mends(python, settings, job)
            none = f"There are no mends in {where}."
            say(none if count is None else f"Removed {counted(count, 'mend')} from {where}.")
            return
        require_mendable(python, job)
    device = settings.device or BEST_DEVICE
    record = verify_install(session, python, device, Expectations(), mend=refusals_too)
    if not record.mends:
        say(f"Nothing was mended, and nothing was installed for {record.device}.")
