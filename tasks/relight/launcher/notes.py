"""Passes timings from the launcher's second half to its first, in a file, past ccache."""

import os


def leave_notes(output: str, notes: dict[str, float]) -> None:
    with open(output + ".notes", "a") as file:
        file.writelines(f"{name} {value:f}\n" for name, value in notes.items())


def take_notes(output: str) -> dict[str, float]:
    """Read and remove the notes beside an object. There are none after a cache hit."""
    try:
        with open(output + ".notes") as file:
            lines = file.readlines()
    except FileNotFoundError:
        return {}
    os.unlink(output + ".notes")
    totals: dict[str, float] = {}
    for name, _, value in (line.strip().partition(" ") for line in lines):
        if value.replace(".", "", 1).isdigit():  # Not so in a line that a full disk cut short.
            totals[name] = totals.get(name, 0) + float(value)
    return totals
