"""Looks a graphics card up in config/cards.yaml, by its name as people type or drivers print it."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from relight.system.errors import UsageError
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model, Version

Vendor = Literal["nvidia", "amd", "apple", "intel"]

_MAKERS = {
    **dict.fromkeys(("nvidia", "geforce"), "nvidia"),
    **dict.fromkeys(("amd", "ati", "radeon"), "amd"),
    "apple": "apple",
    "intel": "intel",
}
_GEFORCE_PREFIXES = frozenset({"geforce", "gt", "gts", "gtx", "rtx"})
_BRAND = re.compile("|".join([*_MAKERS, "tesla|quadro|firepro|pro|gtx|gts|gt|rtx|rx"]))
_BRANDS = re.compile(f"(?:{_BRAND.pattern})*")
_IGNORED_WORDS = re.compile(
    r"\((r|tm)\)|\b(\d+ ?gi?b?|pcie|sxm\d?|nvl|sff|hbm\d\w?|g?ddr\dx?|with|max-q|design|laptop"
    r"|mobile|notebook|embedded|gpu|oem|graphics|generation|founders|edition|series|(for )?mac"
    r"|cores|refresh|lhr|lite hash rate|rev\.? ?\w|v[23]|oc|workstation|server|corporation"
    r"|asus|evga|gigabyte|msi|palit|pny|sapphire|xfx|zotac|quadro(?= rtx a\d))\b"
)
_LSPCI_LINE = re.compile(r"\b(G[A-Z]\d{3}|[A-Z]{2}1\d\d)\w* \[([^\]]+)\]")
_CAPABILITY = re.compile(r"(?:sm_?|compute_)(\d{1,2})(\d)|(\d{1,2})\.(\d)")


@dataclass(frozen=True)
class GraphicsCard:
    """A model of card, which need not be in this machine."""

    name: str
    vendor: Vendor
    generation: str
    capability: str | None = None
    """NVIDIA's compute capability, such as 6.1."""
    in_macs: bool = True
    """False if macOS has no driver for it, or it cannot be put into a Mac."""
    other_chips: tuple[tuple[str, str], ...] = ()
    """Each other chip that was sold under this name, with its compute capability."""

    @property
    def warning(self) -> str:
        """Says how to tell the chips apart, if the name leaves the capability in doubt."""
        if not self.other_chips:
            return ""
        cases = "; ".join(f"for {chip}, give gpu={other}" for chip, other in self.other_chips)
        return (
            f"NVIDIA sold the {self.name} with different chips, and compute capability "
            f"{self.capability} is assumed. `lspci | grep -i nvidia` names yours: {cases}."
        )


class _Family(Model):
    vendor: Vendor
    generation: str
    capability: Version | None = None
    cards: tuple[str, ...] = ()
    not_in_macs: tuple[str, ...] = ()


class _CardsFile(Model):
    format: Literal["1"]
    other_chips: dict[str, dict[str, Version]]
    families: tuple[_Family, ...]


@cache
def known_cards() -> tuple[GraphicsCard, ...]:
    listed = load(CONFIG / "cards.yaml", _CardsFile)
    return tuple(
        GraphicsCard(
            name,
            family.vendor,
            family.generation,
            family.capability,
            in_macs=name in family.cards,
            other_chips=tuple(listed.other_chips.get(name, {}).items()),
        )
        for family in listed.families
        for name in (*family.cards, *family.not_in_macs)
    )


def find_card(name: str) -> GraphicsCard:
    """Find a card by its name, its line from `lspci`, or a capability such as 6.1 or sm_61."""
    if capability := _CAPABILITY.fullmatch(name.strip().lower()):
        card = card_of_capability(".".join(filter(None, capability.groups())))
        majors = {str(each.capability).partition(".")[0] for each in known_cards()}
        if str(card.capability).partition(".")[0] in majors:
            return card
    if line := _LSPCI_LINE.search(name[:200]):
        # One device ID may have several names, which share its chip.
        card = _find_by_name(line[2].partition("/")[0])
        other = dict(card.other_chips).get(line[1])
        return card_of_capability(other, card.name) if other else replace(card, other_chips=())
    return _find_by_name(name)


def card_of_capability(capability: str, name: str = "") -> GraphicsCard:
    """Make an NVIDIA card from the compute capability that its driver or its owner gives."""
    older = [c for c in known_cards() if c.capability and float(c.capability) <= float(capability)]
    name = name or f"sm_{capability.replace('.', '')}"
    return GraphicsCard(name, "nvidia", older[-1].generation if older else "Tesla", capability)


def _find_by_name(name: str) -> GraphicsCard:
    brands, model = _split_name(name)
    same_model = [card for card in known_cards() if _has_model(card, model)]
    found = [card for card in same_model if _has_brands(card, brands)]
    if series := brands - _MAKERS.keys():  # A Quadro 4000 is not short for a Quadro RTX 4000.
        found = [card for card in found if _split_name(card.name) == (series, model)] or found
    if not found and brands - {"nvidia"} <= _GEFORCE_PREFIXES:  # As in GTX 2080 and GT 940MX.
        found = [card for card in same_model if _is_geforce(card)]
    if not found:
        raise _unknown(name, model)
    if len({(card.generation, card.capability) for card in found}) > 1:
        names = " or ".join(f'"{_full_name(card)}"' for card in found)
        raise UsageError(f"More than one card is called {name:.80}.", fix=f"Give {names}.")
    return found[0]


@cache
def _split_name(name: str) -> tuple[frozenset[str], str]:
    """Split a name into its brands, which people leave out, and its model, without spaces."""
    plain = unicodedata.normalize("NFKC", re.sub("[®™]", "", name[:200])).lower()
    letters = re.sub("[^a-z0-9]", "", _IGNORED_WORDS.sub("", plain))
    model = _BRANDS.sub("", letters, count=1)
    return frozenset(_BRAND.findall(letters.removesuffix(model))), model


def _has_model(card: GraphicsCard, model: str) -> bool:
    # A name that was used twice ends in its generation, which the card itself does not say.
    own = _split_name(card.name)[1]
    return model in (own, own.removesuffix(card.generation.lower()))


def _has_brands(card: GraphicsCard, brands: frozenset[str]) -> bool:
    own = _split_name(card.name)[0]
    if "geforce" in brands and own & {"quadro", "tesla"}:
        return False
    if card.vendor == "nvidia" and not own:
        own = frozenset({"tesla"})  # People still say Tesla A100.
    return all(brand in own or _MAKERS.get(brand) == card.vendor for brand in brands)


def _is_geforce(card: GraphicsCard) -> bool:
    own = _split_name(card.name)[0]
    return bool(own) and own <= _GEFORCE_PREFIXES


def _full_name(card: GraphicsCard) -> str:
    return f"Apple {card.name}" if card.vendor == "apple" else card.name


def _unknown(name: str, model: str) -> UsageError:
    import difflib

    by_model = {_split_name(card.name)[1]: _full_name(card) for card in known_cards()}
    near = [by_model[each] for each in difflib.get_close_matches(model, by_model, cutoff=0.7)]
    return UsageError(
        f"The card {name!r:.80} is not known.",
        fix=(f"Did you mean {' or '.join(near)}? " if near else "")
        + 'Give the model, such as gpu="GTX 1080" or gpu="RX 580", or an NVIDIA card\'s compute '
        "capability, such as gpu=6.1.",
    )
