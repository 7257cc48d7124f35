"""Porting text, for the tests of `port`."""

import json
from pathlib import Path

from relight.port.notebooks import Cell
from relight.port.porter import port
from relight.port.scripts import Script
from relight.port.target import Target

MPS = Target()


def port_text(text, target=MPS):
    """The new text, and what `port` noted."""
    cell = Cell(0, text, 0, len(text))
    ported = port(Script(Path("train.py"), text.encode(), text, [cell]), target)
    return ported.sources.get(cell, text), ported


def notebook(*sources, **layout):
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": source.splitlines(True)}
        for source in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, **layout)


def sources_of(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
