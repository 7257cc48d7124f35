"""Runs the compiler after a cache miss. This is the launcher's second half."""

import os
import time

from relight.launcher import child, remote
from relight.launcher.command import (
    Command,
    Paths,
    changed_since_launch,
    read_depfile,
    write_depfile,
)
from relight.launcher.notes import leave_notes
from relight.launcher.settings import HEADERS, INPUT_CHANGED, NOT_SENT, SENDING, LauncherSettings

# A compiler allocates millions of small nodes and frees them at exit. glibc serves that faster
# from huge pages and long free lists. Other C libraries ignore the variable.
_ALLOCATOR = (
    "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=4000:glibc.malloc.top_pad=33554432:"
    "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=268435456"
)


def compile_now(settings: LauncherSettings, words: list[str]) -> int:
    os.environ.setdefault("GLIBC_TUNABLES", _ALLOCATOR)
    paths = Paths(settings.root)
    header = Command(words).value_of("-include")
    if os.path.dirname(os.path.abspath(header)) == settings.tool(HEADERS):
        position = words.index("-include")
        words = words[:position] + words[position + 2 :]
    else:
        header = ""
    command = Command(words)
    maps = _path_maps(settings, paths, command)
    notes: dict[str, float] = {}
    header_files: list[str] = []

    if header:
        from relight.launcher.precompiled import Precompiled

        precompiled = Precompiled(settings, header, command.flags(), maps, paths)
        if SENDING in os.environ:
            outcome = remote.send_with_header(settings, command, header, precompiled.identity, maps)
            if outcome.code:
                return NOT_SENT
            notes["sent"] = True
        else:
            built = precompiled.ensure()
            notes["header_cpu"] = built.cpu
            if built.code:
                _leave_notes(command, notes)
                return built.report()
            outcome = child.run([*words, *maps, *precompiled.options()])
            header_files = precompiled.files
    elif settings.distcc and command.may_travel:
        outcome = remote.send(settings.distcc, command, maps)
        notes["host_failed"] = b"failed to distribute" in outcome.errors
        notes["sent"] = not notes["host_failed"]
    else:
        outcome = child.run([*words, *maps])
    notes["compiler_cpu"] = outcome.cpu
    if "sent" in notes:  # Otherwise the cache would replay the network's trouble with every hit.
        lines = outcome.errors.splitlines(keepends=True)
        outcome.errors = b"".join(line for line in lines if not line.startswith(b"distcc["))
    if outcome.code == 0 and command.depfile:
        # The cache checks these files, so they must be all of them, and be named for any folder.
        target, prerequisites = read_depfile(command.depfile)
        own = [name for name in prerequisites if not name.endswith(".pch")]
        read = paths.each_relative(own) + header_files
        if changed_since_launch(read):
            return INPUT_CHANGED
        write_depfile(command.depfile, target, read)
    _leave_notes(command, notes)
    return outcome.report()


def _path_maps(settings: LauncherSettings, paths: Paths, command: Command) -> list[str]:
    """Return the path maps. Added this late, they stay out of the cache's key and torch's flags."""
    if not settings.maps_paths:
        return []
    # The absolute forms are how clang names the files of a precompiled header.
    maps = {**settings.hidden_paths, settings.root: "./../..", paths.project: "."}
    if paths.project in paths.folders:
        maps[paths.folders[paths.project]] = "."
    prefix = "-Xcompiler=" if command.is_nvcc else ""
    return [f"{prefix}-ffile-prefix-map={old}={new}" for old, new in maps.items()]


def _leave_notes(command: Command, notes: dict[str, float]) -> None:
    leave_notes(command.output, {**notes, "launcher_cpu": time.process_time()})
