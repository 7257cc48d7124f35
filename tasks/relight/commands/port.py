"""`doit port script=FILE`: a diff that makes a CUDA script run here, and what is left to do."""

from __future__ import annotations

import os
from pathlib import Path

from relight.pipeline.display import Display
from relight.pipeline.session import Session
from relight.port import report
from relight.port.porter import PortNote, port
from relight.port.scripts import save, scripts_at
from relight.port.target import PortTarget, choose_target
from relight.system.errors import RelightError, UsageError
from relight.system.text import counted

_HARMS = {"crashes": "Crashes", "wrong": "Silently wrong", "slow": "Slow"}
_STYLES = {"+": "green", "-": "red", "@": "cyan", "\n": "bold"}
_HELD = "The marked findings keep their program on the CPU. Fix them and port again to use MPS."
_UNSEEN = (
    "port cannot see into imported libraries, configuration files or command lines, nor types and"
    " sizes that only a run shows. `doit verify program=FILE` checks a run."
)


def run(session: Session) -> None:
    display, settings = session.display, session.settings
    paths = scripts_at(settings.script)
    target = choose_target(session)
    display.say(_headline(target))
    results, unread = port(paths, target)
    problems = [f"{_shown(path)}: {problem}" for path, problem in unread]
    if not results:
        raise UsageError(
            f"{settings.script} cannot be read as Python.",
            cause="\n".join(problems[:3]),
            fix="Split it if it is too large, and else correct it. Newer syntax needs relight run"
            " with a newer Python.",
        )
    left: list[tuple[str, PortNote]] = []
    unwritten = []
    for ported in results:
        name, script, is_written = _shown(ported.script.path), ported.script, False
        if ported.rewritten:
            for line in [*report.diff(name, ported), "", *report.reasons(name, ported)]:
                display.say(line, _STYLES.get(line[:1], ""))
        if ported.rewritten and settings.write:
            try:
                backup = save(script, script.with_sources(ported.rows))
                display.say(
                    f"Wrote {name}; the original is {_shown(backup) if backup else 'in git'}."
                )
                is_written = True
            except OSError as error:
                unwritten.append(f"{name}: {error.strerror}")
        left += report.places_left(name, ported, is_written)
    _show_left(display, left)
    for problem in problems:
        display.warn(f"Not read: {problem}")
    if unwritten:
        raise RelightError(
            f"{counted(len(unwritten), 'file')} could not be written.",
            cause="\n".join(unwritten),
            fix="Make each file and its folder writable, and run the same command again.",
        )
    rewritten = sum(len(ported.rewritten) for ported in results)
    display.say(f"\n{_summary(rewritten, len(left), len(results), settings.write)}\n{_UNSEEN}")


def _headline(target: PortTarget) -> str:
    known = [each.name for each in (target.variant, target.card) if each]
    subject = f"Porting to {target.device}" + (f" ({', '.join(known)})" if known else "")
    if target.verify_json:
        return f"{subject}, following {target.verify_json}."
    return f"{subject}. With `doit verify` run there, port follows what really works."


def _show_left(display: Display, left: list[tuple[str, PortNote]]) -> None:
    for harm, title in _HARMS.items():
        if notes := [(place, note) for place, note in left if note.rule.harm == harm]:
            display.say(f"\n{title}, and not rewritten:", "bold")
        for place, note in notes:
            mark = "[keeps it on the CPU] " if note.keeps_on_cpu else ""
            display.say(f"  {place}\n      {mark}{note.rule.problem} {note.doubt}".rstrip())
            display.say(f"      {note.rule.advice}", "green")
    if any(note.keeps_on_cpu for _, note in left):
        display.say(f"\n{_HELD}", "bold")


def _summary(rewritten: int, left: int, files: int, write: bool) -> str:
    found = f"{counted(rewritten + left, 'finding')} in {counted(files, 'file')}"
    if not rewritten:
        return f"{found}. Nothing to rewrite."
    if write:
        return f"{found}: {rewritten:,} rewritten, {left:,} left to you."
    outcome = "No file was changed; write=1 applies the diff."
    return f"{found}: {rewritten:,} in the diff, {left:,} left to you. {outcome}"


def _shown(path: Path) -> str:
    """The path from where the user is. doit has moved the process to the checkout."""
    here = Path(os.environ.get("PWD", ""))
    is_below = here.is_absolute() and path.is_relative_to(here)
    return str(path.relative_to(here) if is_below else path).encode(errors="replace").decode()
