"""Giving a rewritten file its old mtime back when its content is the same, since ninja goes by it.

Nothing may compile between `remember` and `restore`: ninja would then miss a real change.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from relight.system import files
from relight.workspace.state import FileTable, Stored


def remember(journal: Stored[FileTable], folder: Path, names: Iterable[str]) -> None:
    """Record each file's hash and mtime. An earlier entry stays: ninja last saw that one."""
    entries = (journal.read() or FileTable()).files
    for name in set(names) - set(entries):
        path = folder / name
        if path.is_file() and not path.is_symlink():
            entries[name] = [files.sha256(path), path.stat().st_mtime_ns]
    if entries:
        journal.write(FileTable(entries))


def restore(journal: Stored[FileTable], folder: Path) -> None:
    for name, (sha256, mtime) in (journal.read() or FileTable()).files.items():
        path = folder / name
        if path.is_file() and not path.is_symlink() and files.sha256(path) == sha256:
            os.utime(path, ns=(mtime, mtime))
    journal.remove()
