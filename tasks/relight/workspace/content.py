"""Identifies files outside the source by their content, cheaply enough to ask on every run."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from relight.system import files
from relight.workspace.layout import Layout
from relight.workspace.state import FileTable

Digests = dict[str, str]


def digests_of(layout: Layout, paths: Iterable[str]) -> Digests:
    """Hash each file that exists, following links. It is read again only if its ctime has moved."""
    record = layout.state.outside_hashes
    known = (record.read() or FileTable()).files
    now, found, fresh = time.time_ns(), {}, {}
    for path in paths:
        try:
            status = os.stat(path)
            digest, *signature = known.get(path, [""])
            if signature != files.signature(status):
                digest = files.sha256(Path(path))[:16]
                if not files.is_recent(status, now):
                    fresh[path] = [digest, *files.signature(status)]
        except OSError:
            continue
        found[path] = digest
    if fresh and os.access(layout.root, os.W_OK):
        record.write(FileTable(known | fresh))
    return found


def changed_among(layout: Layout, recorded: Mapping[str, str]) -> list[str]:
    """Name the files whose content is no longer as recorded.

    One that is gone has not changed: removing a package does not spoil the wheels made with it.
    """
    now = digests_of(layout, recorded) if recorded else {}
    return [path for path, digest in now.items() if digest != recorded[path]]
