"""Inheritance for all config: follow `extends`, and merge the files so that the nearest wins.

Mappings merge and null removes. A list replaces; `key+` and `+key` add to it and `key-` takes away.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel

from relight.system.errors import did_you_mean
from relight.variant.document import Document, Key, dotted, keys_at, type_at
from relight.variant.schema import Variant
from relight.variant.upgrading import was_inherited_in_format_1

MAX_ANCESTORS = 20
_REQUIREMENTS = ("requires", "runtime_requires")
# Importing packaging's parser would add a tenth to a run with nothing to do.
_REQUIREMENT = re.compile(
    r"(?P<name>[A-Za-z0-9][\w.-]*)"
    r"(?P<wanted>(\s*\[[^\]]*\])?(\s*(@\s*\S+|[<>=!~(][^;]*))?)"
    r"(\s*;(?P<marker>.*))?",
    re.DOTALL,
)


class _Entry(NamedTuple):
    value: Any
    place: str


def extends_chain(
    path: Path, read: Callable[[Path], Document], find: Callable[[Document, str], Path]
) -> list[Document]:
    """Read a file, then each that it extends, nearest first. `find` locates a parent by name."""
    chain = [read(path)]
    while (extends := chain[-1].data.pop("extends", None)) is not None:
        child = chain[-1]
        if not isinstance(extends, str):
            raise child.error(("extends",), "`extends` is not one name.", "Give a name or a path.")
        parent = find(child, extends)
        paths = [link.path for link in chain]
        if parent in paths:
            cycle = " -> ".join(link.name for link in (*paths, parent))
            raise child.error(("extends",), f"`extends` makes a cycle: {cycle}.", "Remove a link.")
        if len(chain) > MAX_ANCESTORS:
            raise child.error(
                ("extends",), f"`extends` goes past {MAX_ANCESTORS} files.", "Join some of them."
            )
        chain.append(read(parent))
    return chain


def spellings(key: Key) -> tuple[Key, Key, Key]:
    """The keys that put entries into a list: in its place, before it and after it."""
    *section, name = key
    return key, (*section, f"+{name}"), (*section, f"{name}+")


@dataclass
class Merged(Document):
    """What a file and those that it extends say together."""

    model: type[BaseModel] = Variant
    ancestors: tuple[Path, ...] = ()
    dropped_patches: list[tuple[Key, str, list[Path]]] = field(default_factory=list)
    """The key and place of each plain list of patches, and what it replaced."""

    def add(self, child: Document) -> None:
        self.data = self._mapping(child, ())

    def warnings(self) -> list[str]:
        told = []
        for key, place, patches in self.dropped_patches:
            project = self.at(key[:-1])
            if not isinstance(project, dict) or "wheel" in project:
                continue
            if lost := [each.name for each in patches if each not in project.get("patches", ())]:
                told.append(
                    f"{place}: {dotted(key)} replaces the inherited list, and drops "
                    f"{', '.join(lost)}. To add a patch write `patches+:`, and to leave one out, "
                    "`patches-:`."
                )
        return told

    def _mapping(self, child: Document, section: Key) -> dict[str, Any]:
        inherited = self.at(section)
        merged = dict(inherited) if isinstance(inherited, dict) else {}
        own, known = child.at(section), keys_at(self.model, section)
        # A plain list comes first, then what is taken away, then what is added.
        for spelling in sorted(own, key=lambda text: ("+" in text, text.endswith("-"))):
            key, value = (*section, spelling), own[spelling]
            name = spelling.strip("+- ") if known else spelling
            if known and name not in known:
                if value is None or name != spelling:  # Validation reports the others, together.
                    raise child.unknown_key(self.model, key)
            elif name != spelling:
                merged[name] = self._changed_list(child, key, name, merged.get(name, []))
                continue
            if name == "patches" and known and isinstance(merged.get(name), list):
                patches = [each for each in merged[name] if isinstance(each, Path)]
                self.dropped_patches.append((key, child.place(key), patches))
            self.places[key] = child.place(key)
            if value is None:
                merged.pop(name, None)
            elif isinstance(value, dict):
                merged[name] = self._mapping(child, key)
            else:
                merged[name] = self._listed(key, _entries(child, key, value)) or value
        return merged

    def _changed_list(self, child: Document, key: Key, name: str, before: Any) -> Any:
        target, spelling, given = (*key[:-1], name), str(key[-1]), child.at(key)
        if get_origin(type_at(self.model, target)) is not tuple:
            fix = f"Write `{name}:`. A mapping merges with the inherited one by itself."
            raise child.error(key, f"{dotted(target)} is not a list.", fix)
        if spelling not in (f"{name}+", f"+{name}", f"{name}-"):
            fix = f"Write `{name}+:` to add, or `{name}-:` to remove."
            raise child.error(key, f"there is no key {dotted(key)}.", fix)
        changes = _entries(child, key, given)
        if (given is not None and not isinstance(given, list)) or not all(
            isinstance(change.value, str | Path) for change in changes
        ):
            fix = "Give a list, such as [a, b]."
            raise child.error(key, f"{dotted(key)} is not a list of single values.", fix)
        if not isinstance(before, list):
            return before  # Validation says what is wrong with it.
        if not before:
            self.places[target] = child.place(key)
        entries = _entries(self, target, before)
        if spelling.endswith("-"):
            return self._listed(target, _without(entries, changes, child, key))
        return self._listed(target, _with(entries, changes, name, first=spelling[0] == "+"))

    def _listed(self, key: Key, entries: list[_Entry]) -> list[Any]:
        self.places.update({(*key, index): entry.place for index, entry in enumerate(entries)})
        return [entry.value for entry in entries]


def _entries(document: Document, key: Key, values: object) -> list[_Entry]:
    listed = values if isinstance(values, list) else []
    return [_Entry(value, document.place((*key, index))) for index, value in enumerate(listed)]


def _with(entries: list[_Entry], additions: list[_Entry], name: str, first: bool) -> list[_Entry]:
    """Add entries, none twice. A package's new versions replace the inherited ones."""

    def identity(entry: _Entry) -> object:
        return split_requirement(entry.value)[::2] if name in _REQUIREMENTS else entry.value

    position = {identity(entry): i for i, entry in enumerate(entries) if _is_single(entry.value)}
    kept, new = list(entries), {}
    for addition in additions:
        index = position.get(identity(addition))
        if index is None:
            new[addition.value] = addition
        elif name in _REQUIREMENTS and (wanted := split_requirement(addition.value)[1]):
            if wanted.endswith("]"):  # Only extras, which leave the inherited versions standing.
                new[addition.value] = addition
            else:
                kept[position.pop(identity(addition))] = addition
    return [*new.values(), *kept] if first else [*kept, *new.values()]


def _without(
    entries: list[_Entry], removals: list[_Entry], child: Document, key: Key
) -> list[_Entry]:
    """Remove entries. A file is named by the end of its path, and a requirement by its package."""
    name = str(key[-1]).removesuffix("-")
    is_requirement = name in _REQUIREMENTS

    def is_named(value: Any, text: str) -> bool:
        if isinstance(value, Path):
            parts = tuple(part for part in Path(text).parts if part not in ("..", "~"))
            return bool(parts) and value.parts[-len(parts) :] == parts
        return (
            split_requirement(value)[0] == split_requirement(text)[0]
            if is_requirement
            else value == text
        )

    gone = set()
    for index, removal in enumerate(removals):
        found = {i for i, entry in enumerate(entries) if is_named(entry.value, removal.value)}
        if not found and not was_inherited_in_format_1(name, removal.value):
            names = [e.value.name if isinstance(e.value, Path) else str(e.value) for e in entries]
            raise child.error(
                (*key, index),
                f"{dotted(key)} removes {removal.value:.200}, which is not in the inherited list.",
                did_you_mean(removal.value[:200], names) if names else "Remove this line.",
            )
        gone |= found
    return [entry for index, entry in enumerate(entries) if index not in gone]


def _is_single(value: object) -> bool:
    return isinstance(value, str | Path)


def split_requirement(text: object) -> tuple[str, str, str]:
    """Split a requirement into its package, its extras and versions, and its marker."""
    parts = _REQUIREMENT.fullmatch(str(text).strip())
    if not parts:
        return str(text), "", ""  # Locking or installing it gives the error.
    marker = re.sub(r"[\s'\"]", "", parts["marker"] or "")
    return canonical_name(parts["name"]), parts["wanted"].strip(), marker


def canonical_name(package: str) -> str:
    """Return the one spelling by which pip compares the names of packages."""
    return re.sub(r"[-_.]+", "-", package).lower()
