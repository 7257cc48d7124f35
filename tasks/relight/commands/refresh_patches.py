"""`doit refresh-patches`: turn edits in the source trees into patches of the variant."""

from __future__ import annotations

import itertools
from pathlib import Path

from relight.inputs.source.edits import is_litter, scan
from relight.inputs.source.worktree import Worktree, by_worktree, worktrees_on_disk
from relight.pipeline.session import Session
from relight.stages.apply_patches import ApplyPatches
from relight.system import files
from relight.system.errors import UsageError
from relight.system.paths import CHECKOUT, PATCHES
from relight.variant.editing import with_patches
from relight.variant.loading import VARIANTS
from relight.workspace.build import Build

_LARGEST_NEW_FILE = 1 << 20
_HEADER = "Edits to {project}. Say here why they are needed.\n\nUpstream status: not submitted.\n\n"


def run(session: Session) -> None:
    build = session.build
    session.lock()
    ApplyPatches().recover(build)
    edits = {name: _edits(session, name) for name in build.projects}
    if not any(edits.values()):
        session.display.say(f"There are no edits in {build.layout.root / 'src'}.")
        return
    _refuse_unless_editable(build)
    for name, edited in edits.items():
        if patch := "".join(tree.diff(names) for tree, names in edited.items()):
            path = _new_patch_path(build, name)
            files.write(path, _HEADER.format(project=name) + patch)
            _list_in_variant(build, name, path)
            for tree, names in edited.items():
                tree.accept_edits(names)
            session.display.say(f"Wrote {path}, and listed it in {build.variant.path}.")


def _edits(session: Session, project: str) -> dict[Worktree, list[str]]:
    """Edited, deleted and new files, by repository."""
    build, source = session.build, session.build.layout.source(project)
    trees = worktrees_on_disk(build.layout, project)
    if not trees:
        return {}
    found = scan(build, project)
    left_out = sorted(
        name
        for name in found.changed - found.written.keys()
        if is_litter(name) or (source / name).lstat().st_size > _LARGEST_NEW_FILE
    )
    if left_out:
        names = ", ".join(left_out[:10]) + " and more" * (len(left_out) > 10)
        session.display.warn(f"Left out of {project}'s patch, as no source or over 1 MiB: {names}")
    return by_worktree(trees, found.changed.difference(left_out, found.edits.lost))


def _refuse_unless_editable(build: Build) -> None:
    if CHECKOUT is None and build.variant.path.parent == VARIANTS:
        raise UsageError(
            f"{build.variant.name} is part of the installed relight, and cannot take your patches.",
            fix=f"Use a checkout, or a variant file that says `extends: {build.variant.name}`.",
        )


def _new_patch_path(build: Build, project: str) -> Path:
    variant = build.variant
    series = ".".join(build.version(project).partition("+")[0].split(".")[:2])
    top = PATCHES if variant.path.parent == VARIANTS else variant.path.parent / "patches"
    paths = (top / project / series / f"{variant.name}-{n}.patch" for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def _list_in_variant(build: Build, project: str, patch: Path) -> None:
    variant = build.variant

    def spelt(path: Path) -> str:
        near = [top for top in (variant.path.parent, PATCHES) if top in path.parents]
        return str(path.relative_to(near[0]) if near else path)

    names = [spelt(path) for path in (*variant.projects[project].patches, patch)]
    files.write(variant.path, with_patches(variant.path, project, names))
