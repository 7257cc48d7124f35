"""What `publish` and `release` share: which builds go where, in files that never change."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from relight.pipeline.freshness import refuse_stale_wheels
from relight.pipeline.session import Session
from relight.release.verified import Verified, verified_builds
from relight.system import files
from relight.system.errors import RelightError, UsageError
from relight.workspace.layout import Layout

CHECKSUMS = "SHA256SUMS"


def destination(session: Session, command: str) -> Path:
    folder = session.settings.to
    if folder is None or folder.is_file():
        raise UsageError(f"{command} needs a folder to write.", fix="Add to=DIR.")
    return folder


def builds_to_hand_out(session: Session) -> list[Verified]:
    """Every build that has wheels, unless variant= or python= names one."""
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
class Copy:
    source: Path
    destination: Path
    sha256: str


def copy_all(copies: Iterable[Copy], promised: Mapping[Path, str]) -> None:
    """Copy nothing if any would differ from the file in its place, or from a `promised` hash."""
    known = dict(promised)
    new = {}
    for copy in copies:
        earlier = known.setdefault(copy.destination, copy.sha256)
        if not copy.destination.exists():
            new[copy.destination] = copy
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
        with files.replacing(copy.destination) as scratch:
            shutil.copyfile(copy.source, scratch)
            if files.sha256(scratch) != copy.sha256:
                raise RelightError(
                    f"{copy.source} changed while it was being copied.",
                    fix="Let its build finish, then run the same command again.",
                )


def checksum_lines(hashes: Mapping[str, str]) -> str:
    """As `shasum -a 256 --check` reads them."""
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(hashes.items()))
