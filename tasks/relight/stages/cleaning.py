"""`clean:all`: everything that relight made in an artifact folder, and nothing else."""

from __future__ import annotations

from relight.compiler.outputs import listed_outputs
from relight.inputs import toolchain
from relight.inputs.source.edits import last_build, scan
from relight.inputs.source.timestamps import mark_as_generated, record_build
from relight.inputs.source.worktree import Worktree, by_worktree, set_aside, worktrees_on_disk
from relight.stages import packing
from relight.system import files
from relight.system.job import Job
from relight.workspace.build import Build


def remove_all(build: Build, job: Job) -> None:
    layout = build.layout
    for project in layout.projects_on_disk():
        for tree in worktrees_on_disk(layout, project):
            tree.open_or_create()
            tree.finish_move(job)
        record_build(build, project)
        if project == "torch":
            mark_as_generated(build, project, listed_outputs(layout))
        found, trees = scan(build, project), worktrees_on_disk(layout, project)
        for tree, names in by_worktree(trees, found.changed & found.written.keys()).items():
            tree.save_edits(job, names)
        unproven = last_build(build, project).unproven
        edited = found.generated.keys() & {*found.edits.altered, *unproven}
        set_aside(layout, project, (found.changed - found.written.keys()) | edited, job)
        # Also those of submodules that were cleaned before, and any that the user cloned there.
        source = layout.source(project)
        places = (path.relative_to(source).parts[:-1] for path in source.rglob(".git"))
        every = [Worktree(layout, project, "/".join(place)) for place in places]
        kept = [tree for tree in every if tree.git_dir.is_dir() and tree.has_users_history(job)]
        for tree in kept:
            tree.forget_files()
        files.remove_except(source, [tree.git_dir for tree in kept])
    for project in build.layout.state.packed_projects():
        packing.remove_wheel(build, project)
    toolchain.remove(build, job)
    files.remove(*layout.made_by_relight)
    files.remove(*layout.logs.glob("*.log"))
    for folder in (layout.wheels, layout.logs, layout.root / "src"):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
