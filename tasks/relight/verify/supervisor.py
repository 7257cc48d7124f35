"""Running steps in the wheel's Python: one process for all of them, and a new one after a crash."""

from __future__ import annotations

import json
import signal
import tempfile
import time
from collections import Counter, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from relight.system import process
from relight.system.errors import RelightError
from relight.system.job import Job, Progress
from relight.system.paths import PACKAGE
from relight.verify.interpreter import Interpreter
from relight.verify.record import Status
from relight.worker.probes.protocol import CALLED, IMPORT_SECONDS, MARK, WorkerStep

SCRIPT_SECONDS = 600.0
_TOO_FEW_TO_SHOW = 2
# Metal prints this and carries on, with whatever was in the output buffer.
_METAL_ERROR = "command buffer exited with error status"


@dataclass(frozen=True)
class Answer:
    """How a step ended."""

    status: Status
    detail: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    output: tuple[str, ...] = ()
    """Its last lines, if the process ended during the step."""

    @property
    def fatal(self) -> bool:
        return self.status in ("crashed", "timed out")


class CannotStart(RelightError):
    """The Python died before its first step."""


class _Hung(Exception):
    pass


@dataclass(frozen=True)
class StepRunner:
    """Runs the steps of a verification, and can remember their answers for the next one."""

    interpreter: Interpreter
    job: Job
    remembered: dict[str, Answer] | None = None
    """By step. If this is None, nothing is traced or remembered."""

    def run(self, steps: Sequence[WorkerStep], **variables: str) -> dict[str, Answer]:
        """Each step's answer, by name. `variables` are added to the environment."""
        known = self.remembered or {}
        new = [step for step in steps if step.name not in known]
        interpreter, tracing = self.interpreter.setting(**variables), self.remembered is not None
        answers = run_steps(interpreter, self.job, new, tracing=tracing)
        if self.remembered is not None:
            self.remembered.update({n: each for n, each in answers.items() if CALLED in each.data})
        answers |= known
        return {step.name: answers[step.name] for step in steps if step.name in answers}

    def after_mending(self, ops: Collection[str], interpreter: Interpreter) -> StepRunner:
        """A runner that repeats only the steps which called one of these ops, in any form."""
        names = {*ops, *(f"{op}_" for op in ops)}
        remembered = (self.remembered or {}).items()
        kept = {name: each for name, each in remembered if names.isdisjoint(each.data[CALLED])}
        return StepRunner(interpreter, self.job, kept)


def run_steps(
    interpreter: Interpreter,
    job: Job,
    steps: Sequence[WorkerStep],
    *,
    import_torch: bool = True,
    tracing: bool = False,
) -> dict[str, Answer]:
    """Each step's answer, by name. Only a step of a series can be left without one."""
    answers: dict[str, Answer] = {}
    while left := _still_to_run(steps, answers):
        _Worker(job, left, answers, len(steps)).run(interpreter, import_torch, tracing)
    return answers


def _still_to_run(steps: Sequence[WorkerStep], answers: dict[str, Answer]) -> list[WorkerStep]:
    """Leave out a series that keeps crashing: each crash costs a new process, or a long wait."""
    crashes = Counter(s.series for s in steps if s.name in answers and answers[s.name].fatal)
    return [
        step
        for step in steps
        if step.name not in answers
        and not (step.series and crashes[step.series] >= step.max_crashes)
    ]


def run_script(interpreter: Interpreter, job: Job, script: Path, device: str) -> Answer:
    """Run a plain script, showing its output. It passes by exiting with 0."""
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
    """One worker process, from its start to its end."""

    def __init__(
        self, job: Job, steps: list[WorkerStep], answers: dict[str, Answer], total: int
    ) -> None:
        self._job = job
        self._steps = {step.name: step for step in steps}
        self._answers = answers
        self._total = total
        self._current: WorkerStep | None = None
        self._begun = False
        self._since = self._step_began = time.monotonic()
        self._output: deque[str] = deque(maxlen=200)
        self._metal_error = ""
        self._notes: dict[str, Any] = {}

    def run(self, interpreter: Interpreter, import_torch: bool, tracing: bool) -> None:
        with tempfile.TemporaryDirectory(prefix="relight-") as folder:
            plan, empty = Path(folder, "plan.json"), Path(folder, "empty")
            steps = [vars(step) for step in self._steps.values()]
            fields = {"import_torch": import_torch, "tracing": tracing, "steps": steps}
            plan.write_text(json.dumps(fields), encoding="utf-8")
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
                ending = Answer("crashed", ": ".join([_ending(code), *self._last_line()]))
            except _Hung:
                ending = Answer("timed out", f"no answer within {self._timeout:g} s")
        if self._current:
            self._finish(self._current.name, replace(ending, output=tuple(self._output)))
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
            failed = Answer("crashed", self._metal_error)
            self._finish(name, failed if self._metal_error else Answer(**message))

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

    def _last_line(self) -> list[str]:
        """The line before Python's own dump of the stack, which is where an assertion prints."""
        lines = []
        for line in self._output:
            if line.startswith("Fatal Python error"):
                break
            lines.append(line.strip()[:400])
        return lines[-1:]


def _ending(code: int) -> str:
    names = {number.value + 128: number.name for number in signal.Signals}
    return f"killed by {names[code]}" if code in names else f"exited with code {code}"
