"""The model of config/compatibility.yaml, which says what versions go together."""

from __future__ import annotations

from functools import cache
from typing import Literal

from pydantic import Field

from relight.system import versions
from relight.system.paths import CONFIG
from relight.variant.conditions import Conditional
from relight.variant.document import load
from relight.variant.schema import Model, Version


class Rule(Conditional):
    because: str
    needs: dict[str, str] = Field(default_factory=dict)
    """With none, `when` is itself the trouble. What the build does not use is not judged."""
    warning: bool = False
    fix: str


class FolderRule(Conditional):
    holds: str
    because: str


class Release(Model):
    python: str
    torchvision: Version | None = None
    torchaudio: Version | None = None
    torchtext: Version | None = None


class OlderPython(Model):
    before: Version
    instead: Version
    rules_out: str


class BuildRequirement(Conditional):
    names: tuple[str, ...]
    or_else: tuple[str, ...] = ()
    because: str


class CudaLibraries(Model):
    torch: str
    names: tuple[str, ...]
    fix: str


class Compatibility(Model):
    format: Literal["1"]
    releases: dict[Version, Release]
    older_python: OlderPython
    build_requirements: tuple[BuildRequirement, ...]
    programs: dict[str, tuple[str, ...]]
    rules: tuple[Rule, ...]
    folders: tuple[FolderRule, ...]
    first_toolkits: dict[Version, Version]
    last_toolkits: dict[Version, Version]
    most_architectures: int
    xcodes: dict[Version, Version]
    cuda_libraries: tuple[CudaLibraries, ...]

    def release_of(self, torch: str | None) -> Release | None:
        return self.releases.get(".".join(map(str, versions.numbers(torch or "")[:2])))


@cache
def compatibility() -> Compatibility:
    return load(CONFIG / "compatibility.yaml", Compatibility)
