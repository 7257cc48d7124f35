"""The checks that watch the dispatcher: `depth=full`, and `program=`."""

from __future__ import annotations

import importlib.util
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relight.system.errors import UsageError
from relight.system.job import Job
from relight.system.text import counted
from relight.system.versions import at_least
from relight.variant.settings import Settings
from relight.verify.interpreter import Interpreter
from relight.verify.record import Outcome, Record
from relight.verify.supervisor import Answer, run_steps
from relight.worker.probes.protocol import FINDINGS, IMPORT_SECONDS, PROGRAM_SECONDS, RUNNING, Step

OLDEST_TORCH = "2.2"
OPINFO, PROGRAM = "OpInfo", "program"
FOR_WATCHING = {"NVIDIA_TF32_OVERRIDE": "0", "TORCHDYNAMO_DISABLE": "1"}
"""TF32 is a thousand times less exact than float32, and compiled code dispatches nothing."""
_LENT = ("expecttest", "packaging")
"""torch's test tools import these. relight lends its own, so that nothing is installed."""
_OP_SECONDS = 120.0


@dataclass(frozen=True)
class Extras:
    """What is checked beyond the built-in cases."""

    full: bool = False
    program: Path | None = None
    folder: Path = Path()
    """For the inputs of a fault that shows only with the real ones."""

    @classmethod
    def asked_for(cls, settings: Settings, results: Path) -> Extras:
        program = settings.program
        if program and (not program.is_file() or program.suffix == ".ipynb"):
            raise UsageError(
                f"program={program} is {'a notebook' if program.is_file() else 'not a file'}.",
                fix="Give a Python script that runs without arguments.",
            )
        return cls(settings.depth == "full", program, results / "reproductions")

    @property
    def variables(self) -> dict[str, str]:
        """By the group of checks that each adds."""
        given = {
            OPINFO: self.full and "depth=full",
            PROGRAM: self.program and f"program={self.program}",
        }
        return {group: text for group, text in given.items() if text}


def can_watch(versions: dict[str, str]) -> bool:
    return at_least(versions.get("torch", ""), OLDEST_TORCH)


def require_watching(what: str, versions: dict[str, str]) -> None:
    if not can_watch(versions):
        found = f"torch {versions['torch']}" if "torch" in versions else "no torch"
        raise UsageError(
            f"{what} needs torch {OLDEST_TORCH} or newer, and this has {found}.",
            fix="Plain `doit verify` works from torch 1.9, and tries workarounds to make by hand.",
        )


def check_extras(record: Record, interpreter: Interpreter, job: Job, extras: Extras) -> None:
    interpreter = interpreter.setting(**FOR_WATCHING)
    where = {"device": record.device, "folder": str(extras.folder)}
    if extras.program:
        job.note(f"Running {extras.program.name} until it does nothing new. Its output is logged.")
        record.results += _program(interpreter, job, extras.program, where)
    if extras.full:
        with tempfile.TemporaryDirectory(prefix="relight-") as lent:
            for name in _LENT:
                spec = importlib.util.find_spec(name)
                if spec and spec.origin:
                    Path(lent, name).symlink_to(Path(spec.origin).parent)
            record.results += _opinfo(interpreter, job, lent, where)


def _opinfo(
    interpreter: Interpreter, job: Job, lent: str, where: dict[str, str]
) -> Iterator[Outcome]:
    listing = Step("the OpInfo database", "calls.opinfo.names", {"lent": lent}, IMPORT_SECONDS)
    listed = run_steps(interpreter, job, [listing])[listing.name]
    if listed.status != "passed":
        yield Outcome(
            name=listing.name,
            group=OPINFO,
            status=listed.status,
            detail=listed.detail,
            required=True,
        )
        return
    steps = [
        Step(
            f"OpInfo {name}",
            "calls.opinfo.check",
            {"name": name, "lent": lent, **where},
            _OP_SECONDS,
        )
        for name in listed.data["names"]
    ]
    for name, answer in run_steps(interpreter, job, steps).items():
        findings = list(_findings(answer))
        for each in findings:
            yield _outcome(f"{name}: {each['call']}", OPINFO, each, where["device"])
        if not findings:
            counts = "{samples} samples, {compared} distinct calls compared"
            detail = answer.detail or counts.format(**answer.data)
            yield Outcome(name=name, group=OPINFO, status=answer.status, detail=detail)


def _program(
    interpreter: Interpreter, job: Job, program: Path, where: dict[str, str]
) -> Iterator[Outcome]:
    arguments = {"program": str(program), **where}
    step = Step(program.name, "calls.program.follow", arguments, PROGRAM_SECONDS + _OP_SECONDS)
    answer = run_steps(interpreter, job, [step])[step.name]
    findings = list(_findings(answer))
    for each in findings:
        outcome = _outcome(f"{each['call']} at {each['place']}", PROGRAM, each, where["device"])
        outcome.required = not outcome.falls_back
        yield outcome
    whole = Outcome(name=program.name, group=PROGRAM, status="passed", required=True)
    found = answer.data
    if "ending" not in found:
        whole.status, whole.detail = answer.status, answer.detail
    elif found["failed"]:
        whole.status, whole.detail = "crashed", found["ending"]
    elif not found["ops"]:
        whole.status, whole.detail = "unsupported", f"it ran nothing on {where['device']}"
    else:
        calls, ops = counted(found["compared"], "distinct call"), counted(found["ops"], "op")
        whole.detail = f"{calls} of {ops} compared; {found['ending']}"
        if skipped := ", ".join(found["not_compared"]):
            whole.detail += f"; too large, or with no CPU twin, and not compared: {skipped}"
    if not (whole.failed and any(each["status"] == whole.status for each in findings)):
        yield whole


def _findings(answer: Answer) -> Iterator[dict[str, Any]]:
    yield from answer.data.get(FINDINGS, [])
    if answer.fatal and (running := answer.data.get(RUNNING)):
        yield {**running, "status": answer.status, "detail": answer.detail}


def _outcome(name: str, group: str, finding: dict[str, Any], device: str) -> Outcome:
    again = Step(name, "calls.reporter.replay", {"setup": finding["setup"], "device": device})
    return Outcome(
        name=name,
        group=group,
        status=finding["status"],
        detail=finding["detail"],
        op=finding["op"].replace("aten::", ""),
        script=finding["script"],
        steps=[again] if finding["setup"] else [],
    )
