"""`doit variants`: what is best for this machine or card, then all that can be built."""

from __future__ import annotations

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from relight.hardware import fit
from relight.hardware.cards import Card, find_card
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.system.text import printable
from relight.variant.loading import load_variant, variant_files


def run(session: Session) -> None:
    gpu = session.settings.gpu
    for paragraph in _for_card(find_card(gpu)) if gpu else _for_this_machine():
        session.display.say(paragraph + "\n")
    _list(session)


def _for_this_machine() -> Iterator[str]:
    card, best = fit.for_this_machine()
    if best:
        yield _advice(f"This machine's {_described(card) if card else 'CPU'}", best)
    else:
        yield "No variant is made for this machine; the table says what each needs."


def _for_card(card: Card) -> Iterator[str]:
    """The card may be in another machine, so each one in which it works is told of."""
    here = fit.best_here(card)
    elsewhere = [
        each for each in fit.recommendations_for(card) if not here or each.when.os != here.when.os
    ]
    by_place: dict[str, fit.Recommendation] = {}
    for each in filter(None, [here, *elsewhere]):
        by_place.setdefault(each.where, each)
    for where, each in by_place.items():
        yield _advice(f"{_described(card)} {where}", each)
    if not by_place:
        yield f"No variant can drive the {_described(card)}."
        if for_the_cpu := fit.best_here(None):
            yield _advice("This machine's CPU", for_the_cpu)


def _described(card: Card) -> str:
    capability = card.capability and f"compute capability {card.capability}"
    details = ", ".join(filter(None, [card.generation, capability]))
    return f"{card.name} ({details})" if details else card.name


def _advice(subject: str, best: fit.Recommendation) -> str:
    lines = [f"{subject}:"]
    if best.official:
        lines.append(f"An official wheel already serves it: {best.official}.")
        lines.append("If that will do, install it and check it with `doit verify using=PYTHON`.")
    if best.because:
        lines.append(f"The best variant is {best.variant}: {best.because}")
        lines.append(f"Build it with `doit variant={best.variant}`.")
    else:
        lines.append(
            f"Compiling buys nothing, unless to carry a patch: then extend {best.variant}."
        )
    return "\n".join(lines)


def _list(session: Session) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("Variant", style="bold", no_wrap=True)
    table.add_column("Here")
    table.add_column("Builds")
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
        table.add_row(printable(name), here, printable(description))
    session.console.print(table)
    for problem in broken:
        session.display.say(f"\n{problem}", "red")
