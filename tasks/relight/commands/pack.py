"""`doit pack to=FILE`: a half-finished build as one file."""

from __future__ import annotations

from relight.pipeline.session import Session
from relight.release.archive import pack
from relight.system.errors import UsageError


def run(session: Session) -> None:
    archive = session.settings.to
    if archive is None or archive.is_dir():
        raise UsageError("pack needs a file to write.", fix="Add to=FILE, such as to=build.tar.gz.")
    build = session.build
    if not build.layout.stamps.is_dir():
        raise UsageError(
            f"{build.layout.root} holds no build to pack.",
            fix="Give the variant=, python= and artifacts= of the build.",
        )
    session.lock()
    with session.display.working_on(f"pack {build.name}"):
        pack(build.layout, archive)
    session.display.say(f"Packed {build.name} into {archive}")
