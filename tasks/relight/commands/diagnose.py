"""`doit diagnose log=FILE`: the real error in any PyTorch build log, its cause and the fix."""

from __future__ import annotations

import textwrap

from relight.diagnose import diagnose
from relight.pipeline.session import Session
from relight.system.errors import UsageError


def run(session: Session) -> None:
    log, say = session.settings.log, session.display.say
    if log is None:
        raise UsageError(
            "diagnose needs a log.",
            fix="Give log=FILE; relight's own are in artifacts/<variant>/logs/.",
        )
    diagnosis = diagnose(log)
    if diagnosis is None:
        say(f"No failure found in {log}.")
        return
    say(f"First error, at {log}:{diagnosis.line}", "bold")
    say(f"\n{textwrap.indent(diagnosis.excerpt, '    ')}\n")
    if diagnosis.kind:
        say(f"Kind: {diagnosis.kind}")
        say(f"Cause: {diagnosis.cause}")
        say(f"Fix: {diagnosis.fix}", "bold")
    else:
        say("This is not a failure that relight knows.")
