"""Taking the build folder out of a wheel's text files, in such a way that they still work."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from relight.wheels.binary.scanning import scan
from relight.wheels.tree import WheelTree
from relight.workspace.layout import Layout

_LARGEST_TEXT = 1 << 24
_REST_OF_PATH = r"""((?:/[^\s;:,"'()<>\\]*)?)(?![\w.-])"""
_LIBRARY = re.compile(r"\.(a|dylib|so[\d.]*)$")


def scrub(tree: WheelTree, layout: Layout, project: str, bundled: Mapping[str, Path]) -> list[str]:
    """Make mentions of the build folder in text files relative, and return those files."""
    root = os.fsencode(layout.root)
    mention = re.compile(re.escape(str(layout.root)) + _REST_OF_PATH)
    changed = []
    for name in tree.names():
        path = tree.folder / name
        if path.stat().st_size > _LARGEST_TEXT or not any(scan(path, [root])):
            continue
        text = os.fsdecode(path.read_bytes())
        if "\0" in text:
            continue

        def replacement(found: re.Match[str], name: str = name) -> str:
            below = found[1].lstrip("/")
            if name.endswith(".cmake"):
                return _for_cmake(tree, name, layout, project, below, bundled)
            return below or "."

        path.write_bytes(os.fsencode(mention.sub(replacement, text)))
        changed.append(name)
    return changed


def _for_cmake(
    tree: WheelTree,
    name: str,
    layout: Layout,
    project: str,
    below: str,
    bundled: Mapping[str, Path],
) -> str:
    """Translate a path of the build for someone who calls find_package on the installed wheel."""

    def installed(target: str) -> str:
        step = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(name)}")
        return f"${{CMAKE_CURRENT_LIST_DIR}}/{step}"

    path = Path(os.path.normpath(layout.root / below))
    if path.is_relative_to(layout.source(project) / tree.package):
        return installed(str(path.relative_to(layout.source(project))))
    if _LIBRARY.search(path.name):
        copies = [
            copy for copy, original in bundled.items() if original.resolve() == path.resolve()
        ]
        # Any other is already linked in, and CMake skips an empty item of a list.
        return installed(copies[0]) if copies else ""
    if path.name.startswith("lib") and path.is_dir():
        return installed(f"{tree.package}/lib")
    if path == layout.prefix:
        return installed(tree.package)
    if path.is_dir():
        # CMake refuses an imported target whose include folder does not exist.
        return installed(f"{tree.package}/include")
    return below
