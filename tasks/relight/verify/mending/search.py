"""Finding the ops at fault in failed checks, and the cheapest route that fixes each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from relight.system.job import Job
from relight.system.text import counted
from relight.verify.interpreter import Interpreter
from relight.verify.record import Mend, Outcome, Record
from relight.verify.supervisor import Answer, run_steps
from relight.worker.probes.protocol import IMPORT_SECONDS, RUNNING, WorkerStep

T = TypeVar("T")
_ATTEMPTS = 8
_SAMPLE = 24
"""The most checks of one op to blame at once, or to use in a trial. All run again afterwards."""
_TRIAL_SECONDS = 120.0


@dataclass(frozen=True)
class _Evidence:
    """One failed check, and one op that may be at fault in it."""

    outcome: Outcome
    op: str
    routes: list[str]
    floating: bool
    status: str


_Suspects = list[list[_Evidence]]
"""Ops of which one is at fault, each with the evidence against it."""


@dataclass
class MendSearch:
    """Finds mends. They are tried in the worker's memory, and nothing is installed."""

    interpreter: Interpreter
    job: Job
    device: str
    mends: dict[str, Mend]
    _evidence: dict[str, list[_Evidence]] = field(default_factory=dict)
    _given_up: set[str] = field(default_factory=set)
    """The checks for which no route passed."""
    _machine: dict[str, Any] = field(default_factory=dict)

    def look_for_routes(self, outcomes: list[Outcome], record: Record) -> None:
        """Search until a mend is added or changed, or until no check is left to try."""
        pending = [each for each in outcomes if each.steps and each.name not in self._given_up]
        if pending:
            self.job.note(f"Looking for routes round {counted(len(pending), 'failed check')}.")
        for _ in range(_ATTEMPTS):
            if not pending:
                return
            certain, guesses, cleared = self._blame(pending)
            groups = [[each] for each in _by(certain, lambda each: each.op)]
            if not groups:  # One check of each op will do. The others come back if they still fail.
                first = {suspects[0].outcome.op: suspects for suspects in reversed(guesses)}
                groups = [[[each] for each in suspects] for suspects in first.values()]
            changed = self._try(groups, record)
            hopeless = [each.outcome for each in certain if each.op not in changed]
            for suspects in [] if certain else guesses:
                if changed.isdisjoint(each.op for each in suspects):
                    hopeless.append(suspects[0].outcome)
            self._given_up.update(each.name for each in hopeless)
            if changed:
                return
            pending = [each for each in pending if each.name not in cleared | self._given_up]

    def tried_on(self) -> dict[str, Any]:
        """What identifies the torch, the system and the GPU."""
        if not self._machine:
            self._run([])
        return self._machine

    def _run(self, steps: list[WorkerStep]) -> dict[str, Answer]:
        """The first run also asks about the machine, to save starting torch for that alone."""
        machine = WorkerStep(
            "machine", "calls.trials.tried_on", {"device": self.device}, IMPORT_SECONDS
        )
        answers = run_steps(self.interpreter, self.job, [machine] * (not self._machine) + steps)
        self._machine = self._machine or answers[machine.name].data
        return answers

    def _blame(
        self, pending: list[Outcome]
    ) -> tuple[list[_Evidence], list[list[_Evidence]], set[str]]:
        """Sort checks into those with one faulty op, those with suspects, and those with none."""
        sample = [each for same in _by(pending, lambda each: each.op) for each in _sample(same)]
        steps = [
            WorkerStep(
                f"blame: {outcome.name}",
                "calls.trials.blame",
                {
                    "check": vars(outcome.steps[0]),
                    "device": self.device,
                    "mends": self._in_force(),
                    "hint": outcome.op,
                    "fatal": outcome.status in ("crashed", "timed out"),
                },
                outcome.steps[0].timeout,
                series=outcome.op,
            )
            for outcome in sample
        ]
        answers = self._run(steps)
        certain, guesses, cleared = [], [], set()
        for outcome, step in zip(sample, steps, strict=True):
            if (answer := answers.get(step.name)) is None:
                continue  # Not run, after another check of its op crashed.
            suspects = [_Evidence(outcome, **each) for each in answer.data.get("suspects", [])]
            if answer.fatal and answer.data.get(RUNNING):
                certain.append(_Evidence(outcome, **answer.data[RUNNING]))
            elif answer.data.get("certain"):
                certain += suspects
            elif suspects:
                guesses.append(suspects)
            else:
                cleared.add(outcome.name)
        return certain, guesses, cleared

    def _try(self, groups: list[_Suspects], record: Record) -> set[str]:
        """Try each route for each suspect, and keep the first of a group that passes.

        Returns the ops whose mends changed.
        """
        trials = [
            [trial for evidence in suspects for trial in self._trials(evidence, record, number)]
            for number, suspects in enumerate(groups)
        ]
        answers = self._run([step for group in trials for _, _, step in group])
        changed = set()
        for group in trials:
            for mend, evidence, step in group:
                answer = answers[step.name]
                if not _passed(mend, answer):
                    continue
                self._evidence[mend.op] = evidence
                earlier = self.mends.get(mend.op)
                if not earlier or (earlier.route, earlier.only) != (mend.route, mend.only):
                    mend.seconds = answer.data.get("seconds")
                    mend.seconds_before = answer.data.get("seconds_before")
                    self.mends[mend.op] = mend
                    changed.add(mend.op)
                break
        return changed

    def _trials(
        self, new: list[_Evidence], record: Record, group: int
    ) -> Iterator[tuple[Mend, list[_Evidence], WorkerStep]]:
        op = new[0].op
        earlier = self._evidence.get(op, [])
        evidence = [*earlier, *new]
        faults = [each for each in evidence if each.status != "unsupported"]
        # A crash comes first, since a kernel that only gives wrong values is called in the trial.
        first = min(faults or evidence, key=lambda each: each.status == "wrong").outcome
        names = {each.outcome.op for each in evidence}
        sound = [e for e in record.results if e.op in names and e.status == "passed" and e.steps]
        failed = [each.outcome for each in (*_sample(earlier), *_sample(new))]
        needs_extras = all(each.outcome.found_with for each in evidence)
        for route in _routes(evidence, self.mends.get(op) if earlier else None):
            mend = Mend(
                op=op,
                device=self.device,
                route=route,
                only="" if any(each.floating for each in evidence) else "integers",
                symptom=first.status,
                cures=first.name,
                found_with=first.found_with if needs_extras else "",
            )
            if not faults:
                mend.only = "refusals"
            arguments = {
                "mend": mend.model_dump(),
                "mends": self._in_force(),
                "failed": [vars(each.steps[0]) for each in failed],
                "sound": [vars(each.steps[0]) for each in _sample(sound)],
                "group": group,
            }
            name = f"trial {group + 1}: {op} by {route}"
            yield (
                mend,
                evidence,
                WorkerStep(name, "calls.trials.try_mend", arguments, _TRIAL_SECONDS),
            )

    def _in_force(self) -> list[dict[str, Any]]:
        return [mend.model_dump() for mend in self.mends.values()]


def _routes(evidence: Sequence[_Evidence], failed: Mend | None) -> list[str]:
    """The routes that change every failing call, less those that have failed already."""
    routes = [r for r in evidence[0].routes if all(r in each.routes for each in evidence)]
    if failed and not failed.only and failed.route in routes:
        return routes[routes.index(failed.route) + 1 :]
    return routes


def _passed(mend: Mend, answer: Answer) -> bool:
    """Whether a trial passed. A check that now dies in another op has got past this one."""
    running = answer.data.get(RUNNING)
    return answer.status == "passed" or bool(answer.fatal and running and running["op"] != mend.op)


def _by(items: list[T], key: Callable[[T], str]) -> list[list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _sample(items: list[T]) -> list[T]:
    return items[:: len(items) // _SAMPLE + 1]
