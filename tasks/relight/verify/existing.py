"""Verifying and mending an environment that is already installed."""

from __future__ import annotations

from pathlib import Path

from relight.system import files
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.verify.examine import Expectations, examine
from relight.verify.installed import inspect_install
from relight.verify.interpreter import existing_interpreter, results_folder
from relight.verify.mending.mend import Wanted, package_of
from relight.verify.mending.package import READ_ONLY_FIX, MendsPackage
from relight.verify.record import Record, read_record
from relight.verify.report.page import write_report
from relight.verify.summary import conclude, failure
from relight.verify.watched import Extras, can_watch, require_watching
from relight.worker.mends import SWITCH
from relight.workspace.layout import Layout


def verify_environment(
    python: Path,
    settings: Settings,
    job: Job,
    device: str,
    expected: Expectations,
    *,
    mend: Wanted | None = None,
    forgive_known_faults: bool = False,
) -> Record:
    """Write and print the results, and raise if they fail. Only `mend` changes the environment."""
    folder, interpreter = results_folder(settings, python), existing_interpreter(python)
    extras = Extras.asked_for(settings, folder, earlier=read_record(folder))
    record = examine(interpreter, job, str(python), device, expected, extras, mend)
    conclude(record, folder, job)
    write_report(folder)
    if mend and record.mends:
        job.note(
            f"The mends are in {package_of(interpreter, job).folder}, and take effect when "
            f"torch is imported. {SWITCH}=0 turns them off, and `mend undo=1` removes them."
        )
    if record.passed:
        return record
    mendable = can_watch(record.versions)
    if forgive_known_faults and not mendable and all(each.fault for each in record.failures):
        job.warn("Every failure is a known fault of this GPU. Use the workarounds above.")
        return record
    if mend or not mendable:
        raise failure(record, folder, job)
    again = [f"using={python}", f"device={record.device}", *extras.variables]
    error = failure(record, folder, job, again)
    if not package_of(interpreter, job).is_writable:
        error.fix += f" This environment is read-only. {READ_ONLY_FIX}"
    raise error


def require_mendable(python: Path, job: Job) -> None:
    """Refuse now what would fail only after a whole verification."""
    found = inspect_install(existing_interpreter(python), job)
    require_watching("mend", found.versions)
    MendsPackage(Path(found.site_packages)).require_writable()


def remove_mends(python: Path, settings: Settings, job: Job) -> tuple[int | None, Path]:
    """Give the number removed, or None if none were installed, and their site-packages."""
    package = package_of(existing_interpreter(python), job)
    if not package.exists:
        return None, package.site_packages
    count = len(package.mends())
    package.remove()
    layout = Layout(results_folder(settings, python))
    files.remove(layout.verify_json, layout.report)  # They held only with the mends.
    return count, package.site_packages
