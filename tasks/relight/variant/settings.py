"""The `name=value` variables of the command line, and their RELIGHT_<NAME> twins."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from relight.system.errors import UsageError, did_you_mean
from relight.system.paths import CHECKOUT, user_cache
from relight.system.text import redact
from relight.variant.mirror import Mirror
from relight.variant.program import Program

SWITCH_WORDS = {
    **dict.fromkeys(("1", "on", "yes", "true"), True),
    **dict.fromkeys(("0", "off", "no", "false"), False),
}
_PREFIX = "RELIGHT_"


@dataclass(frozen=True)
class Settings:
    artifacts: Path
    cache: Path | None
    """The compiler cache; None when it is off."""
    variant: str | None = None
    """A name, or the absolute path of a file."""
    python: str | None = None
    device: str | None = None
    jobs: int | None = None
    deadline: float | None = None
    """In seconds."""
    remote_cache: str | None = field(default=None, repr=False)  # May hold a password.
    hosts: str | None = None
    mirror: Mirror = Mirror()  # noqa: RUF009
    offline: bool = False
    using: str | None = None
    into: str | None = None
    log: Path | None = None
    script: Path | None = None
    wheels: Path | None = None
    data: Path | None = None
    to: Path | None = None
    gpu: str | None = None
    cpu: str | None = None
    depth: str | None = None
    program: Program | None = None
    undo: bool = False
    write: bool = False
    smoke: bool = True
    stale: bool = False


NAMES = tuple(each.name for each in fields(Settings))


def read_settings(variables: Mapping[str, str], environ: Mapping[str, str], cwd: Path) -> Settings:
    """Check every variable. Relative paths are taken from `cwd`, where the user typed them."""

    def path(text: str) -> Path:
        return Path(os.path.realpath(cwd / expanded(text)))

    def program(text: str) -> str:
        # Not resolved: a venv's python is a link that must not be followed.
        return str(cwd / expanded(text)) if "/" in text or os.path.isdir(cwd / text) else text

    def environment(text: str) -> str:
        # It may be a folder that is still to be made.
        return program(text) if text.startswith(("python", "pypy")) else str(cwd / expanded(text))

    def cache(text: str) -> Path | None:
        switch = SWITCH_WORDS.get(text.lower())
        if switch is None:
            return path(text)
        return user_cache() / "ccache" if switch else None

    parsers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(("artifacts", "script", "wheels", "data", "to"), path),
        "program": lambda text: Program.parse(text, cwd),
        **dict.fromkeys(("offline", "undo", "write", "smoke", "stale"), _switch),
        "variant": lambda text: str(path(text)) if names_a_file(text) else text,
        "log": lambda text: cwd / expanded(text),  # Not resolved: /dev/stdin would lead nowhere.
        "cache": cache,
        "python": _matching(r"3\.\d{1,2}", "a version such as 3.12"),
        "device": lambda text: _matching("cpu|mps|cuda", "cpu, mps or cuda")(text.lower()),
        "jobs": lambda text: int(_matching(r"[1-9]\d{0,3}", "a whole number from 1")(text)),
        "deadline": parse_duration,
        "remote_cache": _matching(r"[a-z][\w+]*:\S+", "a URL such as redis://host:6379"),
        "hosts": lambda text: " ".join(text.replace(",", " ").split()),
        "mirror": lambda text: Mirror.parse(text, cwd),
        "gpu": str,
        "cpu": lambda text: _matching(
            "baseline|avx2|avx512|all|native", "baseline, avx2, avx512, all or native"
        )(text.lower().replace("-", "")),
        "depth": lambda text: _matching("default|full", "default or full")(text.lower()),
        "using": program,
        "into": environment,
    }
    values: dict[str, Any] = {
        "artifacts": ((CHECKOUT or cwd) / "artifacts").resolve(),
        "cache": cache("on"),
    }
    for name, (spelling, text) in _given(variables, environ).items():
        if not text.strip():
            raise UsageError(f"{spelling}= is empty.", fix="Give it a value, or leave it out.")
        try:
            values[name] = parsers[name](text.strip())
        except ValueError as expected:
            raise UsageError(
                f"{spelling}={redact(text)} is not understood.", fix=f"Give {expected}."
            ) from None
    return Settings(**{**values, "artifacts": _as_on_disk(values["artifacts"])})


def _as_on_disk(path: Path) -> Path:
    """A Mac finds a folder in any letter case, but tells compilers the case that it has."""
    if path == path.parent:
        return path
    parent = _as_on_disk(path.parent)
    with suppress(OSError, ValueError):
        status = os.lstat(path)
        if path.name not in (names := os.listdir(parent)):
            same = (name for name in names if os.path.samestat(os.lstat(parent / name), status))
            return parent / next(same, path.name)
    return parent / path.name


def names_a_file(text: str) -> bool:
    return "/" in text or text.lower().endswith((".yaml", ".yml"))


def expanded(text: str) -> str:
    """With a leading ~ expanded. Unlike pathlib, this accepts any text."""
    return text if "\0" in text else os.path.expanduser(text)


def parse_duration(text: str) -> float:
    number = r"(\d+(?:\.\d+)?)"
    pattern = rf"(?:{number}h)?(?:{number}m(?:in)?)?(?:{number}s)?"
    match = re.fullmatch(pattern, text.lower().replace("h ", "h").replace("m ", "m"))
    if not match or not text:
        raise ValueError("a time with units, such as 5h30m, 45m or 90s")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return hours * 3600 + minutes * 60 + seconds


def _given(variables: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Each name's spelling and text. The command line wins over the environment."""
    from_environment = {key: text for key, text in environ.items() if key.startswith(_PREFIX)}
    given = {}
    for source, spellings in (
        (from_environment, {_PREFIX + name.upper(): name for name in NAMES}),
        (variables, {name: name for name in NAMES}),
    ):
        for spelling, text in source.items():
            if spelling not in spellings:
                raise UsageError(
                    f"There is no variable {redact(spelling)}.",
                    fix=did_you_mean(spelling, spellings),
                )
            given[spellings[spelling]] = (spelling, text)
    return given


def _matching(pattern: str, expected: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(expected)
        return text

    return parse


def _switch(text: str) -> bool:
    if text.lower() not in SWITCH_WORDS:
        raise ValueError("1 or 0")
    return SWITCH_WORDS[text.lower()]
