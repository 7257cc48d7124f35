"""What `publish` and `release` share: choosing the builds, and copying without replacing."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from relight.pipeline.freshness import refuse_stale_wheels
from relight.pipeline.session import Session
from relight.release.verified import Verified, verified_builds
from relight.system import files, locking
from relight.system.errors import RelightError, UsageError
from relight.system.paths import user_cache
from relight.workspace.layout import Layout

CHECKSUMS = "SHA256SUMS"


def destination(session: Session, command: str) -> Path:
    folder = session.settings.to
    if folder is None or folder.is_file():
        raise UsageError(f"{command} needs a folder to write.", fix="Add to=DIR.")
    return folder


def builds_to_hand_out(session: Session) -> list[Verified]:
    """Return every build that has wheels, unless variant= or python= names one."""
    builds = _named_builds(session)
    refuse_stale_wheels(session, [build.layout.root for build in builds])
    return builds


def _named_builds(session: Session) -> list[Verified]:
    settings = session.settings
    if settings.wheels:
        parent = Layout(settings.wheels.parent)
        parent_is_a_build = parent.verify_json.exists() or parent.not_run.exists()
        return verified_builds(settings.wheels.parent if parent_is_a_build else settings.wheels)
    if settings.variant or settings.python:
        return verified_builds(session.build.layout.root)
    return verified_builds(settings.artifacts)


@dataclass(frozen=True)
class FileCopy:
    source: Path
    destination: Path
    sha256: str


def copy_all(copies: Iterable[FileCopy], promised: Mapping[Path, str]) -> None:
    """Copy the files that are missing.

    Nothing is copied if any differs from the file in its place, or from its `promised` hash.
    """
    known = dict(promised)
    new = {}
    for copy in copies:
        earlier = known.setdefault(copy.destination, copy.sha256)
        if not os.path.lexists(copy.destination):
            new[copy.destination] = copy
        elif not copy.destination.is_file():
            raise not_ours(copy.destination)
        elif earlier == copy.sha256:
            earlier = files.sha256(copy.destination)
        if earlier != copy.sha256:
            raise RelightError(
                f"{copy.destination} is taken by a file with different bytes. Nothing was written.",
                cause=f"That one has SHA-256 {earlier}; {copy.source} has {copy.sha256}.",
                fix="To release a fix, raise `revision:` in the variant and build again."
                if copy.destination.suffix == ".whl"
                else "Write to another folder.",
            )
    for copy in new.values():
        remove_unfinished(copy.destination.parent, [copy.destination.name])
        with files.replacing(copy.destination) as scratch:
            shutil.copyfile(copy.source, scratch)
            if files.sha256(scratch) != copy.sha256:
                raise RelightError(
                    f"{copy.source} changed while it was being copied.",
                    fix="Let its build finish, then run the same command again.",
                )


def not_ours(path: Path) -> UsageError:
    return UsageError(
        f"{path} was not written by relight, and would be replaced. Nothing was written.",
        fix="Move it away, or give another place with to=.",
    )


def refuse_foreign(path: Path, is_ours: Callable[[bytes], object]) -> None:
    """Refuse to go on if something is at `path`, unless it is a file with our content."""
    is_plain_file = path.is_file() and not path.is_symlink()
    if os.path.lexists(path) and not (is_plain_file and is_ours(path.read_bytes())):
        raise not_ours(path)


def remove_unfinished(folder: Path, names: Iterable[str]) -> None:
    """Delete what a killed run had half written of these files. Nothing else may be writing."""
    unfinished = re.compile(rf"\.({'|'.join(map(re.escape, names))})\.\d+\.part")
    files.remove(*(path for path in folder.glob(".*.part") if unfinished.fullmatch(path.name)))


def only_writer(folder: Path) -> AbstractContextManager[object]:
    """Wait for any other run that writes to this folder. Each would miss the other's files."""
    return locking.held(user_cache() / "locks" / f"publish-{files.digest(folder)}", lambda _: None)


def checksum_lines(hashes: Mapping[str, str]) -> str:
    """Format hashes by file name, as `shasum -a 256 --check` reads them."""
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(hashes.items()))
