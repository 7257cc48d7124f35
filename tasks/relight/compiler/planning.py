"""Works out from ninja's graph what the launcher skips, batches and reorders.

The graph itself stays as upstream's CMake wrote it, so CMake can write it again at any time.
"""

from __future__ import annotations

import marshal
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from relight.compiler import batches
from relight.compiler.cpu_target import cpu_target
from relight.compiler.graph import Edge, read_edges
from relight.compiler.tuning import Tuning, batches_of, tuning_of
from relight.launcher.families import COLD, first_match
from relight.launcher.plan import EMPTY, FOLDER, INDEX, REJECTED, UNLINKED
from relight.system import files
from relight.workspace.build import Build

# The order of a link. The linker keeps the first copy of each inline function, so optimised
# objects come before cold ones. Code for newer CPUs comes last, or older ones would be given it.
OPTIMISED, LIGHT_CODE, COLD_CODE, NEWER_CPU = range(4)
_NEEDS_A_NEWER_CPU = re.compile(r" -m(avx|fma|f16c|sse4|ssse3|amx|sve)| -DCPU_CAPABILITY=(?!DEF)")
_FLAGS = ("DEFINES", "FLAGS", "INCLUDES")
_SPLIT = "// Its files are compiled one by one.\n"


def write(build: Build) -> None:
    """Bring tools/plan up to date. A file there is rewritten only if its text changes."""
    folder, tuning = build.layout.tools / FOLDER, tuning_of(build.variant)
    efforts = tuning.efforts(cpu_target(build))
    is_wanted = any(efforts.values()) or tuning.batches or tuning.skip_unlinked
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
    member_of, active = _write_batches(build, compiles, effort)
    index = {
        "unlinked": sorted(unlinked),
        "efforts": {name: option for name, option in effort.items() if option},
        "ranks": {name: rank for name, rank in ranks.items() if rank and is_mixed},
        "taken_out": dict(_optimised_members(edges, ranks)) if is_mixed else {},
        "member_of": member_of,
        "batches": active,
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


def _optimised_members(
    edges: Sequence[Edge], ranks: Mapping[str, int]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each link's output, and the archive members that it must be given as objects.

    A linker takes an archive's members in an order of its own, and after all objects. So where an
    archive also has cold members, its optimised ones go straight into its largest link.
    """
    taken: dict[str, list[str]] = {}
    for archive in filter(lambda edge: edge.is_archive, edges):
        members = [name for name in archive.inputs if name.endswith((".cpp.o", ".cc.o"))]
        links = [edge for edge in edges if edge.is_link and takes(edge, archive)]
        if links and any(ranks.get(name) == COLD_CODE for name in members):
            link = max(links, key=lambda edge: len(edge.inputs))
            name = re.escape(os.path.basename(archive.output))
            if not re.search(rf"((?<!no-)whole-archive|force_load)[, ]+\S*{name}", link.body):
                optimised = [each for each in members if ranks.get(each) == OPTIMISED]
                taken.setdefault(link.output, []).extend(optimised)
    yield from taken.items()


def _write_batches(
    build: Build, compiles: Mapping[str, Edge], effort: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Write each batch's source. Return each member's batch, and the usable batches' objects.

    Every member depends on that file, so ninja compiles them all again when a batch is split or
    joined.
    """
    folder, project = build.layout.tools / FOLDER, build.layout.source("torch")
    patterns = tuning_of(build.variant).patterns
    by_source: dict[str, list[Edge]] = {}
    for edge in compiles.values():
        by_source.setdefault(edge.inputs[0].removeprefix(f"{project}/"), []).append(edge)

    def treatment(edge: Edge) -> tuple[str, ...]:
        family = first_match(f"build/{edge.output}", patterns)
        return edge.rule, edge.variables(*_FLAGS), effort[edge.output], family

    member_of, active = {}, {}
    for checksum, members in batches_of(build.variant).items():
        name = f"{checksum}.cpp"
        member_of.update(dict.fromkeys(members, name))
        edges = [found[0] for each in members if len(found := by_source.get(each, [])) == 1]
        if (
            len(edges) == len(members)
            and len(set(map(treatment, edges))) == 1
            and batches.checksum(project, members) == checksum
            and not (folder / f"{name}{REJECTED}").exists()
        ):
            active[name] = [edge.output for edge in edges]
        files.write(
            folder / name, batches.source_text(project, members) if name in active else _SPLIT
        )
    return member_of, active
