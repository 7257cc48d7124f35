"""Nested submodules, fetched in parallel.

`git submodule update` cannot always recover from being killed, and has no retries or fallbacks.
So each submodule is fetched and checked out exactly as a project's own repository is.
"""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from relight.inputs.source.fetching import Fetcher
from relight.inputs.source.worktree import Worktree
from relight.system.errors import RelightError
from relight.system.git import GitFailed
from relight.system.job import Job, Progress
from relight.system.text import redact
from relight.variant.settings import Settings

SKIP = "skip"
_AT_ONCE = 8


@dataclass(frozen=True)
class Submodule:
    tree: Worktree
    url: str
    commit: str

    @property
    def path(self) -> str:
        return self.tree.prefix.rstrip("/")


def sync(
    top: Submodule, overrides: Mapping[str, str], settings: Settings, job: Job
) -> list[Submodule]:
    """Check out everything below `top`, which is checked out already."""

    def bring(submodule: Submodule) -> list[Submodule]:
        submodule.tree.open_or_create()
        Fetcher(submodule.tree, submodule.url, settings, job).fetch(submodule.commit)
        submodule.tree.check_out(job, submodule.commit)
        return _children(submodule, overrides, job)

    found: list[Submodule] = []
    running: set[Future[list[Submodule]]] = set()
    waiting = _children(top, overrides, job)
    with job.threads(_AT_ONCE) as pool:
        while waiting or running:
            found += waiting
            running |= {pool.submit(bring, submodule) for submodule in waiting}
            job.screen.progress(Progress(len(found) - len(running), len(found), "submodules"))
            done, running = wait(running, return_when=FIRST_COMPLETED)
            waiting = [child for future in done for child in future.result()]
    return sorted(found, key=lambda submodule: submodule.path)


def resolve_url(parent: str, url: str) -> str:
    """git's rule: a relative URL starts from the parent's URL, taken as a folder."""
    if not url.startswith(("./", "../")):
        return url
    base, joint = parent.rstrip("/"), "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            cut = max(base.rfind("/"), base.rfind(":"))
            base, joint = base[:cut], base[cut]
    return base + joint + url


def _children(parent: Submodule, overrides: Mapping[str, str], job: Job) -> list[Submodule]:
    declared = _declared(parent)
    children = []
    for path, commit in parent.tree.gitlinks(parent.commit).items():
        tree = parent.tree.submodule(path)
        name, url = declared.get(path, (path, ""))
        url = overrides.get(tree.prefix.rstrip("/")) or resolve_url(parent.url, url)
        if url == SKIP:
            tree.retire(job)
            continue
        if not url or url.startswith("-") or tree.folder.is_symlink():
            raise RelightError(
                f"The submodule {tree.project}/{tree.prefix} has no usable URL or folder.",
                fix=f"Give its URL, or `{SKIP}`, under `submodules:` in the variant.",
            )
        # Registered, so that the user's own `git status` and `git submodule` work in the tree.
        parent.tree.configure({f"submodule.{name}.url": redact(url)})
        children.append(Submodule(tree, url, commit))
    return children


def _declared(parent: Submodule) -> dict[str, tuple[str, str]]:
    """The name and URL in .gitmodules, by path."""
    try:
        rows = parent.tree.names("config", "--blob", f"{parent.commit}:.gitmodules", "--list")
    except GitFailed:
        return {}
    values = dict(row.partition("\n")[::2] for row in rows)
    names = [key[len("submodule.") : -len(".path")] for key in values if key.endswith(".path")]
    return {
        values[f"submodule.{name}.path"]: (name, values.get(f"submodule.{name}.url", ""))
        for name in names
    }
