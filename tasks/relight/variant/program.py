"""`program=`: a Python script or module, with its arguments."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

_EXPECTED = "a Python script with its arguments, such as program='train.py --epochs 1'"
_PYTHON = re.compile(r"python[\d.]*")
_SHELL_OPERATOR = re.compile(r"\|\|?|&&?|;|\d?>>?(&\d)?|<")


@dataclass(frozen=True)
class Program:
    target: str
    """The absolute path of a script, or the name of a module."""
    folder: Path
    """Where it runs: a script in its own folder, a module where the command was typed."""
    arguments: tuple[str, ...] = field(default=(), repr=False)  # May hold a token.

    @classmethod
    def parse(cls, text: str, cwd: Path) -> Program:
        """Read a path, which may have spaces, or else `[python] SCRIPT|-m MODULE [ARGUMENTS]`."""
        words = [text] if os.path.exists(cwd / _expanded(text)) else _split(text)
        if len(words) > 1 and _PYTHON.fullmatch(os.path.basename(words[0])):
            del words[0]  # The Python under test runs it.
        if words[0] == "-u":
            del words[0]
        if not words or words == ["-m"]:
            raise ValueError(_EXPECTED)
        first, *arguments = map(_expanded, words)
        if first == "-m":
            return cls(arguments[0], cwd, tuple(arguments[1:]))
        if first.startswith("-") or re.match(r"\w+=", first):
            raise ValueError(f"{_EXPECTED}. Set environment variables in the shell, before doit")
        script = Path(os.path.realpath(cwd / first))
        return cls(str(script), script.parent, tuple(arguments))

    @property
    def is_module(self) -> bool:
        return not os.path.isabs(self.target)

    @property
    def name(self) -> str:
        return os.path.basename(self.target)


def _split(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError:
        raise ValueError(f"{_EXPECTED}, with every quote closed") from None
    if any(map(_SHELL_OPERATOR.fullmatch, shlex.split(text, posix=False))):
        raise ValueError(f"{_EXPECTED}, without pipes, redirections or a second command")
    return words


def _expanded(word: str) -> str:
    if "\0" in word:
        raise ValueError(_EXPECTED)
    return os.path.expanduser(word)
