"""`when:` and `unless:` in config/: the builds and machines that a rule is about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from re import Pattern
from typing import Literal

from packaging.specifiers import SpecifierSet
from pydantic import Field

from relight.system import versions
from relight.variant.mirror import Mirror
from relight.variant.schema import Model, Variant
from relight.variant.target import Target


class When(Model):
    """Conditions of a rule: every key that is given must hold."""

    versions: dict[str, str] = Field(default_factory=dict)
    os: Literal["linux", "macos"] | None = None
    """The target's, as is `arch`."""
    arch: Literal["x86_64", "arm64"] | None = None
    device: Literal["cpu", "mps", "cuda"] | None = None
    flags: dict[str, Pattern[str]] = Field(default_factory=dict)
    library: str | None = None
    exists: str | None = None
    unmirrored: str | None = None
    """A URL that is left alone, though torch's own is redirected."""
    offline: bool = False


class Unless(Model):
    """Exceptions to a rule: any one key that holds turns it off."""

    flags: dict[str, Pattern[str]] = Field(default_factory=dict)
    patched: str | None = None
    """A file that one of torch's patches changes."""


@dataclass(frozen=True)
class Situation:
    """The build and the machine that a rule is tested against."""

    variant: Variant
    versions: Mapping[str, str] = field(default_factory=dict)
    mirror: Mirror = field(default_factory=Mirror)
    offline: bool = False
    root: Path = Path("/")
    is_patched: Callable[[str], bool] = lambda _: False


class Conditional(Model):
    """A rule in config/ that applies only under some conditions."""

    when: When = Field(default_factory=When)
    unless: Unless = Field(default_factory=Unless)
    even_as_wheel: bool = False
    """Whether a rule about torch's version also holds for a torch that is not compiled here."""

    def applies(self, here: Situation, project: str | None = None) -> bool:
        """Test the conditions, with the flags of `project` or of the one that the rule names."""
        when, unless, variant = self.when, self.unless, here.variant
        if not all(satisfies(here.versions.get(name), v) for name, v in when.versions.items()):
            return False
        named = (name for name in when.versions if name in variant.projects)
        flags = variant.flags_of(project or next(named, "torch"))

        def mirrored(url: str) -> bool:
            return here.mirror.redirect(url) != url

        target = Target.of(variant)
        return (
            when.os in (None, target.os)
            and when.arch in (None, target.arch)
            and when.device in (None, variant.device)
            and (not when.library or any(n.startswith(when.library) for n in variant.libraries))
            and (not when.offline or here.offline)
            and (not when.exists or (here.root / when.exists).exists())
            and (not when.unmirrored or mirrored(variant.torch.url) > mirrored(when.unmirrored))
            and all(pattern.fullmatch(flags.get(name, "")) for name, pattern in when.flags.items())
            and not any(p.fullmatch(flags.get(name, "")) for name, p in unless.flags.items())
            and not (unless.patched and here.is_patched(unless.patched))
        )


def satisfies(version: str | None, specifier: str) -> bool:
    """Match a version against a specifier, ignoring any pre-release. None never matches."""
    numbers = versions.numbers(version or "")
    return bool(numbers) and ".".join(map(str, numbers)) in SpecifierSet(specifier)
