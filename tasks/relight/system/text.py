"""Text for logs, screens and stored files: no credentials, no control characters."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import islice

_USER_INFO = re.compile(
    # People leave '/', '@' and quotes in a password unescaped; `host:8080/` is no password.
    r"(?<=://)(?:[^/\s:\['\"]*:(?!\d*(?:[/,'\"]|$))(?:(?!://)\S)*@|[^/\s'\",]*@)"
)
_QUERY = re.compile(r"""(://[^\s?'"]*\?)[^\s'"]*[^\s'".,:;)]""")
_TOKEN_IN_PATH = re.compile(r"(://[^\s/]*/t/)[^\s/]+")  # As conda's private channels have it.
# ccache takes a server's credentials after its URL.
_CACHE_ATTRIBUTE = re.compile(r"""([|@](?:bearer-token|header)=)[^\s|,'"]+""")
_CONTROL_CHARACTERS = re.compile("[\0-\b\v-\x1f\x7f-\x9f]")
_SHORTEST_HIDDEN_ALONE = 6
_hidden: dict[str, str] = {}


def hide(before: str, secret: str) -> None:
    """Have `redact` remove this value. A short one goes only where it follows `before`."""
    if len(secret) >= _SHORTEST_HIDDEN_ALONE:
        before = ""
    elif not before or not secret:
        return
    _hidden[before + secret] = f"{before}***"


def redact(text: str) -> str:
    """Remove the hidden values, and the user, password and query of any URL."""
    for secret in sorted(_hidden, key=len, reverse=True):
        text = text.replace(secret, _hidden[secret])
    return without_credentials(text)


def without_credentials(text: str) -> str:
    """Remove the user, password and query of any URL. Any part of a query may be a secret."""
    if "://" not in text:
        return text
    text = _USER_INFO.sub("", text)
    for pattern in (_QUERY, _TOKEN_IN_PATH, _CACHE_ATTRIBUTE):
        text = pattern.sub(r"\1***", text)
    return text


def printable(text: str) -> str:
    """Remove secrets, and the control characters by which text could drive the terminal."""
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
