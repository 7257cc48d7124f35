"""Reads the launcher's log: what each object cost, and how it was made."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from relight.launcher.settings import OBJECT_LOG
from relight.system.job import Job
from relight.system.text import counted
from relight.workspace.layout import Layout
from relight.workspace.state import LogOffset

Row = dict[str, Any]
HEADERS = "precompiled headers"
_SLOWEST = 15
_COST = ("cpu", "peak_bytes", "cached")


def rows(layout: Layout, since: int = 0) -> Iterator[Row]:
    path = layout.tools / OBJECT_LOG
    if not path.exists():
        return
    with path.open("rb") as lines:
        lines.seek(since)
        for line in lines:
            try:
                row = json.loads(line)
            except ValueError:
                continue  # Cut short by a kill or a full disk.
            if isinstance(row, dict) and "event" in row:
                yield row


def end(layout: Layout) -> int:
    path = layout.tools / OBJECT_LOG
    return path.stat().st_size if path.exists() else 0


def mark(layout: Layout) -> int:
    """Return the offset at which this compile's rows begin. It lasts across restarts."""
    recorded = layout.state.object_log_start.read() or LogOffset(end(layout))
    layout.state.object_log_start.write(recorded)
    return recorded.offset


def unmark(layout: Layout) -> None:
    layout.state.object_log_start.remove()


def compiled(layout: Layout, event: str = "object") -> dict[str, Row]:
    """Return the last row of each of torch's objects, with the cost of its last real compile."""
    found: dict[str, Row] = {}
    for row in rows(layout):
        if row["event"] == event and row["project"] == "torch":
            if row.get("cached") and (earlier := found.get(row["name"])):
                row |= {key: earlier[key] for key in _COST}
            found[row["name"]] = row
    return found


def costs(layout: Layout) -> dict[str, float]:
    """Return the CPU seconds of each object that this machine compiled itself."""
    made = compiled(layout).items()
    return {name: row["cpu"] for name, row in made if not (row["cached"] or row.get("sent"))}


def cost_of_headers(layout: Layout) -> float:
    return sum(float(row["cpu"]) for row in compiled(layout, "header").values())


def came_from_the_cache(layout: Layout, since: int = 0) -> dict[str, bool]:
    """Tell for each of torch's objects that holds code whether it last came from the cache."""
    made = _made_since(layout, since).items()
    return {name: row["cached"] for name, row in made if not row.get("empty")}


def _made_since(layout: Layout, since: int) -> dict[str, Row]:
    made = (row for row in rows(layout, since) if row["event"] == "object")
    return {row["name"]: row for row in made if row["project"] == "torch"}


def summarise(layout: Layout, objects: Collection[str], since: int) -> dict[str, Any]:
    made = [row for name, row in compiled(layout).items() if name in objects]
    headers = [{**row, "family": HEADERS} for row in compiled(layout, "header").values()]
    families: dict[str, Row] = {}
    for row in made + headers:
        family = families.setdefault(row["family"] or "other", {"objects": 0, "cpu_seconds": 0})
        family["objects"] += 1
        family["cpu_seconds"] = round(family["cpu_seconds"] + row["cpu"], 2)
    slowest = sorted(made, key=lambda row: -row["cpu"])[:_SLOWEST]
    recent = came_from_the_cache(layout, since).values()
    return {
        "objects": len(objects),
        "families": families,
        "slowest": [{"source": _with_level(row), "cpu_seconds": row["cpu"]} for row in slowest],
        "peak_bytes": max((row["peak_bytes"] for row in made + headers), default=0),
        "cache": {"hits": sum(recent), "misses": len(recent) - sum(recent)},
        "fallbacks": sorted(row["source"] for row in made if row["fell_back"]),
    }


def report_run(
    layout: Layout, facts: dict[str, Any], since: int, job: Job, *, has_cache: bool
) -> None:
    """Say what the run that began at `since` did. Earlier runs of the compile do not count."""
    made, from_cache = _made_since(layout, since), came_from_the_cache(layout, since).values()
    hits, misses = sum(from_cache), len(from_cache) - sum(from_cache)
    line = f"{facts['objects']:,} objects, of which {len(made):,} had to be made."
    if has_cache and hits + misses:
        counts = f"{counted(hits, 'hit')}, {counted(misses, 'miss', 'misses')}"
        line += f" Cache hit rate {hits / (hits + misses):.0%}: {counts}."
    job.note(line)
    if count := len(facts["fallbacks"]):
        job.note(f"{count} compiled only without tuning; manifest.json lists them.")


def _with_level(row: Row) -> str:
    """Name a row's source, with the CPU level of an object such as Copy.cpp.AVX2.cpp.o."""
    source = str(row["source"])
    level = re.search(rf"/{re.escape(Path(source).name)}\.(\w+)\.\w+\.o$", row["name"])
    return f"{source} ({level[1]})" if level else source
