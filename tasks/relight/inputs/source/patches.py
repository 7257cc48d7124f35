"""Patch files, however an editor saved them, applied in order and without fuzz."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from json import detect_encoding
from pathlib import Path

from relight.inputs.source.edits import edits_of
from relight.inputs.source.worktree import Worktree, by_worktree
from relight.system import files, process
from relight.system.errors import RelightError, UsageError
from relight.system.git import GIT, Repository, git_environment
from relight.workspace.build import Build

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
    patches: Sequence[Path], commits: Mapping[Worktree, str], scratch: Path
) -> tuple[dict[Worktree, str], list[dict[str, str]]]:
    """What each repository's tree is once patched.

    The series is applied to copies of just the files that it names, so a patch that fails
    has changed nothing in the source folder.
    """
    copy = files.empty_folder(scratch / "copy")
    touched = by_worktree(commits, {n for patch in patches for n in _named_files(patch, copy)})

    copies = {}
    for number, (tree, names) in enumerate(touched.items()):
        (copy / tree.prefix).mkdir(parents=True, exist_ok=True)
        index = scratch / f"index-{number}"
        copies[tree] = Repository(copy / tree.prefix, tree.git_dir, GIT_INDEX_FILE=str(index))
        copies[tree].git("read-tree", commits[tree])
        copies[tree].git("checkout-index", "--", *copies[tree].names("ls-files", "--", *names))

    report = apply_series(patches, copy)
    trees = {tree: tree.git("rev-parse", f"{commits[tree]}^{{tree}}").strip() for tree in commits}
    for tree, names in touched.items():
        copies[tree].folder.mkdir(parents=True, exist_ok=True)  # git apply removes empty folders.
        copies[tree].git("update-index", "--add", "--remove", "--", *names)
        trees[tree] = copies[tree].git("write-tree").strip()
    return trees, report


def undone_in(build: Build, project: str) -> list[str]:
    """The patches that are no longer in the files, as after `git stash` or `git reset --hard`."""
    patches, source = build.variant.projects[project].patches, build.layout.source(project)
    edited = edits_of(build, project).files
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
    data = data.decode(detect_encoding(data), "surrogateescape").encode("utf-8", "surrogateescape")
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    # CRLF on a hunk's own header comes from the editor. Elsewhere it may be the patched file's.
    if re.search(rb"^(@@ -\d[\d,]* \+\d[\d,]* @@|diff --git ).*\r$", data, re.MULTILINE):
        data = data.replace(b"\r\n", b"\n")
    return data if data.endswith(b"\n") else data + b"\n"


def patch_sha256(path: Path) -> str:
    return hashlib.sha256(read_patch(path)).hexdigest()
