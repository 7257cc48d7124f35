"""Moving a repository's files to another tree. The user's edits stay, unless they conflict."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from relight.system import files
from relight.system.git import Repository, entry_of, fixed_author, is_gitlink
from relight.system.job import Job
from relight.system.text import some_of
from relight.workspace.layout import Layout

_WRITTEN = "refs/relight/written"
"""The tree that relight last put on disk. Any difference from it is the user's edit."""
_WRITING = "refs/relight/writing"
"""Exists while the files are between two trees."""
_UPSTREAM = "refs/relight/upstream"
"""The commit that relight last checked out. HEAD is the user's to move."""
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_NO_ENTRY = "0 " + "0" * 40
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--ignore-submodules")
_USERS_REFS = ("refs/heads", "refs/tags", "refs/stash", "refs/remotes", "refs/notes")


class Worktree(Repository):
    """A project's own repository, or the submodule at `path` in it."""

    def __init__(self, layout: Layout, project: str, path: str = "") -> None:
        super().__init__(layout.source(project) / path)
        self.layout = layout
        self.project = project
        self.prefix = f"{path}/" if path else ""

    def submodule(self, path: str) -> Worktree:
        return Worktree(self.layout, self.project, self.prefix + path)

    def written(self) -> dict[str, str]:
        """Return the entries of the tree that relight last put on disk."""
        return self.entries(self._written())

    def has(self, name: str) -> bool:
        """Whether relight put this file or folder there."""
        return self.resolve(f"{_WRITTEN}:{name}") is not None

    def check_out(self, job: Job, commit: str) -> None:
        """Move to a commit. Edited files move only with the patches, which they may build on."""
        self.finish_move(job)
        before = self.resolve(_UPSTREAM)
        if before == commit and self._written() != _EMPTY_TREE:
            return
        self._repair_index()
        if self.succeeds("diff", *_DIFF, "--quiet", "--diff-filter=MT", self._written()):
            self.move_to(job, commit)
        head = self.resolve("HEAD")
        if head not in (None, before) and not self.git("for-each-ref", f"--contains={head}"):
            self.git("branch", branch := f"before-{commit[:12]}-{head[:7]}", "HEAD")
            job.warn(f"Your commits in {self._place} are on the branch {branch}.")
        self.git("update-ref", "--no-deref", "HEAD", commit)
        self.git("update-ref", _UPSTREAM, commit)
        self.commit_patches()

    def commit_patches(self) -> None:
        """Make the user's git see what relight wrote as upstream's commit.

        `git status` then shows only their own edits, and `git stash` or `git reset --hard` keeps
        the patches. It is a replacement and not a new commit, because torch records HEAD's hash
        in the wheel, and a parent repository records that of each submodule.
        """
        upstream, written = self.resolve(_UPSTREAM), self._written()
        if not upstream:
            return
        ref = f"refs/replace/{upstream}"
        if self.resolve(f"{written}^{{tree}}") in (
            _EMPTY_TREE,
            self.resolve(f"{upstream}^{{tree}}"),
        ):
            self.git("update-ref", "-d", ref)
            return
        parents = self.git("rev-parse", f"{upstream}^@").split()
        author = Repository(self.folder, None, **fixed_author(self.commit_time(upstream)))
        message = f"Upstream's {upstream[:12]}, with the variant's patches"
        links = [word for parent in parents for word in ("-p", parent)]
        commit = author.git("commit-tree", *links, "-m", message, f"{written}^{{tree}}").strip()
        self.git("update-ref", ref, commit)

    def take_head_as_upstream(self) -> None:
        """Record HEAD as the commit that relight checked out, unless one is recorded."""
        if not self.resolve(_UPSTREAM) and (head := self.resolve("HEAD")):
            self.git("update-ref", _UPSTREAM, head)

    def remove_patches(self, job: Job) -> None:
        if commit := self.resolve(_UPSTREAM):
            self.move_to(job, commit)

    def move_to(self, job: Job, tree: str) -> None:
        self.finish_move(job)
        self._move(job, tree)

    def finish_move(self, job: Job) -> None:
        """Complete a move between two trees that a kill interrupted."""
        if interrupted := self.resolve(_WRITING):
            self._move(job, interrupted, resumed=True)

    def lost_files(self) -> list[str]:
        """List files deleted without git: gone from the disk, but still in git's index."""
        gone = {
            name
            for name, entry in self.written().items()
            if not is_gitlink(entry) and not os.path.lexists(self.folder / name)
        }
        if gone:
            self._repair_index()
        return sorted(gone.intersection(self.names("ls-files"))) if gone else []

    def restore_lost_files(self, job: Job) -> None:
        if lost := self.lost_files():
            written = self.written()
            self._write(job, {name: written[name] for name in lost})
            job.note(f"Put back {self._place}{lost[0]}. To delete a file, use `git rm`.")

    def retire(self, job: Job) -> None:
        """Remove what was fetched. The user's own files stay, and so does their history."""
        if self.git_dir.is_dir():
            self.open_or_create()
            self.move_to(job, _EMPTY_TREE)
            if not self.has_users_history(job):
                files.remove(self.git_dir)

    def forget_files(self) -> None:
        """Forget what was written, because the files are about to be deleted."""
        self.git("update-ref", "-d", _WRITTEN)

    def has_users_history(self, job: Job) -> bool:
        """Whether the user has commits, branches or stashes here. If so, say that it stays."""
        # What relight fetched is under its own refs, or is cut off from its parents.
        ours = ("--not", "--glob=refs/relight", "--glob=refs/upstream", "--glob=refs/replace")
        commits = ("rev-list", "-1", "--min-parents=1", "--all", "--reflog", *ours)
        found = any((self.git_dir / others).exists() for others in ("modules", "worktrees"))
        found = found or bool(self.git("for-each-ref", *_USERS_REFS) or self.git(*commits))
        if found:
            job.warn(f"{self.git_dir} stays: it holds commits, branches or stashes of yours.")
        return found

    def diff(self, names: Collection[str]) -> str:
        """The edits to these files, as a patch that applies at the project's top."""
        if not names:
            return ""
        prefixes = (f"--src-prefix=a/{self.prefix}", f"--dst-prefix=b/{self.prefix}")
        trees = (self._written(), self._tree_with(names))
        return self.git("diff", *_DIFF, "--binary", "-U3", *prefixes, *trees)

    def accept_edits(self, names: Collection[str]) -> None:
        """Stop counting these files as edits, because a patch now holds their changes."""
        self._repair_index()
        _set_entries(self, {name: entry_of(self.folder / name) for name in names})
        self.git("update-ref", _WRITTEN, self._tree_with(names))
        self.commit_patches()
        self.layout.state.last_scan(self.project).remove()

    def save_edits(self, job: Job, names: Collection[str]) -> None:
        if patch := self.diff(names):
            ending = f"-{files.digest(patch)[:8]}.patch"
            earlier = self.layout.saved_edits.glob(f"*{ending}")
            saved = next(earlier, _saved_name(self.layout, self._place, ending))
            files.write(saved, patch)
            job.warn(
                f"Your edits in {self._place} ({some_of(sorted(names), 1)}) are saved in {saved}"
            )

    @property
    def _place(self) -> str:
        return f"{self.project}/{self.prefix}"

    def _written(self) -> str:
        return self.resolve(_WRITTEN) or _EMPTY_TREE

    def _move(self, job: Job, tree: str, *, resumed: bool = False) -> None:
        """Write the files that differ between the two trees, merging or saving any edits."""
        old, new = self.written(), self.entries(tree)
        changes = {name: new.get(name, "") for name in old | new if old.get(name) != new.get(name)}
        for name, entry in changes.items():
            if is_gitlink(old.get(name, "")) and not is_gitlink(entry):
                self.submodule(name).retire(job)
        plain, merged, conflicts = {}, {}, []
        for name, entry in changes.items():
            here, base = entry_of(self.folder / name), old.get(name, "")
            if here == entry:
                continue
            if here not in ("", base) and not (resumed and self._is_cut_short(name, entry)):
                if (text := self._merge(name, base, entry)) is not None:
                    merged[name] = (text, (entry if here[:6] == base[:6] else here)[:6] == "100755")
                    continue
                conflicts.append(name)
            plain[name] = entry
        self.save_edits(job, [name for name in conflicts if name in old])
        untracked = {*conflicts, *self._in_the_way(plain)} - set(old)
        set_aside(self.layout, self.project, [self.prefix + name for name in untracked], job)
        self.layout.state.last_scan(self.project).remove()
        self._repair_index()
        self.git("update-ref", _WRITING, tree)
        self._write(job, plain)
        for name, (text, executable) in merged.items():
            files.write(self.folder / name, text)
            _set_executable(self.folder / name, executable)
        if changes:
            _set_entries(self, changes)
            self.succeeds("update-index", "-q", "--ignore-submodules", "--refresh")
        self.git("update-ref", _WRITTEN, tree)
        if changes or resumed:
            self.commit_patches()
        self.git("update-ref", "-d", _WRITING)

    def _write(self, job: Job, entries: Mapping[str, str]) -> None:
        for name in (name for name, entry in entries.items() if not entry):
            if not (path := self.folder / name).is_dir() or path.is_symlink():
                path.unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    os.removedirs(path.parent)  # As far as they are empty, which .git's is not.
        if arriving := {name: entry for name, entry in entries.items() if entry}:
            with self._own_index() as scratch:
                _set_entries(scratch, arriving)
                scratch.run(job, "checkout-index", "--all", "--force")

    def _merge(self, name: str, base: str, theirs: str) -> str | None:
        """The user's file with the change from `base` to `theirs`, unless the two conflict."""
        path = self.folder / name
        if path.is_symlink() or not (base.startswith("100") and theirs.startswith("100")):
            return None
        with tempfile.TemporaryDirectory(prefix="relight-") as folder:
            sides = [Path(folder, side) for side in ("ours", "base", "theirs")]
            shutil.copyfile(path, sides[0])
            files.write(sides[1], self._content(base))
            files.write(sides[2], self._content(theirs))
            if not self.succeeds("merge-file", "--quiet", *sides):
                return None
            return sides[0].read_bytes().decode("utf-8", "surrogateescape")

    def _is_cut_short(self, name: str, entry: str) -> bool:
        if not entry.startswith("100"):
            return False
        whole = self._content(entry).encode("utf-8", "surrogateescape")
        return whole.startswith((self.folder / name).read_bytes())

    def _content(self, entry: str) -> str:
        return self.git("cat-file", "blob", entry[-40:])

    def _in_the_way(self, entries: Mapping[str, str]) -> Iterator[str]:
        """Files where a folder is to go, and the files of a folder where a file is to go."""
        arriving = [name for name, entry in entries.items() if entry and not is_gitlink(entry)]
        parents = {str(parent) for name in arriving for parent in Path(name).parents}
        yield from (name for name in parents if entry_of(self.folder / name))
        for path in (self.folder / name for name in arriving):
            if path.is_dir() and not path.is_symlink():
                inside = (each for each in path.rglob("*") if not each.is_dir())
                yield from (str(each.relative_to(self.folder)) for each in inside)

    def _tree_with(self, names: Collection[str]) -> str:
        with self._own_index() as scratch:
            scratch.git("read-tree", self._written())
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            scratch.git(*update, stdin="".join(f"{name}\0" for name in names))
            return scratch.git("write-tree").strip()

    def _repair_index(self) -> None:
        index = self.git_dir / "index"
        if not index.exists() or not self.succeeds("ls-files", "--unmerged"):
            index.unlink(missing_ok=True)
            self.git("read-tree", self._written())

    @contextlib.contextmanager
    def _own_index(self) -> Iterator[Repository]:
        """Use a temporary index. The real one is the user's, with what they have staged."""
        with tempfile.TemporaryDirectory(prefix="relight-") as folder:
            yield Repository(self.folder, GIT_INDEX_FILE=f"{folder}/index")


def worktrees_on_disk(layout: Layout, project: str) -> list[Worktree]:
    """A project's repository and its nested submodules, whatever the stamps say."""
    found = [tree for tree in [Worktree(layout, project)] if tree.git_dir.is_dir()]
    for tree in found:
        if tree.resolve(_WRITTEN):
            children = map(tree.submodule, tree.gitlinks(_WRITTEN))
            found.extend(child for child in children if child.git_dir.is_dir())
    return found


def by_worktree(trees: Iterable[Worktree], names: Iterable[str]) -> dict[Worktree, list[str]]:
    """Sort paths from the project's top into the repositories that they lie in."""
    deepest_first = sorted(trees, key=lambda tree: -len(tree.prefix))
    owned: dict[Worktree, list[str]] = {}
    for name in sorted(names):
        owner = next(tree for tree in deepest_first if name.startswith(tree.prefix))
        owned.setdefault(owner, []).append(name.removeprefix(owner.prefix))
    return owned


def set_aside(layout: Layout, project: str, names: Collection[str], job: Job | None = None) -> None:
    """Move files that git does not know to saved-edits/."""
    folder = _saved_name(layout, f"{project}/", f"-{os.urandom(2).hex()}-untracked")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(layout.source(project) / name, folder / name)
    if names and job:
        listed = some_of(sorted(names), 1)
        job.warn(f"Files in {project}/ that may be yours ({listed}) are saved in {folder}")


def _set_entries(repository: Repository, entries: Mapping[str, str]) -> None:
    rows = sorted((entry or _NO_ENTRY, name) for name, entry in entries.items())  # Removals first.
    listing = "".join(f"{entry}\t{name}\0" for entry, name in rows)
    repository.git("update-index", "-z", "--index-info", stdin=listing)


def _set_executable(path: Path, executable: bool) -> None:
    """Change only what git records of a mode."""
    mode = path.stat().st_mode & 0o777
    if executable != bool(mode & 0o100):
        path.chmod(mode | (mode & 0o444) >> 2 if executable else mode & 0o666)


def _saved_name(layout: Layout, place: str, ending: str) -> Path:
    return layout.saved_edits / f"{place.replace('/', '-')}{time.strftime('%Y%m%d-%H%M%S')}{ending}"
