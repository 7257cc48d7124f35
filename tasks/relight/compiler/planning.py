"""Works out from ninja's graph what the launcher skips, batches and reorders.

The graph itself stays as upstream's CMake wrote it, so CMake can write it again at any time.
"""

from __future__ import annotations

import marshal
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from relight.compiler import batches
from relight.compiler.cpu_target import cpu_target
from relight.compiler.graph import Edge, read_edges
from relight.compiler.tuning import Tuning, batches_of, tuning_of
from relight.hardware import gpu
from relight.launcher.command import CXX_SUFFIXES
from relight.launcher.families import COLD, first_match, matches
from relight.launcher.plan import EMPTY, FOLDER, INDEX, REJECTED, UNLINKED
from relight.system import files, versions
from relight.workspace.build import Build

# The order of a link. The linker keeps the first copy of each inline function, so optimised
# objects come before cold ones. Code for newer CPUs comes last, or older ones would be given it.
OPTIMISED, LIGHT_CODE, COLD_CODE, NEWER_CPU = range(4)
_NEEDS_A_NEWER_CPU = re.compile(r" -m(avx|fma|f16c|sse4|ssse3|amx|sve)| -DCPU_CAPABILITY=(?!DEF)")
_FLAGS = ("DEFINES", "FLAGS", "INCLUDES")
_NOT_USED = "// This build compiles the original sources.\n"


def write(build: Build) -> None:
    """Bring tools/plan up to date. A file there is rewritten only if its text changes."""
    folder, tuning = build.layout.tools / FOLDER, tuning_of(build.variant)
    efforts = tuning.efforts(cpu_target(build))
    is_wanted = any([*efforts.values(), tuning.batches, tuning.newer_cards, tuning.skip_unlinked])
    if not (build.variant.tuning and is_wanted):
        files.remove(folder)
        return
    if not (build.layout.build / "build.ninja").is_file():
        return
    edges = read_edges(build.layout.build)
    unlinked = unlinked_objects(edges) if tuning.skip_unlinked else set()
    compiles = {e.output: e for e in edges if e.is_compile and e.output not in unlinked}
    effort = {name: first_match(f"build/{name}", efforts) for name in compiles}
    ranks = {name: _rank(edge, effort[name], tuning) for name, edge in compiles.items()}
    is_mixed = any(effort.values())

    files.remove(*folder.glob(f"{EMPTY}*"))  # The compiler may have changed.
    files.write(folder / UNLINKED, "".join(f"{name}\n" for name in sorted(unlinked)))
    replacements = [*_batches(build, compiles, effort), *_for_newer_cards(build, compiles)]
    member_of, in_use = _write_replacements(folder, replacements)
    index = {
        "unlinked": sorted(unlinked),
        "efforts": {name: option for name, option in effort.items() if option},
        "ranks": {name: rank for name, rank in ranks.items() if rank and is_mixed},
        "taken_out": dict(_members_to_take_out(edges, ranks)) if is_mixed else {},
        "member_of": member_of,
        "batches": in_use,
    }
    files.write(folder / INDEX, marshal.dumps(index))


def rejected_batches(build: Build) -> set[Path]:
    """List the marks that the launcher leaves for batches that this compiler rejects."""
    return set((build.layout.tools / FOLDER).glob(f"*{REJECTED}"))


def unlinked_objects(edges: Sequence[Edge]) -> set[str]:
    """Find the objects that go only into archives that no link or other command names."""
    users = [edge for edge in edges if not (edge.is_compile or edge.rule == "phony")]
    named = "".join(edge.needs for edge in users if not edge.is_archive)
    unused = [edge for edge in users if edge.is_archive and not _names(named, edge.output)]
    kept = "".join(edge.needs for edge in users if edge not in unused)
    used = set(re.findall(r"(?:[^\s$]|\$.)+\.o\b", kept))
    return {name for edge in unused for name in edge.inputs if name.replace(" ", "$ ") not in used}


def takes(link: Edge, archive: Edge) -> bool:
    return _names(link.needs, archive.output)


def _names(text: str, archive: str) -> bool:
    name = os.path.basename(archive)
    return name in text or f"-l{name.removeprefix('lib').removesuffix('.a')}" in text


def _rank(edge: Edge, effort: str, tuning: Tuning) -> int:
    if _NEEDS_A_NEWER_CPU.search(edge.body):
        return NEWER_CPU
    if effort == COLD:
        return COLD_CODE
    family = tuning.families.get(first_match(f"build/{edge.output}", tuning.patterns))
    return LIGHT_CODE if effort or (family and family.options) else OPTIMISED


def _members_to_take_out(
    edges: Sequence[Edge], ranks: Mapping[str, int]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each link's output, and the archive members that it must be given as objects.

    A linker takes an archive's members in an order of its own, and after all objects. So where an
    archive also has cold members, its faster ones go straight into its largest link.
    """
    taken: dict[str, list[str]] = {}
    for archive in filter(lambda edge: edge.is_archive, edges):
        members = [name for name in archive.inputs if name.endswith((".cpp.o", ".cc.o"))]
        links = [edge for edge in edges if edge.is_link and takes(edge, archive)]
        if links and any(ranks.get(name) == COLD_CODE for name in members):
            link = max(links, key=lambda edge: len(edge.inputs))
            name = re.escape(os.path.basename(archive.output))
            if not re.search(rf"((?<!no-)whole-archive|force_load)[, ]+\S*{name}", link.body):
                faster = [each for each in members if ranks.get(each) in (OPTIMISED, LIGHT_CODE)]
                taken.setdefault(link.output, []).extend(faster)
    yield from taken.items()


@dataclass(frozen=True)
class _Replacement:
    """A file that is compiled in place of one or more sources."""

    name: str
    sources: Sequence[str]
    objects: Sequence[str]
    text: str | None
    """None if this build cannot use it."""


def _batches(
    build: Build, compiles: Mapping[str, Edge], effort: Mapping[str, str]
) -> Iterator[_Replacement]:
    """Yield each batch. A file stays in it if it is unchanged, and compiled once like the rest."""
    project, patterns = build.layout.source("torch"), tuning_of(build.variant).patterns
    by_source: dict[str, list[Edge]] = {}
    for edge in compiles.values():
        by_source.setdefault(edge.inputs[0].removeprefix(f"{project}/"), []).append(edge)

    def treatment(edge: Edge) -> tuple[str, ...]:
        family = first_match(f"build/{edge.output}", patterns)
        return edge.rule, edge.variables(*_FLAGS), effort[edge.output], family

    for batch in batches_of(build.variant):
        alike: dict[tuple[str, ...], list[str]] = {}
        for name in batches.unchanged(project, batch):
            if len(by_source.get(name, [])) == 1:
                alike.setdefault(treatment(by_source[name][0]), []).append(name)
        members = max(alike.values(), key=len, default=[])
        yield _Replacement(
            files.digest([batch, members]) + Path(next(iter(batch))).suffix,
            list(batch),
            [by_source[name][0].output for name in members],
            batches.source_text(project, members) if members[1:] else None,
        )


def _for_newer_cards(build: Build, compiles: Mapping[str, Edge]) -> Iterator[_Replacement]:
    """Where no card of the build can run a file's kernels, take upstream's branch without them.

    That is its branch for ROCm, which has the same functions and only raises an error.
    """
    project, needs = build.layout.source("torch"), tuning_of(build.variant).newer_cards
    listed = build.flags("torch").get(gpu.ARCHITECTURES, "")
    cards = [] if re.search("[A-Za-z]", listed.replace("+PTX", "")) else gpu.numbered(listed)
    for pattern, oldest in needs.items():
        for edge in (each for name, each in compiles.items() if matches(pattern, f"build/{name}")):
            path = Path(edge.inputs[0])
            source = os.path.relpath(path, project)
            text = path.read_text(encoding="utf-8", errors="surrogateescape")
            text = f'#line 1 "../{source}"\n' + text.replace("defined(USE_ROCM)", "1")
            is_useless = cards and not versions.at_least(cards[-1], oldest)
            name = files.digest(text) + path.suffix
            yield _Replacement(name, [source], [edge.output], text if is_useless else None)


def _write_replacements(
    folder: Path, replacements: Iterable[_Replacement]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Write each one's file. Return the file of each source, and the objects of those in use.

    Each object depends on that file even while it is not used, so ninja notices when the file
    comes into use, and when it is deleted in favour of another.
    """
    file_of, in_use = {}, {}
    for each in replacements:
        file_of.update(dict.fromkeys(each.sources, each.name))
        if each.text is None or (folder / f"{each.name}{REJECTED}").exists():
            files.write(folder / each.name, _NOT_USED)
        else:
            files.write(folder / each.name, each.text)
            in_use[each.name] = list(each.objects)
    written = {path for suffix in (*CXX_SUFFIXES, ".cu") for path in folder.glob(f"*{suffix}")}
    files.remove(*written - {folder / name for name in file_of.values()})
    return file_of, in_use
