"""Unity batches: small source files that are compiled as one, to share the work on their headers.

The benchmark's `batches` part chooses them, and proves that each file gives the same code in its
batch as alone. The proof holds for those texts only, so a changed file leaves its batch.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from relight.system import files

_SETS_A_MACRO = re.compile(rb"#[ \t]*(?:define|undef)[ \t]+(\w+)")
Batch = dict[str, str]
"""The checksum of each source, in the order of the link."""


def checksum(path: Path) -> str:
    return files.sha256(path)[:16] if path.is_file() else ""


def unchanged(project: Path, batch: Batch) -> list[str]:
    """List the members that still have the proved text."""
    return [name for name, proved in batch.items() if checksum(project / name) == proved]


def source_text(project: Path, members: Sequence[str]) -> str:
    """Include each member in turn, and after it restore the macros that it set."""
    lines = []
    for name in members:
        found = _SETS_A_MACRO.findall((project / name).read_bytes())
        macros = sorted({macro.decode() for macro in found})
        lines += [f'#pragma push_macro("{macro}")' for macro in macros]
        lines.append(f"#include <{name}>")
        lines += [f'#pragma pop_macro("{macro}")' for macro in macros]
    return "\n".join(lines) + "\n"
