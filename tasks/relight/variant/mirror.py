"""`mirror=`: where to fetch a URL from instead."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

_EXPECTED = "a folder that exists, or FROM=TO URL prefixes with commas between"
_OPTION_OR_HELPER = re.compile(r"-|[\w+.-]+::")
_HOST_AND_PATH = re.compile(r"(?:\w[\w+.-]*://)?(?:[^/@]*@)?([^/:]*)(?::\d+)?[/:]+(.*)")


@dataclass(frozen=True)
class Mirror:
    folder: Path | None = None
    prefixes: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # May hold passwords.

    @classmethod
    def parse(cls, text: str, cwd: Path) -> Mirror:
        folder = cwd / os.path.expanduser(text.removeprefix("file://"))
        if os.path.isdir(folder):
            return cls(folder=folder.resolve())
        pairs = [pair.strip().partition("=")[::2] for pair in text.split(",")]
        if not all(old and new and not _OPTION_OR_HELPER.match(new) for old, new in pairs):
            raise ValueError(_EXPECTED)
        # git runs in other folders than the one where a relative path was typed.
        pairs = [
            (old, new if ":" in new else os.path.join(cwd, os.path.expanduser(new)))
            for old, new in pairs
        ]
        return cls(prefixes=tuple(sorted(pairs, key=lambda pair: -len(pair[0]))))

    def redirect(self, url: str) -> str:
        """With a folder, no URL ever leads to the network, whether the folder has it or not."""
        if self.folder is not None:
            return _in_folder(self.folder, url)
        for old, new in self.prefixes:
            if url.startswith(old):
                return new + url.removeprefix(old)
        return url


def is_local(url: str) -> bool:
    return url.startswith(("file://", "/"))


def _in_folder(folder: Path, url: str) -> str:
    """Look for `host/owner/name`, then `owner/name`, then `name`, each with and without .git."""
    address = url if is_local(url) else url.partition("?")[0]
    match = _HOST_AND_PATH.fullmatch(address.rstrip("/").removesuffix(".git"))
    parts = [part for part in "/".join(match.groups()).split("/") if part] if match else [url]
    parts = [part for part in parts if part != ".."]
    candidates = [
        folder / ("/".join(parts[start:]) + suffix)
        for start in range(len(parts))
        for suffix in (".git", "")
    ]
    found = next((candidate for candidate in candidates if os.path.exists(candidate)), None)
    if found is None and is_local(url):
        return url
    return f"file://{found or folder.joinpath(*parts[-1:])}"
