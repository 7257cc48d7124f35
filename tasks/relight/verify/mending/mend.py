"""Verify, mend what is wrong, and repeat the checks that the mends affect."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path

from relight.system.job import Job
from relight.verify.installed import inspect_install
from relight.verify.interpreter import Interpreter
from relight.verify.mending.package import MendsPackage
from relight.verify.mending.search import MendSearch
from relight.verify.record import Mend, Outcome, Record
from relight.verify.supervisor import StepRunner
from relight.verify.watched import FOR_WATCHING
from relight.worker.mends import SWITCH

Wanted = Callable[[Outcome], bool]
"""Selects the outcomes to mend."""
_ROUNDS = 8
"""A round finds the first faulty op of each check, and a model may have several."""
_PINNING = "pinned memory"


def failures(outcome: Outcome) -> bool:
    return outcome.failed


def failures_and_aborts(outcome: Outcome) -> bool:
    return outcome.failed or outcome.excused


def refusals_too(outcome: Outcome) -> bool:
    return outcome.status != "passed" and not outcome.falls_back


def package_of(interpreter: Interpreter, job: Job) -> MendsPackage:
    return MendsPackage(Path(inspect_install(interpreter, job).site_packages))


def check_and_mend(
    interpreter: Interpreter,
    job: Job,
    package: MendsPackage,
    check: Callable[[StepRunner], Record],
    wanted: Wanted,
    labels: Collection[str],
) -> tuple[Record, Interpreter]:
    """Give the last verification, and the interpreter with the mends turned on.

    Mends that are no longer needed are removed. `labels` names the extra checks of this run.
    """
    if package.is_outdated:
        package.update()
        job.note("The installed mends were brought up to date.")
    bare, mended = (interpreter.setting(**{SWITCH: value}) for value in "01")
    runner = StepRunner(bare, job, remembered={})
    record = check(runner)
    if record.stopped_early:
        return record, mended
    device, installed = record.device, package.mends()
    elsewhere = [mend for mend in installed if mend.device != device]
    # Nothing in this run can tell whether these are still needed.
    untested = {
        mend.op: mend
        for mend in installed
        if mend.device == device and mend.found_with not in ("", *labels)
    }
    search = MendSearch(bare.setting(**FOR_WATCHING), job, device, untested)
    if wanted is not failures and record.training[_PINNING].detail.startswith("crashed"):
        search.mends["aten::pin_memory"] = Mend(
            op="aten::pin_memory",
            device=device,
            route="unpinned",
            symptom="crashed",
            cures=_PINNING,
        )
    in_force: list[Mend] = []
    for _ in range(_ROUNDS):
        search.look_for_routes([each for each in record.results if wanted(each)], record)
        if (mends := [*elsewhere, *search.mends.values()]) == in_force:
            break
        package.write(mends, search.tried_on())
        changed = {mend.op for mend in search.mends.values() if mend not in in_force}
        in_force, runner = mends, runner.after_mending(changed, mended)
        record = check(runner)
    if package.exists and not in_force:
        package.remove()
        job.note("The earlier mends are no longer needed, and were removed.")
    return record, mended
