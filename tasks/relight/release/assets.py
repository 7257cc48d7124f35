"""The files of a release page, in one flat folder."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from relight.release.handout import (
    CHECKSUMS,
    FileCopy,
    checksum_lines,
    copy_all,
    refuse_foreign,
    remove_unfinished,
)
from relight.release.verified import Verified
from relight.system import files

_OUR_CHECKSUMS = re.compile(rb"(?=(?s:.*)-py[\d.]+-manifest\.json\n)([0-9a-f]{64}  [^/\n]+\n)+")
"""Every list that `release` writes names a build's manifest, and has nothing but checksums."""


def write_assets(builds: Sequence[Verified], folder: Path) -> None:
    """Copy the wheels and reports, each report named after its build, and list their hashes."""
    copies = []
    for build in builds:
        for name, digest in build.wheels.items():
            copies.append(FileCopy(build.layout.wheels / name, folder / name, digest))
        for report in build.reports:
            name = f"{build.variant}-py{build.python}-{report.name}"
            copies.append(FileCopy(report, folder / name, files.sha256(report)))
    refuse_foreign(folder / CHECKSUMS, _OUR_CHECKSUMS.fullmatch)
    copy_all(copies, promised={})
    hashes = {
        path.name: files.sha256(path)
        for path in folder.iterdir()
        if path.is_file() and path.name != CHECKSUMS and not path.name.startswith(".")
    }
    remove_unfinished(folder, [CHECKSUMS])
    files.write(folder / CHECKSUMS, checksum_lines(hashes))
