"""Toolchain recipes, and what they add up to for one variant, host and Python."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from relight.system import files, machine
from relight.system.errors import UsageError
from relight.variant.recipes import named_recipe
from relight.variant.schema import (
    Checksum,
    FlagName,
    Flags,
    Model,
    Name,
    PythonVersion,
    Url,
    Variant,
    matching,
)

Inside = Annotated[
    str, matching(r"(?!/)(?!(.*/)?\.\.(/|$))[^\n\0]+", "a relative path with no '..' in it")
]
HostName = Annotated[
    str, matching("(linux|macos)(-x86_64|-arm64)?", "a host such as linux or macos-arm64")
]

PYTHON_FOLDER = "python/bin"
"""Where in the toolchain a recipe puts the wheels' Python."""
_ADD_NOTHING = {"format", "supports", "choices", "when", "needs"}


class BuildCondition(Model):
    """A condition on the build. An empty list means any."""

    host: tuple[HostName, ...] = ()
    python: tuple[PythonVersion, ...] = ()
    device: tuple[Literal["cpu", "mps", "cuda"], ...] = ()
    unset: tuple[FlagName, ...] = ()
    """Flags that neither the variant nor the user's shell may have set."""

    def holds(self, variant: Variant, python: str) -> bool:
        flags = variant.flags_of("torch")
        return (
            (not self.host or machine.system() in self.host or _host() in self.host)
            and (not self.python or python in self.python)
            and (not self.device or variant.device in self.device)
            and not any(flags.get(name) or os.environ.get(name) for name in self.unset)
        )


class ToolchainPackage(Model):
    """A file to download and unpack into the toolchain folder."""

    url: Url
    """conda-forge:SUBDIR/FILE, pypi:PROJECT/WHEEL, debian:SOURCE/FILE, or an address."""
    sha256: Checksum
    license: str
    take: dict[Inside, Inside] = {".": "."}
    """Where in the toolchain each file or folder goes. A pattern's matches go into a folder."""
    shipped: bool = False
    """Whether its code ends up in the wheels, which must then carry its licence."""


class RecipePart(Model):
    """The contents of a recipe, or of one of its choices."""

    needs: tuple[Name, ...] = ()
    """Other recipes, which come first."""
    system_packages: tuple[Name, ...] = ()
    packages: tuple[ToolchainPackage, ...] = ()
    files: dict[Inside, str] = {}
    """Written after the packages are unpacked. One that begins with #! is a program."""
    links: dict[Inside, str] = {}
    commands: tuple[tuple[str, ...], ...] = ()
    """Run last, in the toolchain's folder."""
    flags: Flags = {}


class Choice(RecipePart):
    when: BuildCondition


class Recipe(RecipePart):
    format: Literal["1"]
    supports: BuildCondition = Field(default_factory=BuildCondition)
    """Any other host or Python is refused."""
    choices: tuple[Choice, ...] = ()
    """Each that holds adds to the recipe."""


@dataclass(frozen=True)
class Toolchain:
    """All of a build's recipes, which share one folder."""

    parts: dict[str, list[RecipePart]] = field(default_factory=dict)
    """By recipe. One with nothing for this host is left out."""

    def __bool__(self) -> bool:
        return bool(self.parts)

    @classmethod
    def of(cls, variant: Variant, names: Iterable[str], python: str) -> Toolchain:
        """Load these recipes and those that they need, with the choices that apply."""
        seen: set[str] = set()
        parts: dict[str, list[RecipePart]] = {}

        def add(name: str) -> None:
            if name in seen:
                return
            seen.add(name)
            recipe = named_recipe(variant, "toolchains", name, Recipe)
            if not recipe.supports.holds(variant, python):
                supported = ", ".join((*recipe.supports.host, *recipe.supports.python))
                raise UsageError(
                    f"The toolchain {name} has nothing for Python {python} on {_host()}.",
                    fix=f"It supports {supported}. Choose among those, or extend its recipe.",
                )
            choices = (each for each in recipe.choices if each.when.holds(variant, python))
            chosen = [recipe, *choices]
            for needed in (needed for part in chosen for needed in part.needs):
                add(needed)
            if own := [p for p in chosen if p.model_fields_set - _ADD_NOTHING]:
                parts[name] = own

        for name in names:
            add(name)
        return cls(parts)

    @property
    def every_part(self) -> list[RecipePart]:
        return [part for parts in self.parts.values() for part in parts]

    @property
    def packages(self) -> list[ToolchainPackage]:
        """Each file that is downloaded, once, even if two recipes take from it."""
        return list({each.sha256: each for each in self._every_use}.values())

    @property
    def _every_use(self) -> list[ToolchainPackage]:
        return [package for part in self.every_part for package in part.packages]

    @property
    def system_packages(self) -> list[str]:
        return [name for part in self.every_part for name in part.system_packages]

    @property
    def has_python(self) -> bool:
        """Whether it brings the Python that the wheels are built with."""
        places = (place for package in self._every_use for place in package.take.values())
        return any(place.startswith(f"{PYTHON_FOLDER}/") for place in places)

    def has_program(self, name: str) -> bool:
        """Whether a recipe links or writes this program into the toolchain's bin folder."""
        return any(f"bin/{name}" in (*part.links, *part.files) for part in self.every_part)

    @property
    def digest(self) -> str:
        """A digest of the folder's contents. Where a package comes from does not count."""
        taken = [(each.sha256, each.take, each.shipped) for each in self._every_use]
        made = [(part.files, part.links, part.commands) for part in self.every_part]
        return files.digest([taken, made])

    def under(self, flags: Mapping[str, str]) -> dict[str, str]:
        """Merge `flags` over the recipes' own. Options and search paths are joined instead."""
        merged: dict[str, str] = {}
        for layer in (*(part.flags for part in self.every_part), flags):
            for name, text in layer.items():
                if name in merged and name.endswith("FLAGS"):
                    text = f"{merged[name]} {text}"
                elif name in merged and name.endswith("PATH"):
                    text = f"{text}{os.pathsep}{merged[name]}"
                merged[name] = text
        return merged


def supplied_projects(variant: Variant) -> set[str]:
    """Return the PyPI projects that the variant's recipes bring, which a cross build skips."""
    recipes = [named_recipe(variant, "toolchains", name, Recipe) for name in variant.toolchain]
    urls = (
        p.url for recipe in recipes for part in (recipe, *recipe.choices) for p in part.packages
    )
    return {url[len("pypi:") :].partition("/")[0] for url in urls if url.startswith("pypi:")}


def _host() -> str:
    return f"{machine.system()}-{machine.architecture()}"
