"""Finds, reads and rewrites scripts and notebooks on disk."""

import os
import shutil
import subprocess
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from relight.port.editing import split_lines
from relight.port.notebooks import Cell, code_cells, with_sources
from relight.system import files
from relight.system.errors import UsageError
from relight.system.git import git_environment

MOST_CODE = 1_000_000
"""Characters in a script, or in a notebook's code cells."""
LARGEST_NOTEBOOK = 100_000_000
_NOT_THE_USERS = ("site-packages", "node_modules", "__pycache__")


class Unreadable(Exception):
    """A file or a cell is not Python that `port` can read. The message says why."""


@dataclass(frozen=True)
class Script:
    path: Path
    data: bytes
    encoding: str
    text: str
    cells: list[Cell]
    """A plain script is one cell, numbered 0."""

    def with_sources(self, rows: dict[Cell, list[str]]) -> bytes:
        """The file's bytes, with these cells' sources replaced."""
        sources = {cell: "".join(each) for cell, each in rows.items()}
        is_notebook = _is_notebook(self.path)
        text = with_sources(self.text, sources) if is_notebook else sources[self.cells[0]]
        if self.text.encode(self.encoding) == self.data:
            return text.encode(self.encoding)
        # Some encodings spell a character in two ways, so unchanged lines keep their own bytes.
        old = dict(zip(split_lines(self.text), self.data.splitlines(True), strict=False))
        return b"".join(old.get(line) or line.encode(self.encoding) for line in split_lines(text))


def scripts_at(named: Path | None) -> list[Path]:
    """The file that `script=` names, or those in its folder."""
    fix = "Give script=FILE, a training script or notebook, or a folder of them."
    if named is None:
        raise UsageError("port needs a script.", fix=fix)
    if not os.path.exists(named):
        raise UsageError(f"{named} does not exist.", fix=fix)
    if not named.is_dir():
        return [named]
    # Hard links to one file are ported once.
    unique = {(it.stat().st_dev, it.stat().st_ino): it for it in reversed(list(_walk(named)))}
    if not unique:
        raise UsageError(f"{named} holds no .py or .ipynb file.", fix=fix)
    return sorted(unique.values())


def read_script(path: Path) -> Script:
    limit = LARGEST_NOTEBOOK if _is_notebook(path) else MOST_CODE
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise Unreadable(f"it is over the limit of {limit // 10**6} MB")
        encoding = tokenize.detect_encoding(iter(data[:4096].splitlines(True)).__next__)[0]
        text = data.decode(encoding)
    except OSError as error:
        raise Unreadable(error.strerror) from None
    except (SyntaxError, UnicodeError, LookupError):
        raise Unreadable(
            "it is not in UTF-8, or in an encoding that a `# coding:` line names"
        ) from None
    if not _is_notebook(path):
        return Script(path, data, encoding, text, [Cell(0, text)])
    try:
        cells = list(code_cells(text))
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Unreadable("it is not a Jupyter notebook of format 4") from None
    if sum(len(cell.source) for cell in cells) > MOST_CODE:
        raise Unreadable(f"its code is over the limit of {MOST_CODE // 10**6} MB")
    return Script(path, data, encoding, text, cells)


def save(script: Script, data: bytes) -> Path | None:
    """Rewrites the file in place, which keeps its links, owner, mode and attributes.

    The original is first copied beside it, so a kill loses nothing. Returns that copy, or None
    if git's last commit holds the original, which makes a copy needless.
    """
    path = script.path.resolve()
    with path.open("r+b", buffering=0) as stream:
        if stream.read() != script.data:
            raise OSError(0, "it changed while port was running")
        backup = None if _is_committed(path, script.data) else _back_up(path, script.data)
        try:
            _overwrite(stream.fileno(), data)
        except BaseException:
            _overwrite(stream.fileno(), script.data)
            raise
    return backup


def _overwrite(descriptor: int, data: bytes) -> None:
    done = 0
    while done < len(data):
        done += os.pwrite(descriptor, data[done:], done)
    os.ftruncate(descriptor, len(data))
    os.fsync(descriptor)


def _back_up(path: Path, data: bytes) -> Path:
    """Never takes the place of an earlier backup."""
    names = (path.with_name(f"{path.name}.orig{n if n > 1 else ''}") for n in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    with files.replacing(backup) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(data)
        with suppress(PermissionError):
            os.chown(scratch, path.stat().st_uid, path.stat().st_gid)
        shutil.copymode(path, scratch)
    return backup


def _is_committed(path: Path, data: bytes) -> bool:
    command = ["git", "cat-file", "blob", f"HEAD:./{path.name}"]
    with suppress(OSError):
        done = subprocess.run(command, cwd=path.parent, env=git_environment(), capture_output=True)
        return done.returncode == 0 and done.stdout == data
    return False


def _walk(folder: Path) -> Iterator[Path]:
    """Skips links, hidden files and installed environments."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_the_users(Path(parent, name)))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if (
                path.suffix.lower() in (".py", ".ipynb")
                and path.is_file()
                and not path.is_symlink()
            ):
                yield path


def _is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def _is_the_users(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or folder.name.startswith(".") or folder.name in _NOT_THE_USERS)
