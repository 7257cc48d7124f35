"""Resolves refs and fetches one commit, from a server that may be old or unreliable."""

from __future__ import annotations

import os

from relight.inputs.downloads import Offline, Unreachable, with_retries
from relight.system import files
from relight.system.errors import RelightError, did_you_mean
from relight.system.git import GIT, Repository, git_environment
from relight.system.job import Job
from relight.variant.mirror import is_local
from relight.variant.settings import Settings

_FINAL_ANSWERS = (
    "authentication failed",
    "could not read username",
    "could not read password",
    "does not appear to be a git repository",
    "not found",
    "permission denied",
    "returned error: 40",
    "no space left",
    "dubious ownership",
    "ssl certificate problem",
    "certificate verification failed",
)
_WANTS_FULL_HISTORY = ("unadvertised object", "not our ref", "not support shallow", "remote ref")


class _NeedsFullHistory(Exception):
    pass


class Remote:
    def __init__(self, url: str, settings: Settings, job: Job, *, retry: bool = True) -> None:
        self.url = settings.mirror.redirect(url)
        self.offline = settings.offline
        self.job = job
        self._retry = retry

    def resolve(self, ref: str, error: type[RelightError] = RelightError) -> tuple[str, str]:
        """The full name of a tag or branch, and its commit."""
        commits = self._refs(ref, f"{ref}^{{}}")
        # In git's own order. `^{}` is the commit behind an annotated tag.
        for name in (ref, f"refs/{ref}", f"refs/tags/{ref}", f"refs/heads/{ref}"):
            if commit := commits.get(f"{name}^{{}}") or commits.get(name):
                return name, commit
        known = self._refs("refs/tags/v*", "refs/tags/[0-9]*", "refs/heads/*")
        names = {name.split("/", 2)[2].removesuffix("^{}") for name in known}
        hint = did_you_mean(ref, names)
        raise error(
            f"{self.url} has no tag or branch {ref}.",
            fix="Correct `ref:` in the variant. A commit goes under `commit:`."
            + (f" {hint}" if names and len(hint) < 200 else ""),
        )

    def ask(
        self, *arguments: str, into: Repository | None = None, shallow: bool = False
    ) -> list[str]:
        if self.offline and not is_local(self.url):
            raise Offline(self.url)

        def attempt() -> list[str]:
            lines: list[str] = []
            if not self.job.run(
                [*GIT, *arguments],
                cwd=into.folder if into else None,
                env=into.env if into else git_environment(GIT_DIR=os.devnull),
                on_line=lines.append,
                check=False,
            ):
                return lines
            said = "\n".join(line for line in lines if line.strip())
            if shallow and any(phrase in said for phrase in _WANTS_FULL_HISTORY):
                raise _NeedsFullHistory
            final = is_local(self.url) or any(phrase in said.lower() for phrase in _FINAL_ANSWERS)
            # git's reason comes first, and the same general advice after it.
            reason = said[max(0, said.find("fatal:")) :].partition("\nfatal: Could not read")[0]
            raise Unreachable(
                self.url, "\n".join(reason.splitlines()[:4]), final=final, is_repository=True
            )

        return with_retries(self.job, attempt) if self._retry else attempt()

    def _refs(self, *patterns: str) -> dict[str, str]:
        rows = (row.partition("\t") for row in self.ask("ls-remote", "--", self.url, *patterns))
        return {name: commit for commit, _, name in rows if name}


class Fetcher:
    def __init__(self, repository: Repository, url: str, settings: Settings, job: Job) -> None:
        self._repository = repository
        self._remote = Remote(url, settings, job)
        self.is_tag = False
        """Whether the server has said that the ref is one."""

    def fetch(self, commit: str | None, ref: str | None = None) -> str:
        """Make the commit, or else what `ref` names now, present and whole."""
        repository = self._repository
        marker = f"refs/relight/{files.digest(ref)}"
        checked_before = repository.resolve(marker)
        commit = commit or (checked_before if self._remote.offline else None)
        if commit and commit == checked_before and repository.has_whole(commit):
            return commit
        wanted = commit or ""
        if ref:
            wanted, commit = self._look_up(ref, commit)
        assert commit is not None
        if not repository.has_whole(commit):
            self._download(wanted, commit)
        repository.git("update-ref", marker, commit)
        return commit

    def _look_up(self, ref: str, pinned: str | None) -> tuple[str, str]:
        """What to ask the server for, and the commit that it must turn out to be."""
        name, found = self._remote.resolve(ref)
        self.is_tag = name.startswith("refs/tags/")
        if pinned in (None, found):
            return name, found
        if self.is_tag:
            raise RelightError(
                f"The tag {ref} of {self._remote.url} has moved.",
                cause=f"It is pinned to {pinned}, and now names {found}.",
                fix="If you trust the new commit, put it under `commit:`. Otherwise remove `ref:`.",
            )
        return str(pinned), str(pinned)  # A branch is expected to move on.

    def _download(self, wanted: str, commit: str) -> None:
        repository, remote = self._repository, self._remote
        fetch = ("fetch", "--no-tags")
        try:
            remote.ask(*fetch, "--depth=1", "--", remote.url, wanted, into=repository, shallow=True)
        except _NeedsFullHistory:
            remote.job.note(f"{remote.url} will not send one commit alone; fetching its history.")
            deepen = ["--unshallow"] if (repository.git_dir / "shallow").exists() else []
            everything = [f"+refs/{kind}/*:refs/upstream/{kind}/*" for kind in ("heads", "tags")]
            remote.ask(*fetch, *deepen, "--", remote.url, *everything, into=repository)
        files.remove(repository.git_dir / "FETCH_HEAD")  # It holds the URL, with any query.
        if not repository.has_whole(commit):
            raise RelightError(
                f"{remote.url} does not have the commit {commit}.",
                fix="Check `commit:`, or name a repository that has it (`url:` or `submodules:`).",
                log=remote.job.log_path,
            )
