"""What to install or build for a machine or a card, from config/recommendations.yaml."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from relight.hardware import detection, fit
from relight.hardware.cards import GraphicsCard, Vendor, card_of_capability, find_card
from relight.system import machine
from relight.system.errors import UsageError
from relight.system.paths import CONFIG
from relight.variant.conditions import satisfies
from relight.variant.document import load
from relight.variant.loading import load_variant
from relight.variant.schema import Model, Name, PythonVersion
from relight.variant.target import Target


class _Hardware(Model):
    """The machines that an entry is about. A variant's own `host` narrows them further."""

    os: Literal["linux", "macos"] | None = None
    macos: str | None = None
    vendor: Vendor | None = None
    """None stands for the CPU."""
    capability: str | None = None
    generations: tuple[str, ...] = ()
    unidentified: bool = False

    def includes(self, card: GraphicsCard | None) -> bool:
        if card is None:
            return self.vendor is None
        return (
            card.vendor == self.vendor
            and (not self.capability or satisfies(card.capability, self.capability))
            and (not self.generations or card.generation in self.generations)
            and not (self.unidentified and card.generation)
        )


class _OfficialWheel(Model):
    wheel: str
    command: str


class Recommendation(Model):
    """The best official wheel and the best variant for one kind of machine."""

    where: str
    when: _Hardware
    note: str = ""
    official: _OfficialWheel | None = None
    variant: Name
    python: PythonVersion | None = None
    """Replaces the variant's own Python, where that is too old for today's programs."""
    because: str = ""
    """Empty when the variant is no better than the official wheel."""

    def fits_here(self) -> bool:
        if self.when.os != machine.system():
            return False
        if self.when.macos and not satisfies(machine.macos_version(), self.when.macos):
            return False
        # One broken variant must not stop the others; `variants` reports it.
        with contextlib.suppress(UsageError):
            variant = load_variant(self.variant)
            return not (fit.obstacle(variant) or Target.of(variant).is_cross)
        return False


class _Unsupported(Model):
    when: _Hardware
    because: str


class _AdviceFile(Model):
    format: Literal["1"]
    recommendations: tuple[Recommendation, ...]
    unsupported: tuple[_Unsupported, ...]


def recommendation(gpu: str | None = None, root: Path = Path("/")) -> str:
    """Say what to install or build for this machine, or for the card that `gpu` names."""
    return "\n\n".join(_about_card(find_card(gpu)) if gpu else _about_this_machine(root))


def for_this_machine(root: Path = Path("/")) -> list[Recommendation]:
    """List, best first, what suits the first card here that a variant drives, or else the CPU."""
    return next(filter(None, map(_fitting_here, [*_cards_here(root), None])), [])


def all_recommendations() -> tuple[Recommendation, ...]:
    return _advice_file().recommendations


def _about_this_machine(root: Path) -> Iterator[str]:
    for card in _cards_here(root):
        if fitting := _fitting_here(card):
            yield _paragraph(f"This machine's {_described(card)}", fitting[0])
            return
        yield _why_unsupported(card)
    yield _about_the_cpu()


def _about_card(card: GraphicsCard) -> Iterator[str]:
    """Cover this machine's system first, then each other one in which the card works."""
    if card.warning:
        yield card.warning
    here = _fitting_here(card)[:1]
    elsewhere = [each for each in _anywhere(card) if not here or each.when.os != machine.system()]
    if not here and (not elsewhere or card.vendor == "nvidia"):
        yield _why_unsupported(card)
    by_place: dict[str, Recommendation] = {}
    for each in (*here, *elsewhere):
        by_place.setdefault(each.where, each)
    for where, each in by_place.items():
        yield _paragraph(f"{_described(card)} {where}", each)
    if not by_place:
        yield _about_the_cpu()


def _about_the_cpu() -> str:
    if fitting := _fitting_here(None):
        return _paragraph("This machine's CPU", fitting[0])
    return "No variant is made for this machine. `doit variants` lists what each one needs."


def _why_unsupported(card: GraphicsCard) -> str:
    system = machine.system()
    for each in _advice_file().unsupported:
        if each.when.os in (None, system) and each.when.includes(card):
            where = f" on {fit.SYSTEM_NAMES[system]}" if each.when.os else ""
            return f"No variant can drive the {_described(card)}{where}: {each.because}"
    return f"No variant can drive the {_described(card)} on this machine."


def _paragraph(subject: str, best: Recommendation) -> str:
    lines = [f"{subject}:", best.note]
    if best.official:
        lines += [
            f"There is an official wheel for it: {best.official.wheel}. To install it:",
            f"    {best.official.command}",
            "Then check it with `doit verify using=PYTHON`.",
        ]
    if best.because:
        python = f" python={best.python}" if best.python else ""
        lines += [
            f"The best variant is {best.variant}: {best.because}",
            f"Build it with `doit variant={best.variant}{python}`.",
        ]
    else:
        lines.append(
            f"Compiling buys nothing, unless you have a patch: then extend {best.variant}."
        )
    return "\n".join(filter(None, lines))


def _described(card: GraphicsCard) -> str:
    capability = card.capability and f"compute capability {card.capability}"
    details = ", ".join(filter(None, [card.generation, capability]))
    return f"{card.name} ({details})" if details else card.name


def _anywhere(card: GraphicsCard | None) -> list[Recommendation]:
    """List what suits the card on any machine, best first. None stands for the CPU."""
    return [
        each
        for each in all_recommendations()
        if each.when.includes(card) and (card is None or card.in_macs or each.when.os != "macos")
    ]


def _fitting_here(card: GraphicsCard | None) -> list[Recommendation]:
    return [each for each in _anywhere(card) if each.fits_here()]


def _cards_here(root: Path) -> list[GraphicsCard]:
    """List this machine's cards, oldest first, since the oldest decides which wheel will do."""
    cards = []
    if driver := detection.cuda_driver(root):  # A container or WSL has the driver and no PCI bus.
        for each in sorted(driver.cards, key=lambda card: float(card.architecture)):
            cards.append(card_of_capability(each.architecture, each.name))
    if machine.system() == "macos":
        cards += filter(None, map(_mac_card, detection.mac_gpus()))
    elif not cards and detection.has_nvidia_card(root):
        cards.append(GraphicsCard("NVIDIA card", "nvidia", generation=""))
    return cards


def _mac_card(gpu: detection.MacGpu) -> GraphicsCard | None:
    described = f"{gpu.vendor} {gpu.name}".lower()
    vendor: Vendor = "nvidia" if "nvidia" in described or "0x10de" in described else "amd"
    if vendor != "nvidia" and gpu.mps_objection:
        return None
    try:
        return replace(find_card(gpu.name), in_macs=True)  # macOS has just listed it.
    except UsageError:
        return GraphicsCard(gpu.name, "apple" if "apple" in described else vendor, generation="")


@cache
def _advice_file() -> _AdviceFile:
    return load(CONFIG / "recommendations.yaml", _AdviceFile)
