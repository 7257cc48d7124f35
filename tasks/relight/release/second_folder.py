"""The folder in which `reproduce` repeats a build. It shares only downloads with the first."""

from __future__ import annotations

import os
import shutil
from dataclasses import replace
from pathlib import Path

from relight.inputs.source.worktree import Worktree, worktrees_on_disk
from relight.system import files
from relight.variant.settings import Settings
from relight.workspace import kept_config
from relight.workspace.build import Build

_FOLDER = "_reproduce"
"""No variant can have this name."""


def second_settings(first: Build) -> Settings:
    """Choose the second folder. Runs with and without the cache each have their own."""
    way = "with-cache" if first.settings.cache else "without-cache"
    return replace(
        first.settings,
        artifacts=first.settings.artifacts / _FOLDER / way,
        variant=str(first.variant.path),
        smoke=False,  # The first build has shown more than it could.
    )


def share_downloads(first: Build, second: Build) -> None:
    """Share the fetched commits. Archives and Python packages are already in the user's cache."""
    kept_config.copy_record(first.layout, second.layout)
    for project in first.variant.projects:
        for tree in worktrees_on_disk(first.layout, project):
            _share_commits(tree, Worktree(second.layout, project, tree.prefix.rstrip("/")))


def _share_commits(source: Worktree, target: Worktree) -> None:
    target.open_or_create()
    _link_objects(source.git_dir / "objects", target.git_dir / "objects")
    lists = [path for tree in (source, target) if (path := tree.git_dir / "shallow").exists()]
    if cut_off := sorted({commit for path in lists for commit in path.read_text().split()}):
        files.write(target.git_dir / "shallow", "".join(f"{commit}\n" for commit in cut_off))
    # The fetcher's own refs, named by a digest, say which commits need no server any more.
    fetched = "refs/relight/" + "[0-9a-f]" * len(files.digest(None))
    for row in source.git(
        "for-each-ref", "--format=%(refname) %(objectname)", fetched
    ).splitlines():
        target.git("update-ref", *row.split())


def _link_objects(source: Path, target: Path) -> None:
    """Hard-link git's objects, which it never changes."""
    for original in filter(Path.is_file, source.rglob("*")):
        copy = target / original.relative_to(source)
        if copy.exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(original, copy)
        except OSError:  # Another disk, or a file system without hard links.
            with files.replacing(copy) as scratch:
                shutil.copyfile(original, scratch)
