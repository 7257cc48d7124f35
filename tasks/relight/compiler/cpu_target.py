"""Chooses the level of CPU that a build is for."""

from __future__ import annotations

import os

from relight.compiler.tuning import tuning_of
from relight.hardware import cpu
from relight.workspace.build import Build

_NATIVE = "native"
_CHECKS_PER_LEVEL = 3
"""Upstream's FindAVX.cmake tries each level with three sets of flags."""


def cpu_target(build: Build) -> str:
    """Return what cpu= says or last said, or what the compile began with, or else the default."""
    if not _has_levels(build):
        return cpu.ALL
    named, record = build.settings.cpu, build.began_with
    if named:
        return (cpu.this_machine() or cpu.ALL) if named == _NATIVE else named
    has_begun = build.layout.state.kept_config.is_dir()
    return record.cpu if record.cpu and (record.cpu_was_named or has_begun) else _default(build)


def warnings(build: Build) -> list[str]:
    """Say when the build is not for the CPU that the command line suggests."""
    if build.settings.cpu not in (None, cpu.ALL) and not _has_levels(build):
        return ["cpu= has no effect: this build's tuning and processor leave no level out."]
    is_chosen = build.settings.cpu or build.began_with.cpu_was_named
    if not is_chosen and build.gpu.named and (target := cpu_target(build)) != cpu.ALL:
        return [
            f"This folder's compile began for cpu={target}, and stays so. If the card's machine "
            "has another level of CPU, name it with cpu=, which costs a whole compile."
        ]
    return []


def cmake_lines(build: Build) -> str:
    """Tell upstream's CMake that the compiler lacks the levels that the target leaves out."""
    return "".join(
        f'set(CXX_HAS_{level}_{number} "" CACHE INTERNAL "Left out by cpu=")\n'
        for level in tuning_of(build.variant).for_cpu(cpu_target(build)).omit
        for number in range(1, _CHECKS_PER_LEVEL + 1)
    )


def _has_levels(build: Build) -> bool:
    variant = build.variant
    is_compiled = "torch" in build.projects and build.target.arch == "x86_64"
    return is_compiled and variant.tuning and bool(tuning_of(variant).cpus)


def _default(build: Build) -> str:
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    is_for_another_machine = build.target.is_cross or build.gpu.named or in_ci
    return cpu.ALL if is_for_another_machine else cpu.this_machine() or cpu.ALL
