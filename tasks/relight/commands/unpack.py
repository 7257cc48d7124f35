"""`doit unpack data=FILE`: bring back what `doit pack` wrote."""

from __future__ import annotations

from relight.pipeline.session import Session
from relight.release.archive import unpack
from relight.system.errors import UsageError


def run(session: Session) -> None:
    archive = session.settings.data
    if archive is None or not archive.is_file():
        raise UsageError(
            f"There is no file {archive}." if archive else "unpack needs a file to read.",
            fix="Give data=FILE, the file that `doit pack` wrote.",
        )
    build = session.build
    with session.display.working_on(f"unpack {build.name}"):
        unpack(archive, build.layout)
    session.display.say(f"Unpacked {build.layout.root}")
