"""Unity batches: small source files that are compiled as one, to share the work on their headers.

The benchmark's `batches` part chooses them, and proves that each file gives the same code in its
batch as alone. The proof holds for those texts only, so a batch is stored under their checksum.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

_SETS_A_MACRO = re.compile(rb"#[ \t]*(?:define|undef)[ \t]+(\w+)")


def checksum(project: Path, members: Sequence[str]) -> str:
    """Hash the members' texts. The result is empty if one is missing."""
    try:
        digests = [hashlib.sha256((project / name).read_bytes()).digest() for name in members]
    except FileNotFoundError:
        return ""
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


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
