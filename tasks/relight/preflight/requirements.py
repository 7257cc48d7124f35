"""The versions that a variant asks for, known before anything is fetched or installed."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import Specifier
from packaging.utils import canonicalize_name

from relight.inputs.locks.pins import pins_for
from relight.system import versions
from relight.system.errors import UsageError
from relight.workspace.build import Build

_NEWEST = 9999


def build_requirements(build: Build) -> dict[str, str]:
    """Predict each build requirement's version: the locked one, or the newest allowed."""
    ceilings: dict[str, tuple[int, ...]] = {}
    for requirement in _requirements(build):
        if requirement.marker and not requirement.marker.evaluate({"python_version": build.python}):
            continue
        name = canonicalize_name(requirement.name)
        ceilings[name] = min(
            [ceilings.get(name, (_NEWEST,)), *map(_ceiling, requirement.specifier)]
        )
    return {name: ".".join(map(str, ceiling)) for name, ceiling in ceilings.items()}


def in_words(name: str, version: str) -> str:
    """Describe a predicted version for a message."""
    if version == str(_NEWEST):
        return f"the newest {name}"
    return f"{name} {version.replace(f'.{_NEWEST}', '.x')}"


def _requirements(build: Build) -> list[Requirement]:
    try:
        pins = pins_for(build)
    except UsageError:  # prepare-env reports a stale lock, which must not hide the host's problems.
        return _parse(build.variant.requires)
    asked = _parse(pins.build_requirements)
    names = {canonicalize_name(each.name) for each in asked}
    locked = _parse(pins.constraints.get("requires", ()))
    return [*asked, *(pin for pin in locked if pin.name in names)]


def _parse(lines: Iterable[str]) -> list[Requirement]:
    requirements = []
    for line in lines:
        with suppress(InvalidRequirement):  # pip says what is wrong with it.
            requirements.append(Requirement(line.partition(" --hash")[0]))
    return requirements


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
