"""config/macos/: what each macOS is known to have. Apple's SDK would only describe the newest."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Literal

from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.policy import matches
from relight.variant.schema import Model, Version

_FOLDER = CONFIG / "macos"
Release = tuple[int, ...]


class Additions(Model):
    format: Literal["1"]
    libraries: dict[Version, tuple[str, ...]]
    symbols: dict[Version, tuple[str, ...]]
    listed_symbols_are_in: Version


@cache
def _additions() -> Additions:
    return load(_FOLDER / "additions.yaml", Additions)


@cache
def _listed() -> frozenset[str]:
    lines = (_FOLDER / "symbols.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))


def release(text: str) -> Release:
    major, minor, *_ = *map(int, text.split(".")), 0
    return major, minor


def first_with_library(reference: str) -> Release | None:
    """Return the first macOS with this system library, if it is known."""
    return _first(reference, _additions().libraries)


def first_with_symbol(name: str) -> Release | None:
    """Return the first macOS with this symbol, if it is known."""
    return _first(name, _additions().symbols)


def surely_has(name: str, macos: Release) -> bool:
    """Tell whether this macOS is known to have the symbol."""
    listed = release(_additions().listed_symbols_are_in) if name in _listed() else None
    since = first_with_symbol(name) or listed
    return since is not None and since <= macos


def is_system_symbol(name: str) -> bool:
    return name in _listed() or first_with_symbol(name) is not None


def _first(name: str, table: Mapping[str, tuple[str, ...]]) -> Release | None:
    return next((release(each) for each, names in table.items() if matches(name, names)), None)
