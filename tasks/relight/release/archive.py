"""Packing a half-finished build into one file, and unpacking it on another machine.

ninja compares mtimes to the nanosecond, and tarfile keeps them as floats, which cannot hold that
much. So each member carries its exact time in a header of its own, and is unpacked here.
"""

from __future__ import annotations

import gzip
import os
import shutil
import tarfile
import zlib
from pathlib import Path

from relight.release.handout import not_ours, remove_unfinished
from relight.system import files
from relight.system.errors import RelightError, UsageError
from relight.workspace.layout import Layout

_FORMAT, _ROOT, _MTIME = (f"RELIGHT.{key}" for key in ("format", "root", "mtime_ns"))
_BLOCK = 1 << 20


def pack(layout: Layout, archive: Path) -> None:
    """Write the artifact folder, less its scratch files, as a .tar.gz."""
    root = layout.root
    if archive.is_relative_to(root):
        raise UsageError(f"{archive} is inside the folder to pack.", fix="Choose another place.")
    if os.path.lexists(archive) and not _may_replace(archive):
        raise not_ours(archive)
    remove_unfinished(archive.parent, [archive.name])

    def described(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        path = root / member.name
        if path == layout.scratch or member.isdev():
            return None
        member.pax_headers = {_MTIME: str(path.lstat().st_mtime_ns)}
        return member

    headers = {_FORMAT: str(files.FORMAT), _ROOT: str(root)}
    with (
        files.replacing(archive) as scratch,
        tarfile.open(scratch, "w:gz", compresslevel=1, pax_headers=headers) as tar,
    ):
        for path in sorted(root.iterdir()):
            tar.add(path, path.name, filter=described)


def unpack(archive: Path, layout: Layout) -> None:
    """Restore the artifact folder. It appears whole or not at all."""
    root = layout.root
    if root.exists() and any(root.iterdir()):
        raise UsageError(
            f"{root} is not empty, and unpacking would replace it.", fix="Move it away first."
        )
    partial = root.with_name(f".{root.name}.unpacking")
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            _check_origin(tar, archive, root)
            _extract(tar, files.empty_folder(partial))
            while stream.read(_BLOCK):  # gzip compares its checksum only at the end.
                pass
        partial.replace(root)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise RelightError(
            f"{archive} is damaged, or not from `doit pack`.",
            cause=str(error),
            fix="Copy it again, or pack the build again.",
        ) from None
    finally:
        files.remove(partial)


def _may_replace(path: Path) -> bool:
    """Whether it is an earlier pack, or an empty file such as mktemp makes."""
    if path.is_symlink() or not path.is_file():
        return False
    try:
        with tarfile.open(path, "r:gz") as tar:
            return _ROOT in (tar.pax_headers or {})
    except (tarfile.TarError, zlib.error, EOFError):
        return not path.stat().st_size


def _check_origin(tar: tarfile.TarFile, archive: Path, root: Path) -> None:
    headers = tar.pax_headers or {}
    if _ROOT not in headers:
        raise tarfile.ReadError("It does not say which folder it holds.")
    if headers.get(_FORMAT) not in [str(each) for each in range(1, files.FORMAT + 1)]:
        raise UsageError(f"{archive} was packed by a newer relight.", fix="Upgrade relight.")
    origin = Path(headers[_ROOT])
    if origin != root:
        raise UsageError(
            f"{archive} holds {origin}, not {root}.",
            cause="CMake and ninja store absolute paths, so anywhere else it would compile again.",
            fix=f"Give artifacts={origin.parent}, and the variant= and python= of that build.",
        )


def _extract(tar: tarfile.TarFile, folder: Path) -> None:
    # A member may only go into a folder that was made here, so none can leave through a link.
    folders = {"": folder}
    regular: dict[str, Path] = {}
    made = []
    for member in tar:
        parent, _, name = member.name.rpartition("/")
        mtime = member.pax_headers.get(_MTIME, "")
        if parent not in folders or name in ("", ".", "..") or not mtime.lstrip("-").isdecimal():
            raise tarfile.ReadError(f"{member.name} does not belong in it.")
        path = folders[parent] / name
        if member.isdir():
            path.mkdir()
            folders[member.name] = path
        elif member.issym():
            path.symlink_to(member.linkname)
        elif member.islnk() and member.linkname in regular:
            os.link(regular[member.linkname], path)
        elif member.isreg() and (content := tar.extractfile(member)):
            with path.open("xb") as written:
                shutil.copyfileobj(content, written, _BLOCK)
            regular[member.name] = path
        else:
            raise tarfile.ReadError(f"{member.name} does not belong in it.")
        made.append((path, member, int(mtime)))
    # Last, because filling a folder changes its time, and a read-only one cannot be filled.
    for path, member, nanoseconds in reversed(made):
        if not member.issym():
            path.chmod(member.mode & 0o777)
        os.utime(path, ns=(nanoseconds, nanoseconds), follow_symlinks=False)
