"""Writing report.html from the verify.json, bench.json and stamps in an artifact folder."""

from __future__ import annotations

import re
from pathlib import Path

from markupsafe import Markup

from relight import __version__
from relight.system import files
from relight.system.html import templates_of
from relight.system.text import counted, duration, redact
from relight.verify import summary
from relight.verify.bench import tables
from relight.verify.bench.results import read_bench
from relight.verify.record import read_record
from relight.verify.report import charts
from relight.workspace.layout import Layout
from relight.workspace.stamps import Stamps

_SOURCES = ("verify", "bench")


def write_report(folder: Path) -> None:
    record, bench = read_record(folder), read_bench(folder)
    if record and bench and (record.wheels, record.machine) != (bench.wheels, bench.machine):
        # They are about different wheels or machines, so the older one is left out.
        verified, timed = ((folder / f"{name}.json").stat().st_mtime_ns for name in _SOURCES)
        record, bench = (record, None) if verified >= timed else (None, bench)
    layout = Layout(folder)
    page = _TEMPLATES.get_template("report.html").render(
        subject=record.subject if record else bench.subject if bench else folder.name,
        record=record,
        bench=bench,
        # verify has no stamp yet when it writes the page; its time is in the verdict.
        stamps={name: stamp for name, stamp in Stamps(layout).all().items() if name != "verify"},
        version=__version__,
    )
    files.write(layout.report, page)


def _without_secrets_or_home(value: object) -> object:
    """The page is attached to bug reports, and a home folder's path names its user."""
    if isinstance(value, Markup):  # A macro's output, whose values have been through here.
        return value
    text = redact(str(value))
    if "/" not in text or not (home := str(Path.home()).rstrip("/")):
        return text
    return re.sub(rf"(?<![\w/.]){re.escape(home)}(?=/)", "~", text)


_TEMPLATES = templates_of(__package__, finalize=_without_secrets_or_home)
_TEMPLATES.filters.update(duration=duration, counted=counted)
_TEMPLATES.globals.update(words=summary, tables=tables, charts=charts)
