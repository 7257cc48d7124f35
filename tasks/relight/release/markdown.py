"""The job summary and the release notes."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.filesize import decimal

from relight.diagnose import diagnose
from relight.hardware.cpu import describe
from relight.release.handout import CHECKSUMS
from relight.release.verified import NEEDS_MENDS, NOT_ON_GPU, NOT_RUN, Verified, verification_of
from relight.system import files
from relight.system.text import duration, printable
from relight.verify.record import read_record
from relight.workspace.build import Build

_FAILURES_LISTED = 25


def job_summary(build: Build, stages: Iterable[str]) -> str:
    stamps = {stage: build.stamps.read(stage) for stage in stages}
    record = read_record(build.layout.root)
    waiting = next((stage for stage, stamp in stamps.items() if stamp is None), "verify")
    wheels = {project: path for project, path in build.wheels().items() if path.is_file()}
    hashes = {path.name: files.sha256(path) for path in wheels.values()}
    if record and record.wheels != hashes:
        record = None  # It is about earlier wheels.
    state = verification_of(record) if record else f"stopped before the end of {waiting}"
    if not record and build.target.is_cross and all(stamps.values()):
        state = NOT_RUN

    parts = [f"## {_text(build.variant.name)}, Python {build.python}: {_text(state)}"]
    if record and record.failures:
        failures = record.failures[:_FAILURES_LISTED]
        checks = [(each.name, each.status, each.detail) for each in failures]
        parts.append(_table(("Check", "Result", "Detail"), checks))
    if not record:
        parts += _first_error(build.layout.log(waiting))
    if wheels:
        rows = [(p.name, decimal(p.stat().st_size), hashes[p.name]) for p in wheels.values()]
        parts.append(_table(("Wheel", "Size", "SHA-256"), rows))
    times = [(name, duration(s.seconds) if s else "not finished") for name, s in stamps.items()]
    parts.append(_table(("Stage", "Time"), times))
    compiled = build.facts.compiled
    if cache := compiled.get("cache"):
        parts.append(f"Compiler cache hits: {cache['hits']:,}; misses: {cache['misses']:,}.")
    return "\n\n".join(parts)


def release_notes(builds: Sequence[Verified]) -> str:
    rows = [
        (each.variant, each.python, ", ".join(each.wheels), describe(each.cpu), each.verification)
        for each in builds
    ]
    parts = [
        _table(("Variant", "Python", "Wheels", "Built for", "Verification"), rows),
        f"Check a download with `shasum -a 256 --check --ignore-missing {CHECKSUMS}`. "
        "Each manifest.json lists the commits, patches, flags and toolchain behind its wheels.",
    ]
    if any(build.verification == NOT_RUN for build in builds):
        parts.append(
            "To install and verify one that has not run: `./doit install wheels=DIR into=ENV`."
        )
    if any(NOT_ON_GPU in build.verification for build in builds):
        parts.append("To check an installed wheel on your own GPU: `./doit verify using=PYTHON`.")
    if any(NEEDS_MENDS in build.verification for build in builds):
        parts.append(
            "`./doit install` applies the mends. After pip, run `./doit mend using=PYTHON`."
        )
    return "\n\n".join(parts)


def _first_error(log: Path) -> list[str]:
    """Describe the log's first error. A stage that the deadline stopped has none."""
    found = diagnose(log) if log.is_file() else None
    if found is None or found.survived or found.kind == "deadline-reached":
        return []
    advice = (("Cause", found.cause), ("Fix", found.fix))
    return [
        f"The first error, on line {found.line} of {_text(log.name)}:",
        textwrap.indent(printable(found.excerpt), "    "),
        *(f"**{label}:** {_text(text)}" for label, text in advice if text),
    ]


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    """Escape text as one line of Markdown. An underscore inside a word is never markup."""
    return re.sub(r"([\\`*\[\]<>|&~$]|\b_|_\b)", r"\\\1", " ".join(printable(text).split()))
