"""From failed checks to the ops at fault, and to the cheapest route that cures each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from relight.system.job import Job
from relight.verify.interpreter import Interpreter
from relight.verify.record import Mend, Outcome, Record
from relight.verify.supervisor import Answer, run_steps
from relight.worker.probes.protocol import IMPORT_SECONDS, RUNNING, Step

_ROUNDS = 8
"""A round finds the first faulty op of each check, and a model may have several."""
_SAMPLE = 24
"""Checks of each kind in a trial. The verification afterwards runs them all."""
_TRIAL_SECONDS = 120.0


@dataclass(frozen=True)
class _Evidence:
    """One failed check, and what it says of one op."""

    outcome: Outcome
    op: str
    routes: list[str]
    floating: bool
    status: str


@dataclass
class Search:
    """Mends live only in the worker's memory while they are tried."""

    interpreter: Interpreter
    job: Job
    device: str
    mends: dict[str, Mend]
    found_with: dict[str, str]
    """The variable that adds each group of checks."""
    _evidence: dict[str, list[_Evidence]] = field(default_factory=dict)

    def cure(self, pending: list[Outcome], record: Record) -> None:
        for _ in range(_ROUNDS):
            certain, guesses, postponed = self._blame(pending)
            by_op: dict[str, list[_Evidence]] = {}
            for each in certain:
                by_op.setdefault(each.op, []).append(each)
            if by_op:
                cured = self._try([[each] for each in by_op.values()], record)
                postponed += [suspects[0].outcome for suspects in guesses]
            else:
                # One check of each op will do, as the others come up again if they still fail.
                first = {suspects[0].outcome.op: suspects for suspects in reversed(guesses)}
                cured = self._try([[[e] for e in suspects] for suspects in first.values()], record)
                postponed += [each[0].outcome for each in guesses if {e.op for e in each} & cured]
            pending = [each.outcome for each in certain if each.op in cured] + postponed
            if not pending:
                return

    def _blame(
        self, pending: list[Outcome]
    ) -> tuple[list[_Evidence], list[list[_Evidence]], list[Outcome]]:
        """The checks with a sure culprit, those with several suspects, and those not run."""
        steps = [
            Step(
                f"blame: {outcome.name}",
                "calls.trials.blame",
                {
                    "check": asdict(outcome.steps[0]),
                    "device": self.device,
                    "mends": self._in_force(),
                    "hint": outcome.op,
                    "deadly": outcome.status in ("crashed", "timed out"),
                },
                outcome.steps[0].timeout,
                series=outcome.op,
            )
            for outcome in pending
        ]
        answers = run_steps(self.interpreter, self.job, steps)
        certain, guesses, postponed = [], [], []
        for outcome, step in zip(pending, steps, strict=True):
            answer = answers.get(step.name)
            if answer is None:
                postponed.append(outcome)
            elif answer.fatal and answer.data.get(RUNNING):
                certain.append(_Evidence(outcome, **answer.data[RUNNING]))
            elif suspects := [_Evidence(outcome, **s) for s in answer.data.get("suspects", [])]:
                if answer.data.get("certain"):
                    certain += suspects
                else:
                    guesses.append(suspects)
        return certain, guesses, postponed

    def _try(self, contests: list[list[list[_Evidence]]], record: Record) -> set[str]:
        """A contest holds the evidence against each of its suspects, and has one winner at most.

        Gives the ops whose mends changed.
        """
        trials = [
            [trial for evidence in suspects for trial in self._trials(evidence, record, number)]
            for number, suspects in enumerate(contests)
        ]
        steps = [step for contest in trials for _, _, step in contest]
        answers = run_steps(self.interpreter, self.job, steps)
        changed = set()
        for contest in trials:
            for mend, evidence, step in contest:
                answer = answers[step.name]
                if not _cures(mend, answer):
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
        self, new: list[_Evidence], record: Record, contest: int
    ) -> Iterator[tuple[Mend, list[_Evidence], Step]]:
        op = new[0].op
        earlier = self._evidence.get(op, [])
        evidence = [*earlier, *new]
        faults = [each for each in evidence if each.status != "unsupported"]
        first = (faults or evidence)[0].outcome
        groups = {each.outcome.group for each in evidence}
        names = {each.outcome.op for each in evidence}
        sound = [e for e in record.results if e.op in names and e.status == "passed" and e.steps]
        checks = {
            "failed": _sample([e.outcome for e in earlier]) + _sample([e.outcome for e in new]),
            "sound": _sample(sound),
        }
        for route in _routes(evidence, self.mends.get(op) if earlier else None):
            mend = Mend(
                op=op,
                device=self.device,
                route=route,
                only="" if any(each.floating for each in evidence) else "integers",
                symptom=first.status,
                cures=first.name,
                found_with=self.found_with[first.group] if groups <= {*self.found_with} else "",
            )
            if not faults:
                mend.only = "refusals"
            arguments = {
                "mend": mend.model_dump(),
                "mends": self._in_force(),
                "contest": contest,
                **checks,
            }
            name = f"trial {contest + 1}: {op} by {route}"
            yield mend, evidence, Step(name, "calls.trials.try_mend", arguments, _TRIAL_SECONDS)

    def tried_on(self) -> dict[str, Any]:
        step = Step("machine", "calls.trials.tried_on", {"device": self.device}, IMPORT_SECONDS)
        return run_steps(self.interpreter, self.job, [step])[step.name].data

    def _in_force(self) -> list[dict[str, Any]]:
        return [mend.model_dump() for mend in self.mends.values()]


def _routes(evidence: Sequence[_Evidence], failed: Mend | None) -> list[str]:
    """Those that could matter to every failure. A route that has failed is not tried again."""
    routes = [r for r in evidence[0].routes if all(r in each.routes for each in evidence)]
    if failed and not failed.only and failed.route in routes:
        return routes[routes.index(failed.route) + 1 :]
    return routes


def _cures(mend: Mend, answer: Answer) -> bool:
    """A check that now dies in another op has got past this one."""
    running = answer.data.get(RUNNING)
    return answer.status == "passed" or bool(answer.fatal and running and running["op"] != mend.op)


def _sample(outcomes: list[Outcome]) -> list[dict[str, Any]]:
    return [asdict(each.steps[0]) for each in outcomes[:: len(outcomes) // _SAMPLE + 1]]
