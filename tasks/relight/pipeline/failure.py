"""Turns any exception into a message and an exit code."""

from __future__ import annotations

import contextlib
import errno
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from relight.pipeline.display import Display
from relight.system import signals
from relight.system.errors import (
    FREE_SPACE,
    Interrupted,
    RelightError,
)
from relight.system.paths import user_cache
from relight.system.text import redact

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextlib.contextmanager
def exit_on_error(display: Display) -> Iterator[None]:
    """Print any error that the block raises, and exit with its code."""
    try:
        yield
    except Exception as error:
        if signals.received.is_set():
            sys.exit(Interrupted.exit_code)
        failure = as_relight_error(error)
        display.fail(failure)
        sys.exit(failure.exit_code)


def as_relight_error(error: Exception, log: Path | None = None) -> RelightError:
    """Give an exception a cause and a fix. An unexpected one leaves its traceback in a log."""
    if isinstance(error, RelightError):
        return error
    if isinstance(error, OSError) and error.errno:
        place = f" at {error.filename}" if error.filename else ""
        fix = FREE_SPACE if error.errno in _FULL else "Fix that, and run the same command again."
        if error.errno in (errno.EACCES, errno.EROFS):
            fix = "Get permission to use it, or build in a folder of your own with artifacts=DIR."
        return RelightError("A file could not be used.", cause=f"{error.strerror}{place}.", fix=fix)
    log = log or user_cache() / "logs" / "crash.log"
    with contextlib.suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(redact("".join(traceback.format_exception(error))))
    return RelightError(
        "Internal error in relight.",
        cause=f"{type(error).__name__}: {error}",
        fix="Run the same command again. If it recurs, report it with the log.",
        log=log,
    )
