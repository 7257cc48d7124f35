"""Turns the wheel that a project's build made into one that runs on other machines."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from packaging.requirements import Requirement

from relight.hardware.gpu import ARCHITECTURES
from relight.inputs.nvidia_wheels import NvidiaWheels, add_to_wheelhouse
from relight.system import files
from relight.system.errors import Problem, RelightError, refuse
from relight.system.job import Job
from relight.wheels.audit.host_files import check_host_files
from relight.wheels.audit.inspection import inspect, missing_features, refuse_unknown_features
from relight.wheels.audit.leaks import hide_leaks
from relight.wheels.audit.load_check import check_loading
from relight.wheels.binary.gpu_code import gpu_code, missing_kernels, shortfalls
from relight.wheels.binary.platform_tag import MANYLINUX_FLAG
from relight.wheels.provenance.privacy import mask_secrets
from relight.wheels.provenance.sbom import SBOM, licences, make_sbom, system_packages
from relight.wheels.repair.bundling import bundle, libraries_of, ship_headers, vendor_libraries
from relight.wheels.repair.relinking import sign
from relight.wheels.repair.scrubbing import scrub
from relight.wheels.repair.search import LibrarySearch
from relight.wheels.repair.tagging import set_platform_tag
from relight.wheels.tree import WheelTree
from relight.workspace.build import Build
from relight.workspace.environment import build_environment

_NUMPY_1 = b"Requires-Dist: numpy<2"


def finish_wheel(build: Build, job: Job, project: str, raw_wheel: Path) -> tuple[Path, list[Path]]:
    """Return the finished wheel, in the scratch folder, and the libraries bundled in it."""
    refuse_unknown_features(build.variant)
    layout = build.layout
    from_torch = [] if project == "torch" else libraries_of(_torch_wheel(build))
    timestamp = build.timestamp(project)
    tree = WheelTree.unpack(raw_wheel, layout.scratch / "unpacked")
    tree.add_local_version(build.variant.local_version)
    tree.tag_for(build.python)
    environment = build_environment(build, project)
    if manylinux := environment.get(MANYLINUX_FLAG):
        set_platform_tag(tree, manylinux)
    search = LibrarySearch(layout, environment, tree.target)

    nvidia = NvidiaWheels.of(build)
    bundled = bundle(tree, from_torch, search, job, nvidia)
    if nvidia:
        required = nvidia.requirements(vendor_libraries(tree), of_companion=project != "torch")
        add_to_wheelhouse(build, job, required)
        for requirement in required:
            _add_metadata(tree, f"Requires-Dist: {requirement}".encode())
    if bundled:
        job.note(f"Bundled {', '.join(original.name for original in bundled.values())}.")
    if project == "torch" and (headers := ship_headers(tree, layout)):
        job.log(f"Added to include/: {', '.join(headers)}")
    for name in scrub(tree, layout, project, bundled):
        job.log(f"Took the build folder out of {name}")
    if _was_built_against_numpy_1(build):
        _add_metadata(tree, _NUMPY_1)
    if project != "torch":
        _declare_requirements(tree, build.variant.projects[project].runtime_requires)
    _add_provenance(build, project, tree, timestamp, bundled)

    own = {name: tree.folder / name for name in tree.binaries() if name not in bundled}
    problems = [
        *inspect(tree, from_torch, layout.root),
        *missing_features(build.variant.projects[project].expect, list(own.values())),
        *_inspect_kernels(build, job, project, own),
        *(check_host_files(build, project, bundled.values()) if manylinux else ()),
    ]
    refuse(problems, f"were found in {raw_wheel.name}")
    _hide_leaks(build, job, project, tree, search)
    check_loading(tree, _torch_wheel(build) if from_torch else None, layout, job)
    finished = layout.scratch / "finished" / tree.file_name
    tree.pack(finished, timestamp, on_file=job.stop_if_due)
    files.remove(tree.folder)
    return finished, list(bundled.values())


def _torch_wheel(build: Build) -> Path:
    wheel = build.wheels().get("torch")
    if wheel is None or not wheel.is_file():
        raise RelightError("torch's wheel is missing.", fix="Run `doit bdist_wheel`.")
    return wheel


def _inspect_kernels(
    build: Build, job: Job, project: str, binaries: Mapping[str, Path]
) -> list[Problem]:
    if build.variant.device != "cuda":
        return []
    listed = build.flags(project).get(ARCHITECTURES, "")
    found = {name: code for name, path in binaries.items() if (code := gpu_code(path))}
    if project == "torch" and not found:
        return [Problem("It has no CUDA kernels.", "Check that a patch has not left them out.")]
    for name, code in found.items():
        job.note(f"{name} has {code}.")
    problems = list(missing_kernels(found, listed))
    for text in () if problems else shortfalls(found, listed):
        job.warn(text)
    return problems


def _was_built_against_numpy_1(build: Build) -> bool:
    packages = build.facts.environment.packages
    is_wanted = build.variant.flags_of("torch").get("USE_NUMPY") != "0"
    return is_wanted and str(packages.get("numpy")).startswith("1.")


def _declare_requirements(tree: WheelTree, requirements: Iterable[str]) -> None:
    """Add a companion's own `runtime_requires` to its wheel, so that any installer brings them."""
    for requirement in map(Requirement, requirements):
        if not requirement.url:  # A URL may hold a secret, or a path of this machine.
            _add_metadata(tree, f"Requires-Dist: {requirement}".encode())


def _add_metadata(tree: WheelTree, line: bytes) -> None:
    path = tree.folder / tree.dist_info / "METADATA"
    head, _, description = path.read_bytes().partition(b"\n\n")
    if line not in head.splitlines():
        path.write_bytes(head.rstrip(b"\n") + b"\n" + line + b"\n\n" + description)


def _add_provenance(
    build: Build, project: str, tree: WheelTree, timestamp: int, bundled: Mapping[str, Path]
) -> None:
    packages = system_packages(bundled, build.layout)
    for name, text in licences(packages.values(), build.layout):
        tree.add(f"{tree.dist_info}/licenses/bundled/{name}", text)
    sbom = make_sbom(build, project, tree.distribution, tree.version, timestamp, bundled, packages)
    path = tree.folder / tree.dist_info / SBOM
    files.write(path, json.dumps(sbom, indent=1) + "\n")


def _hide_leaks(
    build: Build, job: Job, project: str, tree: WheelTree, search: LibrarySearch
) -> None:
    compiler = shutil.which(search.compiler[-1], path=search.environment["PATH"])
    changed = hide_leaks(
        tree,
        build_folder=build.layout.root,
        home=Path.home(),
        source=build.layout.source(project),
        toolchain=[*search.vendor_roots, *([Path(compiler)] if compiler else [])],
        warn=job.warn,
    )
    changed += mask_secrets(tree, build.flags(project))
    for path in (tree.folder / name for name in changed):
        if tree.target.system == "macos" and tree.target.read(path):
            sign(path, job)
