"""Check out the pinned commit of every project."""

from __future__ import annotations

import re
from dataclasses import asdict

from relight.inputs.locks.pins import pins_for
from relight.inputs.source.assembly import SCHEME, recipe_digest, recipe_of
from relight.inputs.source.origin import Origin, sdist_digest
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.errors import UsageError
from relight.system.git import Repository
from relight.system.job import Job
from relight.system.text import without_credentials
from relight.variant.schema import PROJECTS
from relight.workspace.build import Build
from relight.workspace.facts import UNKNOWN_VERSION, SourceFacts
from relight.workspace.stamps import Inputs


class FetchSource(Stage):
    name = "fetch-source"
    doc = "Fetch the pinned commit of torch and of each companion"

    def inputs(self, build: Build) -> Inputs:
        inputs, locked = {}, pins_for(build).commits
        for name, project in build.projects.items():
            inputs[f"{name}.url"] = without_credentials(project.url)
            if query := project.url.partition("://")[2].partition("?")[2]:
                inputs[f"{name}.url's query"] = files.digest(query)
            inputs[f"{name}.ref"] = project.ref or ""
            inputs[f"{name}.commit"] = project.commit or locked.get(name, "")
            if project.sdist:
                inputs[f"{name}.sdist"] = sdist_digest(project)
            if project.url.startswith(SCHEME) and "sources" not in inputs:
                inputs["sources"] = recipe_digest(recipe_of(build))
        return inputs

    def stale_reasons(self, build: Build) -> list[str]:
        return [
            f"src/{name} is not a repository"
            for name in build.projects
            if not (build.layout.source(name) / ".git" / "HEAD").is_file()
        ]

    def warnings(self, build: Build) -> list[str]:
        return [
            f"{name}'s {project.ref} is not pinned, and may have moved on from "
            f"{source.commit[:12]}. `doit forget fetch-source` asks again; `doit lock` pins it."
            for name, project in build.projects.items()
            if not (source := build.facts.source(name)).is_tag
            and not (project.commit or project.sdist or project.url.startswith(SCHEME))
            and name not in pins_for(build).commits
        ]

    def run(self, build: Build, job: Job) -> Result:
        return Result(facts={name: asdict(_fetch(build, job, name)) for name in build.projects})

    def clean(self, build: Build, job: Job) -> None:
        from relight.inputs.source.worktree import Worktree

        for name in build.layout.projects_on_disk():
            Worktree(build.layout, name).retire(job)


def _fetch(build: Build, job: Job, name: str) -> SourceFacts:
    from relight.inputs.source.fetching import Fetcher
    from relight.inputs.source.worktree import Worktree

    project, origin = build.variant.projects[name], Origin.of(build, job, name)
    tree = Worktree(build.layout, name)
    tree.open_or_create()
    pinned = project.commit or pins_for(build).commits.get(name)
    fetcher = Fetcher(tree, origin.url, origin.settings, job)
    commit = fetcher.fetch(pinned, origin.ref)
    tree.check_out(job, commit)
    version = project.version or _version_in(build, name, tree, commit)
    job.note(f"{name} {version} is at {commit[:12]}.".replace(f" {UNKNOWN_VERSION} ", " "))
    timestamp = tree.commit_time(commit)
    url = origin.public(origin.url)
    return SourceFacts(url, project.ref, commit, version, timestamp, fetcher.is_tag)


def _version_in(build: Build, name: str, tree: Repository, commit: str) -> str:
    """Find a project's version. The tag comes first: version.txt says 1.13.0a0 at v1.13.1."""
    texts = [build.variant.projects[name].ref or ""]
    for file in ("PKG-INFO", "version.txt"):
        texts += (tree.read_file(commit, file) or b"").decode(errors="replace").splitlines()[:5]
    for text in texts:
        if found := re.fullmatch(r"(?:v|Version: )?(\d+(\.\d+)+((a|b|rc)\d+)?)", text.strip()):
            return found[1]
    if name not in PROJECTS:
        return UNKNOWN_VERSION  # Its own build will tell.
    raise UsageError(
        f"Neither the ref nor the source tells {name}'s version.",
        fix=f"Give `version:` under `{name}:` in {build.variant.path}.",
    )
