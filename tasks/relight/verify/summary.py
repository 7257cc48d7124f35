"""Describing a verification in words, for the terminal and the report."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from relight.system import files
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.system.text import counted, printable
from relight.verify.record import Mend, Outcome, Record, Workaround, write_record
from relight.verify.routes import DESCRIPTIONS
from relight.workspace.layout import Layout

_LISTED = 25
_OF_ONE_OP = 5
_ONLY = {"": "", "integers": ", for integers", "refusals": ", where the device refuses"}


def conclude(record: Record, folder: Path, job: Job) -> None:
    """Write verify.json and the program's reproduction scripts, and print the results."""
    write_record(folder, record)
    for label, text in facts(record).items():
        job.note(f"{label + ':':<15}{text}")
    for usable, label in ((True, "Training can"), (False, "It cannot")):
        if names := [name for name, each in record.training.items() if each.usable == usable]:
            job.note(f"{label} use: {', '.join(names)}")
    refused = [each for each in record.results if each.status == "unsupported" and not each.failed]
    if refused:
        job.note(f"Unsupported, at least in part: {', '.join(dict.fromkeys(map(_what, refused)))}")
    for each in record.results:
        if each.excused:
            kind = "FAULT" if each.status == "wrong" else "ABORT"
            job.note(f"KNOWN {kind}: {each.name}\n    {familiarity(record, each)}")
    for line in _failure_lines(record):
        job.note(line)
    for mend in record.mends:
        cures = f"It fixes `{mend.cures}` ({mend.symptom}). {cost(mend)}".rstrip()
        job.note(f"MENDED: {route(mend)}\n    {cures}")
    for each in record.results:
        if each.group == "program" and each.failed and each.script:
            script = folder / "reproductions" / f"{each.op.replace('::', '-')}.py"
            files.write(script, f"# {printable(each.name)}\n{each.script}")
            job.note(f"A script that reproduces the fault in {each.op}: {script}")
        elif each.group == "program" and each.status == "passed":
            job.note(f"{each.name}: {each.detail}.")
    job.note(", ".join(f"{count} {status}" for status, count in record.counts.items()))
    job.note(headline(record))
    job.note(f"Report: {Layout(folder).report}")


def failure(record: Record, folder: Path, job: Job, mend_with: Sequence[str] = ()) -> RelightError:
    """The error for a failed verification. `mend_with` has the variables of a `mend` to advise."""
    failures = record.failures
    # The user's own line says more than one of our cases.
    first = next((each for each in failures if each.group == "program" and each.op), failures[0])
    more = f" (and {len(failures) - 1} more)" if len(failures) > 1 else ""
    if first.group == "device":
        fix = "Run it where the device works, or check the CPU alone with device=cpu."
    elif first.group == "import":
        fix = (
            "Name a Python that has torch. If it has, `doit diagnose log=FILE` may know this error."
        )
    elif mend_with and first.steps:
        command = shlex.join(["doit", "mend", *mend_with])
        fix = (
            f"Run `{command}`, which routes faulty ops round the fault. "
            f"{Layout(folder).report} has the details, to attach to a bug report."
        )
    else:
        fix = (
            f"Avoid what failed, or use a workaround that passed above. {Layout(folder).report} "
            "has the details, to attach to a bug report."
        )
    return RelightError(
        f"Verification failed on {record.device}. The wheels are kept.",
        cause=f"{first.name}: {first.status}: {first.detail}{more}",
        fix=fix,
        log=job.log_path,
    )


def headline(record: Record) -> str:
    if record.stopped_early:
        return f"Nothing could be checked on {record.device}: {record.failures[0].detail}"
    if not record.passed:
        return f"{len(record.failures)} of {len(record.results)} checks failed on {record.device}."
    mended = f"passed with {counted(len(record.mends), 'mend')}" if record.mends else ""
    if record.on_gpu:
        return f"Verified on {record.gpu or 'the GPU'} ({record.device}){mended and ': '}{mended}."
    if mended:
        return f"The CPU {mended}; not verified on the GPU."
    return "Passed on the CPU; not verified on the GPU."


def route(mend: Mend) -> str:
    how = DESCRIPTIONS.get(mend.route, mend.route)
    return f"{mend.op.replace('aten::', '')} runs {how}{_ONLY[mend.only]}"


def cost(mend: Mend) -> str:
    if mend.seconds is None:
        return ""
    before = f", against {mend.seconds_before * 1e6:,.0f} µs" if mend.seconds_before else ""
    return f"A call takes {mend.seconds * 1e6:,.0f} µs{before}."


def facts(record: Record) -> dict[str, str]:
    versions = {"Python": record.python, **record.versions}
    rows = {
        "Versions": ", ".join(f"{name} {version}" for name, version in versions.items()),
        "System": f"{record.machine.os_build}, {record.machine.architecture}",
        "GPU": record.gpu or ", ".join(record.machine.gpus) or "none found",
        "SIMD width": f"{record.lanes} lanes" if record.lanes else "",
        "Device memory": ", ".join(f"{size(n)} {name}" for name, n in record.memory.items()),
    }
    for name, backend in record.backends.items():
        built, available = ("" if yes else "not " for yes in (backend.built, backend.available))
        rows[name.upper()] = f"{built}built, {available}available"
    return {label: text for label, text in rows.items() if text}


def size(count: float) -> str:
    return f"{count / 2**30:.1f} GiB" if count >= 2**30 else f"{count / 2**20:.0f} MiB"


def familiarity(record: Record, outcome: Outcome) -> str:
    """Say whether a failure is a known one. Empty for a failure that is not an op's."""
    if fault := record.faults.get(outcome.fault):
        return f"A known fault of this GPU: {fault.summary} Reported on {fault.reported_on}."
    if limit := record.limits.get(outcome.limit):
        return f"A known limit of this release ({outcome.limit}): {limit}"
    if not outcome.script:
        return ""
    return f"Not a known fault of this {'GPU' if record.on_gpu else 'machine'}."


def trial(workaround: Workaround) -> str:
    if workaround.status == "passed":
        return f"Workaround, just tried here, and it works: {workaround.advice}"
    return f"Tried here too, without success ({workaround.status}): {workaround.advice}"


def _what(outcome: Outcome) -> str:
    return outcome.op or outcome.name


def _failure_lines(record: Record) -> list[str]:
    """Every faulty op by name; the first few failures in full."""
    lines, said, shown = [], set(), []
    by_op: Counter[str] = Counter()
    for outcome in record.failures:
        by_op[_what(outcome)] += 1
        if by_op[_what(outcome)] <= _OF_ONE_OP or outcome.group == "program":
            shown.append(outcome)
    for index, outcome in enumerate(shown):
        lines.append(f"{outcome.status.upper()}: {outcome.name}")
        if index >= _LISTED and outcome.group != "program":
            continue
        remarks = [familiarity(record, outcome)] + [
            "\n".join([trial(each), *(f"        {line}" for line in each.code.splitlines())])
            for each in outcome.workarounds
        ]
        lines.append(f"    {outcome.detail}")
        if (key := (_what(outcome), *remarks)) not in said:
            lines += [f"    {remark}" for remark in remarks if remark]
            said.add(key)
    more = [f"{count - _OF_ONE_OP} of {op}" for op, count in by_op.items() if count > _OF_ONE_OP]
    return lines + [f"More failures, in the report: {', '.join(more)}"] * bool(more)
