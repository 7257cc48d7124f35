"""The families of sources, and the headers precompiled for each."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from relight.compiler import ninja_log
from relight.launcher.families import family_of, matches
from relight.system import files
from relight.variant.document import load
from relight.variant.schema import Model, Name, Variant, matching
from relight.workspace.build import Build

INPUTS = "inputs"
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
    replaces: str | None = None
    """A file beside this one. A folder that was begun with it keeps it until it is cleaned."""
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


def kept_tuning(build: Build) -> Tuning:
    """The variant's, unless the folder has objects that were made with the one that it replaces."""
    path, layout = build.variant.precompiled_headers, build.layout
    tuning, record = tuning_of(build.variant), layout.tools / INPUTS
    if path and tuning.replaces and record.exists() and (layout.build / ninja_log.NAME).exists():
        older = _load(path.parent / tuning.replaces)
        if record.read_text() == inputs_option(build, older):
            return older
    return tuning


def inputs_option(build: Build, tuning: Tuning) -> str:
    """A word of every compile command, so that ninja notices another compiler or tuning."""
    inputs = [build.facts.host.toolchain, tuning_digest(build.variant, tuning)]
    return f"--inputs={files.digest(inputs)}\n"


def tuning_digest(variant: Variant, tuning: Tuning) -> str:
    """Whatever about the tuning can change an object's bytes."""
    if not variant.tuning:
        return "off"
    fields = tuning.model_dump(
        exclude={
            "replaces": True,
            "first": True,
            "slow": True,
            "families": {"__all__": {"seconds"}},
        }
    )
    for family in fields["families"].values():
        if not family["options"]:  # As in the digests of folders from before there were any.
            del family["options"]
    return files.digest([fields, list(fields["families"])])


@cache
def _load(path: Path) -> Tuning:
    return load(path, Tuning)
