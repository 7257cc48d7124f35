"""Which build a command is about, and who owns its artifact folder."""

from __future__ import annotations

import os
import re
import time
from dataclasses import replace
from pathlib import Path

from relight.system import files, locking
from relight.system.errors import RelightError, UsageError
from relight.system.job import Screen
from relight.variant.loading import VARIANTS, load_variant, variant_files
from relight.variant.settings import Settings, names_a_file
from relight.workspace.build import Build
from relight.workspace.layout import Layout
from relight.workspace.stamps import Stamps

_LAST_BUILT = "last-built.json"
_SECONDS_TO_STOP = 15


class NoVariantNamed(UsageError):
    """Recommends a variant, since guessing one would start a build of hours."""

    def __init__(self, settings: Settings) -> None:
        from relight.hardware.advice import recommendation

        super().__init__(
            f"No variant was named, and none has been built here.\n{recommendation(settings.gpu)}",
            fix="Choose one with variant=NAME. `doit variants` lists them.",
        )


def choose_build(settings: Settings, screen: Screen) -> Build:
    """Return the build that the settings name, or else the last one built."""
    return with_kept_config(_as_first_spelled(_asked_for(settings, screen)))


def with_kept_config(build: Build) -> Build:
    """Read the variant again with the shipped config that its folder began with, if it has any."""
    kept = build.layout.state.kept_config
    return Build(load_variant(build.variant.path, kept), build.settings) if kept.is_dir() else build


def _asked_for(settings: Settings, screen: Screen) -> Build:
    if settings.variant:
        return Build(load_variant(_known_here(settings.variant, settings.artifacts)), settings)
    last = files.read_json(settings.artifacts / _LAST_BUILT) or {}
    if isinstance(last.get("variant"), str):
        settings = replace(settings, python=settings.python or last.get("python"))
        build = Build(load_variant(_located(last["variant"], settings.artifacts)), settings)
        screen.note(f"Using {build.name}, the variant last built here.")
        return build
    raise NoVariantNamed(settings)


def _as_first_spelled(build: Build) -> Build:
    """Use the letter case that the folder was built under: another case is not a move."""
    variant, settings = build.variant, build.settings
    owner = _owner_of(build)
    if owner and owner.name != variant.path.name and _is_same(owner, variant.path):
        variant = load_variant(owner)
    first = _built_in(build.layout)
    # A link that was left in the old place is a move all the same: compilers see through it.
    if _is_same(first, build.layout.root) and os.path.realpath(first) == str(first):
        settings = replace(settings, artifacts=first.parent)
    respelled = Build(variant, settings)
    return respelled if _is_same(respelled.layout.root, build.layout.root) else build


def settings_of(layout: Layout, settings: Settings) -> Settings | None:
    """Return settings that name the build in this folder, or None if its variant file is gone."""
    artifacts = layout.root.parent
    owner = files.read_json(layout.owner) or {}
    located = _located(str(owner.get("variant")), artifacts)
    if not (os.path.isfile(located) or located in variant_files()):
        return None
    suffix = re.search(r"-py(3\.\d+)$", layout.root.name)
    return replace(settings, artifacts=artifacts, variant=located, python=suffix and suffix[1])


def is_where_it_was_built(layout: Layout) -> bool:
    return _is_same(_built_in(layout), layout.root)


def _built_in(layout: Layout) -> Path:
    stamp = Stamps(layout).read("prepare-env")
    configured = layout.state.configured_in.read()
    recorded = stamp.inputs.get("the folder") if stamp else configured and configured.folder
    return Path(recorded or layout.root)


def remember(build: Build) -> None:
    """Make this the build that a command without variant= means."""
    files.write_json(
        build.settings.artifacts / _LAST_BUILT,
        {"variant": _identity(build), "python": build.settings.python},
    )


def claim_folder(build: Build) -> int:
    """Lock the build's folder, and make sure that no other variant file has built in it."""
    root = build.layout.root
    give_up = time.monotonic() + _SECONDS_TO_STOP

    def refuse_unless_stopping(pid: str) -> None:
        if _is_running(pid) or time.monotonic() > give_up:
            raise RelightError(
                f"{build.name} is already being built by process {pid}.",
                fix="Wait for that run to end, or stop it.",
            )

    owner = files.read_json(build.layout.owner)
    if not (root / "lock").exists() and not owner and root.is_dir() and any(root.iterdir()):
        raise UsageError(
            f"{root} holds files that relight did not put there.",
            fix="Move them, or choose another folder with artifacts=DIR.",
        )
    descriptor = locking.acquire(root / "lock", refuse_unless_stopping)
    other = _owner_of(build)
    # An owner that no longer exists has been moved or renamed, and may carry on.
    if other and other.exists() and not _is_same(other, build.variant.path):
        os.close(descriptor)
        raise UsageError(
            f"{root} belongs to {other}, not to {build.variant.path}.",
            fix="Rename your variant file, or choose another folder with artifacts=DIR.",
        )
    return descriptor


def write_owner(build: Build) -> None:
    files.write_json(build.layout.owner, {"variant": _identity(build)})


def builder_of(build: Build) -> str:
    """Return the pid of another run that holds the build's folder, or "" if none does."""
    pid = locking.holder(build.layout.root / "lock")
    return "" if pid == str(os.getpid()) else pid


def _identity(build: Build) -> str:
    """A shipped variant's name, or else a path that survives a move of the whole project."""
    path = build.variant.path
    if _is_same(path.parent, VARIANTS):
        return build.variant.name
    return "./" + os.path.relpath(path, build.settings.artifacts)


def _owner_of(build: Build) -> Path | None:
    """The variant file that has built in the build's folder."""
    owner = files.read_json(build.layout.owner) or {}
    if "variant" not in owner:
        return None
    located = _located(str(owner["variant"]), build.settings.artifacts)
    return Path(located) if names_a_file(located) else variant_files().get(located)


def _is_same(one: Path, other: Path) -> bool:
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


def _located(identity: str, artifacts: Path) -> str:
    return str((artifacts / identity).resolve()) if names_a_file(identity) else identity


def _known_here(name: str, artifacts: Path) -> str:
    """Find a user's variant file by its bare name, which works once it has a folder."""
    if names_a_file(name) or name in variant_files():
        return name
    owner = files.read_json(Layout(artifacts / name).owner) or {}
    return _located(str(owner.get("variant", name)), artifacts)


def _is_running(pid: str) -> bool:
    import psutil

    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except (psutil.Error, ValueError):
        return False
