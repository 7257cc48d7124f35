"""Builds a variant again in a second folder, and compares the wheels."""

from __future__ import annotations

import sys
from dataclasses import replace

from relight.compiler import ninja, object_log
from relight.compiler.sampling import recompile_sample
from relight.inputs.source.edits import edits_of
from relight.pipeline.graph import Graph
from relight.pipeline.session import Session
from relight.release.reproduction import Reproduction, WheelVerdict, differing_inputs
from relight.release.second_folder import second_settings, share_downloads
from relight.system import files
from relight.system.errors import RelightError
from relight.wheels.provenance.comparison import compare_wheels
from relight.wheels.provenance.manifest import manifest_of
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage
from relight.workspace.layout import Layout
from relight.workspace.state import ReproducedSample

_SAMPLE_SIZE = 40


def reproduce(session: Session) -> tuple[Reproduction, Layout]:
    """Return the comparison, and the second folder."""
    first = session.build
    stages = [wheel_stage(project) for project in first.variant.projects]
    session.lock()
    _build(session, ["apply-patches"])
    _refuse_edits(first)
    _build(session, stages)

    again = session.with_settings(second_settings(first))
    second = again.build
    again.lock()
    session.display.say(f"Building again in {second.layout.root}", "bold")
    with session.display.working_on("share downloads"):
        share_downloads(first, second)
    _build(again, stages[:1])
    # The companions take minutes, so they can afford to do without the cache.
    afresh = again.with_settings(replace(again.settings, cache=None, remote_cache=None))
    _build(afresh, stages[1:])

    with session.display.working_on("compare"):
        wheels = [_verdict(first, second, project) for project in first.variant.projects]
    from_cache = _from_cache(second)
    result = Reproduction(
        wheels=wheels,
        objects=len(from_cache),
        cache_hits=sum(from_cache),
        sample=_sample(again) if any(from_cache) else {},
        differing_inputs=list(differing_inputs(manifest_of(first), manifest_of(second))),
    )
    return result, second.layout


def _build(session: Session, stages: list[str]) -> None:
    if stages and not Graph.build_through(session, stages):
        sys.exit(RelightError.exit_code)


def _refuse_edits(build: Build) -> None:
    for project in build.variant.projects:
        if edits_of(build, project).files:
            raise RelightError(
                f"{build.layout.source(project)} has edits that a second build would lack.",
                fix="Turn them into a patch with `doit refresh-patches`, or undo them.",
            )


def _verdict(first: Build, second: Build, project: str) -> WheelVerdict:
    ours, theirs = first.wheels()[project], second.wheels()[project]
    return WheelVerdict(ours.name, files.sha256(ours), compare_wheels(ours, theirs))


def _from_cache(build: Build) -> list[bool]:
    """Say for each object whether the cache gave it. The stamp knows only the last compile."""
    latest = object_log.came_from_the_cache(build.layout)
    objects = ninja.all_objects(build.layout) if "torch" in build.projects else ()
    return [latest.get(name, False) for name in objects]


def _sample(session: Session) -> dict[str, bool]:
    """Whether each sampled object comes out the same afresh. It holds until the next compile."""
    build = session.build
    record, compile_run = build.layout.state.reproduced_sample, build.stamps.run_of("compile")
    saved = record.read()
    if not saved or saved.compile != compile_run:
        with session.job("compile a sample afresh", build.layout.log("reproduce")) as job:
            saved = ReproducedSample(compile_run, dict(recompile_sample(build, job, _SAMPLE_SIZE)))
        record.write(saved)
    return saved.objects
