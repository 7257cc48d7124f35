"""`doit bench`: the CPU against the device, on the variant's wheels or on `using=PYTHON`."""

from __future__ import annotations

from rich.table import Column, Table

from relight.pipeline.freshness import refuse_stale_wheels
from relight.pipeline.session import Session
from relight.system.errors import RelightError
from relight.system.text import printable
from relight.verify import timing
from relight.verify.bench import tables
from relight.verify.bench.results import Bench
from relight.verify.interpreter import find_interpreter, results_folder
from relight.workspace.layout import Layout


def run(session: Session) -> None:
    settings = session.settings
    if settings.using:
        python = find_interpreter("using", settings.using)
        layout = Layout(results_folder(settings, python))
        with session.job("bench", layout.log("bench")) as job:
            bench = timing.time_install(python, settings, job)
    else:
        layout = session.build.layout
        refuse_stale_wheels(session, [layout.root])
        wheels = timing.wheels_to_time(session.build)
        session.lock()
        with session.job("bench", layout.log("bench")) as job:
            bench = timing.time_build(session.build, wheels, job)
    _show(session, bench)
    session.display.say(f"Report: {layout.report}")
    if bench.failures:
        raise RelightError(
            f"{len(bench.failures)} of {len(bench.timings)} timings failed.",
            cause=f"{bench.failures[0].status}: {bench.failures[0].detail}",
            fix="Run `doit verify`, which says what is wrong and tries workarounds.",
            log=layout.log("bench"),
        )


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
