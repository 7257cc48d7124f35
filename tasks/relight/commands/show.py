"""`doit show`: the merged variant as YAML, with the file and line that gave each value."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relight.pipeline.session import Session
from relight.system.text import redact
from relight.variant.document import Key
from relight.variant.loading import VARIANTS, merged_files
from relight.variant.merging import Merged
from relight.variant.secrets import shown_value

_PLAIN = re.compile(r"(?!(?:null|Null|NULL)$)[\w/][\w./+=<>@-]*")
_WIDEST_COLUMN = 60


def run(session: Session) -> None:
    variant = session.build.variant
    merged = merged_files(variant.path, variant.kept_config)
    rows = list(_rows(merged, merged.data, (), ""))
    width = min(max(len(text) for text, place in rows if place), _WIDEST_COLUMN)
    say = session.display.say
    say(f"# {variant.path}", "bold")
    for ancestor in variant.ancestors:
        say(f"# extends {ancestor}", "dim")
    for text, place in rows:
        say(f"{text:{width}}  # {_short(place, variant.path.parent)}" if place else text)
    for warning in variant.warnings:
        say(f"# Warning: {warning}", "yellow")


def _rows(merged: Merged, data: dict[str, Any], key: Key, indent: str) -> Iterator[tuple[str, str]]:
    """Each line, and the place of its value."""
    # The projects come last, as in a variant file.
    for name in sorted(data, key=lambda name: (name == "companions", name == "torch")):
        value, own, label = data[name], (*key, name), f"{indent}{_quoted(name)}:"
        if isinstance(value, dict):
            yield label if value else f"{label} {{}}", ""
            yield from _rows(merged, value, own, indent + "  ")
        elif isinstance(value, list) and value:
            yield label, ""
            for index, entry in enumerate(value):
                yield f"{indent}  - {_quoted(entry)}", merged.place((*own, index))
        else:
            value = shown_value(name, str(value)) if key[-1:] == ("flags",) else value
            yield f"{label} {'[]' if value == [] else _quoted(value)}", merged.place(own)


def _quoted(value: object) -> str:
    text = redact(str(value))
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _short(place: str, beside: Path) -> str:
    """The heading has each file's whole path."""
    if place.startswith(f"{VARIANTS}/"):
        return place.removeprefix(f"{VARIANTS.parents[1]}/")
    return place.removeprefix(f"{beside}/")
