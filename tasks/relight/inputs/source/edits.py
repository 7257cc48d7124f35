"""The user's edits: how the bytes in a source folder differ from what relight put there.

git's index, HEAD and the files' mtimes are all the user's to change, so none is trusted. A file is
read again whenever its ctime has moved, which no program can set.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from relight.system import files
from relight.system.git import Repository, entry_of, is_gitlink
from relight.system.paths import CONFIG
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs
from relight.workspace.state import Edits, FileTable, LastBuild, LastScan, NinjaLogDate, Stored

HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".cuh", ".inc")
_BUILD_FOLDERS = re.compile(r"build$|(.*/)?(\.git|__pycache__|[^/]*\.egg-info)$")
_LITTER = r"dist/|\.cache/|(.*/)?(\.idea/|\.vscode/|\.mypy_cache/|\.DS_Store$|\.#|\.[^/]*\.sw.$)"
# Two thirds of PyTorch's files, which would treble the time of a run with nothing to do.
_ONLY_FOR_TESTS = (
    r"(third_party/.*/)?"
    r"(tests?|docs?|bench(marks?)?|examples|android|ios|java|csharp|php|objectivec)/"
)
_ONLY_COMPILED = re.compile(
    r".*\.(c|cc|cpp|cu|cuh|h|hpp|m|mm)|(?!setup\.py|tools/|torchgen/|cmake/).*\.py"
)


@dataclass(frozen=True)
class SourceFile:
    entry: str
    signature: list[int]
    """Its mtime first."""


@dataclass(frozen=True)
class Scan:
    """What a project's source folder holds."""

    written: dict[str, str]
    """The entries that relight put there, those of submodules included."""
    sources: dict[str, SourceFile]
    """On disk, and not generated: relight's and the user's."""
    generated: dict[str, SourceFile]
    edits: Edits

    @property
    def changed(self) -> set[str]:
        """Every edit, those that reach no wheel included."""
        now = {name: file.entry for name, file in self.sources.items()}
        return {name for name in now | self.written if now.get(name) != self.written.get(name)}


def edits_of(build: Build, project: str) -> Edits:
    """Return the edits as this run first found them, so that all its stages see one tree."""
    patched = build.stamps.run_of("apply-patches")
    if not patched or project not in build.projects:
        return Edits()
    known = build.cache.edits
    if (project, patched) not in known:
        known[project, patched] = _recall(build, project) or scan(build, project).edits
    return known[project, patched]


def look_ahead(build: Build, project: str) -> None:
    """Start to check the source's files in a second process, for the first `edits_of`.

    torch has 16,000 to check, which takes as long as judging everything else.
    """
    record = build.layout.state.last_scan(project).read()
    if record:
        child = os.fork()
        if not child:
            is_untouched = False
            try:
                is_untouched = _is_untouched(build.layout.source(project), record)
            finally:
                os._exit(not is_untouched)
        build.cache.looking_ahead[project, record.fingerprint] = child


def forget_edits(build: Build) -> None:
    """Make `edits_of` look at the source again."""
    build.cache.edits.clear()
    build.cache.looking_ahead.clear()


def edits_for_configure(edits: Edits) -> dict[str, str]:
    """Select new files and build scripts: CMake lists sources and reads defaults only once."""
    scripts = {
        name: entry
        for name, entry in edits.files.items()
        if not entry or not _ONLY_COMPILED.fullmatch(name)
    }
    return dict.fromkeys(edits.added, "new") | scripts


def edits_input(build: Build, project: str) -> Inputs:
    return {f"your edits in src/{project}": edits_of(build, project).digest or "none"}


def is_litter(name: str) -> bool:
    """Whether an editor, the file manager or a tool left this file."""
    return bool(re.match(_LITTER, name))


def can_reach_a_wheel(build: Build, project: str) -> re.Pattern[str]:
    """Return a pattern that matches the paths whose edits count."""
    listed = project in build.variant.projects
    without_tests = listed and build.variant.flags_of(project).get("BUILD_TEST") == "0"
    return re.compile(f"(?!{_LITTER}|{_ONLY_FOR_TESTS})" if without_tests else f"(?!{_LITTER})")


def scan(build: Build, project: str) -> Scan:
    """Hash a project's source folder, and sort its files into ours, generated and edited."""
    from relight.inputs.source.worktree import worktrees_on_disk

    layout, source = build.layout, build.layout.source(project)
    trees = worktrees_on_disk(layout, project)
    written = {
        tree.prefix + name: entry
        for tree in trees
        for name, entry in tree.written().items()
        if not is_gitlink(entry)
    }
    started = time.time_ns()
    statuses: dict[str, os.stat_result] = {}
    folders: dict[str, os.stat_result] = {}
    for name, status, is_folder in _walk(source):
        (folders if is_folder else statuses)[name] = status
    for name in written.keys() - statuses.keys():  # Upstream's own files in a build's folders.
        if os.path.isfile(source / name):
            statuses[name] = os.lstat(source / name)
    found = _hashed(source, statuses, layout.state.hashes(project), started)

    built = last_build(build, project)
    unfinished = not (built.sources and is_build_recorded(build, project))
    made = built.generated.keys() - written.keys()
    if unfinished:
        made |= _look_generated(source, found.keys() - written.keys() - made - built.sources.keys())
    generated = {name: found.pop(name) for name in made & found.keys()}
    altered = [
        name
        for name in sorted(made & built.generated.keys())
        if not unfinished
        and built.generated[name] != (generated[name].entry if name in generated else "")
    ]

    counts = can_reach_a_wheel(build, project).match
    now = {name: file.entry for name, file in found.items()}
    names = sorted(n for n in now | written if now.get(n) != written.get(n) and counts(n))
    added = [name for name in names if name not in written]
    old_names = {os.path.basename(name) for name in written} if added else set()
    is_any_gone = any(name not in now for name in names)
    lost = [t.prefix + name for t in trees if is_any_gone for name in t.lost_files()]
    edits = Edits(
        files={name: now.get(name, "") for name in names},
        added=added,
        shadowing=[
            n for n in added if n.endswith(HEADER_SUFFIXES) and os.path.basename(n) in old_names
        ],
        lost=lost if trees else [".git"],
        altered=altered,
    )
    # A folder's ctime moves when a file in it comes or goes.
    watched = {n: statuses[n] for n in found if counts(n)}
    watched |= {n: status for n, status in folders.items() if counts(f"{n}/")}
    if not edits.lost and not any(files.is_recent(each, started) for each in watched.values()):
        record = LastScan("\0".join(watched), _fingerprint(watched.values()), asdict(edits))
        layout.state.last_scan(project).write(record)
    else:
        layout.state.last_scan(project).remove()
    return Scan(written, found, generated, edits)


def last_build(build: Build, project: str) -> LastBuild:
    return build.layout.state.last_build(project).read() or LastBuild()


def write_last_build(build: Build, project: str, record: LastBuild, *, finished: bool) -> None:
    state = build.layout.state
    state.last_build_finished(project).remove()
    state.last_build(project).write(record)
    if finished:
        state.last_build_finished(project).write(_ninja_log_time(build, project))


def is_build_recorded(build: Build, project: str) -> bool:
    """Whether `last_build` is current: nothing has built since, not even ninja run by hand."""
    recorded = build.layout.state.last_build_finished(project).read()
    return recorded == _ninja_log_time(build, project)


def _recall(build: Build, project: str) -> Edits | None:
    """Return the last scan's result, if no watched file has been touched since."""
    source, record = build.layout.source(project), build.layout.state.last_scan(project).read()
    if not record or not (source / ".git").is_dir():
        return None
    child = build.cache.looking_ahead.pop((project, record.fingerprint), 0)
    is_untouched = os.waitpid(child, 0)[1] == 0 if child else _is_untouched(source, record)
    return Edits(**record.edits) if is_untouched else None


def _is_untouched(source: Path, record: LastScan) -> bool:
    folder = os.open(source, os.O_RDONLY)
    try:
        statuses = (os.lstat(name, dir_fd=folder) for name in record.watched.split("\0"))
        return _fingerprint(statuses) == record.fingerprint
    except OSError:
        return False
    finally:
        os.close(folder)


def _fingerprint(statuses: Iterable[os.stat_result]) -> int:
    return hash(tuple([(each.st_ctime_ns, each.st_ino) for each in statuses]))


def _walk(source: Path) -> Iterable[tuple[str, os.stat_result, bool]]:
    waiting = [""] if source.is_dir() else []
    while waiting:
        folder = waiting.pop()
        yield folder.rstrip("/") or ".", os.lstat(source / folder), True
        with os.scandir(source / folder) as children:
            for child in children:
                name = folder + child.name
                if child.is_dir(follow_symlinks=False):
                    waiting += [] if _BUILD_FOLDERS.match(name) else [f"{name}/"]
                elif child.name != ".git" and (child.is_symlink() or child.is_file()):
                    yield name, child.stat(follow_symlinks=False), False


def _hashed(
    source: Path, statuses: dict[str, os.stat_result], cache: Stored[FileTable], started: int
) -> dict[str, SourceFile]:
    known = (cache.read() or FileTable()).files
    found = {}
    for name, status in statuses.items():
        entry, *before = known.get(name, [""])
        now = files.signature(status)
        found[name] = SourceFile(entry if before == now else entry_of(source / name), now)
    stable = (name for name in found if not files.is_recent(statuses[name], started))
    rows = {name: [found[name].entry, *found[name].signature] for name in stable}
    if rows != known:
        cache.write(FileTable(rows))
    return found


def _look_generated(source: Path, names: Collection[str]) -> set[str]:
    if not names:
        return set()
    ignored = Repository(source).ignored(names, CONFIG / "generated.gitignore")
    return {name for name in names if name in ignored or os.path.exists(f"{source}/{name}.in")}


def _ninja_log_time(build: Build, project: str) -> NinjaLogDate:
    log = build.layout.source(project) / "build" / ".ninja_log"
    return NinjaLogDate(log.stat().st_mtime_ns if log.is_file() else 0)
