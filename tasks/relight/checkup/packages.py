"""Compare torch with its companions, its requirements and the packages that require it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion

from relight.checkup.distributions import InstalledPackage
from relight.checkup.facts import EnvironmentFacts
from relight.checkup.mismatch import Mismatch
from relight.system import versions
from relight.system.text import some_of
from relight.variant.compatibility import compatibility
from relight.variant.schema import COMPANIONS, PROJECTS

_LOAD_FAILURES = ("", "companion-mismatch", "extension-mismatch", "built-for-another-cuda")
"""The kinds of import error that a mismatched companion can explain."""
_OFFICIAL_BUILD = re.compile(r"cpu|cu\d+|rocm[\d.]+|xpu")


def check(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    if "torch" not in facts.python.origins:
        return
    yield from _second_copies(facts)
    for name in COMPANIONS:
        if name in facts.python.origins:
            yield from _companion(facts, name)
    yield from _dependants(facts)
    required, unmet = _requirements(facts)
    yield from _unmet(facts, unmet)
    for package in required:
        if package.name in PROJECTS or _is_nvidia(package.name):
            yield from _lost_libraries(facts, package)
    yield from _overwritten_libraries(facts, required)


def _second_copies(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    for name, origin in facts.python.origins.items():
        copies = [each for each in facts.packages if each.name == name]
        used = Path(origin).resolve().parents[1]
        # An editable install has no libraries of its own, and is imported from elsewhere.
        hidden = [each for each in copies if each.folder != used and each.libraries]
        if hidden:
            what = (
                f"{name} is imported from {origin}, which hides {hidden[0]} in {hidden[0].folder}."
            )
            fix = "Remove the copy that you do not want, or take its folder off PYTHONPATH."
            yield Mismatch("second-copy", what, fix, is_problem=False)
        elif len(copies) > 1 and copies[0].folder == copies[1].folder:
            what = f"{copies[0]} and {copies[1]} are installed over each other."
            fix = f"Run {facts.pip('uninstall', name)} until none is left, then install one."
            yield Mismatch("second-copy", what, fix, is_problem=facts.fails(name))


def _companion(facts: EnvironmentFacts, name: str) -> Iterator[Mismatch]:
    torch, own = facts.version_of("torch"), facts.version_of(name)
    package, release = facts.package(name), compatibility().release_of(torch)
    series = getattr(release, name, None)
    pin = _torch_requirement(facts, package) if package else None
    error = facts.python.errors.get(name)
    lacks_only_kernels = False
    if pin and not _accepts(pin, torch):
        what = f"{name} {own} requires {pin}, but torch is {torch}."
    elif not pin and series and own and not versions.is_of(own, series):
        what = f"torch {torch} goes with {name} {series}, but {name} is {own}."
    elif (cuda := _cuda_major(own)) and cuda != facts.torch_cuda.partition(".")[0]:
        built = f"with CUDA {facts.torch_cuda}" if facts.torch_cuda else "without CUDA"
        what = f"{name} {own} was built with CUDA {cuda}, but torch {torch} was built {built}."
    elif own.endswith("+cpu") and facts.torch_cuda:
        what = f"{name} {own} has no CUDA kernels, though torch {torch} has."
        lacks_only_kernels = True
    else:
        return
    build = torch.partition("+")[2]
    if release and not series:
        fix = f"No {name} goes with this torch: uninstall it, or use an older torch."
    elif build and not _OFFICIAL_BUILD.fullmatch(build):
        fix = f"Build {name} against this torch. For relight's wheels, `doit install` has the set."
    else:
        # With torch pinned, the installer picks the companion's patch release that goes with it.
        wanted = [f"{name}=={series}.*" if series else name, f"torch=={torch.partition('+')[0]}"]
        install = facts.pip("install", *wanted, backend=build)
        fix = f"Run {facts.pip('uninstall', name)}, and then {install}."
    if error and error.kind in _LOAD_FAILURES and not lacks_only_kernels:
        yield Mismatch(error.kind, what, fix)
    else:
        is_refused = bool(pin and not _accepts(pin, torch))
        yield Mismatch("companion-mismatch", what, fix, is_problem=is_refused)


def _cuda_major(version: str) -> str:
    """Return 12 for 2.9.0+cu128, and "" where the version names no CUDA."""
    found = re.search(r"\+cu(\d+)\d$", version)
    return found[1] if found else ""


def _dependants(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    torch = facts.version_of("torch")
    for package in facts.packages:
        pin = None if package.name in PROJECTS else _torch_requirement(facts, package)
        if pin and not _accepts(pin, torch):
            what = f"{package} requires {pin}, but torch is {torch}."
            fix = f"Install a version of {package.name} for this torch, or build it against it."
            yield Mismatch("extension-mismatch", what, fix)


def _torch_requirement(facts: EnvironmentFacts, package: InstalledPackage) -> Requirement | None:
    found = package.requirements(facts.markers, named="torch")
    return next((each for each in found if each.name.lower() == "torch" and each.specifier), None)


def _accepts(requirement: Requirement, version: str) -> bool:
    try:
        return requirement.specifier.contains(version, prereleases=True)
    except InvalidVersion:
        return True


def _requirements(facts: EnvironmentFacts) -> tuple[list[InstalledPackage], list[Requirement]]:
    """Return torch, its companions and all that they require; and the unmet requirements."""
    waiting = [Requirement(name) for name in PROJECTS if facts.package(name)]
    required: dict[str, InstalledPackage] = {}
    unmet, seen = [], set(waiting)
    while waiting:
        requirement = waiting.pop(0)
        package = facts.package(canonicalize_name(requirement.name))
        if package is None or not _accepts(requirement, package.version):
            unmet.append(requirement)
            continue
        required[package.name] = package
        for each in package.requirements(facts.markers, sorted(requirement.extras)):
            each.marker = None
            if each not in seen and canonicalize_name(each.name) not in PROJECTS:
                seen.add(each)
                waiting.append(each)
    return list(required.values()), unmet


def _unmet(facts: EnvironmentFacts, unmet: list[Requirement]) -> Iterator[Mismatch]:
    """Only a problem if an import fails: conda and Debian meet requirements in their own ways."""
    if not unmet:
        return
    found = [facts.package(canonicalize_name(each.name)) for each in unmet]
    listed = ", ".join(
        f"{each} ({f'{package.version} is' if package else 'not'} installed)"
        for each, package in zip(unmet, found, strict=True)
    )
    nvidia = [package for each, package in zip(unmet, found, strict=True) if _is_nvidia(each.name)]
    kind = "nvidia-library-mismatch" if any(nvidia) else "nvidia-package-missing"
    yield Mismatch(
        _kind_of_load_failure(facts, kind) if nvidia else "requirement-unmet",
        f"torch and its companions require {listed}.",
        f"Run {facts.pip('install', *map(str, unmet))}.",
        is_problem=bool(facts.python.errors) or any(nvidia),
    )


def _lost_libraries(facts: EnvironmentFacts, package: InstalledPackage) -> Iterator[Mismatch]:
    """Uninstalling one of two packages that share a file removes it for both."""
    if lost := [file.name for file in package.libraries if not file.exists()]:
        yield Mismatch(
            _kind_of_load_failure(facts, "libraries-lost"),
            f"{package} has lost its {some_of(lost)}.",
            f"Run {_reinstall(facts, package)}.",
            # People delete the libraries that they do not use, to make an image smaller.
            is_problem=bool(facts.python.errors) or _is_nvidia(package.name),
        )


def _overwritten_libraries(
    facts: EnvironmentFacts, required: list[InstalledPackage]
) -> Iterator[Mismatch]:
    """NVIDIA's packages for different CUDA versions install some files under the same names."""
    nvidia = [each for each in facts.packages if _is_nvidia(each.name)]
    unneeded = [each for each in nvidia if each.name not in {r.name for r in required}]
    clashes = [
        (own, other, file)
        for own in nvidia
        if own in required
        for other in unneeded
        for file in sorted(own.libraries.keys() & other.libraries.keys())
        if file.exists()
    ]
    lost = [
        (own, other, file)
        for own, other, file in clashes
        if other.libraries[file] == file.stat().st_size != own.libraries[file]
    ]
    if not clashes:
        return
    own, other, file = (lost or clashes)[0]
    if lost:
        what = f"{other} has overwritten {file.name} of {own}, which torch requires."
    else:
        what = f"{other} and {own} both install {file.name}. For now torch has its own version."
    remove = facts.pip("uninstall", *sorted({other.name for _, other, _ in clashes}))
    restore = _reinstall(facts, *{own.name: own for own, _, _ in clashes}.values())
    kind = _kind_of_load_failure(facts, "nvidia-library-mismatch") if lost else "shared-files"
    yield Mismatch(kind, what, f"Run {remove}, and then {restore}.", is_problem=bool(lost))


def _reinstall(facts: EnvironmentFacts, *packages: InstalledPackage) -> str:
    if packages[0].name in PROJECTS:  # Which index or build it came from is not recorded.
        return f"the command that installed {packages[0].name} again, with --force-reinstall"
    pins = (f"{each.name}=={each.version}" for each in packages)
    return facts.pip("install", "--force-reinstall", "--no-deps", *pins)


def _is_nvidia(name: str) -> bool:
    return name.lower().startswith(("nvidia", "cuda-toolkit"))


def _kind_of_load_failure(facts: EnvironmentFacts, default: str) -> str:
    """Return the kind of torch's import error if that is about NVIDIA's libraries."""
    error = facts.python.errors.get("torch")
    return error.kind if error and re.search("nvidia|nccl", error.kind) else default
