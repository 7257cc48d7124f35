"""`doit port script=FILE`: a diff that makes a CUDA script run here, and what is left to do."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import accumulate, chain, groupby
from pathlib import Path

from relight.pipeline.display import Display
from relight.pipeline.session import Session
from relight.port.editing import split_lines
from relight.port.notebooks import Cell
from relight.port.porter import Note, Ported, port
from relight.port.scripts import Unreadable, read_script, save, scripts_in
from relight.port.target import Target, choose_target
from relight.system.errors import RelightError, UsageError
from relight.system.text import counted

_CONTEXT = 3
_LONGEST_LINE = 160
_HARMS = {"crashes": "Crashes", "wrong": "Silently wrong", "slow": "Slow"}
_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_UNSEEN = (
    "port cannot see into imported libraries, configuration files or command lines, nor types and"
    " sizes that only a run shows. `doit verify program=FILE` checks a run."
)


def run(session: Session) -> None:
    display, settings = session.display, session.settings
    paths = _paths(settings.script)
    target = choose_target(session)
    display.say(_headline(target))
    rewritten, unread, unwritten = 0, [], []
    left: list[tuple[str, Note]] = []
    for path in paths:
        name = _shown(path)
        try:
            script = read_script(path)
            ported = port(script, target)
        except Unreadable as error:
            unread.append(f"{name}: {error}")
            continue
        for problem in ported.unread:
            display.warn(f"Not read: {name}: {problem}")
        _show_changes(display, name, ported)
        rewritten += len(ported.rewritten)
        is_written = False
        if settings.write and ported.rewritten:
            try:
                backup = save(script, script.with_sources(ported.sources))
                display.say(f"Wrote {name}; the original is {_shown(backup)}.")
                is_written = True
            except (OSError, UnicodeError) as error:
                unwritten.append(f"{name}: {getattr(error, 'strerror', error)}")
        left += _located(name, ported, is_written)
    if len(unread) == len(paths):
        raise UsageError(
            f"{settings.script} cannot be read as Python.",
            cause="\n".join(unread[:3]),
            fix="Split it if it is too large, and else correct it. Newer syntax needs relight run"
            " with a newer Python.",
        )
    _show_left(display, left)
    for problem in unread:
        display.warn(f"Not read: {problem}")
    if unwritten:
        raise RelightError(
            f"{counted(len(unwritten), 'file')} could not be written.",
            cause="\n".join(unwritten),
            fix="Make each file and its folder writable, and run the same command again.",
        )
    summary = _summary(rewritten, len(left), len(paths) - len(unread), settings.write)
    display.say(f"\n{summary}\n{_UNSEEN}")


def _paths(named: Path | None) -> list[Path]:
    fix = "Give script=FILE, a training script or notebook, or a folder of them."
    if named is None:
        raise UsageError("port needs a script.", fix=fix)
    if not os.path.exists(named):
        raise UsageError(f"{named} does not exist.", fix=fix)
    paths = list(scripts_in(named)) if named.is_dir() else [named]
    if not paths:
        raise UsageError(f"{named} holds no .py or .ipynb file.", fix=fix)
    return paths


def _headline(target: Target) -> str:
    known = [each.name for each in (target.variant, target.card) if each]
    subject = f"Porting to {target.device}" + (f" ({', '.join(known)})" if known else "")
    if target.verify_json:
        return f"{subject}, following {target.verify_json}."
    return f"{subject}. With `doit verify` run there, port follows what really works."


def _show_changes(display: Display, name: str, ported: Ported) -> None:
    for cell, rows in ported.rows.items():
        if hunks := list(_hunks(split_lines(cell.source), rows)):
            title = f"{name}:cell {cell.number}" if cell.number else name
            display.say(f"\n--- {title}\n+++ {title}", "bold")
            for line in hunks:
                display.say(_text(line), _STYLES.get(line[0], ""))
                if not cell.number and line[0] != "@" and line[-1] not in "\r\n":
                    display.say("\\ No newline at end of file")
    reasons: dict[str, dict[str, None]] = {}
    for note in ported.rewritten:
        reasons.setdefault(note.problem, {})[_line(note.cell, note.row)] = None
    if reasons:
        display.say("")
    for problem, lines in reasons.items():
        display.say(f"{name}:{', '.join(lines)}: {problem}")


def _hunks(old: list[str], rows: list[str]) -> Iterator[str]:
    """A unified diff. difflib would search, in quadratic time, for what the rows already say."""
    starts = _new_lines(rows)
    groups: list[list[int]] = []
    for row in (row for row, line in enumerate(old) if rows[row] != line):
        if not groups or row - _CONTEXT > groups[-1][1]:
            groups.append([max(row - _CONTEXT, 0), 0])
        groups[-1][1] = min(row + _CONTEXT + 1, len(old))
    for first, last in groups:
        added = starts[last] - starts[first]
        yield f"@@ -{first + 1},{last - first} +{starts[first] + 1},{added} @@"
        lines = chain.from_iterable(map(_marked, old[first:last], rows[first:last]))
        for _, run in groupby(lines, key=lambda line: line[0] == " "):
            yield from sorted(run, key=lambda line: line[0] == "+")


def _marked(line: str, row: str) -> list[str]:
    new = split_lines(row)
    kept = new.index(line) if line in new else None
    marked = [(" " if index == kept else "+") + each for index, each in enumerate(new)]
    return [f"-{line}", *marked] if kept is None else marked


def _located(name: str, ported: Ported, is_written: bool) -> Iterator[tuple[str, Note]]:
    """With the line's number and text as the file now has them."""
    cells = {note.cell for note in ported.left}
    rows = {cell: ported.rows[cell] if is_written else split_lines(cell.source) for cell in cells}
    starts = {cell: _new_lines(rows[cell]) for cell in cells}
    for note in ported.left:
        code = _text(rows[note.cell][note.row].lstrip()[:_LONGEST_LINE]).partition("\n")[0].rstrip()
        yield f"{name}:{_line(note.cell, starts[note.cell][note.row])}: {code}", note


def _show_left(display: Display, left: list[tuple[str, Note]]) -> None:
    for harm, title in _HARMS.items():
        if notes := [(place, note) for place, note in left if note.harm == harm]:
            display.say(f"\n{title}, and not rewritten:", "bold")
        for place, note in notes:
            display.say(f"  {place}\n      {note.problem}")
            display.say(f"      {note.advice}", "green")


def _summary(rewritten: int, left: int, files: int, write: bool) -> str:
    found = f"{counted(rewritten + left, 'finding')} in {counted(files, 'file')}"
    if not rewritten:
        return f"{found}. Nothing to rewrite."
    if write:
        return f"{found}: {rewritten:,} rewritten, {left:,} left to you."
    outcome = "No file was changed; write=1 applies the diff."
    return f"{found}: {rewritten:,} in the diff, {left:,} left to you. {outcome}"


def _new_lines(rows: list[str]) -> list[int]:
    """The index of each row's first line."""
    return [0, *accumulate(len(split_lines(row)) for row in rows)]


def _line(cell: Cell, index: int) -> str:
    return f"cell {cell.number}:{index + 1}" if cell.number else str(index + 1)


def _text(line: str) -> str:
    """Without its end, and with `?` for a byte that was not text."""
    return line.rstrip("\r\n").encode(errors="replace").decode()


def _shown(path: Path) -> str:
    """From where the user is; doit has moved the process to the checkout."""
    here = Path(os.environ.get("PWD", ""))
    is_below = here.is_absolute() and path.is_relative_to(here)
    return _text(str(path.relative_to(here) if is_below else path))
