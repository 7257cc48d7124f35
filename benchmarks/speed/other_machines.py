"""Measures how much of a compile's CPU time `hosts=` takes off this machine."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from relight.compiler import object_log, sampling
from relight.compiler.environment import compile_environment
from relight.system import files
from relight.workspace import selection
from relight.workspace.build import Build
from subject import Subject, timed

SAMPLE = 16


def measure(subject: Subject) -> Iterator[str]:
    build, layout = subject.session.build, subject.session.build.layout
    if not build.settings.hosts:
        yield "Other machines: not measured without hosts=."
        return
    sample = sampling.choose([u for u in sampling.all_units(build) if not u.is_empty], SAMPLE)
    lock = selection.claim_folder(build)

    def compile_all(env: dict[str, str]) -> tuple[float, list[str]]:
        since = object_log.end(layout)
        twins = [layout.build / unit.twin(tuned=True) for unit in sample]
        for unit, twin in zip(sample, twins, strict=True):
            twin.parent.mkdir(parents=True, exist_ok=True)
            timed(unit.command(tuned=True), layout.build, env)
        rows = [row for row in object_log.rows(layout, since) if row["event"] == "object"]
        return sum(row["cpu"] for row in rows), list(map(files.sha256, twins))

    with (
        subject.session.job("sample", layout.log("benchmark")) as job,
        sampling.workbench(build, job, files.empty_folder(layout.scratch / "cache")) as env,
    ):
        alone, here = compile_all(env)
        cache = files.empty_folder(layout.scratch / "cache")
        with_hosts = Build(build.variant, replace(build.settings, cache=cache, remote_cache=None))
        helped, there = compile_all(compile_environment(with_hosts, job, "torch"))
    files.remove(layout.scratch)
    os.close(lock)
    same = sum(one == other for one, other in zip(here, there, strict=True))
    yield (
        f"Other machines: {helped:.1f} s here in place of {alone:.1f} s, {1 - helped / alone:.0%} "
        f"less. Same bytes: {same} of {len(sample)}."
    )
