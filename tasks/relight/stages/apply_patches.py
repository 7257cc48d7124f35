"""Patch every project, touching only the files that really change, and audit the flags."""

from __future__ import annotations

from dataclasses import asdict

from relight.inputs.source.edits import edits_of, is_build_recorded, scan
from relight.inputs.source.patches import APPLIED, patched_trees, reapply_undone, undone_in
from relight.inputs.source.timestamps import record_build
from relight.inputs.source.worktree import Worktree, worktrees_on_disk
from relight.stages import packing
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.facts import PatchFacts
from relight.workspace.stamps import Inputs


class ApplyPatches(Stage):
    name = "apply-patches"
    doc = "Apply the patches in order, and check that the source reads every flag"

    def inputs(self, build: Build) -> Inputs:
        variant = build.variant
        return {
            f"{name}.flags": files.digest(
                [variant.flags_of(name), sorted(it.vouch), variant.device]
            )
            for name, it in build.projects.items()
        }

    def stale_reasons(self, build: Build) -> list[str]:
        lost = {name: edits_of(build, name).lost for name in build.projects}
        return [f"src/{name}/{paths[0]} is missing" for name, paths in lost.items() if paths] + [
            f"{patch} was undone"
            for name in build.projects
            for patch in reapply_undone(build, name, edits_of(build, name), dry_run=True)
        ]

    def warnings(self, build: Build) -> list[str]:
        return [
            f"Your edits in src/{name} change lines of {patch}, and the wheel follows your edits."
            for name in build.projects
            for patch in undone_in(build, name, edits_of(build, name))
        ]

    def recover(self, build: Build) -> None:
        for name in build.projects:
            packing.restore_licence(build, name)
            if not is_build_recorded(build, name):
                record_build(build, name)

    def run(self, build: Build, job: Job) -> Result:
        from relight.checks.source import check_sources

        facts = {name: asdict(_patch(build, job, name)) for name in build.projects}
        check_sources(build, job)
        return Result(facts=facts)

    def clean(self, build: Build, job: Job) -> None:
        for name in build.layout.projects_on_disk():
            for tree in worktrees_on_disk(build.layout, name):
                tree.open_or_create()
                tree.remove_patches(job)


def _patch(build: Build, job: Job, name: str) -> PatchFacts:
    layout = build.layout
    commits = {Worktree(layout, name): build.facts.source(name).commit}
    for path, submodule in build.facts.submodules(name).items():
        commits[Worktree(layout, name, path)] = submodule["commit"]
    scratch = files.empty_folder(layout.scratch / name)
    trees, report = patched_trees(build.variant.projects[name], commits, scratch)
    for worktree, tree in trees.items():
        worktree.open_or_create()
        worktree.move_to(job, tree)
        worktree.restore_lost_files(job)
    for patch_name in reapply_undone(build, name, scan(build, name).edits):
        job.note(f"Applied {patch_name} again. To build without it, list it under `patches-:`.")
    record_build(build, name)
    for patch in report:
        tell = job.log if patch["state"] == APPLIED else job.note
        tell(f"{patch['name']}: {patch['state']}")
    return PatchFacts(files.digest({each.prefix: tree for each, tree in trees.items()}), report)
