"""Keeping the build folder and the user's home out of a wheel.

The launcher keeps them out of the objects. It cannot with a compiler that lacks
-ffile-prefix-map, such as Xcode 10's, and a wheel of several hours must not be refused for that.
So a path that is left in a binary is overwritten where it stands.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from relight.system import process
from relight.system.text import some_of
from relight.wheels.binary.platform_tag import read_binaries
from relight.wheels.binary.scanning import scan
from relight.wheels.tree import WheelTree

_IN_LONGER_PATH = re.compile(rb"/[\w.+-]*\Z")
_IN_LONGER_NAME = re.compile(rb"[\w-]")
_REST_OF_PATH = re.compile(rb"[\w./+@-]*")
_BELOW_HOME = re.compile(rb"/[\w./+@-]{3}")
"""Machine code can spell a home as short as /root by chance, but not a path below it."""


@dataclass(frozen=True)
class Leak:
    """A private path in a file."""

    offset: int
    length: int
    """Of the private part, with which `path` begins."""
    path: str


def private_paths(file: Path, build_folder: Path, home: Path) -> Iterator[Leak]:
    """Find each mention of the build folder or the user's home in a file."""
    build_text = os.fsencode(build_folder)
    homes = {os.fsencode(each) for each in (home, home.resolve()) if each.name} - {build_text}
    for hit in scan(file, [build_text, *sorted(homes)]):
        rest = _REST_OF_PATH.match(hit.after)
        path = os.fsdecode(hit.needle + (rest[0] if rest else b""))
        if hit.needle == build_text:
            meant = not _IN_LONGER_NAME.match(hit.after)
        else:
            # /root is not meant in /opt/toolset/root/bin.
            meant = (
                _BELOW_HOME.match(hit.after) is not None
                and not _IN_LONGER_PATH.search(hit.before)
                and not (hit.needle + hit.after).startswith(build_text + b"/")
            )
        if meant:
            yield Leak(hit.offset, len(hit.needle), path)


def hide_leaks(
    tree: WheelTree,
    *,
    build_folder: Path,
    home: Path,
    source: Path,
    toolchain: Sequence[Path],
    warn: Callable[[str], None],
) -> list[str]:
    """Overwrite private paths, and return the changed files. A path still needed is warned of."""

    @cache
    def is_in_source(path: str) -> bool:
        # Upstream's comments and tests mention homes such as /root and /home/user.
        search = ["git", "grep", "--quiet", "--recurse-submodules", "--fixed-strings", "-e", path]
        environment = {"PATH": os.environ.get("PATH", os.defpath)}
        return process.capture(search, cwd=source, env=environment).ok

    hidden: dict[str, str] = {}
    kept: dict[str, str] = {}
    for name in tree.names():
        file = tree.folder / name
        leaks = list(private_paths(file, build_folder, home))
        if not leaks:
            continue
        parts = read_binaries(file)
        needed = [*toolchain, *(Path(each) for part in parts for each in part.rpaths + part.needs)]
        for leak in leaks:
            if not Path(leak.path).is_relative_to(build_folder):
                if not parts or any(Path(leak.path).is_relative_to(path) for path in needed):
                    if name not in kept and not is_in_source(leak.path):
                        kept[name] = leak.path
                    continue
                if name not in hidden and is_in_source(leak.path):
                    continue
            hidden.setdefault(name, leak.path)
            _overwrite(file, leak)
    if hidden:
        warn(
            f"Paths of this machine were overwritten in {_listed(hidden)}. The wheel works, but "
            "one built in another folder may differ. Debug information (-g), or a compiler "
            "without -ffile-prefix-map, is the usual cause."
        )
    if kept:
        warn(
            f"Your home folder is named in {_listed(kept)}. Before you publish the wheel, move "
            "what it names out of your home and build again."
        )
    return list(hidden)


def _overwrite(file: Path, leak: Leak) -> None:
    with file.open("r+b") as stream:
        stream.seek(leak.offset)
        stream.write(b"/".ljust(leak.length, b"x"))


def _listed(examples: dict[str, str]) -> str:
    return some_of([f"{name} ({path})" for name, path in examples.items()])
