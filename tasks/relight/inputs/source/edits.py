"""The user's edits: how the bytes in a source folder differ from what relight put there.

git's index, HEAD and the files' mtimes are all the user's to change, so none is trusted. A file is
read again whenever its ctime has moved, which no program can set.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from relight.system import files, process
from relight.system.git import GIT, Repository, entry_of, is_gitlink
from relight.system.paths import CONFIG
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs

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
_TICK_NS, _COARSE_TICK_NS = 20 * 10**6, 2 * 10**9


@dataclass(frozen=True)
class Edits:
    """Those that can reach a wheel."""

    files: dict[str, str] = field(default_factory=dict)
    """git's "mode hash" of each edited or new file; empty for a deleted one."""
    added: list[str] = field(default_factory=list)
    shadowing: list[str] = field(default_factory=list)
    """New headers that an #include may find in place of an old one of the same name."""
    lost: list[str] = field(default_factory=list)
    """Files that are gone without git's knowing."""
    altered: list[str] = field(default_factory=list)
    """Generated files that something other than the build has changed or removed."""

    @property
    def digest(self) -> str:
        return files.digest(self.files) if self.files else ""

    @property
    def for_configure(self) -> dict[str, str]:
        """CMake lists the sources once, and keeps the first default of each option."""
        scripts = {n: e for n, e in self.files.items() if not e or not _ONLY_COMPILED.fullmatch(n)}
        return dict.fromkeys(self.added, "new") | scripts


@dataclass(frozen=True)
class File:
    entry: str
    signature: list[int]
    """Its mtime first."""


@dataclass(frozen=True)
class Scan:
    written: dict[str, str]
    """The entries that relight put there, those of submodules included."""
    sources: dict[str, File]
    """On disk, and not generated: relight's and the user's."""
    generated: dict[str, File]
    edits: Edits

    @property
    def changed(self) -> set[str]:
        """Every edit, those that reach no wheel included."""
        now = {name: file.entry for name, file in self.sources.items()}
        return {name for name in now | self.written if now.get(name) != self.written.get(name)}


def edits_of(build: Build, project: str) -> Edits:
    """As they were when this run first looked: all of its stages are about that one tree."""
    key = ("edits", project, build.stamps.run_of("apply-patches"))
    if key not in build.memo:
        is_patched = bool(key[-1]) and project in build.projects
        build.memo[key] = is_patched and (_recall(build, project) or scan(build, project).edits)
    found: Edits = build.memo[key] or Edits()
    return found


def edits_input(build: Build, project: str) -> Inputs:
    return {f"your edits in src/{project}": edits_of(build, project).digest or "none"}


def is_litter(name: str) -> bool:
    return bool(re.match(_LITTER, name))


def can_reach_a_wheel(build: Build, project: str) -> re.Pattern[str]:
    listed = project in build.variant.projects
    without_tests = listed and build.variant.flags_of(project).get("BUILD_TEST") == "0"
    return re.compile(f"(?!{_LITTER}|{_ONLY_FOR_TESTS})" if without_tests else f"(?!{_LITTER})")


def scan(build: Build, project: str) -> Scan:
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
    found = _hashed(source, statuses, layout.state / f"{project}-hashes.json", started)

    built = last_build(build, project)
    made = built.generated.keys() - written.keys()
    if built.unfinished:
        made |= _look_generated(source, found.keys() - written.keys() - made - built.sources.keys())
    generated = {name: found.pop(name) for name in made & found.keys()}
    altered = [
        name
        for name in sorted(made & built.generated.keys())
        if not built.unfinished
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
    if not edits.lost and not any(_is_recent(each, started) for each in watched.values()):
        record = {"watched": "\0".join(watched), "fingerprint": _fingerprint(watched.values())}
        files.write_json(layout.last_scan(project), {**record, "edits": asdict(edits)})
    else:
        files.remove(layout.last_scan(project))
    return Scan(written, found, generated, edits)


@dataclass(frozen=True)
class LastBuild:
    """The folder as a build last saw it."""

    sources: dict[str, tuple[str, list[int]]] = field(default_factory=dict)
    """Each one's entry, or "" if it is in doubt, and its signature."""
    generated: dict[str, str] = field(default_factory=dict)
    """The entry of each file that a build ever made; "" for one that it has removed."""
    unfinished: bool = True
    """Whether something may have built since. A folder without this record is taken as found."""

    def write(self, build: Build, project: str) -> None:
        state = build.layout.state
        files.remove(state / f"{project}-settled.json")
        fields = {"sources": self.sources, "generated": self.generated}
        files.write_json(state / f"{project}-last-build.json", fields)
        if not self.unfinished:
            files.write_json(state / f"{project}-settled.json", _ninja_log_time(build, project))


def last_build(build: Build, project: str) -> LastBuild:
    fields = files.read_json(build.layout.state / f"{project}-last-build.json")
    if not fields:
        return LastBuild()
    return LastBuild(fields["sources"], fields["generated"], not is_settled(build, project))


def is_settled(build: Build, project: str) -> bool:
    """Whether nothing has built since, not even ninja by hand. Every run asks, so it lies apart."""
    record = files.read_json(build.layout.state / f"{project}-settled.json")
    return record == _ninja_log_time(build, project)


def signature(status: os.stat_result) -> list[int]:
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino]


def _recall(build: Build, project: str) -> Edits | None:
    """The last scan's answer, if no file has been touched since. Every run asks this."""
    record = files.read_json(build.layout.last_scan(project))
    if not record or not (build.layout.source(project) / ".git").is_dir():
        return None
    folder = os.open(build.layout.source(project), os.O_RDONLY)
    try:
        statuses = (os.lstat(name, dir_fd=folder) for name in record["watched"].split("\0"))
        return Edits(**record["edits"]) if _fingerprint(statuses) == record["fingerprint"] else None
    except OSError:
        return None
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
    source: Path, statuses: dict[str, os.stat_result], cache: Path, started: int
) -> dict[str, File]:
    known = (files.read_json(cache) or {}).get("files", {})
    found = {}
    for name, status in statuses.items():
        entry, *before = known.get(name, [""])
        now = signature(status)
        found[name] = File(entry if before == now else entry_of(source / name), now)
    settled = (name for name in found if not _is_recent(statuses[name], started))
    rows = {name: [found[name].entry, *found[name].signature] for name in settled}
    if rows != known:
        files.write_json(cache, {"files": rows})
    return found


def _is_recent(status: os.stat_result, now: int) -> bool:
    """Within the same tick of the file system's clock, a second write would leave no sign."""
    return status.st_ctime_ns > now - (_TICK_NS if status.st_ctime_ns % 10**9 else _COARSE_TICK_NS)


def _look_generated(source: Path, names: Collection[str]) -> set[str]:
    if not names:
        return set()
    env = {**Repository(source).env, "GIT_LITERAL_PATHSPECS": "0"}
    command = [*GIT, "-c", f"core.excludesFile={CONFIG / 'generated.gitignore'}", "check-ignore"]
    listing = "".join(f"./{name}\0" for name in names)
    answer = process.capture(
        [*command, "--no-index", "-z", "--stdin"], cwd=source, env=env, stdin=listing
    )
    ignored = {name.removeprefix("./") for name in answer.stdout.split("\0")}
    return {name for name in names if name in ignored or os.path.exists(f"{source}/{name}.in")}


def _ninja_log_time(build: Build, project: str) -> dict[str, int]:
    log = build.layout.source(project) / "build" / ".ninja_log"
    return {"ninja_log": log.stat().st_mtime_ns if log.is_file() else 0}
