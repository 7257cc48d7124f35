"""Select the lines around an error: those to show, and those to match known failures against."""

from __future__ import annotations

import re
import textwrap
from itertools import pairwise, takewhile
from pathlib import Path

from relight.diagnose.catalogue import markers
from relight.diagnose.reading import LogLine, ending
from relight.system.text import redact

_BEFORE, _AFTER, _WIDTH = 6, 10, 400
_LONGEST_MESSAGE = 40
_GUTTER = re.compile(r" *\d* *\|(?: |$)")
_CARET = re.compile(r"[ \t~]*\^[ ~^]*$")
_CREDENTIAL = re.compile(
    r"((?i:token|secret|passw(?:or)?d|(?:api|access|private)[_-]?key|credentials?)\w{0,20}"
    r"(?:=['\"]?|['\"]: ?['\"])|\b(?:Bearer|Authorization: \w+) )[^\s'\",]+"
    r"|\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|pypi-|AKIA)[\w-]{16,}"
)
_PLAIN_QUOTES = str.maketrans("\u2018\u2019`\u201c\u201d", "'''\"\"")


def message(error: LogLine) -> str:
    """Join the error and its continuation lines, because tools wrap lines anywhere."""

    def continues(text: str) -> bool:
        if _is_step(text):
            return False
        if error.text.endswith(":") and markers().group_of(text.strip()) == "tool":
            return True  # An exception that wraps another prints it on the next line.
        # CMake indents the compiler's errors that it quotes in its own.
        return _indent(text) > _indent(error.text) or not _is_trouble(text)

    following = takewhile(continues, error.after()[:_LONGEST_MESSAGE])
    # The source that a compiler quotes may say anything, "out of memory" included.
    said = [
        text
        for text, below in pairwise([*following, ""])
        if not (_GUTTER.match(text) or _CARET.match(below))
    ]
    return " ".join(" ".join([error.text, *said]).split()).translate(_PLAIN_QUOTES)


def headline(error: LogLine) -> str:
    """Return the error's line, with the next one if the text only begins there."""
    text = error.text.strip()
    if text.endswith(":"):
        text = " ".join([text, *[below.strip() for below in error.after() if below][:1]])
    return _shown([text])


def end_of_traceback(start: LogLine) -> LogLine:
    """Return the line that names the exception, or `start` if it is not within reach."""
    for distance, text in enumerate(start.after(), 1):
        if _indent(text) <= _indent(start.text) and markers().exception.match(text.strip()):
            return start.below(distance)
    return start


def surroundings(error: LogLine) -> str:
    """Return all the lines within reach of the error, with straight quotes."""
    return "\n".join([*error.before(), error.text, *error.after()]).translate(_PLAIN_QUOTES)


def name_at_caret(error: LogLine) -> str:
    """Return the qualified name that the compiler points at in the source line that it quotes."""
    source, pointer, *_ = [*error.after()[:2], "", ""]
    column = pointer.find("^")
    names = re.finditer(r"\w+(?:::\w+)*", source)
    return next((name[0] for name in names if name.start() <= column < name.end()), "")


def step_output(error: LogLine) -> str:
    """Return the compiler's command and its output before the error, without other steps'."""
    lines, past_warning = [], False
    for text in reversed(error.before()):
        is_command = " -c " in text
        # The includes above a warning are that warning's.
        past_warning = past_warning or bool(markers().warning.match(text.strip()))
        if is_command or (not past_warning and markers().lead_in.match(text.strip())):
            lines.append(text)
        if is_command or _is_step(text):
            break
    return "\n".join(reversed(lines))


def around(error: LogLine) -> str:
    """Return the error with a few lines on each side, ready to show."""
    after = takewhile(lambda text: not _is_step(text), error.after()[:_AFTER])
    return _shown([*_lead_up(error), error.text, *after])


def last_lines(log: Path) -> str:
    return _shown(ending(log)[-_AFTER:])


def without_credentials(text: str) -> str:
    """Hide whatever looks like a credential. A log may hold secrets that we were never told."""
    return _CREDENTIAL.sub(r"\1***", redact(text))


def _shown(lines: list[str]) -> str:
    return textwrap.dedent(
        "\n".join(_shortened(without_credentials(text)) for text in lines)
    ).strip("\n")


def _lead_up(error: LogLine) -> list[str]:
    """Return the lines since the failed step began, without the compiler's long command."""
    before = error.before()
    for index in reversed(range(len(before))):
        if _is_step(before[index]):
            step, *output = before[index:]
            if markers().failed_step.match(step.strip()):
                output = [
                    text for text in output if markers().lead_in.match(text.strip())
                ] or output
            return [step, *output[-_BEFORE:]] if len(output) <= 2 * _BEFORE else output[-_BEFORE:]
    return before[-_BEFORE:]


def _is_step(text: str) -> bool:
    starts = (markers().progress, markers().command, markers().failed_step)
    return any(start.match(text.strip()) for start in starts)


def _is_trouble(text: str) -> bool:
    text = text.strip()
    return bool(
        markers().outcomes.match(text) or markers().warning.match(text) or markers().group_of(text)
    )


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 100]} ... {text[-95:]}"
