"""Patch files, however an editor saved them, applied in order and without fuzz."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import webencodings

from relight.inputs.source.worktree import Worktree, by_worktree
from relight.system import files, process
from relight.system.errors import RelightError, UsageError
from relight.system.git import GIT, Repository, git_environment
from relight.variant.schema import Project
from relight.workspace.build import Build
from relight.workspace.state import Edits

SKIP, PLACEHOLDER = "skip", "Makefile"
APPLIED = "applied"
UNDONE = "undone by your edits"
ALREADY_THERE = "already in the source"
_STRIP_LEVELS = ("-p1", "-p0")
"""`diff -u` is run both on two trees and on two files."""
MAX_BYTES = 32 << 20


def apply_series(patches: Sequence[Path], folder: Path) -> list[dict[str, str]]:
    return [
        {"name": patch.name, "sha256": patch_sha256(patch), "state": _apply(patch, folder)}
        for patch in patches
    ]


def patched_trees(
    project: Project, commits: Mapping[Worktree, str], scratch: Path
) -> tuple[dict[Worktree, str], list[dict[str, str]]]:
    """What each repository's tree is once patched.

    The series is applied to copies of just the files that it names, so a patch that fails
    has changed nothing in the source folder.
    """
    copy = files.empty_folder(scratch / "copy")
    patches = project.patches
    placeholders = _placeholders(project, commits)
    named = {name for patch in patches for name in _named_files(patch, copy)}
    touched = by_worktree(commits, named | placeholders)

    copies = {}
    for number, (tree, names) in enumerate(touched.items()):
        (copy / tree.prefix).mkdir(parents=True, exist_ok=True)
        index = scratch / f"index-{number}"
        copies[tree] = Repository(copy / tree.prefix, tree.git_dir, GIT_INDEX_FILE=str(index))
        copies[tree].git("read-tree", commits[tree])
        copies[tree].git("checkout-index", "--", *copies[tree].names("ls-files", "--", *names))

    report = apply_series(patches, copy)
    for name in placeholders:
        files.write(copy / name, "# The variant skips this submodule.\n")
    trees = {tree: tree.git("rev-parse", f"{commits[tree]}^{{tree}}").strip() for tree in commits}
    for tree, names in touched.items():
        copies[tree].folder.mkdir(parents=True, exist_ok=True)  # git apply removes empty folders.
        copies[tree].git("update-index", "--add", "--remove", "--replace", "--", *names)
        trees[tree] = copies[tree].git("write-tree").strip()
    return trees, report


def _placeholders(project: Project, commits: Mapping[Worktree, str]) -> set[str]:
    """A file for each skipped submodule, since upstream refuses to build if one is empty."""
    skipped = (path for path, url in project.submodules.items() if url == SKIP)
    return {
        f"{tree.prefix}{path}/{PLACEHOLDER}"
        for tree, paths in by_worktree(commits, skipped).items()
        for path in tree.gitlinks(commits[tree]).keys() & paths
    }


def reapply_undone(build: Build, project: str, edits: Edits, *, dry_run: bool = False) -> list[str]:
    """Apply again each patch that is wholly gone from the files, and return their names."""
    undone, source = undone_in(build, project, edits), build.layout.source(project)
    reapplied = []
    for patch in (each for each in build.variant.projects[project].patches if each.name in undone):
        options = ["--check"] * dry_run
        if any(_git_apply(patch, source, level, *options).ok for level in _STRIP_LEVELS):
            reapplied.append(patch.name)
    return reapplied


def undone_in(build: Build, project: str, edits: Edits) -> list[str]:
    """Name the patches that the user's edits have removed or changed."""
    patches, source = build.variant.projects[project].patches, build.layout.source(project)
    edited = edits.files
    if not edited or not any(
        os.fsencode(name) in text for text in map(read_patch, patches) for name in edited
    ):
        return []
    with tempfile.TemporaryDirectory(prefix="relight-") as folder:
        copy, undone = Path(folder), []
        named = {patch: _named_files(patch, copy) for patch in patches}
        for name in set().union(*named.values()):
            if (source / name).is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source / name, copy / name)

        def applies(patch: Path, *options: str) -> bool:
            return any(_git_apply(patch, copy, level, *options).ok for level in _STRIP_LEVELS)

        for patch in reversed(patches):
            # An edit beside a patch spoils its context, and leaves the patch there.
            if not applies(patch, "--reverse") and (
                applies(patch, "--check") or not applies(patch, "--reverse", "-C0")
            ):
                undone += [patch.name] if named[patch].intersection(edited) else []
    return undone[::-1]


def _git_apply(patch: Path, folder: Path, *options: str) -> process.Captured:
    # Inside a repository, git apply silently skips files that lie outside the current folder.
    env = git_environment(GIT_DIR=str(folder / ".not-a-repository"))
    text = read_patch(patch).decode("utf-8", "surrogateescape")
    return process.capture([*GIT, "apply", *options, "-"], cwd=folder, env=env, stdin=text)


def _named_files(patch: Path, folder: Path) -> set[str]:
    """Reversed too, for the old name of a renamed file."""
    names = {
        row.split("\t", 2)[-1]
        for level in _STRIP_LEVELS
        for direction in ([], ["--reverse"])
        for row in _git_apply(patch, folder, "--numstat", "-z", level, *direction).stdout.split(
            "\0"
        )
    }
    return {name for name in names if not {"", ".", "..", ".git"} & set(name.split("/"))}


def _apply(patch: Path, folder: Path) -> str:
    failures = []
    for level in _STRIP_LEVELS:
        result = _git_apply(patch, folder, level)
        if result.ok:
            return APPLIED
        failures.append(result.stderr)
    # Only where the files were found: a deletion of a missing file reverses cleanly as well.
    for level, said in zip(_STRIP_LEVELS, failures, strict=True):
        found = "patch failed" in said or "already exists" in said
        if found and _git_apply(patch, folder, level, "--reverse", "--check").ok:
            return ALREADY_THERE
    said = next((said for said in failures if "patch failed" in said), failures[0])
    raise RelightError(
        f"The patch {patch} does not apply.",
        cause=_explain(patch, said),
        fix="Make the patch fit this version of the source, or take it out of `patches:`.",
    )


def _explain(patch: Path, said: str) -> str:
    failed = re.search(r"patch failed: (.*):(\d+)$", said, re.MULTILINE)
    if not failed:
        return said.strip().replace("error: ", "")
    name, start = failed.groups()
    in_file, number = False, 0
    for line in read_patch(patch).decode("utf-8", "replace").splitlines():
        if line.startswith("+++ "):
            in_file, number = name in line, 0
        elif line.startswith("@@ "):
            number += 1
            if in_file and re.match(rf"@@ -{start}\b", line):
                return f"In {name}, hunk {number} ({line}) does not match the source."
    return f"In {name}, the hunk at line {start} does not match the source."


def read_patch(path: Path) -> bytes:
    """The patch as git would have written it."""
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than 32 MiB.", fix="Check that it is a patch.")
    data = path.read_bytes()
    # Any other bytes stay as they are: the patched file may be in any encoding.
    text: str = webencodings.decode(data, "utf-8", "surrogateescape")[0]
    data = text.encode("utf-8", "surrogateescape")
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    # CRLF on a hunk's own header comes from the editor. Elsewhere it may be the patched file's.
    if re.search(rb"^(@@ -\d[\d,]* \+\d[\d,]* @@|diff --git ).*\r$", data, re.MULTILINE):
        data = data.replace(b"\r\n", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def patch_sha256(path: Path) -> str:
    return hashlib.sha256(read_patch(path)).hexdigest()
