"""Text for logs, screens and stored files: no credentials, no control characters."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice

_USER_INFO = re.compile(
    # People leave '/', '@' and quotes in a password unescaped; `host:8080/` is no password.
    r"(?<=://)(?:[^/\s:\['\"]*:(?!\d*(?:[/,'\"]|$))(?:(?!://)\S)*@|[^/\s'\",]*@)"
)
_SECRET_PARAMETER = re.compile(
    r"([?&|@][\w-]{0,40}(?:token|password|secret|signature|credential|key|sig|auth|header)=)[^\s&|,'\"]+",
    re.IGNORECASE,
)
_CONTROL_CHARACTERS = re.compile("[\0-\b\v-\x1f\x7f-\x9f]")


def redact(text: str) -> str:
    """`text` without the user, password and tokens of any URL in it."""
    if "://" not in text:
        return text
    return _USER_INFO.sub("", _SECRET_PARAMETER.sub(r"\1***", text))


def printable(text: str) -> str:
    """Text from a variant, a log or a device, unable to steer the terminal."""
    return _CONTROL_CHARACTERS.sub("?", redact(text))


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f}s"
    minutes, whole_seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{whole_seconds:02}s" if minutes else f"{whole_seconds}s"


def some_of(names: Collection[object], most: int = 3, separator: str = ", ") -> str:
    """List the first few, as in "a, b, c and 2 more"."""
    shown = separator.join(map(str, islice(names, most)))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
