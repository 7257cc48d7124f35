"""Migrates a format-1 recipe as it is read, since a user's own file is never rewritten."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from relight.variant.document import Document, read_document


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


def _remove_inherited(own: Any, inherited: Any) -> None:
    """Under the old keys a mapping replaced the parent's, where `extends` would merge the two."""
    if isinstance(own, dict) and isinstance(inherited, dict):
        for key, value in inherited.items():
            _remove_inherited(own.setdefault(key, None), value)
