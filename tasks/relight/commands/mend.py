"""`doit mend using=PYTHON`: route the faulty ops of an installed torch round their faults."""

from __future__ import annotations

from pathlib import Path

from relight.commands.verify import verify_install
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.system.text import counted
from relight.verify.examine import Expectations
from relight.verify.installed import inspect_install
from relight.verify.interpreter import existing_interpreter, find_interpreter, results_folder
from relight.verify.mending.mend import refusals_too
from relight.verify.mending.package import Package
from relight.verify.watched import require_watching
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
    layout = Layout(results_folder(settings, python))
    with session.job("mend", layout.log("mend")) as job:
        found = inspect_install(existing_interpreter(python), job)
    package = Package(Path(found.site_packages))
    if settings.undo:
        _undo(session, package, layout)
        return
    require_watching("mend", found.versions)
    package.require_writable()
    device = settings.device or BEST_DEVICE
    verify_install(session, python, device, Expectations(), mend=refusals_too)
    if not package.exists:
        say("Nothing was mended, and nothing was installed.")


def _undo(session: Session, package: Package, layout: Layout) -> None:
    if not package.exists:
        session.display.say(f"There are no mends in {package.site_packages}.")
        return
    package.require_writable()
    count = len(package.mends())
    package.remove()
    # They tell of a torch that is no longer there.
    layout.verify_json.unlink(missing_ok=True)
    layout.report.unlink(missing_ok=True)
    session.display.say(f"Removed {counted(count, 'mend')} from {package.site_packages}.")
