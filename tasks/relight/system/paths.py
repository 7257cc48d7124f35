"""Where relight's own files and the user's cache are."""

from __future__ import annotations

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = None if (PACKAGE / "_data").is_dir() else PACKAGE.parents[1]
"""The repository's root, or None when relight is installed from a wheel."""
DATA = CHECKOUT or PACKAGE / "_data"
CONFIG = DATA / "config"
PATCHES = DATA / "patches"


def user_cache() -> Path:
    """The folder that variants share: downloads, assembled mirrors and the compiler cache."""
    default = "Library/Caches" if sys.platform == "darwin" else ".cache"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / default).resolve() / "relight"
