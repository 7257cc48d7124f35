"""Check out every project's nested submodules."""

from __future__ import annotations

from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs


class SyncSubmodules(Stage):
    name = "sync-submodules"
    doc = "Fetch the nested submodules, in parallel"

    def inputs(self, build: Build) -> Inputs:
        projects = build.projects.items()
        return {f"{name}.submodules": files.digest(each.submodules) for name, each in projects}

    def stale_reasons(self, build: Build) -> list[str]:
        return [
            f"src/{name}/{path} is not a repository"
            for name in build.projects
            for path in build.facts.submodules(name)
            if not (build.layout.source(name) / path / ".git" / "HEAD").is_file()
        ]

    def run(self, build: Build, job: Job) -> Result:
        from relight.inputs.source.origin import Origin
        from relight.inputs.source.submodules import Submodule, sync
        from relight.inputs.source.worktree import Worktree

        facts = {}
        for name, project in build.projects.items():
            origin = Origin.of(build, job, name)
            commit = build.facts.source(name).commit
            top = Submodule(Worktree(build.layout, name), origin.url, commit)
            facts[name] = {
                each.path: {"url": origin.public(each.url), "commit": each.commit}
                for each in sync(top, project.submodules, origin.settings, job)
            }
        return Result(facts=facts)

    def clean(self, build: Build, job: Job) -> None:
        from relight.inputs.source.worktree import worktrees_on_disk

        for name in build.layout.projects_on_disk():
            for tree in reversed(worktrees_on_disk(build.layout, name)[1:]):
                tree.retire(job)
