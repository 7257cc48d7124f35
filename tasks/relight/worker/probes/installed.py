"""What is installed in this Python, found without importing it."""

from __future__ import annotations

import hashlib
import platform
import sys
import sysconfig
from importlib import metadata
from typing import Any


def describe(names: list[str]) -> dict[str, Any]:
    versions, records, requires = {}, {}, {}
    for name in names:
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        versions[name] = distribution.version
        requires[name] = distribution.requires or []
        # RECORD holds the hash of every installed file, so it stands in for the wheel.
        if record := distribution.read_text("RECORD"):
            records[name] = hashlib.sha256(record.encode()).hexdigest()
    return {
        "python": platform.python_version(),
        "prefix": sys.prefix,
        "site_packages": sysconfig.get_path("purelib"),
        "in_venv": sys.prefix != sys.base_prefix or hasattr(sys, "real_prefix"),
        "versions": versions,
        "records": records,
        "requires": requires,
    }
