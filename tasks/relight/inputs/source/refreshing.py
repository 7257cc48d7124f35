"""Turns the user's edits into patch files of the variant."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from pathlib import Path

from relight.inputs.source.edits import is_litter, scan
from relight.inputs.source.worktree import Worktree, by_worktree, worktrees_on_disk
from relight.system import files
from relight.system.errors import UsageError
from relight.system.paths import CHECKOUT, PATCHES
from relight.variant.editing import with_patches
from relight.variant.loading import VARIANTS
from relight.workspace.build import Build

_LARGEST_NEW_FILE = 1 << 20
_HEADER = "Edits to {project}. Say here why they are needed.\n\nUpstream status: not submitted.\n\n"


@dataclass(frozen=True)
class PatchContents:
    edited: dict[Worktree, list[str]]
    """The edited, deleted and new files that go into the patch, by repository."""
    new: list[str]
    left_out: list[str]


def contents_of(build: Build, project: str) -> PatchContents:
    """Choose the files for a patch, which is likely to be shared.

    A new file stays out if git ignores it, or it is hidden, large or an editor's, unless the user
    has added it to git's index.
    """
    trees, source = worktrees_on_disk(build.layout, project), build.layout.source(project)
    if not trees:
        return PatchContents({}, [], [])
    found = scan(build, project)
    new = found.changed - found.written.keys()
    left_out = []
    for tree, names in by_worktree(trees, new).items():
        added, ignored = set(tree.names("ls-files")), tree.ignored(names)
        for name in (name for name in names if name not in added):
            path = tree.prefix + name
            is_private = name in ignored or "/." in f"/{name}" or is_litter(path)
            if is_private or (source / path).lstat().st_size > _LARGEST_NEW_FILE:
                left_out.append(path)
    edited = by_worktree(trees, found.changed.difference(left_out, found.edits.lost))
    return PatchContents(edited, sorted(new.difference(left_out)), sorted(left_out))


def write_patch(build: Build, project: str, contents: PatchContents) -> Path:
    """Write the patch, list it in the variant file, and stop counting those files as edits."""
    variant = build.variant
    if CHECKOUT is None and variant.path.parent == VARIANTS:
        raise UsageError(
            f"{variant.name} is part of the installed relight, and cannot take your patches.",
            fix=f"Use a checkout, or a variant file that says `extends: {variant.name}`.",
        )
    path = _new_patch_path(build, project)
    diffs = (tree.diff(names) for tree, names in contents.edited.items())
    files.write(path, _HEADER.format(project=project) + "".join(diffs))
    names = [_as_listed(build, each) for each in (*variant.projects[project].patches, path)]
    files.write(variant.path, with_patches(variant.path, project, names))
    for tree, edited in contents.edited.items():
        tree.accept_edits(edited)
    return path


def _new_patch_path(build: Build, project: str) -> Path:
    variant = build.variant
    series = ".".join(build.version(project).partition("+")[0].split(".")[:2])
    top = PATCHES if variant.path.parent == VARIANTS else variant.path.parent / "patches"
    paths = (top / project / series / f"{variant.name}-{n}.patch" for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _as_listed(build: Build, patch: Path) -> str:
    near = [top for top in (build.variant.path.parent, PATCHES) if top in patch.parents]
    return str(patch.relative_to(near[0]) if near else patch)
