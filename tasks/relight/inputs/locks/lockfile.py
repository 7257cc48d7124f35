"""The lock file, and whether it fits a variant. Read on every build, so it imports little."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path

from relight.system import files
from relight.system.errors import UsageError
from relight.system.paths import CONFIG
from relight.system.text import redact
from relight.variant.loading import VARIANTS
from relight.variant.merging import split_requirement
from relight.variant.schema import Variant
from relight.variant.toolchain import supplied_projects

LOCKS = CONFIG / "locks"
SETS = ("requires", "runtime_requires")
_ANY_PYTHON = ("3.10", "3.11", "3.12", "3.13", "3.14")
_OLDEST_MACOS = {"x86_64": "10.13", "arm64": "11.0"}
_OLDEST_GLIBC = "2.28"
_WHEEL_NAME = re.compile(r"\w[\w.]*-[\w.!+]+(-[\w.]+){3,4}\.whl")

Sets = dict[str, list[str]]
"""Requirements or the names of wheels, under each key of SETS."""


class DamagedLock(UsageError):
    pass


@dataclass(frozen=True)
class Lock:
    asked: Sets
    """The variant's requirements when it was locked."""
    platforms: dict[str, str]
    """The oldest macOS or glibc that was resolved for, by platform."""
    refs: dict[str, dict[str, str]]
    """The url, ref and commit of each project with only a ref. An unresolved commit is empty."""
    pins: dict[str, Sets]
    """The wheels that pip may choose from, by target, such as macos-x86_64-py3.10."""
    sha256: dict[str, str]

    def write(self, path: Path) -> None:
        files.write_json(path, asdict(self))

    def commit_of(self, project: str, source: dict[str, str]) -> str | None:
        """Return the locked commit; None if this URL and ref of the project are not locked."""
        locked = self.refs.get(project, {})
        return locked["commit"] if source.items() <= locked.items() else None


def lock_path(variant_file: Path) -> Path:
    if variant_file.parent == VARIANTS:
        return LOCKS / f"{variant_file.stem}.json"
    return variant_file.with_suffix(".lock.json")


def lock_command(variant: Variant) -> str:
    shipped = variant.path.parent == VARIANTS
    return f"doit lock variant={variant.name if shipped else shlex.quote(str(variant.path))}"


def read_lock(path: Path, fix: str) -> Lock | None:
    """Read a lock, or return None if there is none. `fix` is the advice for a damaged one."""
    if not path.exists():
        return None
    try:
        lock = Lock(**(files.read_json(path) or {}))
        if _is_sound(lock):
            return lock
    except (TypeError, KeyError, AttributeError):
        pass
    raise DamagedLock(f"The lock {path} is damaged.", fix=fix)


def _is_sound(lock: Lock) -> bool:
    """Check the form of every name and hash, because they are passed to pip and git."""
    return (
        all(isinstance(text, str) for key in SETS for text in lock.asked[key])
        and all(isinstance(oldest, str) for oldest in lock.platforms.values())
        and all(re.fullmatch("([0-9a-f]{40})?", ref["commit"]) for ref in lock.refs.values())
        and all(_WHEEL_NAME.fullmatch(name) for name in lock.sha256)
        and all(re.fullmatch("[0-9a-f]{64}", digest) for digest in lock.sha256.values())
        and all(n in lock.sha256 for sets in lock.pins.values() for key in SETS for n in sets[key])
    )


def target_name(platform: str, python: str) -> str:
    return f"{platform}-py{python}"


def requirements_of(variant: Variant) -> Sets:
    """Return the variant's requirements, ignoring order, case, spaces and repeats."""
    return {
        key: sorted({redact("".join(text.lower().split())) for text in getattr(variant, key)})
        for key in SETS
    }


def platforms_of(variant: Variant) -> dict[str, str]:
    """Return each platform that the wheels run on, with its oldest macOS or glibc."""
    host, target = variant.host, variant.target
    return _platforms(target.os or host.os, target.arch or host.arch, host.min_os)


def cross_hosts_of(variant: Variant) -> dict[str, str]:
    """Return the other platforms that can build the variant. A lock need not cover them."""
    host, own = variant.host, platforms_of(variant)
    every = _platforms(host.os, host.arch, host.min_os)
    return {platform: oldest for platform, oldest in every.items() if platform not in own}


def _platforms(system: str | None, arch: str | None, min_os: str | None) -> dict[str, str]:
    return {
        f"{name}-{processor}": (
            _OLDEST_GLIBC if name == "linux" else min_os or _OLDEST_MACOS[processor]
        )
        for name in ([system] if system else ["linux", "macos"])
        for processor in ([arch] if arch else ["x86_64", "arm64"])
    }


def on_a_cross_host(variant: Variant) -> Variant:
    """Keep only the requirements that a cross build installs: its tools."""
    supplied = supplied_projects(variant)
    tools = (text for text in variant.requires if split_requirement(text)[0] not in supplied)
    return variant.model_copy(update={"requires": tuple(tools), "runtime_requires": ()})


def pythons_of(variant: Variant) -> tuple[str, ...]:
    """Return the Pythons to lock for: those that the variant names, or else all."""
    named = dict.fromkeys(filter(None, (variant.python, *variant.pythons)))
    return tuple(named) or _ANY_PYTHON


def refs_of(variant: Variant) -> dict[str, dict[str, str]]:
    """Return the URL and ref of each project that has no commit, which the lock must pin."""
    return {
        name: {"url": _portable(project.url, variant.path.parent), "ref": project.ref}
        for name, project in variant.projects.items()
        if project.ref and not project.commit and not project.url.startswith("assembled:")
    }


def _portable(url: str, folder: Path) -> str:
    return os.path.relpath(url, folder) if url.startswith("/") else redact(url)


def changes_since(lock: Lock, variant: Variant) -> list[str]:
    """List each way in which the variant has changed since it was locked."""
    reasons = []
    for key, wanted in requirements_of(variant).items():
        locked = lock.asked[key]
        reasons += [f"{key} gained {text}" for text in wanted if text not in locked]
        reasons += [f"{key} lost {text}" for text in locked if text not in wanted]
    for platform, oldest in platforms_of(variant).items():
        if lock.platforms.get(platform) != oldest:
            reasons.append(f"the host {platform} from {oldest} is not locked")
            continue
        reasons += [
            f"Python {python} is not locked"
            for python in pythons_of(variant)
            if target_name(platform, python) not in lock.pins
        ]
    reasons += [
        f"{project}'s {source['ref']} at {source['url']} is not locked"
        for project, source in refs_of(variant).items()
        if lock.commit_of(project, source) is None
    ]
    return list(dict.fromkeys(reasons))
