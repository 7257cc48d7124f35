"""Changing a variant file's list of patches, and leaving the rest as its author typed it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from relight.system.errors import UsageError
from relight.variant.schema import COMPANIONS
from relight.variant.syntax import decode


def with_patches(path: Path, project: str, patches: Sequence[str]) -> str:
    """The file's text, with the last of `patches` added. It has or inherits the others."""
    text = decode(path.read_bytes())
    wanted = yaml.load(text, yaml.BaseLoader)
    keys = _keys_of_list(wanted, project)
    try:
        section = wanted
        for key in keys[:-1]:
            section[key] = dict(section.get(key) or {})  # A copy, in case it is an alias.
            section = section[key]
        listed = section.get(keys[-1])
        section[keys[-1]] = [*(listed if isinstance(listed, list) else []), patches[-1]]
        edited = _edit(text, keys, json.dumps(patches[-1], ensure_ascii=False))
        if yaml.load(edited, yaml.BaseLoader) == wanted:
            return edited
    except (yaml.YAMLError, ValueError):
        pass
    raise UsageError(
        f"{path} is laid out in a way that relight cannot safely edit.",
        fix=f"Add {patches[-1]} to the end of `{'.'.join(keys)}` yourself.",
    )


def _keys_of_list(data: dict[str, Any], project: str) -> list[str]:
    """Where the file has the project, and there its own list, or else `patches+`."""
    companions = data.get("companions") or {}
    if project in companions or project not in ("torch", *COMPANIONS):
        keys, section = ["companions", project], companions.get(project) or {}
    else:
        keys, section = [project], data.get(project) or {}
    return [*keys, "patches" if "patches" in section and "patches+" not in section else "patches+"]


def _edit(text: str, keys: list[str], patch: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"

    def insert(index: int, addition: str) -> str:
        return text[:index] + addition + text[index:]

    def entry(missing: list[str]) -> str:
        key, *inner = missing
        return f"{key}: {{{entry(inner)}}}" if inner else f"{key}: [{patch}]"

    node = yaml.compose(text, yaml.BaseLoader)
    assert node is not None
    for depth, key in enumerate(keys):
        if not isinstance(node, yaml.MappingNode):
            raise ValueError(key)
        if (found := _value(node, key)) is not None:
            node = found
        elif node.flow_style:
            return insert(node.start_mark.index + 1, entry(keys[depth:]) + ", " * bool(node.value))
        elif depth == 0:
            return f"{text.rstrip()}{newline}{entry(keys)}{newline}"
        else:
            first = node.value[0][0].start_mark
            return insert(first.index, entry(keys[depth:]) + newline + " " * first.column)
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        return f"{text[: node.start_mark.index].rstrip()} [{patch}]{text[node.end_mark.index :]}"
    end = node.value[-1].end_mark.index
    if node.flow_style:
        return insert(end, f", {patch}")
    end_of_line = end + len(text[end:].partition(newline)[0])
    return insert(end_of_line, f"{newline}{' ' * node.start_mark.column}- {patch}")


def _value(mapping: yaml.MappingNode, key: str) -> yaml.Node | None:
    return next((value for name, value in mapping.value if name.value == key), None)
