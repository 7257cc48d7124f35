"""Ports text and folders, for the tests of `port`."""

import json
import tempfile
from pathlib import Path

from relight.hardware.cards import find_card
from relight.port.porter import port
from relight.port.scripts import scripts_at
from relight.port.target import PortTarget

MPS = PortTarget()
PASCAL = PortTarget("cuda", card=find_card("GTX 1080"))


def port_folder(folder, target=MPS):
    """Rewrites its files. Gives the keys of what was rewritten, and of what was left."""
    results, unread = port(scripts_at(folder), target)
    assert not unread
    for ported in (each for each in results if each.rewritten):
        ported.script.path.write_bytes(ported.script.with_sources(ported.rows))
    rewritten = [note.key for ported in results for note in ported.rewritten]
    return rewritten, [note.key for ported in results for note in ported.left]


def port_text(text, target=MPS, name="train.py"):
    """Gives the new text, and the keys as `port_folder` does."""
    with tempfile.TemporaryDirectory() as work:
        path = Path(work, "project", "code", name)
        path.parent.mkdir(parents=True)
        path.write_bytes(text.encode())
        keys = port_folder(path.parent, target)
        return path.read_bytes().decode(), *keys


def notebook(*sources, **layout):
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": source.splitlines(True)}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, **layout)


def sources_of(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
