"""Keeping this machine's paths and the user's credentials out of what gets published."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from relight.system.text import redact

_PUBLIC_SCHEMES = ("https", "http", "git", "ssh")
_SCP_STYLE = re.compile(r"[\w.-]+@([\w.-]+):/?(.*)")
_ABSOLUTE_PATH = re.compile(r"""(^|[\s=,;("']|:(?!//)|file://|(?<!\S)-[A-Za-z]+)/[^\s,;:)"']+""")
_SECRET_NAME = re.compile(
    r"(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|KEY)(_|$)", re.IGNORECASE
)


def public_url(url: str) -> str | None:
    """The address without user, password or query; None for one that only works here."""
    if found := _SCP_STYLE.fullmatch(url):
        url = f"ssh://{found[1]}/{found[2]}"
    try:
        parts = urlsplit(redact(url))
    except ValueError:
        return None
    if parts.scheme not in _PUBLIC_SCHEMES or parts.hostname in (
        None,
        "localhost",
        "127.0.0.1",
        "::1",
    ):
        return None
    return parts._replace(query="", fragment="").geturl()


def without_paths(text: str) -> str:
    return _ABSOLUTE_PATH.sub(r"\1<path>", redact(text))


def without_secret(name: str, value: str) -> str:
    """A flag's value, unless its name says that it is a credential."""
    return "<hidden>" if _SECRET_NAME.search(name) else redact(value)
