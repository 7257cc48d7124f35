"""Loads the modules to port, with those nearby that they import or that import them."""

from __future__ import annotations

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from relight.port.editing import split_lines
from relight.port.notebooks import Cell, as_python
from relight.port.rules import Helpers, is_library
from relight.port.scripts import Script, Unreadable, read_script

_LEVELS_UP = 4
"""How far above a script the root of its packages is looked for."""
_MOST_UNNAMED = 200


class Module:
    """Code that shares its variables: a script, or a notebook's cells joined into one text."""

    def __init__(self, script: Script, cells: list[Cell], is_named: bool) -> None:
        self.script, self.is_named = script, is_named
        self.rows: list[str] = []
        """Its lines. A temporary newline is appended to a cell that has none."""
        self.places: list[tuple[Cell, int]] = []
        self.commands: list[tuple[int, str]] = []
        """A notebook's shell commands, each with its row."""
        self.code = ""
        """As long as the rows, with whatever is not Python blanked out."""
        for cell in (cell for cell in cells if cell.source):
            lines = split_lines(cell.source + cell.missing_end)
            code, commands = as_python(cell, "".join(lines))
            self.commands += [(len(self.rows) + row, command) for row, command in commands]
            self.places += [(cell, index) for index in range(len(lines))]
            self.rows += lines
            self.code += code
        self.tree = parse(self.code)
        self.helpers = Helpers(self.code, self.tree)
        self.own_imports: set[ast.alias] = set()
        """Those that name the user's code rather than a library."""
        self.program = [self]
        """All the modules that imports link it with."""


class Sources:
    def __init__(self, paths: list[Path]) -> None:
        self.modules: list[Module] = []
        self.unread: list[tuple[Path, str]] = []
        self._named = {path.resolve(): path for path in paths}
        self._stems = {path.stem: path for path in self._named}
        self._files_of = cache(self._find)
        self._by_path: dict[Path, Module | None] = {}
        for path in [*self._named, *self._importers()]:
            self._load(path)
        for module in self.modules:  # The list grows as imports are found.
            self._link(module)

    def programs(self) -> list[list[Module]]:
        return list({id(it.program): it.program for it in self.modules if it.is_named}.values())

    def _link(self, module: Module) -> None:
        folder = module.script.path.resolve().parent
        for node, alias in imports_in(module.tree):
            name = f"{getattr(node, 'module', '') or ''}.{alias.name}".strip(".")
            for path in self._files_of(folder, name, getattr(node, "level", 0)):
                if (other := self._load(path)) and other is not module:
                    module.own_imports.add(alias)
                    for each in [] if other.program is module.program else list(other.program):
                        module.program.append(each)
                        each.program = module.program

    def _find(self, folder: Path, name: str, level: int) -> list[Path]:
        """The user's files that an import runs."""
        above, parts = [folder, *folder.parents], name.split(".")
        roots = [root / inner for root in above[:_LEVELS_UP] for inner in ("", "src")]
        if level or parts[0] in sys.stdlib_module_names or is_library(parts[0]):
            roots = above[max(level - 1, 0) :][:1]
        elif parts[0] in self._stems:  # The script may have put its folder on sys.path.
            roots.append(self._stems[parts[0]].parent)
        for root in roots:
            bases = [root.joinpath(*parts[:n]) for n in range(not level, len(parts) + 1)]
            paths = [it for base in bases for it in (base / "__init__.py", Path(f"{base}.py"))]
            if found := [path.resolve() for path in paths if os.path.isfile(path)]:
                return found
        return []

    def _importers(self) -> Iterator[Path]:
        """The scripts beside the named ones, or a folder up, that may import them."""
        folders = {folder for path in self._named for folder in path.parents[:2]}
        words = {}
        for path in sorted({it for each in folders for it in each.glob("*.py")} - {*self._named}):
            with suppress(Unreadable):
                lines = split_lines(read_script(path).text) if path.is_file() else []
                words[path] = {*re.findall(r"\w+", "".join(it for it in lines if "import" in it))}
        found = list(self._named)
        while names := {it.parent.name if it.stem == "__init__" else it.stem for it in found}:
            found = [path for path in words if words[path] & names]
            words = {path: words[path] for path in words.keys() - found}
            yield from sorted(path.resolve() for path in found)

    def _load(self, path: Path) -> Module | None:
        is_full = len(self._by_path) > len(self._named) + _MOST_UNNAMED
        if path not in self._by_path and not is_full:
            self._by_path[path] = None
            try:
                script = read_script(self._named.get(path, path))
                cells = [it for it in script.cells if not it.number or self._parses(script, it)]
                written = [[it] for it in cells if it.language == "file"]
                groups = [[it for it in cells if it.language != "file"], *written]
                self.modules += [Module(script, each, path in self._named) for each in groups]
                self._by_path[path] = self.modules[-len(groups)]
            except Unreadable as error:
                self.unread += [(self._named[path], str(error))] if path in self._named else []
        return self._by_path.get(path)

    def _parses(self, script: Script, cell: Cell) -> bool:
        try:
            return bool(parse(as_python(cell, cell.source)[0]))
        except Unreadable as error:
            self.unread.append((script.path, f"cell {cell.number}, {error}"))
            return False


def parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The script's bad escapes are not our warnings.
            return ast.parse(code)
    except SyntaxError as error:
        raise Unreadable(f"line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(str(error) or "it is nested too deeply") from None


def imports_in(node: ast.AST) -> Iterator[tuple[ast.AST, ast.alias]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.alias):
            yield node, child
        elif not isinstance(child, ast.expr):
            yield from imports_in(child)
