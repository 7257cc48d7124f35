"""Find out, before anything is downloaded, whether this machine can build the variant."""

from __future__ import annotations

import os
from dataclasses import asdict, replace

from relight.inputs.traits import identify_compilers
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.variant.secrets import shown_flags
from relight.workspace.build import Build
from relight.workspace.facts import HostFacts
from relight.workspace.stamps import Inputs
from relight.workspace.state import NamedGpu

_CHOOSE_THE_TOOLCHAIN = ("CC", "CXX", "DEVELOPER_DIR")
_CHOOSE_CUDA = ("CUDA_HOME", "CUDAHOSTCXX", "CUDNN_ROOT", "CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY")
_CUDA_KEYS = ("versions", "cudnn", "architectures", "fallback_architectures")


class Preflight(Stage):
    name = "preflight"
    doc = "Check that this machine can build the variant"

    def inputs(self, build: Build) -> Inputs:
        """Return what decides the flags. The checks also rerun whenever any stage is to run."""
        variant = build.variant
        flags = variant.flags_of("torch")
        names = [*_CHOOSE_THE_TOOLCHAIN, *(_CHOOSE_CUDA if variant.device == "cuda" else ())]
        chosen = {name: flags.get(name) or os.environ.get(name) for name in names}
        inputs = shown_flags({name: text for name, text in chosen.items() if text})
        inputs["device"] = variant.device
        if variant.cuda:
            inputs["cuda"] = files.digest({key: getattr(variant.cuda, key) for key in _CUDA_KEYS})
        if variant.device == "cuda" and (card := build.gpu.named):
            inputs["gpu"] = card
        if listed := build.toolchain_of(variant.toolchain):
            inputs["toolchain"] = ", ".join(listed.parts)
        if build.target.is_cross or variant.target.min_os:
            inputs["target"] = f"{build.target.name} {build.target.min_os}".strip()
        return inputs

    def stale_reasons(self, build: Build) -> list[str]:
        return [] if build.toolchain else changed_compilers(build)

    def run(self, build: Build, job: Job) -> Result:
        host = examined(build, job)
        if "gpu" in self.inputs(build):
            gpu = build.gpu
            build.layout.state.gpu.write(NamedGpu(gpu.named, list(gpu.architectures)))
        return Result(facts=asdict(host))


def examined(build: Build, job: Job, *, after_fetch: bool = False) -> HostFacts:
    """Run the checks, and identify the compilers if they are present yet."""
    from relight.preflight.examination import examine

    host = examine(build, job, after_fetch=after_fetch)
    if not host.compiler or (host.recipes and not after_fetch):  # It is still to be fetched.
        return host
    _, tools = identify_compilers(build, build.flags("torch", host.flags)) or ("", "")
    return replace(host, tools=tools)


def changed_compilers(build: Build) -> list[str]:
    """Say how the compilers have changed. If they are gone, the wheels are still current."""
    host = build.facts.host
    banner, tools = identify_compilers(build, build.flags("torch")) or (host.compiler, host.tools)
    if banner != host.compiler:
        return [f"the compiler changed: {host.compiler} → {banner}"]
    return ["a compiler's files changed, though not its version"] if tools != host.tools else []
