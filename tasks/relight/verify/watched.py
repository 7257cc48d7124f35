"""The checks that watch the dispatcher: `program=`, `depth=full`, and their earlier findings."""

from __future__ import annotations

import importlib.util
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relight.system import files
from relight.system.errors import RelightError, UsageError
from relight.system.text import counted, redact
from relight.system.versions import at_least
from relight.variant.program import Program
from relight.variant.settings import Settings
from relight.verify.record import Outcome, Record
from relight.verify.supervisor import Answer, StepRunner
from relight.worker.probes.protocol import (
    CALLED,
    FINDINGS,
    IMPORT_SECONDS,
    PROGRAM_SECONDS,
    RUNNING,
    WorkerStep,
)

OLDEST_TORCH = "2.2"
OPINFO, PROGRAM = "OpInfo", "program"
FULL = "depth=full"
FOR_WATCHING = {"NVIDIA_TF32_OVERRIDE": "0", "TORCHDYNAMO_DISABLE": "1"}
"""TF32 is a thousand times less exact than float32, and compiled code dispatches nothing."""
_LENT = ("expecttest", "packaging")
"""torch's test tools import these. relight lends its own, so that nothing is installed."""
_OP_SECONDS = 120.0
_LINES_SHOWN = 40


@dataclass(frozen=True)
class Extras:
    """What is checked beyond the built-in cases."""

    full: bool = False
    program: Program | None = None
    folder: Path = Path()
    """Where to save the inputs of a fault that shows only with the real ones."""
    earlier: Record | None = None
    """The last verification of this install, whose findings are checked again."""

    @classmethod
    def asked_for(cls, settings: Settings, results: Path, earlier: Record | None = None) -> Extras:
        program = settings.program
        if program and not program.is_module:
            script = Path(program.target)
            if not script.is_file() or script.suffix == ".ipynb":
                raise UsageError(
                    f"program={script} is {'a notebook' if script.is_file() else 'not a file'}.",
                    fix="Give a Python script and its arguments, such as program='train.py --epochs"
                    " 1'. A path with spaces needs quotes of its own if arguments follow it.",
                )
        return cls(settings.depth == "full", program, results / "reproductions", earlier)

    @property
    def labels(self) -> list[str]:
        """The `found_with` of the checks that this run adds."""
        return [FULL] * self.full + ([_label(self.program)] if self.program else [])

    @property
    def variables(self) -> list[str]:
        """The variables to repeat in advice. A program's arguments may hold secrets."""
        is_plain = self.program and not (self.program.arguments or self.program.is_module)
        return self.labels if is_plain else [FULL] * self.full

    def require_watching(self, versions: dict[str, str]) -> None:
        for what, wanted in (("program=", self.program), (FULL, self.full)):
            if wanted:
                require_watching(what, versions)


def can_watch(versions: dict[str, str]) -> bool:
    """Whether this torch has the dispatcher's Python interface, which mends need too."""
    return at_least(versions.get("torch", ""), OLDEST_TORCH)


def require_watching(what: str, versions: dict[str, str]) -> None:
    if not can_watch(versions):
        found = f"torch {versions['torch']}" if "torch" in versions else "no torch"
        raise UsageError(
            f"{what} needs torch {OLDEST_TORCH} or newer, and this has {found}.",
            fix="Plain `doit verify` works from torch 1.9, and tries workarounds to make by hand.",
        )


def check_program(runner: StepRunner, program: Program, device: str, folder: Path) -> list[Outcome]:
    """Run the user's program. Raises if it fails with no faulty op to explain that."""
    arguments = {
        "target": program.target,
        "arguments": program.arguments,
        "cwd": str(program.folder),
        "device": device,
        "folder": str(folder),
    }
    step = WorkerStep(
        program.name, "calls.program.follow", arguments, PROGRAM_SECONDS + _OP_SECONDS
    )
    if step.name not in (runner.remembered or {}):
        runner.job.note(f"Running {program.name} until it does nothing new. Its output is logged.")
    answer = runner.run([step], **FOR_WATCHING)[step.name]
    findings = list(_findings(answer))
    whole = _outcome_of_the_run(program, answer, device)
    if whole.failed and all(each["status"] == "unsupported" for each in findings):
        for line in answer.output[-_LINES_SHOWN:]:
            runner.job.screen.note(redact(line))
        raise RelightError(
            f"{program.name} {'does not use' if whole.status == 'unsupported' else 'failed on'} "
            f"{device}, so nothing was verified.",
            cause=whole.detail,
            fix=f"It must run by itself in {program.folder}, and use that device. Give any "
            f"arguments inside the quotes: program='{program.name} --epochs 1'.",
            log=runner.job.log_path,
        )
    outcomes = []
    for each in findings:
        outcomes.append(_outcome(f"{each['call']} at {each['place']}", PROGRAM, each, device))
        outcomes[-1].required = not outcomes[-1].falls_back
    if not (whole.failed and any(each["status"] == whole.status for each in findings)):
        outcomes.append(whole)
    return [each.model_copy(update={"found_with": _label(program)}) for each in outcomes]


def check_opinfo(runner: StepRunner, device: str, folder: Path) -> list[Outcome]:
    """Run the samples of torch's own OpInfo database."""
    with tempfile.TemporaryDirectory(prefix="relight-") as lent:
        for name in _LENT:
            spec = importlib.util.find_spec(name)
            if spec and spec.origin:
                Path(lent, name).symlink_to(Path(spec.origin).parent)
        outcomes = list(_opinfo(runner, {"lent": lent, "device": device, "folder": str(folder)}))
    return [each.model_copy(update={"found_with": FULL}) for each in outcomes]


def check_earlier_findings(runner: StepRunner, record: Record, extras: Extras) -> list[Outcome]:
    """Keep the results of an earlier `program=` or `depth=full` that this run does not repeat.

    Each call that failed is made again. The rest hold while the wheels and the machine do.
    """
    earlier = extras.earlier
    if not earlier or earlier.device != record.device or not can_watch(record.versions):
        return []
    # A result with no label was stored before there were labels.
    repeated = {OPINFO: extras.full, PROGRAM: bool(extras.program)}
    kept = [
        each.model_copy()
        for each in earlier.results
        if each.group in repeated
        and not (each.found_with in extras.labels if each.found_with else repeated[each.group])
    ]
    for each in kept:
        each.found_with = each.found_with or (FULL if each.group == OPINFO else "")
        if each.script:
            setup = re.split(r"\n(?:got, want = )?run\(", each.script)[0]
            each.steps = [_replay(each.name, setup, record.device)]
    answers = runner.run([step for each in kept for step in each.steps], **FOR_WATCHING)
    is_unchanged = (earlier.wheels, earlier.machine) == (record.wheels, record.machine)
    outcomes = []
    for each in kept:
        if each.steps:
            answer = answers[each.name]
            each.status, each.detail = answer.status, answer.detail or "this call is now right"
            each.required = each.group == PROGRAM and not each.falls_back
            if not answer.data.get("inputs_are_gone"):
                outcomes.append(each)
        elif is_unchanged and (each.op or not each.failed):
            outcomes.append(each)
    return outcomes


def _label(program: Program) -> str:
    arguments = f" #{files.digest(program.arguments)[:8]}" if program.arguments else ""
    return f"program={program.target}{arguments}"


def _outcome_of_the_run(program: Program, answer: Answer, device: str) -> Outcome:
    whole = Outcome(name=program.name, group=PROGRAM, status="passed", required=True)
    found = answer.data
    if "ending" not in found:
        whole.status, whole.detail = answer.status, answer.detail
    elif found["failed"]:
        whole.status, whole.detail = "crashed", found["ending"]
    elif not found[CALLED]:
        whole.status, whole.detail = "unsupported", f"it ran nothing on {device}"
    else:
        calls, ops = counted(found["compared"], "distinct call"), counted(len(found[CALLED]), "op")
        whole.detail = f"{calls} of {ops} compared; {found['ending']}"
        if skipped := ", ".join(found["not_compared"]):
            whole.detail += f"; too large, or with no CPU kernel, and not compared: {skipped}"
    return whole


def _opinfo(runner: StepRunner, arguments: dict[str, str]) -> Iterator[Outcome]:
    lent = {"lent": arguments["lent"]}
    listing = WorkerStep("the OpInfo database", "calls.opinfo.names", lent, IMPORT_SECONDS)
    listed = runner.run([listing], **FOR_WATCHING)[listing.name]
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
        WorkerStep(f"OpInfo {name}", "calls.opinfo.check", {"name": name, **arguments}, _OP_SECONDS)
        for name in listed.data["names"]
    ]
    for name, answer in runner.run(steps, **FOR_WATCHING).items():
        findings = list(_findings(answer))
        for each in findings:
            yield _outcome(f"{name}: {each['call']}", OPINFO, each, arguments["device"])
        if not findings:
            counts = "{samples} samples, {compared} distinct calls compared"
            detail = answer.detail or counts.format(**answer.data)
            yield Outcome(name=name, group=OPINFO, status=answer.status, detail=detail)


def _findings(answer: Answer) -> Iterator[dict[str, Any]]:
    yield from answer.data.get(FINDINGS, [])
    if answer.fatal and (running := answer.data.get(RUNNING)):
        yield {**running, "status": answer.status, "detail": answer.detail}


def _replay(name: str, setup: str, device: str) -> WorkerStep:
    return WorkerStep(
        name, "calls.reporter.replay", {"setup": setup, "device": device}, _OP_SECONDS
    )


def _outcome(name: str, group: str, finding: dict[str, Any], device: str) -> Outcome:
    return Outcome(
        name=name,
        group=group,
        status=finding["status"],
        detail=finding["detail"],
        op=finding["op"].replace("aten::", ""),
        script=finding["script"],
        steps=[_replay(name, finding["setup"], device)] if finding["setup"] else [],
    )
