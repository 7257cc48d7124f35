"""How the user started relight. It imports only the standard library."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

_HINT = re.compile(r"(?<=`)(\./)?doit(?=[ `])|(?<![^\s])\./doit(?= )")


@cache
def program_name() -> str:
    """Return the command as the user typed it: ./doit, relight or doit."""
    typed = sys._xoptions.get("typed") or sys.argv[0]
    if not isinstance(typed, str) or os.path.basename(typed) not in ("doit", "relight"):
        return "doit"
    name = os.path.basename(typed)
    return name if shutil.which(name) == typed else shlex.quote(typed)


def with_program_name(text: str) -> str:
    """Make the hints in a message, which are written with `doit`, use what the user typed."""
    return _HINT.sub(lambda _: program_name(), text)


def hand_over_unless_installed(checkout: Path, typed_in: str | None) -> None:
    """Become ./doit, which installs relight's requirements, if this Python lacks any of them.

    That is how it is for someone who has only run `pip install doit`.
    """
    from importlib import metadata

    pins = re.findall(r"^([\w.-]+)==(\S+)$", (checkout / "requirements/run.txt").read_text(), re.M)
    try:
        installed = {name: metadata.version(name) for name, _ in pins}
        if installed["doit"] == dict(pins)["doit"]:
            return
    except metadata.PackageNotFoundError:
        pass
    os.chdir(typed_in or ".")
    script = str(checkout / "doit")
    os.execve(script, [script, *sys.argv[1:]], {**os.environ, "DOIT_TYPED_AS": sys.argv[0]})
