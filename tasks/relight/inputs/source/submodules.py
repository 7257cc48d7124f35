"""Nested submodules, fetched in parallel.

`git submodule update` cannot always recover from being killed, and has no retries or fallbacks.
So each submodule is fetched and checked out exactly as a project's own repository is.
"""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from relight.inputs.source.fetching import Fetcher
from relight.inputs.source.patches import PLACEHOLDER, SKIP
from relight.inputs.source.worktree import Worktree
from relight.system.errors import RelightError
from relight.system.job import Job, Progress
from relight.system.text import without_credentials
from relight.variant.settings import Settings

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
    declared = parent.tree.submodules(parent.commit)
    children = []
    for path, commit in parent.tree.gitlinks(parent.commit).items():
        tree = parent.tree.submodule(path)
        name, url = declared.get(path, (path, ""))
        url = overrides.get(tree.prefix.rstrip("/")) or resolve_url(parent.url, url)
        if url == SKIP:
            tree.retire(job)
            continue
        if parent.tree.has(f"{path}/{PLACEHOLDER}"):  # It was skipped until now.
            parent.tree.remove_patches(job)
        if not url or url.startswith("-") or tree.folder.is_symlink():
            raise RelightError(
                f"The submodule {tree.project}/{tree.prefix} has no usable URL or folder.",
                fix=f"Give its URL, or `{SKIP}`, under `submodules:` in the variant.",
            )
        # Registered, so that the user's own `git status` and `git submodule` work in the tree.
        parent.tree.configure({f"submodule.{name}.url": without_credentials(url)})
        children.append(Submodule(tree, url, commit))
    return children
