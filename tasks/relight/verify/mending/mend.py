"""Verify, mend what is wrong, and verify again."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from relight.system.job import Job
from relight.system.text import counted
from relight.verify.installed import inspect_install
from relight.verify.interpreter import Interpreter
from relight.verify.mending.package import Package
from relight.verify.mending.search import Search
from relight.verify.record import Mend, Outcome, Record
from relight.verify.watched import FOR_WATCHING, Extras, can_watch
from relight.worker.mends import SWITCH

Wanted = Callable[[Outcome], bool]
_PASSES = 3
"""A verification skips the cases behind a crash, and those may need mends of their own."""
_PINNING = "pinned memory"


def failures(outcome: Outcome) -> bool:
    return outcome.failed


def failures_and_aborts(outcome: Outcome) -> bool:
    return outcome.failed or outcome.excused


def refusals_too(outcome: Outcome) -> bool:
    return outcome.status != "passed" and not outcome.falls_back


def package_of(interpreter: Interpreter, job: Job) -> Package:
    return Package(Path(inspect_install(interpreter, job).site_packages))


def examine_and_mend(
    interpreter: Interpreter,
    job: Job,
    examine: Callable[[Interpreter], Record],
    wanted: Wanted,
    extras: Extras,
) -> Record:
    """The last verification. Mends that these checks no longer need are removed."""
    bare, mended = (interpreter.setting(**{SWITCH: value}) for value in "01")
    record = examine(bare)
    if not can_watch(record.versions) or not record.training:
        return record  # Too old, or the built-in cases did not run.
    package, device = package_of(bare, job), record.device
    installed = package.mends()
    elsewhere = [mend for mend in installed if mend.device != device]
    # Nothing in this run can tell whether these are still needed.
    untested = {
        mend.op: mend
        for mend in installed
        if mend.device == device and mend.found_with not in ("", *extras.variables.values())
    }
    search = Search(bare.setting(**FOR_WATCHING), job, device, untested, extras.variables)
    if wanted is not failures and record.training[_PINNING].detail.startswith("crashed"):
        search.mends["aten::pin_memory"] = Mend(
            op="aten::pin_memory",
            device=device,
            route="unpinned",
            symptom="crashed",
            cures=_PINNING,
        )
    in_force: list[Mend] = []
    for _ in range(_PASSES):
        if pending := [each for each in record.results if each.steps and wanted(each)]:
            job.note(
                f"Looking for routes round {counted(len(pending), 'check')} that did not pass."
            )
            search.cure(pending, record)
        if (mends := [*elsewhere, *search.mends.values()]) == in_force:
            break
        package.require_writable()
        package.write(mends, search.tried_on())
        in_force, record = mends, examine(mended)
    if package.exists and not in_force:
        package.remove()
        job.note("The earlier mends are no longer needed, and were removed.")
    return record
