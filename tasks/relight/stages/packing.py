"""Running a project's build backend, and keeping the wheel that it makes."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from relight.inputs.source.timestamps import building
from relight.inputs.source.worktree import Worktree
from relight.stages.base import Result
from relight.system import files
from relight.system.errors import RelightError
from relight.system.job import Job, Progress
from relight.workspace.build import Build
from relight.workspace.content import digests_of
from relight.workspace.state import LastWheel

_LEFTOVERS = ("build/lib.*", "build/bdist.*", "*.egg-info", "src/*.egg-info")
_NINJA_LINE = re.compile(r"\[(\d+)/(\d+)\] ")


def make_wheel(build: Build, job: Job, project: str, **variables: str) -> Result:
    """Pack, repair and audit a project's wheel, and put it in wheels/."""
    from relight.compiler import dependencies
    from relight.compiler.environment import compile_environment
    from relight.wheels.finishing import finish_wheel

    with building(build, project, job):
        env = {**compile_environment(build, job, project), **variables}
        with dependencies.following(build, project, job, env):
            raw = run_backend(build, job, project, env)
    finished, bundled = finish_wheel(build, job, project, raw)
    read = dependencies.files_read(build, project) | digests_of(build.layout, map(str, bundled))
    return replace(keep_wheel(build, job, project, finished), read=read)


def keep_wheel(build: Build, job: Job, project: str, finished: Path) -> Result:
    """Move a finished wheel into wheels/, in place of the project's last one."""
    earlier, wheel = last_wheel(build, project), build.layout.wheels / finished.name
    if wheel != earlier and wheel.exists() and files.sha256(wheel) != files.sha256(finished):
        saved = build.layout.saved_edits / f"wheel-{files.sha256(wheel)[:8]}" / wheel.name
        os.renames(wheel, saved)
        job.warn(f"A wheel of this name that relight did not build is saved in {saved.parent}")
    with files.replacing(wheel) as scratch:
        shutil.move(finished, scratch)
    # Only now may the wheel of an earlier version go.
    files.remove(*filter(None, {earlier} - {wheel}), *wheel.parent.glob(".*.whl.*.part"))
    build.layout.state.last_wheel(project).write(LastWheel(wheel.name))
    job.note(f"{wheel.name}, {wheel.stat().st_size // 1000:,} kB")
    return Result([wheel], {"wheel": wheel.name, "sha256": files.sha256(wheel)})


def last_wheel(build: Build, project: str) -> Path | None:
    """Return the project's wheel, even if it is stale or the variant has dropped the project."""
    recorded = build.layout.state.last_wheel(project).read()
    wheel = build.layout.wheels / Path(recorded.wheel).name if recorded else None
    return wheel if wheel and wheel.exists() else None


def update_manifest(build: Build, rebuilt: str | None = None) -> None:
    """Rewrite the manifest if a wheel was rebuilt, or if it does not list the current wheels."""
    listed = (files.read_json(build.layout.manifest) or {}).get("wheels", {})
    made = {project: build.facts.wheel(project).sha256 for project in build.wheels()}
    if rebuilt or made != {project: wheel.get("sha256") for project, wheel in listed.items()}:
        from relight.wheels.provenance.manifest import write_manifest

        write_manifest(build, rebuilt)


def remove_wheel(build: Build, project: str) -> None:
    if wheel := last_wheel(build, project):
        files.remove(wheel)
    files.remove(build.layout.state.last_wheel(project).path, build.layout.manifest)


def restore_licence(build: Build, project: str) -> None:
    """Put LICENSE back. torch's setup.py appends to it while it packs, and may be killed."""
    kept, source = build.layout.state.kept_licence(project), build.layout.source(project)
    if kept.is_file():
        if source.is_dir():
            shutil.copy2(kept, source / "LICENSE")
        kept.unlink()


def run_backend(build: Build, job: Job, project: str, env: Mapping[str, str]) -> Path:
    """Return the wheel as the project's own backend makes it, in the scratch folder."""
    from relight.compiler.backends import backend_of
    from relight.compiler.deadline import Deadline
    from relight.compiler.environment import awake

    layout = build.layout
    source, raw = layout.source(project), layout.scratch / "raw"
    command, its_env = backend_of(layout, project).pack(build, env, raw)
    _remove_leftovers(build, project)
    if (source / "LICENSE").is_file():
        with files.replacing(build.layout.state.kept_licence(project)) as copy:
            shutil.copy2(source / "LICENSE", copy)

    def show(line: str) -> None:
        if (counts := _NINJA_LINE.match(line)) and int(counts[2]) > 2:
            job.screen.progress(Progress(int(counts[1]), int(counts[2]), "steps"))

    try:
        with Deadline(layout, job) as tick:
            job.run([*awake(), *command], cwd=source, env=its_env, on_line=show, on_tick=tick)
    finally:
        restore_licence(build, project)
        _remove_leftovers(build, project)
    made = list(raw.glob("*.whl"))
    if len(made) != 1:
        raise RelightError(
            f"{project}'s build made {len(made)} wheels instead of one.",
            fix="Check the patches that touch setup.py or pyproject.toml.",
        )
    _refuse_other_version(build, project, made[0])
    return made[0]


def _refuse_other_version(build: Build, project: str, wheel: Path) -> None:
    """The manifest and the companions' requirements name the version that was asked for."""
    from packaging.version import Version

    made, asked = (
        Version(text).public for text in (wheel.name.split("-")[1], build.version(project))
    )
    if Version(made) != Version(asked) and (project == "torch" or build.projects[project].version):
        raise RelightError(
            f"{project}'s build made a wheel of version {made}, but the variant asks for {asked}.",
            cause="Its setup.py or pyproject.toml sets a version of its own.",
            fix=f"Set `{project}.version: {made}` in the variant, or patch that file.",
        )


def _remove_leftovers(build: Build, project: str) -> None:
    """Delete setuptools' staging folders, whose old contents it would pack."""
    source = build.layout.source(project)
    found = [str(path.relative_to(source)) for glob in _LEFTOVERS for path in source.glob(glob)]
    if found:
        files.remove(*(source / n for n in found if not Worktree(build.layout, project).has(n)))
