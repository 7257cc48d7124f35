"""Decides which flag values may be shown.

No list of secret-looking names is complete, so the list is of what is known to be a build setting:
config/build-settings.yaml. Everything else is replaced by a digest, which still shows a change.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from relight.system import files, text
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model, Variant
from relight.variant.settings import SWITCH_WORDS

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")
_NAME_AND_VALUE = re.compile(r"""([\w.+-]*)[:\w]*=(.+)""")
_QUOTES = "\"'\\"


class BuildSettings(Model):
    format: Literal["1"]
    settings: frozenset[str]
    commands: frozenset[str]
    options: frozenset[str]


def shown_value(name: str, value: str) -> str:
    """Return a flag's value with a digest in place of each part that could be a secret."""
    for start, end in reversed(list(_unknown_parts(name, value))):
        value = f"{value[:start]}<hidden {files.digest(value[start:end])}>{value[end:]}"
    return value


def shown_flags(flags: Mapping[str, str]) -> dict[str, str]:
    return {name: shown_value(name, value) for name, value in flags.items()}


def assignments(flags: Mapping[str, str]) -> list[tuple[str, str]]:
    """Find each hidden value, with the text before it by which a tool would repeat it.

    For `-DKEY=abc` among the options, that is ("-DKEY=", "abc").
    """
    found = []
    for name, value in flags.items():
        for start, end in _unknown_parts(name, value):
            before = value[:start].rpartition(" ")[2] if start else f"{name}="
            found.append((before, value[start:end]))
    return found


def hide_in_output(variant: Variant) -> None:
    """Keep the variant's hidden values out of all that this run prints or logs."""
    for project in variant.projects:
        for before, value in assignments(variant.flags_of(project)):
            # Hiding a folder's name would only make the logs useless.
            if not os.path.exists(value):
                text.hide(before, value.strip(_QUOTES))


def _unknown_parts(name: str, value: str) -> Iterator[tuple[int, int]]:
    known = _known()
    if _is_harmless(value):
        return
    if name in known.commands:
        yield from _unknown_in_command(value)
    elif name not in known.settings or text.without_credentials(value) != value:
        yield 0, len(value)


def _unknown_in_command(command: str) -> Iterator[tuple[int, int]]:
    previous = ""
    for match in _WORD.finditer(command):
        word = match[0]
        is_bare = not word.lstrip(_QUOTES).startswith("-") and "=" not in word
        if is_bare and previous and previous not in _known().options:
            yield match.span()
        elif (start := _start_of_unknown_value(word)) is not None:
            yield match.start() + start, match.end()
        previous = word


def _start_of_unknown_value(word: str) -> int | None:
    """Pass over known options, which can wrap another, as in -Xcompiler=-DKEY=abc."""
    position = 0
    while found := _NAME_AND_VALUE.search(word, position):
        if _is_harmless(found[2].strip(_QUOTES)):
            break
        if found[1] not in _known().options:
            return found.start(2)
        position = found.start(2)
    return None


def _is_harmless(value: str) -> bool:
    """A switch, one digit, or a place in the artifact folder."""
    return value.lower() in SWITCH_WORDS or bool(re.fullmatch(r"\d?|\{[a-z]+\}[\w./+-]*", value))


@cache
def _known() -> BuildSettings:
    return load(CONFIG / "build-settings.yaml", BuildSettings)
