"""Running steps in the wheel's Python: one process for all of them, and a new one after a crash."""

from __future__ import annotations

import json
import signal
import tempfile
import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from relight.system import process
from relight.system.errors import RelightError
from relight.system.job import Job, Progress
from relight.system.paths import PACKAGE
from relight.verify.interpreter import Interpreter
from relight.verify.record import Status
from relight.worker.probes.protocol import IMPORT_SECONDS, MARK, Step

SCRIPT_SECONDS = 600.0
_TOO_FEW_TO_SHOW = 2
# Metal prints this and carries on, with whatever was in the output buffer.
_METAL_ERROR = "command buffer exited with error status"


@dataclass(frozen=True)
class Answer:
    status: Status
    detail: str = ""
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def fatal(self) -> bool:
        return self.status in ("crashed", "timed out")


class CannotStart(RelightError):
    """The Python died before its first step."""


class _Hung(Exception):
    pass


def run_steps(
    interpreter: Interpreter, job: Job, steps: Sequence[Step], *, import_torch: bool = True
) -> dict[str, Answer]:
    """Each step's answer, by name. Only a step of a series can be left without one."""
    answers: dict[str, Answer] = {}
    while left := _still_to_run(steps, answers):
        _Worker(job, left, answers, len(steps)).run(interpreter, import_torch)
    return answers


def _still_to_run(steps: Sequence[Step], answers: dict[str, Answer]) -> list[Step]:
    """Each death costs a new process, or a long wait."""
    deaths = Counter(s.series for s in steps if s.name in answers and answers[s.name].fatal)
    return [
        step
        for step in steps
        if step.name not in answers and not (step.series and deaths[step.series] >= step.lives)
    ]


def run_script(interpreter: Interpreter, job: Job, script: Path, device: str) -> Answer:
    """A plain script, which passes by exiting 0. Its output is shown."""
    give_up = time.monotonic() + SCRIPT_SECONDS
    tail: deque[str] = deque(maxlen=1)

    def show(line: str) -> None:
        job.screen.note(line)
        if line.strip():
            tail.append(line.strip())

    def watch() -> None:
        job.stop_if_due()
        if time.monotonic() > give_up:
            raise _Hung

    with tempfile.TemporaryDirectory(prefix="relight-") as empty:
        try:
            code = job.run(
                [interpreter.python, "-B", script, device],
                cwd=Path(empty),
                env=interpreter.environment,
                on_line=show,
                on_tick=watch,
                check=False,
            )
        except _Hung:
            return Answer("timed out", f"still running after {SCRIPT_SECONDS:g} s")
    if code == 0:
        return Answer("passed")
    return Answer("crashed" if code > 128 else "wrong", ": ".join([_ending(code), *tail]))


class _Worker:
    """One life of the worker process."""

    def __init__(self, job: Job, steps: list[Step], answers: dict[str, Answer], total: int) -> None:
        self._job = job
        self._steps = {step.name: step for step in steps}
        self._answers = answers
        self._total = total
        self._current: Step | None = None
        self._begun = False
        self._since = self._step_began = time.monotonic()
        self._output: deque[str] = deque(maxlen=200)
        self._metal_error = ""
        self._notes: dict[str, Any] = {}

    def run(self, interpreter: Interpreter, import_torch: bool) -> None:
        with tempfile.TemporaryDirectory(prefix="relight-") as folder:
            plan, empty = Path(folder, "plan.json"), Path(folder, "empty")
            steps = [asdict(step) for step in self._steps.values()]
            plan.write_text(
                json.dumps({"import_torch": import_torch, "steps": steps}), encoding="utf-8"
            )
            empty.mkdir()
            try:
                code = process.stream(
                    [interpreter.python, PACKAGE / "worker/probes/launch.py", plan],
                    on_line=self._read,
                    on_tick=self._watch,
                    cwd=empty,
                    env=interpreter.environment,
                    hold=self._job.locks,
                )
                ending = Answer("crashed", ": ".join([_ending(code), *self._last_words()]))
            except _Hung:
                ending = Answer("timed out", f"no answer within {self._timeout:g} s")
        if self._current:
            self._finish(self._current.name, ending)
        elif not self._begun:
            raise CannotStart(
                f"{interpreter.python} cannot "
                f"{'import torch' if import_torch else 'run a script'}.",
                cause=ending.detail,
                fix="Name a Python 3.8 or newer, in an environment where that works.",
                log=self._job.log_path,
            )

    def _read(self, line: str) -> None:
        other, marked, text = line.partition(MARK)
        if other.strip():
            self._job.log(other)
            self._output.append(other)
            if _METAL_ERROR in other:
                self._metal_error = other.strip()
        if not marked:
            return
        # A library's thread may print between a message and its line end.
        message, _ = json.JSONDecoder().raw_decode(text)
        if "file" in message:
            file = Path(message["file"])
            message = json.loads(file.read_text(encoding="utf-8"))
            file.unlink()
        if "notes" in message:
            self._notes |= message["notes"]
            self._since = time.monotonic()
        elif "begin" in message:
            self._begun, self._current = True, self._steps[message["begin"]]
            self._since = self._step_began = time.monotonic()
            self._output.clear()
            done = Progress(len(self._answers), self._total, "steps", detail=self._current.name)
            if self._total > _TOO_FEW_TO_SHOW:
                self._job.screen.progress(done)
        else:
            name = message.pop("end")
            spoiled = Answer("crashed", self._metal_error)
            self._finish(name, spoiled if self._metal_error else Answer(**message))

    def _finish(self, name: str, answer: Answer) -> None:
        self._answers[name] = replace(answer, data=self._notes | answer.data)
        self._current, self._metal_error, self._notes = None, "", {}
        self._since = time.monotonic()
        seconds = self._since - self._step_began
        self._job.log(f"{answer.status}: {name} ({seconds:.2f} s) {answer.detail}".rstrip())

    @property
    def _timeout(self) -> float:
        return self._current.timeout if self._current else IMPORT_SECONDS

    def _watch(self) -> None:
        self._job.stop_if_due()
        if time.monotonic() - self._since > self._timeout:
            raise _Hung

    def _last_words(self) -> list[str]:
        """The line before Python's own dump of the stack, which is where an assertion prints."""
        words = []
        for line in self._output:
            if line.startswith("Fatal Python error"):
                break
            words.append(line.strip()[:400])
        return words[-1:]


def _ending(code: int) -> str:
    names = {number.value + 128: number.name for number in signal.Signals}
    return f"killed by {names[code]}" if code in names else f"exited with code {code}"
