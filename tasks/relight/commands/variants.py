"""`doit variants`: what is best for this machine or card, then all that can be built."""

from __future__ import annotations

from rich.table import Table
from rich.text import Text

from relight.hardware import fit
from relight.hardware.advice import recommendation
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.system.text import printable
from relight.variant.loading import load_variant, variant_files
from relight.variant.proof import proofs


def run(session: Session) -> None:
    session.display.say(recommendation(session.settings.gpu) + "\n")
    _list(session)


def _list(session: Session) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("Variant", style="bold", no_wrap=True)
    table.add_column("Here")
    table.add_column("Builds")
    table.add_column("Proven")
    broken = []
    for name, path in variant_files().items():
        try:
            variant = load_variant(path)
        except UsageError as error:
            table.add_row(printable(name), Text("broken", "red"), "See below.")
            broken.append(error)
            continue
        why_not = fit.obstacle(variant)
        description = variant.description + " (experimental)" * variant.experimental
        here = Text(why_not, "dim") if why_not else Text("yes", "green")
        table.add_row(printable(name), here, printable(description), str(proofs().get(name, "")))
    session.console.print(table)
    for problem in broken:
        session.display.say(f"\n{problem}", "red")
