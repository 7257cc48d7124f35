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
from ..protocol import PROGRAM_SECONDS, RUNNING, describe, tell
from .reporter import Reporter

QUIET_CALLS = 20_000
QUIET_SECONDS = 60.0
_OF_A_MODEL = re.compile(r"aten::(linear|convolution|\w*mm|mv)")
_NOT_THE_USERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[2]), "<")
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
        """Carry on, so that one run finds them all."""
        return routes.cpu(op, arguments)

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
        """With no exception, which the program could catch and answer by saving a checkpoint."""
        counts = {"compared": self.compared, "ops": len(self.dispatched)}
        skipped = sorted(self.not_compared)
        tell({"ending": ending, "failed": failed, "not_compared": skipped, **counts, RUNNING: None})
        os._exit(0)

    def _line(self) -> str:
        """The innermost line of the user's. A GPU's backward pass has a thread of its own."""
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


def follow(program: str, device: str, folder: str) -> None:
    os.chdir(Path(program).parent)
    sys.argv[:] = [program]
    sys.path.insert(0, os.getcwd())
    follower = _Follower(device, folder, program)
    threading.Thread(target=follower.keep_time, daemon=True).start()
    try:
        with follower:
            runpy.run_path(program, run_name="__main__")
    except SystemExit as leaving:
        if leaving.code not in (None, 0):
            follower.stop(f"it exited with {leaving.code!r}", failed=True)
    except Exception as error:
        traceback.print_exc()
        lines = [
            each.lineno
            for each in traceback.extract_tb(error.__traceback__)
            if each.filename == program
        ]
        at = f" on line {lines[-1]}" if lines else ""
        follower.stop(f"it raised{at}: {describe(error, 'crashed')}", failed=True)
    follower.stop("it ran to its end")
