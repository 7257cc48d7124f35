"""Which variants this machine can build, and which config/recommendations.yaml calls best."""

from __future__ import annotations

import contextlib
from functools import cache
from pathlib import Path
from typing import Literal

from relight.hardware import detection
from relight.hardware.cards import Card, Vendor, card_of_capability, find_card
from relight.system import machine, versions
from relight.system.errors import UsageError
from relight.system.paths import CONFIG
from relight.variant.conditions import satisfies
from relight.variant.document import load
from relight.variant.loading import load_variant
from relight.variant.schema import Model, Name, Variant
from relight.variant.target import Target

SYSTEM_NAMES = {"macos": "macOS", "linux": "Linux"}
_MAC_NAMES = {"x86_64": "an Intel Mac", "arm64": "Apple Silicon"}


def obstacle(variant: Variant) -> str:
    """In a few words, why this machine cannot build the variant; empty when it can."""
    return wrong_system(variant) or wrong_processor(variant) or wrong_release(variant)


def wrong_system(variant: Variant) -> str:
    wanted = variant.host.os
    return f"needs {SYSTEM_NAMES[wanted]}" if wanted and wanted != machine.system() else ""


def wrong_processor(variant: Variant) -> str:
    wanted = variant.host.arch
    if variant.target.arch and not wanted and machine.under_rosetta():
        return "needs an arm64 Python"  # With which it is a cross build.
    if wanted is None:
        return ""
    if machine.under_rosetta():
        return "needs an arm64 Python" if wanted == "arm64" else "needs an Intel Mac"
    if wanted == machine.architecture():
        return ""
    return f"needs {_MAC_NAMES[wanted] if machine.system() == 'macos' else wanted}"


def wrong_release(variant: Variant) -> str:
    oldest, newest = variant.host.min_os, variant.host.max_os
    if machine.system() != "macos" or not (oldest or newest):
        return ""
    release = machine.macos_version()
    if oldest and not versions.at_least(release, oldest):
        return f"needs macOS {oldest} or newer"
    if newest and not versions.at_most(release, newest):
        return f"needs macOS {newest} or older"
    return ""


class Machines(Model):
    """Besides what the variant's own `host` asks for."""

    os: Literal["linux", "macos"]
    macos: str | None = None
    vendor: Vendor | None = None
    """None is for the CPU."""
    capability: str | None = None
    generations: tuple[str, ...] = ()
    unidentified: bool = False


class Recommendation(Model):
    where: str
    when: Machines
    official: str = ""
    variant: Name
    because: str = ""
    """Empty when the variant is no better than the official wheel."""

    def drives(self, card: Card | None) -> bool:
        when = self.when
        if card is None:
            return when.vendor is None
        return (
            card.vendor == when.vendor
            and (card.metal or when.os != "macos")
            and (not when.capability or satisfies(card.capability, when.capability))
            and (not when.generations or card.generation in when.generations)
            and not (when.unidentified and card.generation)
        )

    def fits_here(self) -> bool:
        if self.when.os != machine.system():
            return False
        if self.when.macos and not satisfies(machine.macos_version(), self.when.macos):
            return False
        # One broken variant must not stop the others; `variants` reports it.
        with contextlib.suppress(UsageError):
            variant = load_variant(self.variant)
            return not (obstacle(variant) or Target.of(variant).is_cross)
        return False


class _File(Model):
    format: Literal["1"]
    recommendations: tuple[Recommendation, ...]


def recommendations_for(card: Card | None) -> list[Recommendation]:
    """On any machine, best first. Without a card, those for the CPU."""
    return [each for each in _recommendations() if each.drives(card)]


def best_here(card: Card | None) -> Recommendation | None:
    return next((each for each in recommendations_for(card) if each.fits_here()), None)


def for_this_machine(root: Path = Path("/")) -> tuple[Card | None, Recommendation | None]:
    """For a card that a variant can drive here, or else for the CPU."""
    for card in _cards_here(root):
        if best := best_here(card):
            return card, best
    return None, best_here(None)


def best_fit(candidates: list[Variant], root: Path = Path("/")) -> Variant | None:
    _, best = for_this_machine(root)
    return next((each for each in candidates if best and each.name == best.variant), None)


def _cards_here(root: Path) -> list[Card]:
    """Oldest first, since that card decides which wheel will do."""
    cards = []
    if driver := detection.cuda_driver(root):  # A container or WSL has the driver and no PCI bus.
        for each in sorted(driver.cards, key=lambda card: float(card.architecture)):
            cards.append(card_of_capability(each.architecture, each.name))
    if machine.system() == "macos":
        cards += filter(None, map(_mac_card, detection.mac_gpus()))
    elif not cards and detection.has_nvidia_card(root):
        cards.append(Card("NVIDIA card", "nvidia", generation=""))
    return cards


def _mac_card(gpu: detection.MacGpu) -> Card | None:
    described = f"{gpu.vendor} {gpu.name}".lower()
    vendor: Vendor = "nvidia" if "nvidia" in described or "0x10de" in described else "amd"
    if vendor != "nvidia" and gpu.mps_objection:
        return None
    try:
        return find_card(gpu.name)
    except UsageError:
        return Card(gpu.name, "apple" if "apple" in described else vendor, generation="")


@cache
def _recommendations() -> tuple[Recommendation, ...]:
    return load(CONFIG / "recommendations.yaml", _File).recommendations
