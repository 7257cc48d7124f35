"""The versions that a variant asks for, known before anything is fetched or installed."""

from __future__ import annotations

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import Specifier
from packaging.utils import canonicalize_name

from relight.inputs.locks.pins import pins_for
from relight.system import versions
from relight.system.errors import UsageError
from relight.variant.schema import Project
from relight.workspace.build import Build

_NEWEST = 9999


def project_version(project: Project) -> str:
    """Empty when only the source can tell."""
    if archive := project.wheel or project.sdist:
        named = re.search(r"(?:==|-)(\d+(?:\.\d+)+)", archive.rpartition("/")[2])
    else:
        named = re.fullmatch(r"(?:v|release/)(\d+(?:\.\d+)+)(-rc\d+)?", project.ref or "")
    return project.version or (named[1] if named else "")


def build_requirements(build: Build) -> dict[str, str]:
    """The version that each will have: the locked one, or else the newest that it allows."""
    ceilings: dict[str, tuple[int, ...]] = {}
    for line in _lines(build):
        try:
            requirement = Requirement(line.partition(" --hash")[0])
        except InvalidRequirement:
            continue  # pip says what is wrong with it.
        if requirement.marker and not requirement.marker.evaluate({"python_version": build.python}):
            continue
        name = canonicalize_name(requirement.name)
        ceilings[name] = min(
            [ceilings.get(name, (_NEWEST,)), *map(_ceiling, requirement.specifier)]
        )
    return {name: ".".join(map(str, ceiling)) for name, ceiling in ceilings.items()}


def in_words(name: str, version: str) -> str:
    if version == str(_NEWEST):
        return f"the newest {name}"
    return f"{name} {version.replace(f'.{_NEWEST}', '.x')}"


def _lines(build: Build) -> tuple[str, ...]:
    try:
        pins = pins_for(build)
    except UsageError:  # prepare-env reports a stale lock, which must not hide the host's problems.
        return build.variant.requires
    names = {canonicalize_name(re.split(r"[^\w.-]", line)[0]) for line in pins.build_requirements}
    kept = [pin for pin in pins.constraints.get("requires", ()) if pin.partition("=")[0] in names]
    return (*pins.build_requirements, *kept)


def _ceiling(specifier: Specifier) -> tuple[int, ...]:
    numbers = versions.numbers(specifier.version)
    if specifier.operator == "~=":
        return (*numbers[:-1], _NEWEST)
    if specifier.operator in ("==", "===", "<="):
        return (*numbers, _NEWEST) if specifier.version.endswith("*") else numbers
    if specifier.operator == "<" and any(numbers):
        last = max(index for index, number in enumerate(numbers) if number)
        return (*numbers[:last], numbers[last] - 1, _NEWEST)
    return (_NEWEST,)
