"""Keeping this machine's paths and the user's credentials out of what gets published."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from relight.system.text import without_credentials
from relight.variant.secrets import assignments
from relight.wheels.binary.scanning import scan
from relight.wheels.tree import WheelTree

_PUBLIC_SCHEMES = ("https", "http", "git", "ssh")
_SCP_STYLE = re.compile(r"[\w.-]+@([\w.-]+):/?(.*)")
_ABSOLUTE_PATH = re.compile(r"""(^|[\s=,;("']|:(?!//)|file://|(?<!\S)-[A-Za-z]+)/[^\s,;:)"']+""")


def public_url(url: str) -> str | None:
    """The address without user, password or query; None for one that only works here."""
    if found := _SCP_STYLE.fullmatch(url):
        url = f"ssh://{found[1]}/{found[2]}"
    try:
        parts = urlsplit(without_credentials(url))
    except ValueError:
        return None
    if parts.scheme not in _PUBLIC_SCHEMES or parts.hostname in (
        None,
        "localhost",
        "127.0.0.1",
        "::1",
    ):
        return None
    return parts._replace(query="", fragment="").geturl()


def without_paths(text: str) -> str:
    return _ABSOLUTE_PATH.sub(r"\1<path>", without_credentials(text))


def mask_secrets(tree: WheelTree, flags: Mapping[str, str]) -> list[str]:
    """Overwrite the hidden values that the build has copied, and return the files that changed.

    torch embeds its compiler options, for `torch.__config__`. A value is overwritten only where it
    follows its option's name, so code that was given it on purpose still has it.
    """
    masks = {
        os.fsencode(before + spelling): os.fsencode(before)
        for before, value in assignments(flags)
        for spelling in (value, value.replace('"', '\\"'), value.replace('\\"', '"'))
        if before.endswith("=")
    }
    changed = []
    for name in tree.names() if masks else ():
        if hits := list(scan(tree.folder / name, list(masks))):
            changed.append(name)
            with (tree.folder / name).open("r+b") as file:
                for hit in hits:
                    file.seek(hit.offset)
                    file.write(masks[hit.needle].ljust(len(hit.needle), b"*"))
    return changed
