"""Keeps an upgrade of relight from changing the toolchain or tuning of a compile that has begun.

When a folder first compiles, it takes a copy of the shipped recipes and tuning, and reads that
copy from then on. The user's own files are never copied, so a change to one always counts.
"""

from __future__ import annotations

import shutil
from pathlib import Path

from relight.system import files
from relight.system.paths import CONFIG
from relight.variant.schema import Variant
from relight.workspace.layout import Layout

_KINDS = ("toolchains", "libraries", "precompiled-headers")


def keep(layout: Layout, *overrides: Path) -> None:
    """Copy the shipped files, and then those in `overrides`, unless the folder has a copy."""
    if not layout.state.kept_config.is_dir():
        sources = [(CONFIG / kind, kind) for kind in _KINDS] + [(each, "") for each in overrides]
        _copy_whole(sources, layout.state.kept_config)


def forget(layout: Layout) -> None:
    """Take today's toolchain and tuning from the next run on."""
    kept = layout.state.kept_config
    if kept.is_dir():
        files.remove(_partial(kept))
        files.remove(kept.rename(_partial(kept)))


def copy_record(first: Layout, second: Layout) -> None:
    """Make a second folder build with what the first began with."""
    forget(second)
    if first.state.kept_config.is_dir():
        _copy_whole([(first.state.kept_config, "")], second.state.kept_config)
    if record := first.state.began_with.read():
        second.state.began_with.write(record)


def outdated(variant: Variant, recipes: list[str]) -> list[str]:
    """Name the kept files that this variant uses and that differ from the shipped ones."""
    kept = variant.kept_config
    if kept is None:
        return []
    used = [
        *(kept / "variants" / path.name for path in (variant.path, *variant.ancestors)),
        *(kept / "toolchains" / f"{name}.yaml" for name in recipes),
        *(kept / "libraries" / f"{name}.yaml" for name in variant.libraries),
        *filter(None, [variant.precompiled_headers]),
    ]
    names = [path.relative_to(kept) for path in used if kept in path.parents and path.is_file()]
    return [
        str(name)
        for name in names
        if not (CONFIG / name).is_file()
        or (CONFIG / name).read_bytes() != (kept / name).read_bytes()
    ]


def _copy_whole(sources: list[tuple[Path, str]], target: Path) -> None:
    """Fill `target` from folders, each with its place in it. A kill leaves all or nothing."""
    partial = files.empty_folder(_partial(target))
    for source, place in sources:
        for path in filter(Path.is_file, source.rglob("*")):
            files.write(partial / place / path.relative_to(source), path.read_bytes())
    shutil.move(partial, target)


def _partial(kept: Path) -> Path:
    return kept.with_name(f".{kept.name}.part")
