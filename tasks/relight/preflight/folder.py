"""Checks the artifact folder's path for characters that the build tools cannot handle."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from relight.preflight.context import Context
from relight.preflight.findings import Finding
from relight.system.errors import Problem
from relight.variant.compatibility import compatibility

_ELSEWHERE = "Build somewhere else, with artifacts=DIR"
_QUOTED = re.compile("\"[^\"]*\"|'[^']*'")
_PLACEHOLDER = re.compile(r"\{(env|prefix|source|tools)\}")


def check_folder(context: Context) -> Iterator[Finding]:
    # From its bytes, so that the locale has no say.
    path = os.fsencode(context.build.layout.root).decode("utf-8", "surrogateescape")
    shown = repr(path)[1:-1] if not path.isprintable() else path
    for rule in compatibility().folders:
        found = re.search(rule.holds, path)
        if found and context.is_bound_by(rule):
            what = f"The path {shown} cannot hold {_in_words(found[0])}: {rule.because}"
            yield Problem(what, f"{_ELSEWHERE}.")
    if " " in path and (split := _flags_that_would_split(context)):
        yield Problem(
            f"The path {shown} holds a space, where {' and '.join(split)} would be split.",
            f"{_ELSEWHERE}, or put quotes around the path in that flag.",
        )


def _flags_that_would_split(context: Context) -> list[str]:
    variant = context.variant
    return sorted(
        {
            name
            for project in variant.projects
            for name, text in variant.flags_of(project).items()
            if "FLAGS" in name and _PLACEHOLDER.search(_QUOTED.sub("", text))
        }
    )


def _in_words(text: str) -> str:
    if "\udc80" <= text <= "\udcff":
        return "a byte that is not UTF-8"
    return "a space" if text == " " else repr(text)
