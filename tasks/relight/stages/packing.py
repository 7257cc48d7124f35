"""Having a project's backend pack it, and keeping the wheel that comes of it."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from relight.inputs.source.timestamps import building
from relight.inputs.source.worktree import Worktree
from relight.stages.base import Result
from relight.system import files
from relight.system.errors import RelightError
from relight.system.job import Job, Progress
from relight.workspace.build import Build
from relight.workspace.state import LastWheel

_LEFTOVERS = ("build/lib.*", "build/bdist.*", "*.egg-info", "src/*.egg-info")
_NINJA_LINE = re.compile(r"\[(\d+)/(\d+)\] ")


def make_wheel(build: Build, job: Job, project: str, **variables: str) -> Result:
    from relight.wheels.finishing import finish_wheel

    with building(build, project, job):
        raw = _run_backend(build, job, project, variables)
    return keep_wheel(build, job, project, finish_wheel(build, job, project, raw))


def keep_wheel(build: Build, job: Job, project: str, finished: Path) -> Result:
    earlier, wheel = last_wheel(build, project), build.layout.wheels / finished.name
    with files.replacing(wheel) as scratch:
        shutil.move(finished, scratch)
    # Only now may the wheel of an earlier version go.
    files.remove(*filter(None, {earlier} - {wheel}), *wheel.parent.glob(".*.whl.*.part"))
    build.layout.state.last_wheel(project).write(LastWheel(wheel.name))
    job.note(f"{wheel.name}, {wheel.stat().st_size // 1000:,} kB")
    return Result([wheel], {"wheel": wheel.name, "sha256": files.sha256(wheel)})


def last_wheel(build: Build, project: str) -> Path | None:
    """Even if its stage is no longer done, or no longer in the variant."""
    recorded = build.layout.state.last_wheel(project).read()
    wheel = build.layout.wheels / Path(recorded.wheel).name if recorded else None
    return wheel if wheel and wheel.exists() else None


def update_manifest(build: Build, rebuilt: str | None = None) -> None:
    """It is also out of date after damage, a dropped companion, or a kill just before this."""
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
    """torch's setup.py appends to LICENSE while it packs, and a kill leaves it that way."""
    kept, source = build.layout.state.kept_licence(project), build.layout.source(project)
    if kept.is_file():
        if source.is_dir():
            shutil.copy2(kept, source / "LICENSE")
        kept.unlink()


def _run_backend(build: Build, job: Job, project: str, variables: dict[str, str]) -> Path:
    from relight.compiler.backends import backend_of
    from relight.compiler.deadline import Deadline
    from relight.compiler.environment import awake, compile_environment

    layout = build.layout
    source, raw = layout.source(project), layout.scratch / "raw"
    env = {**compile_environment(build, job, project), **variables}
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
    return made[0]


def _remove_leftovers(build: Build, project: str) -> None:
    """setuptools would pack whatever an earlier run left in them."""
    source = build.layout.source(project)
    found = [str(path.relative_to(source)) for glob in _LEFTOVERS for path in source.glob(glob)]
    if found:
        files.remove(*(source / n for n in found if not Worktree(build.layout, project).has(n)))
