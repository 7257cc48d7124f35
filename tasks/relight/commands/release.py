"""`doit release to=DIR`: the files of a release page. Its notes go to stdout."""

from __future__ import annotations

from relight.pipeline.session import Session
from relight.release.assets import write_assets
from relight.release.handout import builds_to_hand_out, destination, only_writer
from relight.release.markdown import release_notes


def run(session: Session) -> None:
    folder = destination(session, "release")
    builds = builds_to_hand_out(session)
    with only_writer(folder):
        write_assets(builds, folder)
    print(release_notes(builds))
