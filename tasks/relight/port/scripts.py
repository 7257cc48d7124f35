"""Scripts and notebooks on disk: finding, reading and rewriting them."""

from __future__ import annotations

import codecs
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from relight.port.notebooks import Cell, code_cells, with_sources
from relight.system import files

MOST_CODE = 1_000_000
"""Characters in a script, or in a notebook's code cells."""
LARGEST_NOTEBOOK = 100_000_000
_SUFFIXES = (".py", ".ipynb")
_NOT_THE_USERS = ("site-packages", "node_modules", "__pycache__")


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class Script:
    path: Path
    data: bytes
    text: str
    cells: list[Cell]
    """A plain script is one cell, numbered 0."""

    def with_sources(self, sources: dict[Cell, str]) -> bytes:
        """In the encoding that it came in. Bytes that are not valid there go back as they were."""
        text = (
            with_sources(self.text, sources) if _is_notebook(self.path) else sources[self.cells[0]]
        )
        if self.data.startswith(codecs.BOM_UTF16_BE):  # "utf-16" writes this machine's byte order.
            return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
        return text.encode(json.detect_encoding(self.data), "surrogateescape")


def scripts_in(folder: Path) -> Iterator[Path]:
    """Without hidden folders and installed environments, and not through links."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_the_users(Path(parent, name)))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in _SUFFIXES and path.is_file() and not path.is_symlink():
                yield path


def read_script(path: Path) -> Script:
    limit = LARGEST_NOTEBOOK if _is_notebook(path) else MOST_CODE
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise Unreadable(f"it is over the limit of {limit // 10**6} MB")
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except OSError as error:
        raise Unreadable(error.strerror) from None
    except UnicodeError:
        raise Unreadable("it is not text") from None
    if not _is_notebook(path):
        return Script(path, data, text, [Cell(0, text, 0, len(text))])
    try:
        cells = list(code_cells(text))
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Unreadable("it is not a Jupyter notebook of format 4") from None
    if sum(len(cell.source) for cell in cells) > MOST_CODE:
        raise Unreadable(f"its code is over the limit of {MOST_CODE // 10**6} MB")
    return Script(path, data, text, cells)


def save(script: Script, data: bytes) -> Path:
    """Returns the backup, which never takes the place of an earlier one."""
    path = script.path
    path.open("r+b").close()  # Replacing it would get round its being read-only.
    names = (f"{path.name}.orig{number if number > 1 else ''}" for number in count(1))
    backup = next(
        path.with_name(name) for name in names if not os.path.lexists(path.with_name(name))
    )
    for destination, content in ((backup, script.data), (path, data)):
        with files.replacing(destination) as scratch:
            scratch.write_bytes(content)
            shutil.copymode(path, scratch)
    return backup


def _is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def _is_the_users(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or folder.name.startswith(".") or folder.name in _NOT_THE_USERS)
