"""Identifies a compiler from its --version output."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Family = Literal["gcc", "clang", "apple-clang", "other"]


@dataclass(frozen=True)
class Compiler:
    family: Family
    version: str
    banner: str
    """The version line, without the program's name or path."""


def identify(version_output: str) -> Compiler:
    """Parse the output of `--version`."""
    lines = version_output.splitlines() or [""]
    for line in lines:
        if match := re.search(r"(Apple )?(?:clang|LLVM) version (\d+(?:\.\d+)*)", line):
            banner = re.sub(r" \([^()]*/[^()]*\)", "", line).strip()
            return Compiler("apple-clang" if match[1] else "clang", match[2], banner)
    rest = lines[0].partition(" ")[2]
    number = re.search(r"\d+(\.\d+)+", rest.rpartition(") ")[2]) or re.search(r"\d+(\.\d+)+", rest)
    if number and "Free Software Foundation" in version_output:
        return Compiler("gcc", number[0], f"gcc {rest}")
    return Compiler("other", number[0] if number else "0", rest)
