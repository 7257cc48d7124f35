"""What a build takes from its variant's lock."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field, replace
from itertools import groupby

from relight.inputs.locks import lockfile
from relight.inputs.locks.lockfile import Lock
from relight.system import machine
from relight.system.errors import UsageError
from relight.variant.loading import VARIANTS
from relight.variant.schema import Variant
from relight.workspace.build import Build


@dataclass(frozen=True)
class Pins:
    build_requirements: tuple[str, ...]
    """Lines of a pip requirements file: with hashes and dependencies when they are locked."""
    runtime_requirements: tuple[str, ...]
    commits: dict[str, str]
    """The locked commit of each project for which the variant gives only a ref."""
    notice: str
    """What is not pinned, and how to pin it."""
    borrowed: dict[str, tuple[list[str], tuple[str, ...]]] = field(default_factory=dict)
    """By set, the wheels of a parent's lock, and the variant's other requirements."""
    sha256: dict[str, str] = field(default_factory=dict)
    """Of that lock's wheels."""

    @property
    def constraints(self) -> dict[str, tuple[str, ...]]:
        """By set, the borrowed versions that still hold. A run with nothing to do needs none."""
        return {key: _kept(wheels, asked) for key, (wheels, asked) in self.borrowed.items()}


def pins_for(build: Build) -> Pins:
    """Return the requirements and commits to build with, from the nearest lock that fits."""
    variant = build.variant
    command = lockfile.lock_command(variant)
    wanted = lockfile.on_a_cross_host(variant) if build.target.is_cross else variant
    notices = []
    lock = _own_lock(variant)
    if lock is None:
        lock, parent = _inherited_lock(variant)
        if lock is None:
            notice = f"{variant.name} has no lock, so a later build may differ. Run `{command}`."
            return Pins(wanted.requires, wanted.runtime_requires, {}, notice)
        notices.append(
            f"{variant.path.name} has no lock, and borrows that of {parent}, which it extends."
        )

    commits = {}
    for project, source in lockfile.refs_of(variant).items():
        if commit := lock.commit_of(project, source):
            commits[project] = commit
        else:
            notices.append(f"{project}'s {source['ref']} is not pinned to a commit.")

    platform = _platform(build)
    wheels = lock.pins.get(lockfile.target_name(platform, build.python))
    for_build, for_runtime, borrowed = wanted.requires, wanted.runtime_requires, {}
    if not wheels:
        notices.append(f"The lock does not cover Python {build.python} on {platform}.")
        command += f" python={build.python}"
    elif _asks_the_same(lock, variant):
        for_build, for_runtime = (
            _lines(wheels[key], lock) if getattr(wanted, key) else () for key in lockfile.SETS
        )
    else:
        borrowed = {key: (wheels[key], getattr(variant, key)) for key in lockfile.SETS}
        notices.append("The requirements that it adds or changes are not pinned.")
    notice = " ".join([*notices, f"A later build may differ. Run `{command}`."]) if notices else ""
    return Pins(for_build, for_runtime, commits, notice, borrowed, lock.sha256)


def _own_lock(variant: Variant) -> Lock | None:
    path = lockfile.lock_path(variant.path)
    fix = f"Run `{lockfile.lock_command(variant)}`."
    lock = lockfile.read_lock(path, fix)
    if lock and (reasons := lockfile.changes_since(_with_shipped_changes(lock, variant), variant)):
        raise UsageError(
            f"The lock {path} no longer fits {variant.name}.",
            cause="; ".join(reasons) + ".",
            fix=fix,
        )
    return lock


def _with_shipped_changes(lock: Lock, variant: Variant) -> Lock:
    """Make a user's lock fit if every requirement that it lacks comes from a shipped parent.

    An upgrade of relight must not make a user's lock unusable. Its versions are still kept.
    """
    parents = [lockfile.lock_path(path) for path in variant.ancestors]
    shipped = next((path for path in parents if path.parent == lockfile.LOCKS), None)
    wanted = lockfile.requirements_of(variant)
    if shipped is None or lock.asked == wanted or variant.path.parent == VARIANTS:
        return lock
    parent = lockfile.read_lock(shipped, fix="Install relight again.") or lock
    if all({*wanted[key]} <= {*lock.asked[key], *parent.asked[key]} for key in lockfile.SETS):
        return replace(lock, asked=wanted)
    return lock


def _inherited_lock(variant: Variant) -> tuple[Lock | None, str]:
    """Find the nearest ancestor's lock, preferring one with the same requirements."""
    nearest: tuple[Lock | None, str] = None, ""
    for ancestor in variant.ancestors:
        fix = f"Run `doit lock variant={shlex.quote(str(ancestor))}`."
        if lock := lockfile.read_lock(lockfile.lock_path(ancestor), fix):
            if _asks_the_same(lock, variant):
                return lock, ancestor.stem
            if nearest[0] is None and _suits_the_host(lock, variant):
                nearest = lock, ancestor.stem
    return nearest


def _asks_the_same(lock: Lock, variant: Variant) -> bool:
    return lock.asked == lockfile.requirements_of(variant) and _suits_the_host(lock, variant)


def _suits_the_host(lock: Lock, variant: Variant) -> bool:
    return lockfile.platforms_of(variant).items() <= lock.platforms.items()


def _kept(wheels: list[str], requirements: tuple[str, ...]) -> tuple[str, ...]:
    """Return a constraint for each locked version that no requirement rules out."""
    from packaging.requirements import InvalidRequirement, Requirement
    from packaging.utils import canonicalize_name, parse_wheel_filename

    versions = dict(parse_wheel_filename(wheel)[:2] for wheel in wheels)
    for text in requirements:
        try:
            wanted = Requirement(text)
        except InvalidRequirement:
            continue  # pip says what is wrong with it.
        name = canonicalize_name(wanted.name)
        if name in versions and (wanted.url or versions[name] not in wanted.specifier):
            del versions[name]
    return tuple(f"{name}=={version}" for name, version in sorted(versions.items()))


def _platform(build: Build) -> str:
    """Name the platform that installs the requirements. It need not be this machine's."""
    target = build.target
    return f"{machine.system()}-{machine.architecture()}" if target.is_cross else target.name


def _lines(wheels: list[str], lock: Lock) -> tuple[str, ...]:
    return tuple(
        " ".join([pin, *(f"--hash=sha256:{lock.sha256[wheel]}" for wheel in of_pin)])
        for pin, of_pin in groupby(sorted(wheels, key=_pin), key=_pin)
    )


def _pin(wheel: str) -> str:
    name, version, _ = wheel.split("-", 2)
    return f"{name.lower().replace('_', '-')}=={version}"
