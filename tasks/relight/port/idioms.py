"""The rules of config/porting.yaml. Every pattern is matched in full."""

from __future__ import annotations

from functools import cache
from re import Pattern
from typing import Literal

from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model

Harm = Literal["crashes", "wrong", "slow"]


class Feature(Model):
    compute: int = 0
    devices: tuple[str, ...] = ()
    vendors: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()


class Argument(Model):
    of: Pattern[str] | None = None
    """The callee, spelled as in `calls`; for an entry of a dict, what that dict is given as."""
    name: Pattern[str]
    """A keyword, a key or a position."""
    value: Pattern[str] | None = None
    """See `Syntax.spelling`."""

    def matches(self, of: str, name: str, value: str) -> bool:
        pairs = ((self.name, name), (self.of, of), (self.value, value))
        return all(pattern is None or pattern.fullmatch(text) for pattern, text in pairs)


class Idiom(Model):
    harm: Harm = "crashes"
    problem: str
    advice: str
    """Shown where the code cannot be rewritten."""

    needs: str = "CUDA"
    """The idiom concerns a target that lacks this feature,"""
    given: str = ""
    """has this one,"""
    torch: str = ""
    """and has such a version of torch."""

    calls: Pattern[str] | None = None
    """A dotted name, after import aliases, or `.name` for a method."""
    having: Argument | None = None
    unless: tuple[str, ...] = ()
    """Keywords and positions that make the call harmless."""
    names: Pattern[str] | None = None
    """As `calls`, whether called or not."""
    texts: Pattern[str] | None = None
    arguments: tuple[Argument, ...] = ()
    switch: Argument | None = None
    """An argument that may be true, and is rewritten to be so only where it works."""
    imports: Pattern[str] | None = None
    commands: Pattern[str] | None = None
    """A notebook's shell line. An idiom with no pattern is found by finding.py's own code."""

    becomes: str = ""
    """An expression over $it, or $callee, $receiver and $first for those parts of a call.
    $cuda tests for a CUDA card that has what is needed, and $lacking for a GPU that has not."""
    adds: str = ""
    """A keyword argument."""
    rewrite: str = ""
    """A method of `Rewriter`."""

    def matches(self, kind: str, *subject: str) -> bool:
        pattern = getattr(self, kind)
        if isinstance(pattern, Pattern):
            return bool(pattern.fullmatch(subject[0]))
        return any(
            each.matches(*subject) for each in (pattern if kind == "arguments" else [pattern])
        )


class Rules(Model):
    format: Literal["1"]
    assumed_torch: str
    features: dict[str, Feature]
    helpers: dict[str, str]
    idioms: dict[str, Idiom]


@cache
def rules() -> Rules:
    return load(CONFIG / "porting.yaml", Rules)
