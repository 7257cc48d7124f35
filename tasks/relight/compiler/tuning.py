"""The families of sources, and the headers precompiled for each."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from relight.launcher.families import family_of, matches
from relight.system import files
from relight.variant.recipes import load_recipe
from relight.variant.schema import Model, Name, Variant, matching
from relight.workspace.facts import HostFacts

INPUTS = "inputs"
_TUNING_INPUTS = ("harmless_macros",)
_FAMILY_INPUTS = ("objects", "headers", "serial", "wider", "options")
Header = Annotated[str, matching(r"[\w./+-]+", "a header's path, as in an #include")]
Option = Annotated[str, matching(r"-\S+", "one option of the compiler's, such as -O1")]


class Family(Model):
    objects: tuple[str, ...]
    seconds: float = 1
    headers: tuple[Header, ...] = ()
    serial: bool = False
    """Whether it has no parallel loops to speak of, so that clang's OpenMP pass is a waste."""
    wider: dict[Header, Name] = {}
    options: tuple[Option, ...] = ()
    """Added to the command, along with the header."""

    def header_text(self) -> str:
        """Guarded, so that one list serves versions that lack some of its headers."""
        return "".join(
            f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in self.headers
        )


class Tuning(Model):
    format: Literal["1"] = "1"
    first: tuple[str, ...] = ()
    slow: dict[str, float] = {}
    """The seconds of objects that cost many times what their family's do, by pattern."""
    harmless_macros: tuple[str, ...] = ()
    families: dict[Name, Family] = {}

    @property
    def patterns(self) -> dict[str, list[str]]:
        return {name: list(family.objects) for name, family in self.families.items()}

    def typical_seconds(self, object_path: str) -> float:
        for pattern, seconds in self.slow.items():
            if matches(pattern, object_path):
                return seconds
        family = self.families.get(family_of(object_path, self.patterns))
        return family.seconds if family else 1


def tuning_of(variant: Variant) -> Tuning:
    """With `tuning: false` the families remain, for reports, and no header is precompiled."""
    return _load(variant.precompiled_headers) if variant.precompiled_headers else Tuning()


def tools_digest(host: HostFacts, variant: Variant) -> str:
    """Differs whenever the same command could give another object."""
    return files.digest([host.toolchain, tuning_digest(variant)])


def tuning_digest(variant: Variant) -> str:
    """Of the tuning's fields that can change an object's bytes."""
    if not variant.tuning:
        return "off"
    tuning = tuning_of(variant)
    families = [(name, _given(each, _FAMILY_INPUTS)) for name, each in tuning.families.items()]
    return files.digest([_given(tuning, _TUNING_INPUTS), families])


def _given(model: Model, keys: tuple[str, ...]) -> dict[str, object]:
    """Empty fields are left out, so that adding one changes no existing folder's digest."""
    return {key: value for key in keys if (value := getattr(model, key))}


@cache
def _load(path: Path) -> Tuning:
    return load_recipe(path, Tuning)
