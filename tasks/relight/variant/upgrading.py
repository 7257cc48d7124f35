"""Migrates format-1 recipes and variants in memory, since a user's file is never rewritten."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from relight.system.paths import CONFIG
from relight.variant.document import Document, read_document

FORMAT_1 = CONFIG / "format-1"
"""The shipped config that has changed since format 1."""


def upgrade_recipe(document: Document, find: Callable[[Document, str], Path]) -> Document:
    """Turn `like:` and `overlays:` into `extends:`, and drop `replaces:`."""
    data = document.data
    data.pop("replaces", None)
    for old_key in ("like", "overlays"):
        if isinstance(parent := data.get(old_key), str):
            document.move((old_key,), ("extends",))
            data["extends"] = data.pop(old_key)
            inherited = read_document(find(document, parent)).data
            for key, value in data.items():
                _remove_inherited(value, inherited.get(key))
    return document


def was_inherited_in_format_1(key: str, entry: object) -> bool:
    """Whether a shipped variant once listed this entry. A stored file may still remove it."""
    return any(
        entry in read_document(path).data.get(key, ()) for path in FORMAT_1.glob("variants/*")
    )


def _remove_inherited(own: Any, inherited: Any) -> None:
    """Under the old keys a mapping replaced the parent's, where `extends` would merge the two."""
    if isinstance(own, dict) and isinstance(inherited, dict):
        for key, value in inherited.items():
            _remove_inherited(own.setdefault(key, None), value)
