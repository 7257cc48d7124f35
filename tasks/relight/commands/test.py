"""`doit test`: the linters, the type checker and the tests."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from relight.pipeline.session import Session
from relight.system.errors import RelightError, UsageError
from relight.system.paths import CHECKOUT, PACKAGE

_CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("lint-imports", "--no-cache"),
    ("mypy",),
    ("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"),
)


def run(session: Session) -> None:
    if CHECKOUT is None:
        raise UsageError("The tests are not installed.", fix="Run `./doit test` in a checkout.")
    tools = Path(sys.executable).parent
    if not all((tools / tool).exists() for tool, *_ in _CHECKS):
        raise UsageError("The test tools are missing.", fix="Run `./doit test`, which adds them.")
    failed = []
    for tool, *arguments in _CHECKS:
        title = " ".join([tool, *arguments])
        session.display.say(title, "bold")
        # import-linter alone has no setting for where the package is.
        path = {"PYTHONPATH": str(PACKAGE.parent)} if tool == "lint-imports" else {}
        if subprocess.call([tools / tool, *arguments], cwd=CHECKOUT, env={**os.environ, **path}):
            failed.append(title)
    if failed:
        raise RelightError(f"These checks failed: {', '.join(failed)}.", fix="See their output.")
