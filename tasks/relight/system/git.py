"""One git repository, isolated from the user's environment.

GitPython reads refs, commits and submodules. Long commands run under our guard, so that they end
with relight, and trees are listed by `ls-tree`, which is 30 times faster than GitPython.
"""

from __future__ import annotations

import hashlib
import io
import os
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from relight.system import files, process
from relight.system.errors import RelightError
from relight.system.job import Job

if TYPE_CHECKING:
    from git import Repo

# The user's settings still apply to fetching. These would change the files, or run programs.
_OVERRIDES = (
    "core.autocrlf=false",
    "core.fileMode=true",
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.symlinks=true",
    "core.useReplaceRefs=false",  # A replacement is for the user's git; see worktree.py.
    "apply.ignoreWhitespace=no",
    "apply.whitespace=nowarn",
    "commit.gpgSign=false",
    "fetch.recurseSubmodules=no",
    "gc.auto=0",
    "i18n.commitEncoding=UTF-8",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
GIT = ("git", *(word for setting in _OVERRIDES for word in ("-c", setting)))
_NAMING_ANOTHER_REPOSITORY = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DEFAULT_HASH",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
)
_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_BYTES_AS_COMMITTED = "* -text -filter -ident -working-tree-encoding\n"


class GitFailed(RelightError):
    pass


def fixed_author(timestamp: int) -> dict[str, str]:
    """The variables under which the same tree gives the same commit on every machine."""
    identity = {"NAME": "relight", "EMAIL": "relight@example.invalid", "DATE": f"{timestamp} +0000"}
    return {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in identity.items()
    }


def git_environment(**extra: str) -> dict[str, str]:
    inherited = {
        key: text for key, text in os.environ.items() if key not in _NAMING_ANOTHER_REPOSITORY
    }
    give_up_on_a_stall = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "300"}
    fixed = {**_NEVER_ASK, "LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1"}
    return {**give_up_on_a_stall, **inherited, **fixed, **extra}


def is_gitlink(entry: str) -> bool:
    return entry.startswith("160000")


def entry_of(path: Path) -> str:
    """The "mode hash" that git would give the bytes on disk; empty unless it is a file or link."""
    if path.is_symlink():
        mode, data = "120000", os.fsencode(os.readlink(path))
    elif path.is_file():
        mode, data = "100755" if path.stat().st_mode & stat.S_IXUSR else "100644", b""
    else:
        return ""
    hasher = hashlib.sha1(b"blob %d\0%s" % (len(data) or path.stat().st_size, data))
    if not data:
        with path.open("rb") as stream:
            while block := stream.read(1 << 20):
                hasher.update(block)
    return f"{mode} {hasher.hexdigest()}"


class Repository:
    """Runs git on one repository. git is told where it is, so it cannot find an enclosing one."""

    def __init__(self, folder: Path, git_dir: Path | None = None, **variables: str) -> None:
        self.folder = folder
        self.git_dir = git_dir or folder / ".git"
        self.env = git_environment(
            GIT_DIR=str(self.git_dir), GIT_WORK_TREE=str(folder), **variables
        )

    def git(self, *arguments: str | Path, stdin: str = "") -> str:
        """Return the output of a quick command. Bytes that are not UTF-8 survive a round trip."""
        command = [*GIT, *arguments]
        answer = process.capture(command, cwd=self.folder, env=self.env, stdin=stdin, timeout=None)
        if not answer.ok:
            raise GitFailed(
                f"`git {arguments[0]}` failed in {self.folder}.",
                cause=answer.stderr.strip(),
                fix="Check the free space and run again. `doit clean:fetch-source` starts anew.",
            )
        return answer.stdout

    def succeeds(self, *arguments: str | Path) -> bool:
        try:
            self.git(*arguments)
        except GitFailed:
            return False
        return True

    def names(self, command: str, *arguments: str) -> list[str]:
        return self.git(command, "-z", *arguments).split("\0")[:-1]

    def run(self, job: Job, *arguments: str | Path) -> None:
        """Run a command that can take long, under the guard."""
        job.run([*GIT, *arguments], cwd=self.folder, env=self.env)

    def resolve(self, name: str) -> str | None:
        """Return the hash that a ref or any other revision names, or None if there is none."""
        from git.exc import GitError, ODBError

        try:
            with self._reading() as repo:
                return str(repo.odb.partial_to_complete_sha_hex(name).hex())
        except (GitError, ODBError, BrokenPipeError):
            return None

    def commit_time(self, commit: str) -> int:
        with self._reading() as repo:
            return int(repo.commit(commit).committed_date)

    def read_file(self, commit: str, path: str) -> bytes | None:
        if not (blob := self.resolve(f"{commit}:{path}")):
            return None
        with self._reading() as repo:
            return bytes(repo.odb.stream(bytes.fromhex(blob)).read())

    def submodules(self, commit: str) -> dict[str, tuple[str, str]]:
        """Return the name and the remote's URL of each submodule in .gitmodules, by path."""
        from git import GitConfigParser

        text = io.BytesIO(self.read_file(commit, ".gitmodules") or b"")
        text.name = ".gitmodules"
        found = {}
        with GitConfigParser(text, read_only=True, merge_includes=False) as declared:
            for section in declared.sections():
                values = {key.lower(): str(value) for key, value in declared.items(section)}
                name = section.removeprefix("submodule").strip(' "')
                found[values.get("path", "").rstrip("/")] = (name, values.get("url", ""))
        return found

    @contextmanager
    def _reading(self) -> Iterator[Repo]:
        from git import Repo  # Here, because it takes as long to import as doit.

        with Repo(self.git_dir, expand_vars=False) as repo:
            # GitPython passes on the user's environment, which may name another repository.
            repo.git.update_environment(
                GIT_DIR=str(self.git_dir),
                GIT_COMMON_DIR=str(self.git_dir),
                GIT_OBJECT_DIRECTORY=str(self.git_dir / "objects"),
                GIT_WORK_TREE=str(self.folder),
                GIT_CONFIG_PARAMETERS="'core.useReplaceRefs=false'",
            )
            yield repo

    def has_whole(self, commit: str) -> bool:
        """Whether a commit and all its files are present. A killed fetch can leave only part."""
        return self.succeeds("rev-list", "--objects", "--quiet", "--max-count=1", commit)

    def entries(self, tree: str) -> dict[str, str]:
        """The "mode hash" of each file and submodule, by path."""
        rows = (row.split("\t", 1) for row in self.names("ls-tree", "-r", tree))
        return {path: f"{head[:6]} {head[-40:]}" for head, path in rows}

    def gitlinks(self, tree: str) -> dict[str, str]:
        """The commit of each submodule, by path."""
        return {path: each[-40:] for path, each in self.entries(tree).items() if is_gitlink(each)}

    def ignored(self, names: Collection[str], rules: Path | None = None) -> set[str]:
        """Select the paths that git ignores. `rules` takes the place of the user's global list."""
        own = ["-c", f"core.excludesFile={rules}"] if rules else []
        answer = process.capture(
            [*GIT, *own, "check-ignore", "--no-index", "-z", "--stdin"],
            cwd=self.folder,
            env={**self.env, "GIT_LITERAL_PATHSPECS": "0"},
            stdin="".join(f"./{name}\0" for name in names),
        )
        return {name.removeprefix("./") for name in answer.stdout.split("\0") if name}

    def configure(self, settings: Mapping[str, str]) -> None:
        for key, value in settings.items():
            self.git("config", "--local", key, value)

    def open_or_create(self) -> None:
        """Create the repository, or repair what a killed git left. The caller holds the lock."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.git_dir.is_symlink() or not self.git_dir.is_dir():
            files.remove(self.git_dir)  # A link could lead to a repository that is not ours.
        files.remove(*self.git_dir.rglob("*.lock"), *self.git_dir.glob("objects/pack/tmp_*"))
        if not self.succeeds("rev-parse", "--git-dir"):
            files.remove(self.git_dir / "HEAD", self.git_dir / "config")
            self.git("init", "--quiet", "--template=")
        files.write(self.git_dir / "info" / "attributes", _BYTES_AS_COMMITTED)
