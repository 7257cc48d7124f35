"""Reads CMake's cache, its link commands, and the summary that torch prints as it configures."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from relight.compiler.graph import read_edges

_CACHE_ENTRY = re.compile(r"^([^#/\n][^:\n]*):[A-Z]+=(.*)$", re.MULTILINE)
_LINK_VARIABLES = (
    "FLAGS",
    "LANGUAGE_COMPILE_FLAGS",
    "ARCH_FLAGS",
    "LINK_FLAGS",
    "LINK_PATH",
    "LINK_LIBRARIES",
)
_LIBRARY_FILE = re.compile(r"[^-].*\.(a|so(\.\d+)*|dylib|tbd)")
_SEARCH_OPTION = re.compile(r"-[LFB].|-fuse-ld=|--ld-path=|--sysroot=|-stdlib=|-fopenmp|-pthread$")
_OPTIONS_WITH_VALUE = ("-isysroot", "-arch", "-target", "-L", "-F")
_VALUE_IS_NO_INPUT = (
    "-Xpreprocessor",
    "-Xclang",
    "-install_name",
    "-soname",
    "--soname",
    "--exclude-libs",
)
_FRAMEWORK_OPTIONS = ("-framework", "-weak_framework")

Library = tuple[str, ...]
"""The words that name one library: ("-lm",), ("/lib/libz.so",) or ("-framework", "Metal")."""
# ONNX prints a summary of its own first; only torch's begins with "General:".
_START = re.compile(r"-- General:\s*")
_ROW = re.compile(r"--\s{2,}(\S[^:]*?)\s*:(?:\s+(.*?))?\s*")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_END = "-- Configuring "
_FALSE = {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}


@dataclass(frozen=True)
class Link:
    target: str
    options: tuple[str, ...]
    """The options that decide which linker runs and where it looks."""
    libraries: tuple[Library, ...]
    """The libraries that the build does not make itself."""


def read_cache(folder: Path) -> dict[str, str]:
    return dict(_CACHE_ENTRY.findall(_text(folder / "CMakeCache.txt")))


def read_links(folder: Path) -> list[Link]:
    edges = read_edges(folder)
    # CMake gives a missing input a phony edge of its own, which makes nothing.
    made = {
        os.path.normpath(folder / output)
        for edge in edges
        if edge.rule != "phony"
        for output in edge.outputs
    }
    made_names = {os.path.basename(path).split(".")[0] for path in made if _is_library(path)}

    def is_outside(library: Library) -> bool:
        if library[0].startswith("-l"):
            return f"lib{library[0][2:]}" not in made_names
        return os.path.normpath(folder / library[0]) not in made

    links = []
    for edge in edges:
        if edge.is_link:
            options, libraries = _sort_words(shlex.split(edge.variables(*_LINK_VARIABLES)))
            outside = tuple(dict.fromkeys(filter(is_outside, libraries)))
            links.append(Link(edge.output, tuple(options), outside))
    return links


def widest(links: Sequence[Link]) -> list[Link]:
    """Leave out each link that another one covers."""
    kept: list[Link] = []
    for link in sorted(links, key=lambda link: -len(link.libraries)):
        if not any(
            other.options == link.options and set(link.libraries) <= set(other.libraries)
            for other in kept
        ):
            kept.append(link)
    return kept


def _sort_words(words: Sequence[str]) -> tuple[list[str], list[Library]]:
    options: list[str] = []
    libraries: list[Library] = []
    rest = _unwrapped(words)
    for word in rest:
        if word in _VALUE_IS_NO_INPUT:
            next(rest, None)
        elif word in _OPTIONS_WITH_VALUE:
            options += [word, next(rest, "")]
        elif word in _FRAMEWORK_OPTIONS:
            libraries.append((word, next(rest, "")))
        elif _SEARCH_OPTION.match(word):
            options.append(word)
        elif word.startswith("-l") or _is_library(word):
            libraries.append((word,))
    return options, libraries


def _unwrapped(words: Sequence[str]) -> Iterator[str]:
    """Split words such as -Wl,--whole-archive,libonnx.a, which can name libraries too."""
    for word in words:
        if word.startswith("-Wl,"):
            yield from word.split(",")[1:]
        elif word != "-Xlinker":
            yield word


def _is_library(word: str) -> bool:
    return _LIBRARY_FILE.fullmatch(word) is not None


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="surrogateescape")


def read_summary(log: Path) -> dict[str, str]:
    """Read the last summary in a configure log. CMake's cache says only what was asked for."""
    rows: dict[str, str] = {}
    inside = False
    for line in log_lines(log):
        if _START.fullmatch(line):
            rows, inside = {}, True
        elif line.startswith(_END):
            inside = False
        elif inside and (row := _ROW.fullmatch(line)):
            rows.setdefault(row[1], row[2] or "")
    return rows


def log_lines(log: Path) -> list[str]:
    return _COLOUR.sub("", log.read_text(encoding="utf-8", errors="replace")).splitlines()


def is_on(value: str) -> bool:
    """Tell whether CMake's `if` would take this value as true."""
    return value.upper() not in _FALSE and not value.endswith("-NOTFOUND")
