"""A script that describes the Python that runs it, and tries to import the packages it is given.

Usage: ask_python.py ANSWER_FILE PACKAGE...
It runs on Python 3.7 and newer. The answer is saved before each import, which may crash or hang.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import os
import platform
import sys
import sysconfig
import traceback
from typing import Any


def describe(packages: list[str]) -> dict[str, Any]:
    specs = filter(None, map(importlib.util.find_spec, packages))
    return {
        "version": platform.python_version(),
        "system": platform.system(),
        "machine": platform.machine(),
        "libc": " ".join(platform.libc_ver()).strip(),
        "path": [folder for folder in sys.path if folder],
        "has_headers": os.path.isfile(os.path.join(sysconfig.get_path("include"), "Python.h")),
        # An uninstall can leave a folder without __init__.py, which has no origin.
        "origins": {spec.name: spec.origin for spec in specs if spec.origin},
        "errors": {},
        "trying": "",
        "torch": {},
    }


def try_package(name: str) -> None:
    module = importlib.import_module(name)
    if name == "torchvision" and hasattr(module, "extension"):
        module.extension._assert_has_ops()  # Its import hides a library that does not load.


def describe_torch(torch: Any) -> dict[str, Any]:
    facts = {"numpy_error": ""}
    with contextlib.suppress(AttributeError):  # Unlike get_arch_list, this needs no card.
        facts["architectures"] = torch._C._cuda_getArchFlags() or ""
    with contextlib.suppress(AttributeError):
        facts["mps"] = "available" if torch.backends.mps.is_available() else "not available"
    try:
        torch.zeros(1).numpy()
    except Exception as error:
        facts["numpy_error"] = str(error)
    return facts


def main(answer_file: str, *packages: str) -> None:
    answer = describe(list(packages))

    def save(trying: str) -> None:
        answer["trying"] = trying
        with open(answer_file, "w", encoding="utf-8") as file:
            json.dump(answer, file)

    for name in answer["origins"]:
        save(name)
        try:
            try_package(name)
        except BaseException:
            answer["errors"][name] = traceback.format_exc()
        if name == "torch":
            if answer["errors"]:
                break  # The companions would only fail with it.
            answer["torch"] = describe_torch(sys.modules["torch"])
    save("")


if __name__ == "__main__":
    main(*sys.argv[1:])
