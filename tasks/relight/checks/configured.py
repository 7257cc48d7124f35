"""The checks that need a configured tree."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from relight.checks.blas import check_dot_products
from relight.checks.effective import compare_with_request
from relight.checks.loading import check_libraries, check_openmp
from relight.checks.trial import Trials
from relight.compiler.cmake import is_on, log_lines, read_cache, read_links
from relight.compiler.ninja import all_objects
from relight.compiler.sampling import all_units
from relight.system.errors import Problem, RelightError, refuse
from relight.system.job import Job
from relight.variant.policy import policy
from relight.wheels.audit.inspection import refuse_unknown_features
from relight.wheels.audit.leaks import private_paths
from relight.wheels.repair.relinking import find_patchelf
from relight.workspace.build import Build
from relight.workspace.environment import build_environment


def check_configuration(build: Build, job: Job, summary: Mapping[str, str]) -> None:
    """Refuse a configuration that lacks a requested feature, or whose libraries would not work.

    The job's log must hold the output of the configure that printed `summary`.
    """
    if not summary:
        raise RelightError(
            "CMake printed no summary, so relight cannot tell which features are on.",
            fix="Check that torch's CMakeLists.txt still prints its summary, after the patches.",
        )
    build.layout.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=build.layout.scratch) as scratch:
        refuse(_problems(build, job, summary, Path(scratch)))
    job.log("Every requested feature is on, and the outside libraries load.")


def _problems(
    build: Build, job: Job, summary: Mapping[str, str], scratch: Path
) -> Iterator[Problem]:
    variant, layout, tree = build.variant, build.layout, build.layout.source("torch")
    cache, links = read_cache(layout.build), read_links(layout.build)
    yield from compare_with_request(variant, summary, cache, log_lines(job.log_path), tree)
    env = build_environment(build, "torch")
    trials = Trials(cache, env, layout.build, scratch, job, build.target)
    yield from check_libraries(links, trials, variant.openmp)
    if is_on(summary.get("USE_OPENMP", "")):
        yield from check_openmp(links, trials)
    yield from check_dot_products(tree, links, trials)


def check_launcher(build: Build) -> None:
    if len(all_units(build)) < len(all_objects(build.layout)) / 2:  # Assembly never takes it.
        raise RelightError(
            "CMake did not take relight's compiler launcher, so the wheel could not be repeated.",
            fix="Patch torch's setup.py to pass the environment's CMAKE_* variables to CMake.",
        )


def check_ahead(build: Build, job: Job) -> None:
    """Check what packing will need, and warn of private paths that torch would embed."""
    refuse_unknown_features(build.variant)
    if sys.platform == "linux":
        find_patchelf(build_environment(build, "torch").get("PATH", os.defpath))
    layout = build.layout
    for name in policy().embedded_settings:
        if (layout.build / name).is_file():
            found = private_paths(layout.build / name, layout.root, Path.home())
            if path := next((each.path for each in found), None):
                job.warn(
                    f"torch records its compiler and flags ({name}), and they name {path}. "
                    "While they do, the wheel cannot be reproduced in another place."
                )
