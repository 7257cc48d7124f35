"""Follows the files that a build reads from outside its watched source: headers and libraries.

ninja goes by dates, and a package manager gives a new file an old one. So these files are compared
by content, and whatever was made from a changed one is removed. The same goes for a source file
that a code generator reads without telling ninja.
"""

from __future__ import annotations

import os
import shlex
import struct
import time
from array import array
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from relight.compiler.graph import read_edges
from relight.inputs.source.edits import can_reach_a_wheel, last_build
from relight.inputs.source.timestamps import SourceChanged
from relight.inputs.traits import linker_files
from relight.launcher import reads
from relight.launcher.command import read_depfile
from relight.system.job import Job
from relight.system.text import some_of
from relight.workspace.build import Build
from relight.workspace.content import Digests, digests_of
from relight.workspace.state import FilesRead

_DEPS_LOG = ".ninja_deps"
_DEPS_HEADER = b"# ninjadeps\n" + struct.pack("=i", 4)
_IS_A_LIST = 1 << 31


@contextmanager
def following(build: Build, project: str, job: Job, env: Mapping[str, str]) -> Iterator[None]:
    """Wrap a step that compiles or links, so that it uses today's outside files throughout."""
    linker = linker_files(env)
    if changed := _remove_outdated(build, project, linker):
        job.note(f"Making again what was made from {some_of(changed)}.")
    try:
        yield
    finally:
        changed = _remove_outdated(build, project, linker)
    if changed:
        raise SourceChanged(changed[0])


def files_read(build: Build, project: str) -> Digests:
    """Return the outside files that the project's last step had read, for its stamp."""
    record = build.layout.state.files_read(project).read()
    return record.files if record else {}


def record_as_found(build: Build, project: str) -> None:
    """Take the outside files as they are now for those that the existing objects were made from."""
    _remove_outdated(build, project, [])


def outside_inputs(build: Build, project: str) -> dict[str, set[str]]:
    """Find, for each object and linked file, what it was made from that no other check watches."""
    is_outside = _outside_test(build, project)
    folder = build.layout.source(project) / "build"
    found = {}
    for log in (*folder.glob(_DEPS_LOG), *folder.glob(f"temp*/{_DEPS_LOG}")):
        paths, lists = _read_deps_log(log)
        outside = {number for number, path in enumerate(paths) if is_outside(path)}
        for output, inputs in lists.items():
            found[paths[output]] = {paths[number] for number in outside.intersection(inputs)}
    for record in (build.layout.tools / reads.FOLDER / project).glob("*.d"):
        made, names = read_depfile(str(record))
        found[made] = {name for name in names if name.startswith("/") and is_outside(name)}
    return found


def _undeclared_inputs(build: Build, project: str) -> dict[str, set[str]]:
    """Find, for each generated file, the sources that its command names and its rule does not."""
    source = build.layout.source(project)
    folder = source / "build"
    if not (folder / "build.ninja").is_file():
        return {}
    sources, found = last_build(build, project).sources, {}
    for edge in read_edges(folder):
        if edge.rule != "CUSTOM_COMMAND" or (folder / edge.output).is_dir():
            continue
        words = shlex.split(edge.variables("COMMAND"))
        cwd = folder / words[1] if words[:1] == ["cd"] else folder
        named = {os.path.normpath(cwd / word.rpartition("=")[2]) for word in words}
        found[str(folder / edge.output)] = {
            path
            for path in named.difference(edge.inputs)
            if path.removeprefix(f"{source}/") in sources
        }
    return found


def _remove_outdated(build: Build, project: str, linker: list[str]) -> list[str]:
    """Remove what was made from a file that has changed, and return those files."""
    record, started = build.layout.state.files_read(project), time.time_ns()
    before, inputs = record.read(), outside_inputs(build, project)
    for output, names in inputs.items():
        if not output.endswith(".o"):
            names.update(linker)
    inputs |= _undeclared_inputs(build, project)
    now = digests_of(build.layout, sorted(set().union(*inputs.values())))

    def has_changed(path: str) -> bool:
        if before is None:
            return False
        if path in linker and before.linker not in ([], linker):
            return True
        if path in before.files:
            return before.files[path] != now[path]
        # It was first read after the last check, and may have been written since that.
        return before.checked_at < os.stat(path).st_ctime_ns <= started

    changed = [path for path in now if has_changed(path)]
    source = f"{build.layout.source(project)}/"
    for output, names in inputs.items():
        if output.startswith(source) and not names.isdisjoint(changed):
            Path(output).unlink(missing_ok=True)
    record.write(FilesRead(started, now, linker))
    return changed


def _outside_test(build: Build, project: str) -> Callable[[str], bool]:
    """The source and the folders that are fetched, unpacked or generated have their own checks."""
    layout, source = build.layout, f"{build.layout.source(project)}/"
    folders = (layout.toolchain, layout.tools, layout.staged, layout.scratch)
    checked, is_watched = tuple(f"{each}/" for each in folders), can_reach_a_wheel(build, project)
    real_folder = cache(os.path.realpath)

    @cache
    def is_outside(path: str) -> bool:
        folder, name = os.path.split(path)
        real = os.path.realpath(path) if os.path.islink(path) else f"{real_folder(folder)}/{name}"
        if real.startswith(source):
            return not is_watched.match(real.removeprefix(source))
        return not real.startswith(checked)

    return is_outside


def _read_deps_log(log: Path) -> tuple[list[str], dict[int, array[int]]]:
    """Return the paths in ninja's log, and by their numbers each output's headers.

    `ninja -t deps` would print 300 MB for PyTorch. A kill may have cut the last record short.
    """
    data, position = log.read_bytes(), len(_DEPS_HEADER)
    paths: list[str] = []
    lists = {}
    while data.startswith(_DEPS_HEADER) and position + 4 <= len(data):
        (size,) = struct.unpack_from("=I", data, position)
        length = size & ~_IS_A_LIST
        body = data[position + 4 : position + 4 + length]
        if len(body) < max(length, 8) or length % 4:
            break
        position += 4 + length
        if size & _IS_A_LIST:
            numbers = array("i", body)  # The output, two words of mtime, then the headers.
            if 0 <= numbers[0] < len(paths):
                lists[numbers[0]] = numbers[3:]
        else:
            name = os.fsdecode(body[:-4].rstrip(b"\0")).replace("\0", "")
            paths.append(os.path.join(log.parent, name))
    return paths, lists
