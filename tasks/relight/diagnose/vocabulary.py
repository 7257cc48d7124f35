"""Load grammar.yaml (how tools word an error) and owners.yaml (who owns a file or a name)."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator

from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model

FOLDER = CONFIG / "known-failures"

Reporter = Literal["preprocessor", "compiler", "nvcc", "assembler", "linker", "loader"]
FileOwner = Literal["project", "compiler", "sdk", "toolkit", "libc"]
K = TypeVar("K")


def _any_of(patterns: object) -> re.Pattern[str]:
    choices = patterns if isinstance(patterns, list) else [patterns]
    try:
        return re.compile("|".join(f"(?:{choice})" for choice in choices), re.MULTILINE)
    except re.error as error:
        raise ValueError(f"Give a regular expression ({error.msg})") from None


Pattern = Annotated[re.Pattern[str], BeforeValidator(_any_of)]
"""A regular expression, or a list of which any may match."""
Names = Annotated[re.Pattern[str], BeforeValidator(lambda text: _any_of(str(text).split()))]
"""Patterns for whole names, with spaces between them."""


class Grammar(Model):
    """How tools word each sort of error. grammar.yaml explains each key."""

    format: Literal["1"]
    reporters: dict[Reporter, Pattern]
    sorts: dict[str, tuple[Pattern, ...]]
    shown_by_notes: tuple[str, ...]

    def reporter_of(self, sentence: str) -> Reporter | None:
        return next((who for who, words in self.reporters.items() if words.search(sentence)), None)


class Owners(Model):
    """Which project or header a file or a name belongs to. owners.yaml explains each key."""

    format: Literal["1"]
    files: dict[FileOwner, Pattern]
    names: dict[str, Pattern]
    c: dict[str, Names]
    cxx: dict[str, Names]
    since: dict[int, Names]
    replacements: dict[str, Names]

    def of_file(self, path: str) -> FileOwner:
        return next((owner for owner, paths in self.files.items() if paths.search(path)), "project")

    def of_name(self, name: str) -> str | None:
        return next((owner for owner, names in self.names.items() if names.match(name)), None)

    def replacement_of(self, name: str) -> str | None:
        """Return what to write in place of a name that its library has removed."""
        return _listing(self.replacements, name.removeprefix("at_cuda_detail::"))

    def header_of(self, name: str) -> str | None:
        """Return the standard header that declares the name."""
        if not name.startswith("std::"):
            return _listing(self.c, name)
        bare = name.removeprefix("std::").removeprefix("basic_")
        return _listing(self.c, bare) or _listing(self.cxx, bare)

    def standard_of(self, name: str) -> int | None:
        """Return the C++ standard that introduced the name."""
        return _listing(self.since, name[5:]) if name.startswith("std::") else None


def _listing(table: Mapping[K, re.Pattern[str]], name: str) -> K | None:
    return next((key for key, names in table.items() if names.fullmatch(name)), None)


@cache
def grammar() -> Grammar:
    return load(FOLDER / "grammar.yaml", Grammar)


@cache
def owners() -> Owners:
    return load(FOLDER / "owners.yaml", Owners)
