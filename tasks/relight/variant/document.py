"""YAML as people save it, read into plain data that remembers its lines.

Every scalar stays the text that was typed, so 3.10 is not 3.1; the models convert it.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from relight.system.errors import UsageError, did_you_mean
from relight.system.text import redact
from relight.variant.syntax import (
    FALSE_SPACE,
    MAX_BYTES,
    MAX_DEPTH,
    MAX_VALUES,
    NOT_A_SPACE,
    RETYPE,
    parse,
)

Key = tuple[str | int, ...]
M = TypeVar("M", bound=BaseModel)
_CURLY_QUOTED = re.compile("[\u2018\u201c\u201e].*[\u2019\u201c\u201d]")
_KNOWN_TAG = re.compile(r"tag:yaml\.org,2002:(?!binary)\w+")
_FIXES = {
    "dict_type": "Give a mapping of `key: value` pairs",
    "model_type": "Give a mapping of `key: value` pairs",
    "tuple_type": "Give a list, such as [a, b]",
    "list_type": "Give a list, such as [a, b]",
    "bool_type": "Give true or false",
    "int_parsing": "Give a whole number",
    "float_parsing": "Give a number, without a unit",
    "string_type": "Give one value, not a list or mapping",
    "path_type": "Give the path of one file",
    "bool_parsing": "Give true or false",
}


@dataclass
class Document:
    """A YAML file as plain data, with the place of each key for error messages."""

    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    places: dict[Key, str] = field(default_factory=dict)
    """The `file:line` of each key."""

    def at(self, key: Key) -> Any:
        """The value under a key of nested mappings; None when there is none."""
        value: Any = self.data
        for part in key:
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def place(self, key: Key) -> str:
        while key and key not in self.places:
            key = key[:-1]
        return self.places.get(key, f"{self.path}:1")

    def error(self, key: Key, what: str, fix: str) -> UsageError:
        return UsageError(f"{self.place(key)}: {what}", fix=fix)

    def unknown_key(self, model: type[BaseModel], key: Key) -> UsageError:
        fix = did_you_mean(str(key[-1])[:80], keys_at(model, key[:-1]))
        return self.error(key, f"there is no key {dotted(key)}.", fix)

    def move(self, old: Key, new: Key) -> None:
        """Carry the places of a value that goes under another key."""
        moved = {key: place for key, place in self.places.items() if key[: len(old)] == old}
        self.places.update({(*new, *key[len(old) :]): place for key, place in moved.items()})

    def validated(self, model: type[M], **extra: Any) -> M:
        try:
            return model.model_validate({**self.data, **extra})
        except ValidationError as failure:
            found = failure.errors()
        # Beside a misspelt key, a missing one is the same mistake.
        misspelt = {each["loc"][:-1] for each in found if each["type"] == "extra_forbidden"}
        found = [e for e in found if e["type"] != "missing" or e["loc"][:-1] not in misspelt]
        errors = [self._explain(model, details) for details in found[:10]]
        if len(errors) == 1:
            raise errors[0]
        raise UsageError("\n".join(f"{error.what} {error.fix}" for error in errors))

    def _explain(self, model: type[BaseModel], details: ErrorDetails) -> UsageError:
        key = tuple(part for part in details["loc"] if part != "[key]")
        if details["type"] == "extra_forbidden":
            return self.unknown_key(model, key)
        if details["type"] == "missing":
            return self.error(key, f"{dotted(key)} is missing.", f"Add `{key[-1]}:`.")
        fix = _FIXES.get(details["type"], details["msg"].removeprefix("Value error, "))
        fix = fix.replace("Input should be", "Give").removesuffix(".")
        given = "empty" if details["input"] is None else redact(repr(details["input"]))
        if "flags" in key and "[key]" not in details["loc"] and details["input"] is not None:
            given = "this value"  # It could be a secret.
        return self.error(key, f"{dotted(key)} cannot be {given:.80}.", f"{fix}.")


def load(path: Path, model: type[M]) -> M:
    """Read and validate a data file. For one that may extend another, see recipes.py."""
    return read_document(path).validated(model)


def read_toml(path: Path) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def read_document(path: Path) -> Document:
    document = Document(path)
    document.data = _Converter(document).convert(parse(path), ())
    return document


def dotted(key: Key) -> str:
    return ".".join(part[:80] for part in key if isinstance(part, str))


def type_at(model: type[BaseModel], key: Key) -> Any:
    """The annotation of what a key holds; None when the model has no such key."""
    kind: Any = model
    for part in key:
        if get_origin(kind) in (dict, tuple):
            kind = get_args(kind)[get_origin(kind) is dict]
        elif (owner := _model_in(kind)) and part in owner.model_fields:
            kind = owner.model_fields[str(part)].annotation
        else:
            return None
    return kind


def keys_at(model: type[BaseModel], key: Key) -> list[str]:
    """The keys that a mapping may have; empty when its author chooses them."""
    kind = type_at(model, key)
    owner = None if get_origin(kind) in (dict, tuple) else _model_in(kind)
    return list(owner.model_fields) if owner else []


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if not get_args(annotation):
        is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
        return annotation if is_model else None
    return next(filter(None, map(_model_in, get_args(annotation))), None)


class _Converter:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.values = 0
        self.characters = 0

    def convert(self, node: yaml.Node, key: Key, depth: int = 0) -> Any:
        self._count(node, key, depth)
        if not _KNOWN_TAG.fullmatch(node.tag):
            raise self.document.error(
                key, f"the tag {node.tag:.80} means nothing here.", "Remove it, or quote the text."
            )
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key, depth)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._note_place((*key, index), item)
            return [self.convert(item, (*key, i), depth + 1) for i, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        return None if node.tag.endswith(":null") else self._text(node, key)

    def _count(self, node: yaml.Node, key: Key, depth: int) -> None:
        self.values += 1
        self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if self.values > MAX_VALUES or self.characters > MAX_BYTES or depth > MAX_DEPTH:
            raise self.document.error(
                key,
                f"aliases expand past {MAX_VALUES:,} values, 1 MiB or {MAX_DEPTH} levels.",
                "Write the values out, or share them with `extends:`.",
            )

    def _text(self, node: yaml.ScalarNode, key: Key) -> str:
        """Refuses what a paste from a web page would change without a sign."""
        text: str = node.value
        if not node.style and not text.isascii():
            # Between the words of another script, such a space may be meant.
            if FALSE_SPACE.search(text[0] + text[-1]) or FALSE_SPACE.sub("", text).isascii():
                raise self.document.error(key, NOT_A_SPACE, RETYPE)
            if _CURLY_QUOTED.fullmatch(text):
                raise self.document.error(key, f"{text:.80} is in curly quotes.", RETYPE)
        return text.rstrip("\n") if node.style == ">" else text

    def _mapping(self, node: yaml.MappingNode, key: Key, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for name_node, value in node.value:
            if name_node.tag.endswith(":merge"):
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(other, yaml.MappingNode):
                        raise self.document.error(key, "`<<` needs a mapping.", "Alias a mapping.")
                    merged = {**self.convert(other, key, depth + 1), **merged}
                continue
            if not isinstance(name_node, yaml.ScalarNode):
                raise self.document.error(
                    key, "a key is a list or a mapping.", "Quote text that begins with a bracket."
                )
            name, child = name_node.value, (*key, name_node.value)
            self._note_place(child, name_node)
            self._count(name_node, child, depth)
            self._text(name_node, child)
            if name in own:
                raise self.document.error(
                    child,
                    f"{dotted(child)} is given twice.",
                    f"Remove this duplicate or the one on line {lines[name]}.",
                )
            # To YAML, {A=1} and the end of {A: -Wl,-s} are keys whose value is null.
            if node.flow_style and value.value == "" and value.tag.endswith(":null"):
                raise self.document.error(
                    child,
                    f"{redact(name).partition('=')[0]:.80} has no value.",
                    "Write `key: value`, with the space, and quote a value that holds a comma.",
                )
            lines[name] = name_node.start_mark.line + 1
            own[name] = self.convert(value, child, depth + 1)
        return {**merged, **own}

    def _note_place(self, key: Key, node: yaml.Node) -> None:
        self.document.places[key] = f"{self.document.path}:{node.start_mark.line + 1}"
