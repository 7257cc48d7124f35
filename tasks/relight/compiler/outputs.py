"""Lists and removes the files that `compile` leaves in the source tree."""

from __future__ import annotations

import os
from pathlib import Path

from relight.compiler import ninja_log
from relight.compiler.cmake import read_cache
from relight.inputs.source.edits import last_build, scan
from relight.inputs.source.worktree import set_aside
from relight.system import files
from relight.workspace.build import Build
from relight.workspace.layout import Layout

_INSTALL_FOLDERS = ("lib", "include", "bin", "share")
_MANIFEST = "install_manifest.txt"
_FROM_CONFIGURE = ("build.ninja", "cmake.verify_globs", "CMakeCache.txt", "cmake_install.cmake")


def installed(layout: Layout, suffixes: tuple[str, ...] = ("",)) -> set[Path]:
    manifest = layout.build / _MANIFEST
    lines = os.fsdecode(manifest.read_bytes()).splitlines() if manifest.is_file() else []
    return {Path(os.path.normpath(line)) for line in lines if line.endswith(suffixes)}


def listed_outputs(layout: Layout) -> set[Path]:
    """Every file that ninja or CMake says it has made."""
    return installed(layout) | ninja_log.logged_outputs(layout.build)


def installed_libraries(layout: Layout) -> list[Path]:
    """List the shared libraries that were installed.

    From 2.12 a Mac build installs libiomp5.dylib, a link, without the file that it points to.
    Repairing the wheel brings in the real one.
    """
    libraries = installed(layout, (".so", ".dylib"))
    return sorted(path for path in libraries if layout.root in path.parents and path.is_file())


def prune_installed(build: Build) -> None:
    """Remove what an earlier configuration installed and this one does not."""
    layout = build.layout
    prefix = Path(read_cache(layout.build)["CMAKE_INSTALL_PREFIX"])
    present = {
        Path(folder, name)
        for top in _INSTALL_FOLDERS
        for folder, _, names in os.walk(prefix / top)
        for name in names
    }
    left_over, source = present - listed_outputs(layout), layout.source("torch")
    unproven = {source / name for name in last_build(build, "torch").unproven}
    set_aside(layout, "torch", [str(path.relative_to(source)) for path in left_over & unproven])
    _remove_generated(build, left_over - unproven)


def remove_all(build: Build) -> list[str]:
    """Undo the compile, keeping the configuration. Returns the objects that there were."""
    layout = build.layout
    made = {path for path in ninja_log.logged_outputs(layout.build) if path.is_file()}
    made = {path for path in made if path.name not in _FROM_CONFIGURE}
    _remove_generated(build, made | installed(layout))
    files.remove(*(layout.build / name for name in (ninja_log.NAME, ".ninja_deps", _MANIFEST)))
    source = layout.source("torch")
    return [os.path.relpath(path, source) for path in made if path.suffix == ".o"]


def _remove_generated(build: Build, paths: set[Path]) -> None:
    top = f"{build.layout.source('torch')}/"
    inside = {str(path).removeprefix(top) for path in paths if str(path).startswith(top)}
    for name in inside.difference(scan(build, "torch").sources) if inside else ():
        Path(top, name).unlink(missing_ok=True)
