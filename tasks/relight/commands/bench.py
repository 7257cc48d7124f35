"""`doit bench`: the CPU against the device, on the variant's wheels or on `using=PYTHON`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rich.table import Column, Table

from relight.pipeline.session import Session
from relight.system import files
from relight.system.errors import RelightError, UsageError
from relight.system.job import Job
from relight.system.text import printable
from relight.verify.bench import tables
from relight.verify.bench.dataset import obtain
from relight.verify.bench.measuring import measure
from relight.verify.bench.plan import load_plan
from relight.verify.bench.results import Bench, write_bench
from relight.verify.interpreter import (
    Interpreter,
    clean_install,
    existing_interpreter,
    find_interpreter,
    finished_wheels,
    results_folder,
)
from relight.verify.report.page import write_report
from relight.worker.probes.protocol import BEST_DEVICE
from relight.workspace.build import Build
from relight.workspace.layout import Layout


def run(session: Session) -> None:
    layout, bench = _of_an_install(session) if session.settings.using else _of_the_build(session)
    write_bench(layout.root, bench)
    write_report(layout.root)
    _show(session, bench)
    session.display.say(f"Report: {layout.report}")
    if bench.failures:
        raise RelightError(
            f"{len(bench.failures)} of {len(bench.timings)} timings failed.",
            cause=f"{bench.failures[0].status}: {bench.failures[0].detail}",
            fix="Run `doit verify`, which says what is wrong and tries workarounds.",
            log=layout.log("bench"),
        )


def _of_an_install(session: Session) -> tuple[Layout, Bench]:
    settings, plan = session.settings, load_plan()
    python = find_interpreter("using", settings.using or "")
    layout = Layout(results_folder(settings, python))
    with session.job("bench", layout.log("bench")) as job:
        dataset = obtain(job, settings, plan.mnist)
        interpreter, device = existing_interpreter(python), settings.device or BEST_DEVICE
        return layout, measure(
            interpreter, job, plan, dataset, subject=str(python), device=device, wheels={}
        )


def _of_the_build(session: Session) -> tuple[Layout, Bench]:
    build, plan = session.build, load_plan()
    wheels = {path.name: files.sha256(path) for path in finished_wheels(build).values()}
    if not any(name.startswith("torch-") for name in wheels):
        raise UsageError(
            f"{build.name} builds no wheel named torch, so it has nothing to time.",
            fix="Choose another with variant=, or time an installed torch with using=PYTHON.",
        )
    session.lock()
    with session.job("bench", build.layout.log("bench")) as job:
        dataset = obtain(job, session.settings, plan.mnist)
        with _installed(build, job) as interpreter:
            return build.layout, measure(
                interpreter,
                job,
                plan,
                dataset,
                subject=build.name,
                device=build.device,
                wheels=wheels,
            )


@contextmanager
def _installed(build: Build, job: Job) -> Iterator[Interpreter]:
    try:
        yield clean_install(build, job)
    finally:
        files.remove(build.layout.scratch)


def _show(session: Session, bench: Bench) -> None:
    say = session.display.say
    for label, text in tables.facts(bench).items():
        say(f"{label}: {text}")
    headings = tables.columns(bench)
    table = Table("", *(Column(name, justify="right") for name in headings), box=None)
    sections = tables.sections(bench)
    for section in sections:
        table.add_row(printable(section.title), style="bold")
        for row in section.rows:
            table.add_row(f"  {row.label}", *row.cells(headings))
    session.console.print(table)
    say(tables.method(bench))
    for line in [*(section.remark for section in sections), *tables.omissions(bench)]:
        if line:
            say(line)
