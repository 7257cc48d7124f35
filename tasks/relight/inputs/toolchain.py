"""Filling a build's toolchain folder from packages that the user's cache keeps."""

from __future__ import annotations

import json
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job, Progress
from relight.system.text import some_of
from relight.variant.policy import matches
from relight.variant.toolchain import PYTHON_FOLDER, RecipePart, ToolchainPackage
from relight.workspace.build import Build
from relight.workspace.state import InstalledToolchain

SHIPPED_LICENCES = "shipped-licences"
_LICENCE_FILES = (
    "info/licenses/*",
    "*.dist-info/LICENSE*",
    "*.dist-info/licenses/*",
    "usr/share/doc/*/copyright",
    "LICENSE*",
)
# Every file gets this date. ninja compares dates, so unpacking again then recompiles nothing.
_DATE = 946684800


def install(build: Build, job: Job) -> None:
    """Fill the toolchain folder, unless it is intact. No package's install script is run."""
    from relight.inputs.downloads import download

    if is_intact(build):
        return
    packages, archives = build.toolchain.packages, {}
    for done, package in enumerate(packages):
        name = package.url.rpartition("/")[2]
        job.screen.progress(Progress(done, len(packages), "packages", detail=name))
        archives[package.sha256] = download(job, build.settings, package.url, package.sha256)
    remove(build, job)
    folder = files.empty_folder(build.layout.toolchain)
    for part in build.toolchain.every_part:
        for package in part.packages:
            job.stop_if_due()
            _take(build, job, package, archives[package.sha256])
        _write(part, folder)
        for command in part.commands:
            job.run(command, cwd=folder)
    for entry in _entries(folder):
        os.utime(entry, (_DATE, _DATE), follow_symlinks=False)
    record_as_installed(build)


def record_as_installed(build: Build) -> None:
    """Take the folder as it is now for intact."""
    build.layout.state.toolchain.write(_state(build))


def remove(build: Build, job: Job) -> None:
    """Delete the toolchain folder, keeping a copy of any file that relight did not write."""
    _save_users_files(build, job)
    files.remove(build.layout.state.toolchain.path, build.layout.toolchain)


def find_wheel_python(build: Build) -> Path:
    """Return the Python that the wheels are built with: the toolchain's, or else this machine's."""
    from relight.system.pythons import find_python

    if build.toolchain.has_python:
        return build.layout.toolchain / PYTHON_FOLDER / f"python{build.python}"
    return find_python(build.python)


def is_intact(build: Build) -> bool:
    """Tell whether the folder holds exactly what its recipes last put there."""
    return build.layout.state.toolchain.read() == _state(build)


def _take(build: Build, job: Job, package: ToolchainPackage, archive: Path) -> None:
    from relight.inputs.registries import identify

    folder = build.layout.toolchain
    unpacked = files.empty_folder(build.layout.scratch / "package")
    unpack_package(job, package.url, archive, unpacked, package.take)
    _relocate(unpacked, folder)
    if package.shipped:
        for path in (path for pattern in _LICENCE_FILES for path in unpacked.glob(pattern)):
            if path.is_file():
                files.write(
                    folder / SHIPPED_LICENCES / identify(package.url).name / path.name,
                    path.read_bytes(),
                )
    if (unpacked / "info/index.json").is_file():
        files.remove(unpacked / "info")  # conda's notes on the package.
    for source, place in package.take.items():
        is_pattern = any(sign in source for sign in "*?[")
        found = sorted(unpacked.glob(source)) if is_pattern else [unpacked / source]
        if not (found and os.path.lexists(found[0])):
            raise UsageError(
                f"{archive.name} has no {source}.", fix="Correct `take` in the toolchain's recipe."
            )
        for path in found:
            _merge(path, folder / place / path.name if is_pattern else folder / place)
    files.remove(unpacked)


def unpack_package(
    job: Job, url: str, archive: Path, folder: Path, take: Iterable[str] = (".",)
) -> None:
    """Extract a conda package, a wheel (only the parts in `take`) or any other archive."""
    import zipfile

    from relight.inputs import downloads, registries

    if registries.is_conda_package(url):
        from rattler.package_streaming import extract

        extract(archive, folder)
    elif archive.suffix == ".whl":  # Some hold a whole compiler, of which one folder is wanted.
        wanted = ["*" if each == "." else f"{each}*" for each in (*take, *_LICENCE_FILES)]
        with zipfile.ZipFile(archive) as wheel:
            for member in wheel.infolist():
                if matches(member.filename, wanted):
                    path = wheel.extract(member, folder)
                    if member.external_attr >> 16 & 0o100:
                        os.chmod(path, 0o755)
    else:
        downloads.unpack(job, archive, folder)


def _relocate(unpacked: Path, folder: Path) -> None:
    """Replace the placeholder that conda's scripts and settings hold for their install folder."""
    listing = unpacked / "info/paths.json"
    for entry in json.loads(listing.read_bytes())["paths"] if listing.is_file() else ():
        if entry.get("prefix_placeholder") and entry.get("file_mode", "text") == "text":
            path, placeholder = unpacked / entry["_path"], entry["prefix_placeholder"].encode()
            text = path.read_bytes().replace(placeholder, bytes(folder))
            files.write(path, text, executable=os.access(path, os.X_OK))


def _merge(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink() and target.is_dir():
        for child in list(source.iterdir()):
            _merge(child, target / child.name)
    else:
        files.remove(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)


def _write(part: RecipePart, folder: Path) -> None:
    for name, text in part.files.items():
        files.write(folder / name, text, executable=text.startswith("#!"))
    for name, destination in part.links.items():
        files.remove(folder / name)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(destination)


def _save_users_files(build: Build, job: Job) -> None:
    """Move what was added or edited since the install to saved-edits/, where it is not lost."""
    layout = build.layout
    if not layout.state.toolchain.read():  # The install did not finish, so no date says anything.
        return
    changed = [
        Path(entry.path).relative_to(layout.toolchain)
        for entry in _entries(layout.toolchain)
        if entry.is_file(follow_symlinks=False) and int(entry.stat().st_mtime) != _DATE
    ]
    saved = layout.saved_edits / f"toolchain-{time.strftime('%Y%m%d-%H%M%S')}"
    for name in changed:
        (saved / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(layout.toolchain / name, saved / name)
    if changed:
        job.warn(f"Changed files of toolchain/ ({some_of(changed)}) are saved in {saved}")


def _state(build: Build) -> InstalledToolchain:
    """Describe the folder without reading it. All files have one date, so any write shows."""
    folder = build.layout.toolchain
    listing = sorted(map(_describe, _entries(folder)))
    return InstalledToolchain(build.toolchain.digest, files.digest([folder, listing]))


def _describe(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return f"{entry.path} -> {os.readlink(entry)}"
    status = entry.stat()
    permissions = status.st_mode & (stat.S_IRUSR | stat.S_IXUSR)
    return f"{entry.path} {status.st_size} {int(status.st_mtime)} {permissions}"


def _entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """Yield every file and link, except the bytecode that Python writes as it runs."""
    waiting = [folder] if os.path.isdir(folder) else []
    while waiting:
        for entry in list(os.scandir(waiting.pop())):
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif entry.name != "__pycache__":
                waiting.append(entry.path)
