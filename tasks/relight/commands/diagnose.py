"""`doit diagnose log=FILE using=ENV`: explain a failure from a log, an environment or both."""

from __future__ import annotations

import os
import textwrap
from pathlib import Path

from relight.diagnose import Diagnosis, diagnose
from relight.pipeline.display import Display
from relight.pipeline.session import Session
from relight.system.errors import UsageError


def run(session: Session) -> None:
    log, using = session.settings.log, session.settings.using
    if log is None and using is None:
        raise UsageError(
            "diagnose needs a log, an environment or both.",
            fix="Give log=FILE (relight's own are in artifacts/<variant>/logs/), or using=ENV "
            "with a Python or the folder of a venv or conda environment.",
        )
    diagnosis = None
    if log:
        diagnosis = diagnose(log, builder=None)
        _show_log(session.display, log, diagnosis)
    if using:
        if log:
            session.display.say("")
        _show_environment(session.display, using, diagnosis)


def _show_log(display: Display, log: Path, diagnosis: Diagnosis | None) -> None:
    if diagnosis is None:
        display.say(f"No failure found in {log}.")
        return
    heading = "A traceback after which the run went on" if diagnosis.survived else "First error"
    display.say(f"{heading}, at {log}:{diagnosis.line}", "bold")
    display.say(f"\n{textwrap.indent(diagnosis.excerpt, '    ')}\n")
    if diagnosis.kind:
        display.say(f"Kind: {diagnosis.kind}")
        display.say(f"Cause: {diagnosis.cause}")
        display.say(f"Fix: {diagnosis.fix}", "bold")
    else:
        display.say("This is not a failure that relight knows.")


def _show_environment(display: Display, using: str, diagnosis: Diagnosis | None) -> None:
    from relight.checkup import find_mismatches
    from relight.checkup.bug_report import bug_report
    from relight.checkup.facts import gather_facts
    from relight.verify.interpreter import find_interpreter

    python = find_interpreter("using", using)
    with display.working_on("importing torch"):
        facts = gather_facts(python, os.environ)
    mismatches = find_mismatches(facts, diagnosis.kind if diagnosis else "")
    has_problems = any(each.is_problem for each in mismatches)
    display.say(f"{'Problems' if has_problems else 'No problem found'} in {python}", "bold")
    for each in mismatches:
        display.say(f"\n{'Problem' if each.is_problem else 'Note'}: {each.what}")
        if each.cause:
            display.say(f"Cause: {each.cause}")
        if each.fix:
            display.say(f"Fix: {each.fix}", "bold" if each.is_problem else "")
    display.say("\nTo paste into a bug report:\n")
    display.say(bug_report(facts, mismatches, diagnosis))
