"""Makes the sources' mtimes follow their content, since ninja, CMake and setuptools use mtimes.

Before anything builds, a file whose content differs from the last build's is dated now, and any
other gets back the date that it had then.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from relight.inputs.source import edits
from relight.inputs.source.edits import Scan
from relight.system import files
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.state import LastBuild

_REWRITTEN_BY_SETUP = {"LICENSE"}
_BINARY_SUFFIXES = (".a", ".so", ".dylib")


class SourceChanged(RelightError):
    """An input changed under a running stage, so that stage and earlier ones are judged again."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} changed during the build.",
            fix="Run the same command again, and leave the source alone until it ends.",
        )


@contextmanager
def building(build: Build, project: str, job: Job, *, is_long: bool = False) -> Iterator[None]:
    """Wrap every program that reads a project's source.

    While a step that `is_long` runs, the user may well add files of their own.
    """
    expected = edits.edits_of(build, project)
    with changing_generated_files(build, project, job, is_long=is_long) as before:
        if before.edits.files != expected.files:
            differing = before.edits.files.items() ^ expected.files.items()
            raise SourceChanged(f"src/{project}/{min(differing)[0]}")
        yield
    after = edits.last_build(build, project).sources
    counts = edits.can_reach_a_wheel(build, project).match
    was = {name: file.entry for name, file in before.sources.items()}
    # A file that was edited and put back may have been compiled in between. The second time, it
    # is taken to be the build's own doing.
    doubted = {name for name, (entry, _) in after.items() if not entry}
    forgiven = build.cache.rewritten.setdefault(project, set())
    changed = {name for name in doubted | (was.keys() - after.keys()) if counts(name)}
    if changed:
        now = edits.scan(build, project).sources
        same = {name for name in changed if name in now and now[name].entry == was.get(name)}
        changed -= same & forgiven
        forgiven |= same
    if changed:
        raise SourceChanged(f"src/{project}/{min(changed)}")


@contextmanager
def changing_generated_files(
    build: Build, project: str, job: Job, *, is_long: bool = False
) -> Iterator[Scan]:
    """Count changes to generated files within the block as the build's, not the user's."""
    record_build(build, project)
    before = _date_sources(build, project, job)
    try:
        yield before
    finally:
        record_build(build, project, is_witnessed=not is_long)


def record_build(build: Build, project: str, *, is_witnessed: bool = False) -> None:
    """Record what a build made, and what changed under it. After a kill, the next run does it.

    Unless the step `is_witnessed`, its new files count as unproven: they could be the user's.
    """
    built = edits.last_build(build, project)
    is_recorded = built.sources and edits.is_build_recorded(build, project)
    if is_recorded or not (build.layout.source(project) / ".git").is_dir():
        return
    found = edits.scan(build, project)
    sources = {name: (file.entry, file.signature) for name, file in found.sources.items()}
    if built.sources:
        known = sources.keys() & built.sources.keys()
        touched = {name for name in known if sources[name][1] != built.sources[name][1]}
        # A copied or unpacked folder has new signatures throughout, and only its bytes can tell.
        is_a_copy = len(touched) > len(known) / 2
        for name, (entry, now) in sources.items():
            if name not in known or entry != built.sources[name][0]:
                sources[name] = ("", now)
            elif name in touched:
                doubted = not is_a_copy and name not in _REWRITTEN_BY_SETUP
                sources[name] = ("", now) if doubted else built.sources[name]
    generated = {name: file.entry for name, file in found.generated.items()}
    unproven = generated.keys() & built.unproven
    unproven |= set() if is_witnessed else generated.keys() - built.generated.keys()
    generated = dict.fromkeys(built.generated, "") | generated
    edits.write_last_build(
        build, project, LastBuild(sources, generated, sorted(unproven)), finished=True
    )


def mark_as_generated(build: Build, project: str, paths: Iterable[Path]) -> None:
    """Record that the build tool's own logs name these files as its outputs."""
    built, top = edits.last_build(build, project), f"{build.layout.source(project)}/"
    unproven = sorted(set(built.unproven) - {str(path).removeprefix(top) for path in paths})
    if unproven != built.unproven:
        build.layout.state.last_build(project).write(replace(built, unproven=unproven))


def _date_sources(build: Build, project: str, job: Job) -> Scan:
    from relight.inputs.source.worktree import set_aside

    source, built = build.layout.source(project), edits.last_build(build, project)
    found, now = edits.scan(build, project), time.time_ns()
    altered = [name for name in found.edits.altered if name in found.generated]
    files.remove(*(source / name for name in altered if name.endswith(_BINARY_SUFFIXES)))
    set_aside(build.layout, project, [n for n in altered if not n.endswith(_BINARY_SUFFIXES)], job)

    arrived = (name for name in found.edits.shadowing if not built.sources.get(name, [""])[0])
    shadowed = {os.path.basename(name) for name in arrived}
    sources = {}
    for name, file in found.sources.items():
        entry, then = built.sources.get(name, ("", [now]))
        is_same = entry == file.entry and os.path.basename(name) not in shadowed
        signature, mtime = file.signature, then[0] if is_same else now
        if signature[0] != mtime:
            os.utime(source / name, ns=(mtime, mtime), follow_symlinks=False)
            signature = files.signature(os.lstat(source / name))
        sources[name] = (file.entry, signature)
    edits.write_last_build(build, project, replace(built, sources=sources), finished=False)
    return found
