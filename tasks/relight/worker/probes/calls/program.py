"""Run the user's own program under a watcher, until it does nothing new."""

from __future__ import annotations

import os
import re
import runpy
import sys
import sysconfig
import threading
import time
import traceback
from pathlib import Path
from typing import Any, NoReturn

import torch

from ...mends import routes
from ...mends.operators import Arguments, Operator
from ..protocol import CALLED, PROGRAM_SECONDS, RUNNING, describe, tell
from .reporter import Reporter

QUIET_CALLS = 20_000
QUIET_SECONDS = 60.0
_OF_A_MODEL = re.compile(r"aten::(linear|convolution|\w*mm|mv)")
_OURS = (str(Path(__file__).parents[2]), runpy.__file__, "<frozen runpy>")
_NOT_THE_USERS = (sysconfig.get_path("stdlib"), *_OURS, "<")
_LIBRARY = re.compile(r"/(site|dist)-packages/")


class _Follower(Reporter):
    def __init__(self, device: str, folder: str, program: str) -> None:
        super().__init__(device, folder, "program")
        self._program = program
        self._started = self._last_new = time.monotonic()
        self._repeats = 0
        self._model_has_run = self._in_a_check = False
        self._forward_places: dict[int, str] = {}
        self._sequence = -1

    def on_call(self, op: Operator, new: bool) -> None:
        # Preparing data repeats a few ops many times, and is no sign that all has been seen.
        self._model_has_run = self._model_has_run or bool(_OF_A_MODEL.fullmatch(op.family))
        self._repeats = 0 if new else self._repeats + self._model_has_run
        if self._repeats >= QUIET_CALLS:
            self.stop(f"nothing new came in {QUIET_CALLS:,} calls")
        sequence = torch._C._autograd._get_sequence_nr() - 1
        if sequence != self._sequence and torch._C._current_autograd_node() is None:
            if len(self._forward_places) > 1_000_000:
                self._forward_places.clear()
            self._sequence, self._forward_places[sequence] = sequence, sys.intern(self._line())

    def check(self, op: Operator, arguments: Arguments, run: Any) -> Any:
        self._in_a_check = True
        try:
            return super().check(op, arguments, run)
        finally:
            self._last_new, self._in_a_check = time.monotonic(), False

    def place(self) -> str:
        node = torch._C._current_autograd_node()
        forward = node and self._forward_places.get(node._sequence_nr())
        return f"{forward}, in the backward pass" if forward else self._line()

    def on_refusal(self, op: Operator, arguments: Arguments, error: Exception) -> Any:
        """Make the call on the CPU, so that one run finds every refused op."""
        return routes.take("cpu", op, arguments, self.device)

    def keep_time(self) -> None:
        while True:
            time.sleep(1)
            if self._in_a_check:
                continue
            if time.monotonic() - self._started > PROGRAM_SECONDS:
                self.stop(f"it was stopped after {PROGRAM_SECONDS:g} s")
            if self.compared and time.monotonic() - self._last_new > QUIET_SECONDS:
                self.stop(f"nothing new came in {QUIET_SECONDS:g} s")

    def stop(self, ending: str, failed: bool = False) -> NoReturn:
        """End the process. A program could catch an exception, and then save a checkpoint."""
        # A run that failed may get further once any op is mended.
        called = {} if failed else {CALLED: list(self.dispatched)}
        counts = {"compared": self.compared, **called}
        skipped = sorted(self.not_compared)
        tell({"ending": ending, "failed": failed, "not_compared": skipped, **counts, RUNNING: None})
        os._exit(0)

    def _line(self) -> str:
        """The innermost line of the user's code. A GPU's backward pass runs in another thread."""
        for innermost in (
            sys._getframe(),
            sys._current_frames()[threading.main_thread().ident or 0],
        ):
            for frame, line in traceback.walk_stack(innermost):
                file = frame.f_code.co_filename
                if file == self._program or not (
                    file.startswith(_NOT_THE_USERS) or _LIBRARY.search(file)
                ):
                    return f"{file}:{line}"
        return self._program


def follow(target: str, arguments: list[str], cwd: str, device: str, folder: str) -> None:
    """Run a script, or a module by name, as Python would. This never returns."""
    os.chdir(cwd)
    sys.argv[:] = [target, *arguments]
    sys.path.insert(0, cwd)
    follower = _Follower(device, folder, target)
    threading.Thread(target=follower.keep_time, daemon=True).start()
    try:
        with follower:
            if os.path.isabs(target):
                runpy.run_path(target, run_name="__main__")
            else:
                runpy.run_module(target, run_name="__main__", alter_sys=True)
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            follower.stop(f"it exited with {leaving.code!r}", failed=True)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        _print_traceback(error, [each for each in frames if not each.filename.startswith(_OURS)])
        lines = [each.lineno for each in frames if each.filename == target]
        at = f" on line {lines[-1]}" if lines else ""
        follower.stop(f"it raised{at}: {describe(error, 'crashed')}", failed=True)
    follower.stop("it ran to its end")


def _print_traceback(error: Exception, frames: list[traceback.FrameSummary]) -> None:
    lines = [*traceback.format_list(frames), *traceback.format_exception_only(type(error), error)]
    print("Traceback (most recent call last):\n", *lines, sep="", end="", file=sys.__stderr__)
