"""config/cards.yaml: a graphics card, from its name as people type it or drivers print it."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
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
_BRAND = re.compile("|".join([*_MAKERS, "tesla|quadro|firepro|pro|gtx|gts|gt|rtx|rx"]))
_BRANDS = re.compile(f"(?:{_BRAND.pattern})*")
_PACKAGING = re.compile(
    r"\((r|tm)\)|\b(\d+ ?gi?b?|pcie|sxm\d?|nvl|hbm\d\w?|with|max-q|design|laptop|mobile|gpu|oem"
    r"|graphics|generation|founders|edition|series)\b"
)
_CAPABILITY = re.compile(r"(?:sm_?|compute_)(\d{1,2})(\d)|(\d{1,2})\.(\d)")


@dataclass(frozen=True)
class Card:
    name: str
    vendor: Vendor
    generation: str
    capability: str | None = None
    """NVIDIA's compute capability, such as 6.1."""
    metal: bool = True
    """False for an AMD card that macOS has no driver for."""


class _Family(Model):
    vendor: Vendor
    generation: str
    capability: Version | None = None
    metal: bool = True
    cards: tuple[str, ...]


class _Families(Model):
    format: Literal["1"]
    families: tuple[_Family, ...]


@cache
def known_cards() -> tuple[Card, ...]:
    return tuple(
        Card(name, family.vendor, family.generation, family.capability, family.metal)
        for family in load(CONFIG / "cards.yaml", _Families).families
        for name in family.cards
    )


def find_card(name: str) -> Card:
    """Also takes a compute capability, as 6.1 or sm_61, for a card that is not listed."""
    if capability := _CAPABILITY.fullmatch(name.strip().lower()):
        card = card_of_capability(".".join(filter(None, capability.groups())))
        majors = {str(each.capability).partition(".")[0] for each in known_cards()}
        if str(card.capability).partition(".")[0] in majors:
            return card
    brands, model = _parts(name)
    found = [card for card in known_cards() if _is_called(card, brands, model)]
    if series := brands - _MAKERS.keys():  # A Quadro 4000 is not short for a Quadro RTX 4000.
        found = [card for card in found if _parts(card.name) == (series, model)] or found
    if not found:
        raise _unknown(name, model)
    if len({(card.generation, card.capability) for card in found}) > 1:
        names = " or ".join(f'"{_full_name(card)}"' for card in found)
        raise UsageError(f"More than one card is called {name:.80}.", fix=f"Give {names}.")
    return found[0]


def card_of_capability(capability: str, name: str = "") -> Card:
    """An NVIDIA card that its driver or its owner describes."""
    older = [c for c in known_cards() if c.capability and float(c.capability) <= float(capability)]
    name = name or f"sm_{capability.replace('.', '')}"
    return Card(name, "nvidia", older[-1].generation if older else "Tesla", capability)


@cache
def _parts(name: str) -> tuple[frozenset[str], str]:
    """The brands before the model, which people leave out, and the model without its spaces."""
    plain = unicodedata.normalize("NFKC", re.sub("[®™]", "", name[:200])).lower()
    letters = re.sub("[^a-z0-9]", "", _PACKAGING.sub("", plain))
    model = _BRANDS.sub("", letters, count=1)
    return frozenset(_BRAND.findall(letters.removesuffix(model))), model


def _is_called(card: Card, brands: frozenset[str], model: str) -> bool:
    own_brands, own_model = _parts(card.name)
    if card.vendor == "nvidia" and not own_brands:
        own_brands = frozenset({"tesla"})  # The A100 and its like are still called so.
    # A name that was used twice ends in its generation, which the card itself does not say.
    return model in (own_model, own_model.removesuffix(card.generation.lower())) and all(
        brand in own_brands or _MAKERS.get(brand) == card.vendor for brand in brands
    )


def _full_name(card: Card) -> str:
    return f"Apple {card.name}" if card.vendor == "apple" else card.name


def _unknown(name: str, model: str) -> UsageError:
    import difflib

    by_model = {_parts(card.name)[1]: _full_name(card) for card in known_cards()}
    near = [by_model[each] for each in difflib.get_close_matches(model, by_model, cutoff=0.7)]
    return UsageError(
        f"The card {name!r:.80} is not known.",
        fix=(f"Did you mean {' or '.join(near)}? " if near else "")
        + 'Give the model, such as gpu="GTX 1080" or gpu="RX 580", or an NVIDIA card\'s compute '
        "capability, such as gpu=6.1.",
    )
