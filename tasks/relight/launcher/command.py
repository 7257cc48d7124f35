"""Reads and rewrites compiler command lines and dependency files."""

import os
import sys
import time

from relight.launcher.settings import STARTED

CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
_SOURCE_SUFFIXES = (*CXX_SUFFIXES, ".c", ".m", ".mm", ".cu", ".S")
_OUTPUT_OPTIONS = ("-o", "-MF", "-MT", "-MQ")
_MAC_OPTIONS = ("-dynamiclib", "-bundle", "-mmacos", "-Wl,-install_name")


class Command:
    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.output = self.value_of("-o")
        self.depfile = self.value_of("-MF")
        self.is_nvcc = os.path.basename(words[0]) == "nvcc"
        sources = [
            word
            for before, word in zip(words, words[1:])  # noqa: B905, RUF007
            if word.endswith(_SOURCE_SUFFIXES) and word[0] != "-" and before not in _OUTPUT_OPTIONS
        ]
        self.source = sources[0] if len(sources) == 1 and "-c" in words and self.output else ""
        """Empty unless the command compiles one file."""

    @property
    def may_travel(self) -> bool:
        """Whether another host may compile it. Debug information would name that host's folder."""
        levels = ["-g0", *(word for word in self.words if word.startswith("-g"))]
        return not self.is_nvcc and levels[-1] == "-g0"

    @property
    def is_for_mac(self) -> bool:
        """Whether it builds for macOS, going by its target, its compiler's name or its options."""
        target = ""
        for before, word in zip(["", *self.words], self.words):  # noqa: B905
            if before == "-target" or word.startswith("--target="):
                target = word
        if target:
            return "-apple-" in target
        return (
            "-apple-" in os.path.basename(self.words[0])
            or any(word.startswith(_MAC_OPTIONS) for word in self.words)
            or sys.platform == "darwin"
        )

    def value_of(self, option: str) -> str:
        return self.words[self.words.index(option) + 1] if option in self.words[:-1] else ""

    def flags(self) -> list[str]:
        """Return the compiler and its options, without those that name this file."""
        return [
            word
            for before, word in zip(["", *self.words], self.words)  # noqa: B905
            if before not in _OUTPUT_OPTIONS
            and word not in (*_OUTPUT_OPTIONS, "-c", "-MD", self.source)
        ]


class Paths:
    """Turns paths in the artifact folder into ones relative to the working folder."""

    def __init__(self, root: str) -> None:
        cwd = os.getcwd()
        parts = os.path.relpath(cwd, root).split(os.sep)
        in_project = parts[0] == "src" and len(parts) > 1
        self.project = os.path.join(root, *parts[:2]) if in_project else root
        folders = [self.project, root] if parts[0] != ".." else []
        self.folders = {folder: os.path.relpath(folder, cwd) for folder in folders}

    def relative(self, word: str) -> str:
        for folder, relative in self.folders.items():
            word = word.replace(folder + "/", relative + "/")
            if word.endswith((folder, folder + '"')):
                word = word.replace(folder, relative)
        return word

    def each_relative(self, files: list[str]) -> list[str]:
        return self.relative("\0".join(files)).split("\0") if files else []

    def in_project(self, path: str) -> str:
        return os.path.relpath(os.path.abspath(path), self.project)


def read_depfile(path: str) -> tuple[str, list[str]]:
    """Return a dependency file's target and prerequisites. It avoids a loop over the names."""
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        text = file.read().replace("\\\n", " ").replace("\n", " ").replace("\t", " ")
    target, _, prerequisites = text.partition(": ")
    separated = prerequisites.replace(" ", "\0").replace("\\\0", " ")
    names = separated.replace("\\#", "#").replace("$$", "$").split("\0")
    return target, list(filter(None, names))


def write_depfile(path: str, target: str, prerequisites: list[str]) -> None:
    names = "\0".join(dict.fromkeys(prerequisites))
    escaped = names.replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")
    with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write(f"{target}: " + escaped.replace("\0", " \\\n ") + "\n")


def changed_since_launch(names: list[str]) -> bool:
    """Tell whether one of these files in the artifact folder changed since the compile started.

    A time in the future comes from a file server's clock, and is ignored.
    """
    started, now = int(os.environ[STARTED]), time.time_ns()
    try:
        return any(started <= os.stat(name).st_ctime_ns <= now for name in names if name[0] != "/")
    except FileNotFoundError:
        return False  # The compiler's own temporary file, or one that the next build will miss.
