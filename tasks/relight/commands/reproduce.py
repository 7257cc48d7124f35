"""`doit reproduce`: build again in a second folder, and compare the wheels."""

from __future__ import annotations

from relight.pipeline.session import Session
from relight.release.reproducing import reproduce
from relight.system.errors import RelightError


def run(session: Session) -> None:
    result, second = reproduce(session)
    record = second.root / "reproduce.json"
    result.write(record)
    for line in result.lines():
        session.display.say(line)
    if not result.succeeded:
        raise RelightError(
            f"{session.build.name} was not reproduced.",
            fix=f"Compare {session.build.layout.root} with {second.root}. "
            "docs/contributing/wheels.md lists the usual causes.",
            log=record,
        )
    session.display.say(f"Reproduced. {second.root} can be deleted.", "green")
