"""Find the error that ended a run, among those that it survived and those that followed."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from relight.diagnose.catalogue import Group, markers
from relight.diagnose.reading import LogLine

_HEAD = 800
"""Only this many characters of a line are used to classify it."""
_TRIAL_LINES = 40
"""How many lines of output may follow the name of one of CMake's trial builds."""
_MOST_SUSPECTS = 8


@dataclass
class _Error:
    line: LogLine
    group: Group
    command: str
    fatal: bool = False
    """Whether the build tool has said that a step failed with this."""
    final: bool = False
    """Whether it has then given up."""


class ErrorSearch:
    """Reads a log's notable lines in order, and keeps at most one error of each group."""

    def __init__(self) -> None:
        self.facts: dict[int, str] = {}
        self.traceback: LogLine | None = None
        """The start of the last Python traceback."""
        self._open_traceback: _Error | None = None
        self._exceptions: deque[_Error] = deque(maxlen=_MOST_SUSPECTS)
        self._symptoms: deque[LogLine] = deque(maxlen=_MOST_SUSPECTS)
        self._markers = markers()
        self._errors: list[_Error] = []
        self._outcome: _Error | None = None
        self._passed_over: _Error | None = None
        self._command = ""
        self._in_failed_step = False
        self._last_status = 0
        self._trial_ends = 0

    def read(self, line: LogLine) -> None:
        markers, text = self._markers, line.text.strip()
        if markers.noise.match(text):
            return
        for index, fact in enumerate(markers.facts):
            if found := fact.search(text):
                self.facts[index] = found.group()
        if markers.command.match(text):
            self._start(text)
        if markers.status.match(text):
            self._last_status = line.number
        if markers.traceback.search(text):
            self.traceback, self._open_traceback = line, _Error(line, "tool", self._command)
        if self._is_in_trial(line, text):
            return
        if recovery := next((each for each in markers.recoveries if each.line.match(text)), None):
            self._recover(recovery.forgives)
        elif not markers.harmless.match(text[:_HEAD]):
            self._examine(line, text[:_HEAD])

    @property
    def traceback_survived(self) -> bool:
        """Whether the run evidently went on after its last traceback."""
        return self._open_traceback is None

    def first_error(self) -> LogLine | None:
        if self._errors:
            return self._errors[0].line
        return (self._passed_over or self._outcome).line if self._outcome else None

    def suspects(self) -> list[LogLine]:
        """Return the lines to explain, best first. Symptoms count only where there is no error."""
        first = [error] if (error := self.first_error()) else []
        if not self._errors:
            return [*first, *self._symptoms]
        # CMake quotes the output of a compiler that it cannot use, often pages further down.
        if re.search(r"CMake(?:Determine|Test)\w*Compiler", first[0].text):
            return [*(e.line for e in self._errors[1:] if e.line.text.startswith(" ")), *first]
        # A program often logs an error, or handles an exception, before the one that ends it.
        if self._errors[0].group == "tool":
            return [*first, *(e.line for e in self._exceptions if e.line.number > first[0].number)]
        return first

    def _examine(self, line: LogLine, text: str) -> None:
        markers = self._markers
        if markers.failed_step.match(text):
            self._in_failed_step = True
            self._outcome = self._outcome or _Error(line, "build", self._command, fatal=True)
        elif markers.outcomes.match(text):
            self._stopped(line, final=bool(markers.last_words.match(text)))
        elif group := markers.group_of(text):
            error = _Error(line, group, self._command, self._in_failed_step)
            self._found(error)
            if self._open_traceback and markers.exception.match(text):
                self._exceptions.append(error)
        elif markers.symptoms.search(text):
            self._symptoms.append(line)

    def _is_in_trial(self, line: LogLine, text: str) -> bool:
        """Whether the line belongs to a trial build, with which CMake tests the compiler."""
        markers = self._markers
        if markers.trial.search(text):
            self._trial_ends = line.number + _TRIAL_LINES
        if line.number > self._trial_ends:
            return False
        if markers.after_trial.match(text):
            self._trial_ends = 0
            return False
        if markers.last_words.match(text):
            self._trial_ends = 0
        return True

    def _start(self, text: str) -> None:
        """Forget the errors of an earlier run of this command, even with other numbers (-j1)."""
        self._command = re.sub(r"\d+", "", text)
        self._in_failed_step = False
        self._passed_over = None
        self._forget(lambda error: error.command == self._command)

    def _recover(self, groups: tuple[Group, ...]) -> None:
        # A nested or parallel run may say "done" between an error and the build's giving up.
        for error in self._errors:
            is_pending = error.group == "configure" or error.fatal
            if error.group in groups and is_pending and not error.final:
                self._passed_over = error
                break
        self._forget(lambda error: error.group in groups)

    def _forget(self, is_over: Callable[[_Error], bool]) -> None:
        self._errors = [error for error in self._errors if not is_over(error)]
        if self._exceptions and is_over(self._exceptions[-1]):
            self._exceptions.clear()
        if self._open_traceback and is_over(self._open_traceback):
            self._open_traceback = None
        if self._outcome and is_over(self._outcome):
            self._outcome = None
            self._in_failed_step = False

    def _stopped(self, line: LogLine, final: bool) -> None:
        for error in self._errors:
            if error.command == self._command:
                error.fatal = True
                error.final |= final
        # Give it the group of the error that it reports, so that both are forgotten together.
        group = self._errors[0].group if self._errors else "build"
        self._outcome = self._outcome or _Error(line, group, self._command, fatal=True)

    def _found(self, new: _Error) -> None:
        self._errors = [old for old in self._errors if not self._was_survived(old, new)]
        if all(old.group != new.group for old in self._errors):
            self._errors.append(new)

    def _was_survived(self, old: _Error, new: _Error) -> bool:
        """Whether the build evidently went on after `old`, to fail with `new`."""
        if old.fatal or old.group == "configure":
            return False
        configured_on = self._last_status > old.line.number
        if old.group == "build":
            return configured_on
        if old.command != new.command or new.group == "build" or new.fatal:
            return True
        # Errors after a failed download are usually its consequences.
        return configured_on and old.group != "fetch"
