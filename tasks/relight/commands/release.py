"""`doit release to=DIR`: the files of a release page. Its notes go to stdout."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from relight.pipeline.session import Session
from relight.release.handout import (
    CHECKSUMS,
    Copy,
    builds_to_hand_out,
    checksum_lines,
    copy_all,
    destination,
)
from relight.release.markdown import release_notes
from relight.release.verified import Verified
from relight.system import files


def run(session: Session) -> None:
    folder = destination(session, "release")
    builds = builds_to_hand_out(session)
    _write_assets(builds, folder)
    print(release_notes(builds))


def _write_assets(builds: Sequence[Verified], folder: Path) -> None:
    """A release page has no folders, so each report is named after its build."""
    copies = []
    for build in builds:
        for name, digest in build.wheels.items():
            copies.append(Copy(build.layout.wheels / name, folder / name, digest))
        for report in build.reports:
            name = f"{build.variant}-py{build.python}-{report.name}"
            copies.append(Copy(report, folder / name, files.sha256(report)))
    copy_all(copies, promised={})
    hashes = {
        path.name: files.sha256(path)
        for path in folder.iterdir()
        if path.is_file() and path.name != CHECKSUMS and not path.name.startswith(".")
    }
    files.write(folder / CHECKSUMS, checksum_lines(hashes))
