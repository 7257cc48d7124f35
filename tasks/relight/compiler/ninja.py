"""Runs ninja in torch's build folder. Objects are named from the top of torch's source."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence

from relight.compiler import object_log, planning
from relight.compiler.backends import backend_of
from relight.compiler.deadline import Deadline
from relight.compiler.environment import awake
from relight.compiler.estimate import Estimate, typical_costs
from relight.compiler.tuning import tuning_of
from relight.launcher.families import matches
from relight.launcher.plan import GraphPlan
from relight.system import files, process
from relight.system.errors import CommandFailed
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.layout import Layout
from relight.workspace.state import ConfigureRun

_OBJECT = re.compile(r"\[\d+/\d+\] Building .*?object (.*\.o)$")


def compile_all(build: Build, job: Job, env: Mapping[str, str]) -> set[str]:
    """Compile all that is out of date, and return the names of all objects."""
    layout, jobs = build.layout, int(env["MAX_JOBS"])
    _remove_dead_outputs(build, job, env)
    inputs, tuning = _inputs(layout), tuning_of(build.variant)
    objects, waiting = _objects_among(inputs, layout), pending_objects(layout)
    first = [
        name
        for name in inputs
        if any(matches(each, name) for each in tuning.first) and not (layout.build / name).exists()
    ]
    typical = typical_costs(tuning, GraphPlan(str(layout.tools)))
    estimate = Estimate(len(objects), waiting, object_log.costs(layout), typical, jobs)
    job.note(f"{len(objects - waiting):,} of {len(objects):,} objects are done; {jobs} jobs.")
    job.screen.progress(estimate.progress())
    seen = object_log.end(layout)

    def follow(line: str) -> None:
        nonlocal seen
        if built := _OBJECT.match(line):
            estimate.finish(_named(built[1]))
            job.screen.progress(estimate.progress(built[1].rpartition(".dir/")[2].lstrip("_/")))
            since, seen = seen, object_log.end(layout)
            for row in object_log.rows(layout, since):
                if row["event"] == "out of memory":
                    job.warn(
                        f"Out of memory on {row['name']}; {row['jobs']} jobs until it is past."
                    )

    with Deadline(layout, job) as tick:
        for targets in filter(None, (first, [_target(layout)])):
            make(build, job, env, targets, on_line=follow, on_tick=tick)
    return objects


def make(
    build: Build,
    job: Job,
    env: Mapping[str, str],
    targets: Sequence[str],
    *,
    on_line: Callable[[str], None] | None = None,
    on_tick: Callable[[], None] | None = None,
) -> None:
    """Run ninja on these targets. A batch that the compiler rejects is split into its files."""
    command = [*awake(), "ninja", f"-j{env['MAX_JOBS']}", *targets]
    earlier = known = planning.rejected_batches(build)
    while True:
        try:
            job.run(command, cwd=build.layout.build, env=env, on_line=on_line, on_tick=on_tick)
            return
        except CommandFailed:
            rejected = planning.rejected_batches(build)
            if rejected == known:
                # The fault was not the batches', and a wheel must not depend on past mistakes.
                files.remove(*rejected - earlier)
                raise
            known = rejected
            planning.write(build)


def all_objects(layout: Layout) -> set[str]:
    """Name the objects that end up in a library or a program."""
    return _objects_among(_inputs(layout), layout)


def pending_objects(layout: Layout) -> set[str]:
    # Under its own name, a dry run would stop at "Re-running CMake".
    files.write(layout.build / "dry-run.ninja", "include build.ninja\n")
    lines = ask(layout, "-f", "dry-run.ninja", "-n", _target(layout)).splitlines()
    return _objects_among([found[1] for found in map(_OBJECT.match, lines) if found], layout)


def ask(layout: Layout, *arguments: str) -> str:
    """Return ninja's answer to a query. A failure is ignored: the real run reports it."""
    command = [str(layout.env / "bin" / "ninja"), *arguments]
    return process.capture(command, cwd=layout.build, env={"PATH": os.defpath}).stdout


def _remove_dead_outputs(build: Build, job: Job, env: Mapping[str, str]) -> None:
    """Remove the files of features that are now off, which would otherwise be installed."""
    record = build.layout.state.dead_outputs_removed
    configured = ConfigureRun(build.stamps.run_of("configure-cmake"))
    if record.read() != configured:
        job.run(["ninja", "-t", "cleandead"], cwd=build.layout.build, env=env)
        record.write(configured)


def _target(layout: Layout) -> str:
    return backend_of(layout, "torch").ninja_target


def _inputs(layout: Layout) -> list[str]:
    lines = ask(layout, "-t", "inputs", _target(layout)).splitlines()
    return [shlex.split(line)[0] if line.startswith("'") else line for line in lines]


def _objects_among(inputs: list[str], layout: Layout) -> set[str]:
    unlinked = set(GraphPlan(str(layout.tools)).unlinked)
    return {_named(name) for name in inputs if name.endswith(".o") and name not in unlinked}


def _named(in_build_folder: str) -> str:
    return os.path.normpath(os.path.join("build", in_build_folder))
