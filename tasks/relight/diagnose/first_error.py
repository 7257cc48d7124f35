"""Telling the error that ended a build from those it survived and those that followed."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from relight.diagnose.catalogue import Group, Markers
from relight.diagnose.reading import Line

_HEAD = 800
"""A line shows what it is within this many characters."""
_TRIAL_LINES = 40
"""How far the output of one of CMake's trials may run on after its name."""


@dataclass
class _Error:
    line: Line
    group: Group
    command: str
    fatal: bool = False
    """Whether the build tool has said that a step failed with this."""
    final: bool = False
    """Whether it has then given up."""


class Search:
    """Reads a log's notable lines in order, and keeps at most one error of each group."""

    def __init__(self, markers: Markers) -> None:
        self.facts: dict[int, str] = {}
        self._symptoms: deque[Line] = deque(maxlen=8)
        self._markers = markers
        self._errors: list[_Error] = []
        self._outcome: _Error | None = None
        self._passed_over: _Error | None = None
        self._command = ""
        self._in_failed_step = False
        self._last_status = 0
        self._trial_ends = 0

    def read(self, line: Line) -> None:
        markers, text = self._markers, line.text.strip()
        for index, fact in enumerate(markers.facts):
            if found := fact.search(text):
                self.facts[index] = found.group()
        if markers.command.match(text):
            self._start(text)
        if markers.status.match(text):
            self._last_status = line.number
        if self._is_in_trial(line, text):
            return
        if recovery := next((each for each in markers.recoveries if each.line.match(text)), None):
            self._recover(recovery.forgives)
        elif not markers.harmless.match(text[:_HEAD]):
            self._examine(line, text[:_HEAD])

    def first_error(self) -> Line | None:
        if self._errors:
            return self._errors[0].line
        return (self._passed_over or self._outcome).line if self._outcome else None

    def suspects(self) -> list[Line]:
        """The lines that a known failure may explain. An error outranks any symptom."""
        first = [error] if (error := self.first_error()) else []
        if not self._errors:
            return [*first, *self._symptoms]
        # CMake quotes the output of a compiler that it cannot use, often pages further down.
        if re.search(r"CMake(?:Determine|Test)\w*Compiler", first[0].text):
            return [*(e.line for e in self._errors[1:] if e.line.text.startswith(" ")), *first]
        return first

    def _examine(self, line: Line, text: str) -> None:
        markers = self._markers
        if markers.failed_step.match(text):
            self._in_failed_step = True
            self._outcome = self._outcome or _Error(line, "build", self._command, fatal=True)
        elif markers.outcomes.match(text):
            self._stopped(line, final=bool(markers.last_words.match(text)))
        elif group := markers.group_of(text):
            self._found(_Error(line, group, self._command, self._in_failed_step))
        elif markers.symptoms.search(text):
            self._symptoms.append(line)

    def _is_in_trial(self, line: Line, text: str) -> bool:
        """CMake tries what the compiler can do, and sometimes prints how a trial failed."""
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
        """A command that runs again, if only with other numbers (-j1), is a new attempt."""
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
        if self._outcome and is_over(self._outcome):
            self._outcome = None
            self._in_failed_step = False

    def _stopped(self, line: Line, final: bool) -> None:
        for error in self._errors:
            if error.command == self._command:
                error.fatal = True
                error.final |= final
        # The outcome is over when the error that it reports is.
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
        # What a failed download leaves missing is no cause of its own.
        return configured_on and old.group != "fetch"
