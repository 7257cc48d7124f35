"""Fetch the tools that this machine lacks, then check the machine again with them in place."""

from __future__ import annotations

from dataclasses import asdict, replace

from relight.inputs import toolchain
from relight.stages.base import Result, Stage
from relight.stages.preflight import changed_compilers, examined
from relight.system import files
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs


class FetchToolchain(Stage):
    name = "toolchain"
    doc = "Fetch the compiler, sysroot or toolkit that the variant needs, and try it"
    if_it_does_not_apply = (
        "It lists no `toolchain` for this machine, and preflight has chosen none."
    )

    def applies(self, build: Build) -> bool:
        return bool(build.toolchain)

    def inputs(self, build: Build) -> Inputs:
        preflight = build.stamps.read("preflight")
        return {
            "the toolchain": files.digest([build.toolchain.digest, build.toolchain.under({})]),
            "this machine": files.digest(preflight and [preflight.inputs, preflight.facts]),
            "the folder": str(build.layout.root),
        }

    def stale_reasons(self, build: Build) -> list[str]:
        return (
            changed_compilers(build) if toolchain.is_intact(build) else ["toolchain/ was altered"]
        )

    def run(self, build: Build, job: Job) -> Result:
        toolchain.install(build, job)
        host = examined(build, job, after_fetch=True)
        return Result(facts=asdict(replace(host, fetched=build.toolchain.digest)))

    def clean(self, build: Build, job: Job) -> None:
        toolchain.remove(build, job)
