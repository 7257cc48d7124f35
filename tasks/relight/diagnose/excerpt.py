"""The lines around an error: those to show, and those that known failures are sought in."""

from __future__ import annotations

import re
import textwrap
from itertools import pairwise, takewhile
from pathlib import Path

from relight.diagnose.catalogue import Markers
from relight.diagnose.reading import Line, ending
from relight.system.text import redact

_BEFORE, _AFTER, _WIDTH = 6, 10, 400
_LONGEST_MESSAGE = 40
_GUTTER = re.compile(r" *\d* *\|(?: |$)")
_CARET = re.compile(r"[ \t~]*\^[ ~^]*$")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019`\u201c\u201d", "'''\"\"")


def message(error: Line, markers: Markers) -> str:
    """The error and its continuation lines as one line, since tools wrap where they like."""

    def continues(text: str) -> bool:
        if _is_step(text, markers):
            return False
        # CMake indents the compiler's errors that it quotes in its own.
        return _indent(text) > _indent(error.text) or not _is_trouble(text, markers)

    following = takewhile(continues, error.after()[:_LONGEST_MESSAGE])
    # The source that a compiler quotes may say anything, "out of memory" included.
    said = [
        text
        for text, below in pairwise([*following, ""])
        if not (_GUTTER.match(text) or _CARET.match(below))
    ]
    return " ".join(" ".join([error.text, *said]).split()).translate(_PLAIN_QUOTES)


def surroundings(error: Line) -> str:
    return "\n".join([*error.before(), error.text, *error.after()]).translate(_PLAIN_QUOTES)


def at_caret(error: Line) -> str:
    """The name, with its scope, that the compiler points at in the source that it quotes."""
    source, pointer, *_ = [*error.after()[:2], "", ""]
    column = pointer.find("^")
    names = re.finditer(r"\w+(?:::\w+)*", source)
    return next((name[0] for name in names if name.start() <= column < name.end()), "")


def step_so_far(error: Line, markers: Markers) -> str:
    """The compiler's command and what it said before the error, without other steps' output."""
    lines, past_warning = [], False
    for text in reversed(error.before()):
        is_command = " -c " in text
        # The includes above a warning are that warning's.
        past_warning = past_warning or bool(markers.warning.match(text.strip()))
        if is_command or (not past_warning and markers.lead_in.match(text.strip())):
            lines.append(text)
        if is_command or _is_step(text, markers):
            break
    return "\n".join(reversed(lines))


def excerpt(error: Line, markers: Markers) -> str:
    after = takewhile(lambda text: not _is_step(text, markers), error.after()[:_AFTER])
    return _shown([*_lead_up(error, markers), error.text, *after])


def last_lines(log: Path) -> str:
    return _shown(ending(log)[-_AFTER:])


def _shown(lines: list[str]) -> str:
    return textwrap.dedent("\n".join(_shortened(redact(text)) for text in lines)).strip("\n")


def _lead_up(error: Line, markers: Markers) -> list[str]:
    """Back to the start of the failed step, without the compiler's long command line."""
    before = error.before()
    for index in reversed(range(len(before))):
        if _is_step(before[index], markers):
            step, *output = before[index:]
            if markers.failed_step.match(step.strip()):
                output = [text for text in output if markers.lead_in.match(text.strip())] or output
            return [step, *output[-_BEFORE:]] if len(output) <= 2 * _BEFORE else output[-_BEFORE:]
    return before[-_BEFORE:]


def _is_step(text: str, markers: Markers) -> bool:
    starts = (markers.progress, markers.command, markers.failed_step)
    return any(start.match(text.strip()) for start in starts)


def _is_trouble(text: str, markers: Markers) -> bool:
    text = text.strip()
    return bool(
        markers.outcomes.match(text) or markers.warning.match(text) or markers.group_of(text)
    )


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 100]} ... {text[-95:]}"
