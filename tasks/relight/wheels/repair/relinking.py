"""Changing the names and rpaths by which a binary finds its libraries."""

from __future__ import annotations

import os
import shlex
import shutil
import sysconfig
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from relight.system import process
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.wheels.binary.platform_tag import PlatformTag
from relight.wheels.binary.reading import Binary


def relink(
    path: Path,
    old: Binary,
    new: Binary,
    target: PlatformTag,
    job: Job,
    environment: Mapping[str, str],
) -> None:
    """Edit a binary's libraries and rpaths from `old` to `new`, whose `needs` correspond."""
    renames = {was: now for was, now in zip(old.needs, new.needs, strict=True) if was != now}
    if old.system == "linux":
        _relink_elf(path, old, new, renames, job, environment)
    else:
        _relink_macho(path, old, new, renames, target, job, environment)
        sign(path, job)


def find_patchelf(build_path: str) -> str:
    """Find patchelf: in the build's environment, else relight's own, else the system's."""
    first, _, rest = build_path.partition(os.pathsep)
    folders = os.pathsep.join([first, sysconfig.get_path("scripts"), rest])
    if patchelf := shutil.which("patchelf", path=folders):
        return patchelf
    raise RelightError(
        "patchelf is missing, and the wheels cannot be finished without it.",
        fix="Add patchelf to the variant's `requires`.",
    )


def sign(path: Path, job: Job) -> None:
    """Sign a changed file, or Apple Silicon would kill the process that loads it.

    Linux has no codesign and needs none: it builds only for Intel Macs, which load unsigned files.
    """
    if shutil.which("codesign"):
        job.run(["codesign", "--force", "--sign", "-", path])


def _relink_elf(
    path: Path,
    old: Binary,
    new: Binary,
    renames: Mapping[str, str],
    job: Job,
    environment: Mapping[str, str],
) -> None:
    patchelf = find_patchelf(environment["PATH"])
    # One change a call: patchelf has mislaid sections when asked for several.
    for was, now in renames.items():
        job.run([patchelf, "--replace-needed", was, now, path], env=environment)
    if new.rpaths != old.rpaths:
        # Setting overwrites the old text; --remove-rpath would leave it in the file.
        rpath = ":".join(new.rpaths) or "$ORIGIN"
        # As in the official wheels, NVIDIA's own come before any toolkit on LD_LIBRARY_PATH.
        first = ["--force-rpath"] if "/nvidia/" in rpath else []
        job.run([patchelf, *first, "--set-rpath", rpath, path], env=environment)


def _relink_macho(
    path: Path,
    old: Binary,
    new: Binary,
    renames: Mapping[str, str],
    target: PlatformTag,
    job: Job,
    environment: Mapping[str, str],
) -> None:
    def rpaths() -> Counter[str]:
        return Counter((target.read(path) or old).rpaths)

    def edit(*words: str) -> None:
        job.log(f"$ install_name_tool {shlex.join(words)} {path}")
        answer = process.capture(["install_name_tool", *words, path], env=environment)
        if not answer.ok:
            raise RelightError(
                f"The load commands of {path.name} could not be changed.",
                cause=answer.output.strip(),
                fix="If they do not fit, add -Wl,-headerpad_max_install_names to the flag LDFLAGS. "
                "If a tool is missing, run `xcode-select --install`.",
            )

    # Removals come first, because they make room in the header. Of a duplicate, Apple's tool
    # removes one copy and LLVM's all, so the file is read again each time.
    for rpath in (Counter(old.rpaths) - Counter(new.rpaths)).elements():
        if rpaths()[rpath] > new.rpaths.count(rpath):
            edit("-delete_rpath", rpath)
    if new.own_name != old.own_name:
        edit("-id", new.own_name)
    for was, now in renames.items():
        edit("-change", was, now)
    for rpath in Counter(new.rpaths) - rpaths():
        edit("-add_rpath", rpath)
