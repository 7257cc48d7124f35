"""Reads the edges of the build.ninja that CMake wrote."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_EDGE = re.compile(r"^build ((?:[^:$\n]|\$.)+): (\S+)(.*)\n((?:  .*\n)*)", re.MULTILINE)
_PATH = re.compile(r"(?:[^ $]|\$.)+")
_LINK_RULE = re.compile(r"\w+?_(SHARED_LIBRARY|MODULE_LIBRARY|EXECUTABLE)_LINKER")


@dataclass(frozen=True)
class Edge:
    """One `build` statement. Its parts stay text until they are asked for, as most never are."""

    _outputs: str
    rule: str
    _inputs: str
    body: str

    @property
    def outputs(self) -> list[str]:
        return _paths(self._outputs.replace("${cmake_ninja_workdir}", "").replace(" | ", " "))

    @cached_property
    def output(self) -> str:
        return self.outputs[0]

    @property
    def inputs(self) -> list[str]:
        """The explicit ones: a compile's source, or a link's objects."""
        return _paths(self._inputs.partition(" |")[0])

    @property
    def needs(self) -> str:
        """The text of its inputs and variables, without the inputs that only come before it."""
        return f"{self._inputs.partition(' ||')[0]}\n{self.body}"

    @property
    def is_compile(self) -> bool:
        return "_COMPILER_" in self.rule

    @property
    def is_archive(self) -> bool:
        return "_STATIC_LIBRARY_LINKER_" in self.rule

    @property
    def is_link(self) -> bool:
        return _LINK_RULE.match(self.rule) is not None

    def variables(self, *names: str) -> str:
        """Join the values of these variables, as the shell gets them."""
        values = dict(re.findall(r"^  (\w+) = (.*)$", self.body, re.MULTILINE))
        return _unescape(" ".join(values.get(name, "") for name in names))


def read_edges(folder: Path) -> list[Edge]:
    text = (folder / "build.ninja").read_text(encoding="utf-8", errors="surrogateescape")
    return [Edge(*parts) for parts in _EDGE.findall(text.replace("$\n", ""))]


def _paths(text: str) -> list[str]:
    return [_unescape(path) for path in _PATH.findall(text)] if "$" in text else text.split()


def _unescape(text: str) -> str:
    return re.sub(r"\$([ :$])", r"\1", text)
