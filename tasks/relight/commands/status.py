"""`doit status`: each stage's state, why it would run again, and the objects left."""

from __future__ import annotations

from rich.table import Table
from rich.text import Text

from relight.compiler import ninja
from relight.pipeline.graph import Graph
from relight.pipeline.session import Session
from relight.stages.step import NOT_DONE
from relight.system.text import duration, printable
from relight.workspace import selection
from relight.workspace.build import Build

_STYLES = {"done": "green", "stale": "yellow", "not done": "", "waiting": "dim"}


def run(session: Session) -> None:
    build, steps = session.build, Graph.steps_of(session)
    builder = selection.builder_of(build)
    table = Table("Stage", "State", "", box=None, pad_edge=False)
    unfinished: list[str] = []
    for name, step in steps.items():
        reasons, stamp = step.reasons(), build.stamps.read(name)
        # preflight is run again before anything else, and changes nothing by that.
        before = [each for each in step.task_dep if each in unfinished and each != "preflight"]
        if reasons == [NOT_DONE] or stamp is None:
            state, detail = "not done", ""
        elif reasons:
            state, detail = "stale", "; ".join(reasons)
        elif before:
            state, detail = "waiting", f"runs again if {before[0]} changes anything"
        else:
            state, detail = "done", duration(stamp.seconds)
        if state != "done":
            unfinished.append(name)
            if name == "compile":
                detail = "; ".join(filter(None, [detail, _objects_left(build)]))
        table.add_row(name, Text(state, _STYLES[state]), printable(detail))
    session.display.say(f"{build.name} in {build.layout.root}", "bold")
    if builder:
        session.display.say(f"Process {builder} is working on it now.")
    session.console.print(table)
    for name in (name for name in steps if name not in unfinished):
        for text in steps[name].stage.warnings(build):
            session.display.warn(text)
    for wheel in sorted(build.layout.wheels.glob("*.whl")):
        session.display.say(str(wheel))


def _objects_left(build: Build) -> str:
    total = len(ninja.all_objects(build.layout))
    return (
        f"{len(ninja.pending_objects(build.layout)):,} of {total:,} objects left" if total else ""
    )
