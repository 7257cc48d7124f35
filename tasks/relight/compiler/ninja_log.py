"""Reads and repairs ninja's record of finished outputs."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

from relight.system import files

NAME = ".ninja_log"
_COLUMNS = 5


def logged_outputs(folder: Path) -> set[Path]:
    return set(map(Path, logged_names(folder)))


def logged_names(folder: Path) -> set[str]:
    """Return the outputs' paths as text. For PyTorch's 15,000, pathlib would take seconds."""
    return {name for row in _rows(folder)[1:] if (name := _output(folder, row))}


def logged_objects(folder: Path) -> set[str]:
    """Return the objects' names within the folder, quickly enough to ask on every run."""
    path = folder / NAME
    rows = path.read_bytes().split(b".o\t")[:-1] if path.is_file() else []
    names = (os.fsdecode(row.rpartition(b"\t")[2]) + ".o" for row in rows)
    return {name.removeprefix(f"{folder}/") for name in names}


def keep_only(folder: Path, outputs: Collection[str]) -> None:
    """Drop every other row, and damaged ones. ninja makes anew an output that has no row."""
    header, *rows = _rows(folder)
    if not header.startswith(b"# ninja log"):
        files.remove(folder / NAME)
        return
    kept = [row for row in rows if _output(folder, row) in outputs]
    files.write(folder / NAME, b"".join([header, *kept]))


def _rows(folder: Path) -> list[bytes]:
    path = folder / NAME
    return (path.read_bytes().splitlines(keepends=True) if path.is_file() else []) or [b""]


def _output(folder: Path, row: bytes) -> str | None:
    columns = row.split(b"\t")
    if len(columns) != _COLUMNS or b"\0" in row or not row.endswith(b"\n"):
        return None
    return os.path.normpath(os.path.join(folder, os.fsdecode(columns[3])))
