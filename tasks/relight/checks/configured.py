"""The checks that need a configured tree."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from relight.checks.blas import check_dot_products
from relight.checks.codecs import check_codecs
from relight.checks.config import checks_config
from relight.checks.effective import compare_with_request
from relight.checks.imports import check_imports
from relight.checks.linking import check_links, check_openmp
from relight.checks.trial import Trials, excerpt
from relight.compiler.cmake import is_on, log_lines, read_cache, read_links
from relight.system.errors import Problem, RelightError, refuse
from relight.system.job import Job
from relight.variant.policy import policy
from relight.wheels.audit.inspection import refuse_unknown_features
from relight.wheels.audit.leaks import private_paths
from relight.wheels.repair.relinking import find_patchelf
from relight.workspace.build import Build
from relight.workspace.environment import build_environment


def check_configuration(build: Build, job: Job, summary: Mapping[str, str]) -> None:
    """The output of the configure that gave `summary` must be in the job's log."""
    if not summary:
        raise RelightError(
            "CMake printed no summary, so there is no telling which features are on.",
            fix="Check that torch's CMakeLists.txt still prints its summary, after the patches.",
        )
    build.layout.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=build.layout.scratch) as scratch:
        refuse(_problems(build, job, summary, Path(scratch)))
    job.log("Every requested feature is on, and every planned link works.")


def _problems(
    build: Build, job: Job, summary: Mapping[str, str], scratch: Path
) -> Iterator[Problem]:
    variant, layout = build.variant, build.layout
    trees = {name: layout.source(name) for name in variant.projects}
    cache, links = read_cache(layout.build), read_links(layout.build)
    trials = {
        name: Trials(
            cache, build_environment(build, name), layout.build, scratch, job, build.target
        )
        for name in trees
    }
    torch = trials["torch"]
    yield from compare_with_request(
        variant, summary, cache, log_lines(job.log_path), trees["torch"]
    )
    yield from check_links(links, torch, variant.openmp)
    if is_on(summary.get("USE_OPENMP", "")):
        yield from check_openmp(links, torch)
    yield from check_dot_products(trees["torch"], links, torch)
    yield from _check_headers(trees["torch"], torch)
    yield from check_imports(layout.python, trees, torch.env)
    for name, project in variant.projects.items():
        yield from check_codecs(name, project.expect, trials[name])


def _check_headers(tree: Path, trials: Trials) -> Iterator[Problem]:
    for header in checks_config().headers:
        if (tree / header.file).is_file():
            standard = trials.cache.get("CMAKE_CXX_STANDARD", "17")
            options = [f"-std=c++{standard}", f"-I{tree}", f"-I{trials.cwd}"]
            result, _ = trials.compile(f"#include <{header.file}>\n", options)
            if not result.ok:
                what = f"This compiler rejects {header.file}."
                yield Problem(what, cause=excerpt(result.output), fix=header.fix)


def check_ahead(build: Build, job: Job) -> None:
    """Call once torch is configured."""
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
