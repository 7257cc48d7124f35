"""Refuses a Mac wheel that dyld would not load, before it is packed."""

from __future__ import annotations

import zipfile
from pathlib import Path

from relight.system import files
from relight.system.errors import refuse
from relight.system.job import Job
from relight.system.text import counted
from relight.wheels.audit.dyld import Verdict, judge
from relight.wheels.binary.reading import dotted
from relight.wheels.repair.bundling import libraries_of
from relight.wheels.tree import WheelTree
from relight.workspace.layout import Layout


def check_loading(tree: WheelTree, torch_wheel: Path | None, layout: Layout, job: Job) -> None:
    """Raise on a certain failure, warn of doubts, and log what could not be checked."""
    if tree.target.system != "macos":
        return
    python = layout.python if layout.python.exists() else None
    verdict = verdict_on(tree, torch_wheel, layout.scratch / "torch-libraries", python)
    for doubt in verdict.doubts:
        job.warn(doubt)
    refuse(verdict.faults, f"would keep a Mac from loading {tree.file_name}")
    for library, symbols in sorted(verdict.unchecked.items()):
        job.log(f"Unchecked, from {library}: {' '.join(sorted(symbols))}")
    line = f"Found {counted(verdict.checked, 'imported symbol')} where dyld will look."
    if unchecked := sum(map(len, verdict.unchecked.values())):
        oldest = dotted(tree.target.min_os)
        line += f" Unchecked for macOS {oldest}: {unchecked:,}, listed in {job.log_path}"
    job.note(line)


def verdict_on(
    tree: WheelTree, torch_wheel: Path | None, scratch: Path, python: Path | None
) -> Verdict:
    """Bind the wheel's binaries; a companion's with the libraries of `torch_wheel`."""
    beside = {}
    if torch_wheel:
        with zipfile.ZipFile(torch_wheel) as archive:
            names = libraries_of(torch_wheel)
            beside = {name: Path(archive.extract(name, scratch)) for name in names}
    own = {name: tree.folder / name for name in tree.binaries()}
    verdict = judge(own, beside, tree.target, python)
    files.remove(scratch)
    return verdict
