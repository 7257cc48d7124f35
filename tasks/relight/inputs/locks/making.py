"""Making a variant's lock."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path

from relight.inputs.downloads import Offline, Unreachable
from relight.inputs.locks import lockfile
from relight.inputs.locks.lockfile import Lock, Sets
from relight.inputs.locks.resolver import Environment, Resolver
from relight.inputs.source.fetching import Remote
from relight.system.errors import UsageError
from relight.system.job import Job, Progress
from relight.variant.schema import Variant
from relight.workspace.build import Build

_NO_LOCK = Lock(asked={}, platforms={}, refs={}, pins={}, sha256={})


def make_lock(build: Build, job: Job, environ: Mapping[str, str]) -> Lock:
    """Resolve the variant's requirements and refs for every platform and Python.

    Versions that are already locked are kept where possible, since a new one may cost a compile.
    """
    variant = build.variant
    previous = _previous(build, job)
    refs = _refs(build, job, previous)
    asked, platforms = lockfile.requirements_of(variant), lockfile.platforms_of(variant)
    unchanged = (asked, platforms) == (previous.asked, previous.platforms)
    pins = dict(previous.pins) if unchanged else {}
    sha256 = dict(previous.sha256)

    pythons = dict.fromkeys(filter(None, (*lockfile.pythons_of(variant), build.settings.python)))
    every = {**platforms, **lockfile.cross_hosts_of(variant)}
    targets = [Environment(*platform, python) for platform in every.items() for python in pythons]
    with tempfile.TemporaryDirectory(prefix="relight-lock-") as folder:
        resolver = Resolver(job, Path(folder), environ, build.settings.offline)
        for done, target in enumerate(targets):
            name = lockfile.target_name(target.platform, target.python)
            if name not in pins:
                job.screen.progress(Progress(done, len(targets), "targets", detail=str(target)))
                wanted, keep = variant, previous.pins.get(name, {})
                if target.platform not in platforms:  # With the target's versions: NumPy's headers.
                    native = lockfile.target_name(next(iter(platforms)), target.python)
                    wanted, keep = lockfile.on_a_cross_host(variant), pins[native]
                pins[name] = _resolve(resolver, wanted, target, keep, sha256)

    used = {wheel for sets in pins.values() for wheels in sets.values() for wheel in wheels}
    hashes = {wheel: sha256[wheel] for wheel in sorted(used)}
    return Lock(asked, platforms, refs, dict(sorted(pins.items())), hashes)


def _previous(build: Build, job: Job) -> Lock:
    """Return the variant's own lock, or else that of its nearest ancestor."""
    for path in map(lockfile.lock_path, (build.variant.path, *build.variant.ancestors)):
        try:
            if lock := lockfile.read_lock(path, fix=""):
                return lock
        except lockfile.DamagedLock as error:
            job.warn(f"{error.what} Its versions are not kept.")
    return _NO_LOCK


def _resolve(
    resolver: Resolver,
    variant: Variant,
    target: Environment,
    previous: Sets,
    sha256: dict[str, str],
) -> Sets:
    """Resolve both sets of requirements for one target, adding their hashes to `sha256`."""
    sets: Sets = {}
    for key in lockfile.SETS:
        # What both sets need, NumPy above all, runs in the version that it was built against.
        keep = [*previous.get(key, []), *(wheel for wheels in sets.values() for wheel in wheels)]
        found = resolver.resolve(getattr(variant, key), target, keep)
        for wheel, digest in found.items():
            if sha256.setdefault(wheel, digest) != digest:
                raise UsageError(
                    f"{wheel} is no longer the file that was locked.",
                    cause=f"Its SHA-256 was {sha256[wheel]}, and is now {digest}.",
                    fix="Check where pip gets it. To accept it, delete the lock and lock again.",
                )
        sets[key] = sorted(found)
    return sets


def _refs(build: Build, job: Job, previous: Lock) -> dict[str, dict[str, str]]:
    refs = {}
    for project, source in lockfile.refs_of(build.variant).items():
        url, ref = build.variant.projects[project].url, source["ref"]
        before = previous.commit_of(project, source) or ""
        try:
            _, commit = Remote(url, build.settings, job, retry=False).resolve(ref, UsageError)
        except (Unreachable, Offline) as error:
            commit = before
            outcome = f"stays at {before[:12]}" if before else "is left unresolved"
            job.warn(f"{project}'s {ref} {outcome}: {error.what}")
        if before and commit != before:
            job.note(f"{project}'s {ref} moved: {before[:12]} → {commit[:12]}")
        refs[project] = {**source, "commit": commit}
    return refs
