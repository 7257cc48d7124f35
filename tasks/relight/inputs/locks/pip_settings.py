"""Translates the user's pip settings for uv, so that a lock names files that pip will find."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from relight.inputs.pip import Pip
from relight.variant.settings import SWITCH_WORDS

# Variables, not options: a password in a URL then stays off the command line.
_VARIABLES = {
    "constraint": ("UV_CONSTRAINT",),
    "trusted-host": ("UV_INSECURE_HOST",),
    "cert": ("SSL_CERT_FILE",),
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("HTTP_PROXY", "HTTPS_PROXY"),
    "retries": ("UV_HTTP_RETRIES",),
}
_SECTIONS = ("global", "download", ":env:")
"""Later ones win."""


def read_pip_settings(environ: Mapping[str, str]) -> dict[str, str]:
    """Return the settings that `pip download` would use, from its files and variables."""
    listed = {
        f":env:.{name[4:].lower().replace('_', '-')}": value
        for name, value in environ.items()
        if name.startswith("PIP_")
    }
    if environ.get("PIP_CONFIG_FILE") != os.devnull:  # pip's way to switch every file off.
        rows = (line.partition("=") for line in _ask_pip(environ, "config", "list").splitlines())
        listed |= {key: ast.literal_eval(value) for key, _, value in rows if value}
    settings = {
        key.removeprefix(f"{section}."): value
        for section in _SECTIONS
        for key, value in listed.items()
        if key.startswith(f"{section}.") and value
    }
    if "extra-index-url" in settings and "index-url" not in settings:
        usage = _ask_pip({**environ, "COLUMNS": "999"}, "download", "--help")
        if default := re.search(r"--index-url <url>.*\(default (\S+)\)", usage):
            settings["index-url"] = default[1]
    return settings


def _ask_pip(environ: Mapping[str, str], *arguments: str) -> str:
    """Run pip. An environment made by pipx or uv has none, so its base Python is tried too."""
    for python in (sys.executable, os.path.realpath(sys.executable)):
        answer = Pip(Path(python), environ).ask(*arguments)
        if answer.ok:
            return answer.stdout
    return ""


def uv_environment(pip: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """Return uv's environment. Its own variables are dropped, as pip would not see them."""
    environment = {name: value for name, value in environ.items() if not name.startswith("UV_")}
    for key, names in _VARIABLES.items():
        if key in pip:
            environment |= dict.fromkeys(names, " ".join(pip[key].split()))
    # uv takes a version's files from the first index that has it, and asks its default last.
    # The main index goes first, since a local one often holds wheels for one machine only.
    indexes = [*pip.get("index-url", "").split(), *pip.get("extra-index-url", "").split()]
    if "index-url" in pip:
        environment["UV_DEFAULT_INDEX"] = indexes.pop()
    if indexes:
        environment["UV_INDEX"] = " ".join(indexes)
    # pip shrugs at a folder that is not there; uv stops.
    places = [
        place
        for place in map(os.path.expanduser, pip.get("find-links", "").split())
        if "://" in place or os.path.exists(place)
    ]
    if places:
        environment["UV_FIND_LINKS"] = ",".join(places)
    return environment


def uv_options(pip: Mapping[str, str]) -> list[str]:
    """Return the options that make uv choose among indexes as pip does."""
    no_index = SWITCH_WORDS.get(pip.get("no-index", "").lower())
    return ["--no-index"] if no_index else ["--index-strategy", "unsafe-best-match"]
