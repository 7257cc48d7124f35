"""Writing files so that a kill or a full disk never leaves half of one."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from relight.system.errors import UsageError

FORMAT = 2
"""The version of every JSON file that relight stores."""
_TICK_NS, _COARSE_TICK_NS = 20 * 10**6, 2 * 10**9


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only when the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write(path: Path, content: str | bytes, *, executable: bool = False) -> None:
    """Replace `path` whole, keeping its mode. Equal content keeps its mtime, for ninja."""
    data = content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    with replacing(path) as scratch:
        if path.is_file():  # First, so that a private file's text is never readable by others.
            scratch.touch(0o600)
        scratch.write_bytes(data)
        if path.is_file():
            shutil.copymode(path, scratch)
        if executable:
            scratch.chmod(0o755)


def write_json(path: Path, fields: Mapping[str, Any]) -> None:
    write(path, json.dumps({"format": FORMAT, **fields}, indent=1) + "\n")


def read_json(path: Path) -> dict[str, Any] | None:
    """Return the fields that `write_json` stored, or None for a missing or damaged file."""
    try:
        fields = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
        return None
    if fields.pop("format") > FORMAT:
        raise UsageError(
            f"{path} was written by a newer relight.",
            fix="Upgrade relight, or use another folder with artifacts=DIR.",
        )
    return fields


def format_of(path: Path) -> int | None:
    """Return the format that a stored file was written in, or None if it cannot be read."""
    try:
        return int(json.loads(path.read_bytes())["format"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def sha256(path: Path) -> str:
    hasher = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()


def signature(status: os.stat_result) -> list[int]:
    """What changes whenever a file is written, its mtime first. No program can set a ctime."""
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino]


def is_recent(status: os.stat_result, now: int) -> bool:
    """Whether a second write could still fall in the same tick of the clock, and leave no sign."""
    return status.st_ctime_ns > now - (_TICK_NS if status.st_ctime_ns % 10**9 else _COARSE_TICK_NS)


def digest(value: object) -> str:
    """Return a short, stable fingerprint of JSON-like data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def remove(*paths: Path) -> None:
    """Delete files and folders. A symbolic link goes, and what it points to stays."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def empty_folder(path: Path) -> Path:
    remove(path)
    path.mkdir(parents=True)
    return path


def remove_except(folder: Path, kept: Collection[Path]) -> None:
    """Delete a folder, except for these paths in it."""
    if not any(path.is_relative_to(folder) for path in kept):
        remove(folder)
    elif folder not in kept:
        for child in folder.iterdir():
            remove_except(child, kept)
