"""A tuning file: which headers are precompiled, and how hard each object is optimised."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from relight.compiler.batches import Batch
from relight.hardware import cpu
from relight.launcher.families import COLD, LIGHT, first_match, matches
from relight.system import files
from relight.system.errors import UsageError
from relight.system.paths import CONFIG
from relight.variant.recipes import load_recipe
from relight.variant.schema import Model, Name, Variant, matching
from relight.workspace.facts import HostFacts

INPUTS = "inputs"
_TUNING_INPUTS = ("harmless_macros", "cold", "hot", "cpus", "newer_cards", "skip_unlinked")
_FAMILY_INPUTS = ("objects", "headers", "serial", "wider", "options")
Header = Annotated[str, matching(r"[\w./+-]+", "a header's path, as in an #include")]
Option = Annotated[str, matching(r"-\S+", "one option of the compiler's, such as -O1")]


class Family(Model):
    objects: tuple[str, ...]
    seconds: float = 1
    headers: tuple[Header, ...] = ()
    serial: bool = False
    """Whether to skip clang's OpenMP pass, because the family has hardly any parallel loops."""
    wider: dict[Header, Name] = {}
    options: tuple[Option, ...] = ()
    """Added to the command, along with the header."""

    def header_text(self) -> str:
        """Return the header's text. Each #include is guarded, since a version may lack it."""
        return "".join(
            f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in self.headers
        )


class CpuTuning(Model):
    """What a build for one level of CPU leaves out, and what it optimises less."""

    omit: tuple[Literal["AVX2", "AVX512"], ...] = ()
    cold: tuple[str, ...] = ()
    light: tuple[str, ...] = ()


class Tuning(Model):
    format: Literal["1"] = "1"
    first: tuple[str, ...] = ()
    slow: dict[str, float] = {}
    """The seconds of objects that cost many times what their family's do, by pattern."""
    harmless_macros: tuple[str, ...] = ()
    families: dict[Name, Family] = {}
    cold: tuple[str, ...] = ()
    """Patterns for the objects that are not optimised."""
    hot: tuple[str, ...] = ()
    """Exceptions to `cold`."""
    cpus: dict[Literal["baseline", "avx2", "avx512"], CpuTuning] = {}
    batches: Annotated[str, matching(r"[\w.-]+", "the name of a file beside this one")] = ""
    skip_unlinked: bool = False
    newer_cards: dict[str, Annotated[str, matching(r"\d+\.\d", "a capability such as 8.0")]] = {}
    """The oldest compute capability that can run an object's kernels, by pattern."""

    @property
    def patterns(self) -> dict[str, list[str]]:
        return {name: list(family.objects) for name, family in self.families.items()}

    def for_cpu(self, level: str) -> CpuTuning:
        return next((each for name, each in self.cpus.items() if name == level), CpuTuning())

    def efforts(self, level: str) -> dict[str, list[str]]:
        """Patterns by optimisation option, for `first_match`. The empty one changes nothing."""
        target = self.for_cpu(level)
        return {"": [*self.hot], COLD: [*self.cold, *target.cold], LIGHT: [*target.light]}

    def typical_seconds(self, object_path: str) -> float:
        for pattern, seconds in self.slow.items():
            if matches(pattern, object_path):
                return seconds
        family = self.families.get(first_match(object_path, self.patterns))
        return family.seconds if family else 1


def tuning_of(variant: Variant) -> Tuning:
    """Load the variant's tuning. With `tuning: false`, only reports use it."""
    return _load(variant.precompiled_headers) if variant.precompiled_headers else Tuning()


def batches_of(variant: Variant) -> list[Batch]:
    path = _batches_file(variant)
    if path is None:
        return []
    listed = (files.read_json(path) or {}).get("batches")
    if not isinstance(listed, list):
        raise UsageError(
            f"{path} is missing, or is not a list of batches.",
            fix="Write it with the benchmark's `batches` part, or remove the tuning's `batches`.",
        )
    return listed


def _batches_file(variant: Variant) -> Path | None:
    """Look beside the tuning file, and then among the shipped ones that it may extend."""
    name, tuning = tuning_of(variant).batches, variant.precompiled_headers
    if not (name and tuning):
        return None
    beside, shipped = tuning.with_name(name), CONFIG / "precompiled-headers" / name
    return shipped if shipped.is_file() and not beside.is_file() else beside


def tools_digest(host: HostFacts, variant: Variant, level: str = cpu.ALL) -> str:
    """Return a digest that differs whenever the same command could give another object."""
    return files.digest([host.toolchain, tuning_digest(variant), *[level] * (level != cpu.ALL)])


def tuning_digest(variant: Variant) -> str:
    """Hash the fields of the tuning that can change an object's bytes."""
    if not variant.tuning:
        return "off"
    tuning = tuning_of(variant)
    families = [(name, _given(each, _FAMILY_INPUTS)) for name, each in tuning.families.items()]
    batches = [batches_of(variant)] if tuning.batches else []
    return files.digest([_given(tuning, _TUNING_INPUTS), families, *batches])


def _given(model: Model, keys: tuple[str, ...]) -> dict[str, object]:
    """Pick the fields that are set, so that adding one changes no existing folder's digest."""
    fields = model.model_dump(include=set(keys))
    return {key: fields[key] for key in keys if fields[key]}


@cache
def _load(path: Path) -> Tuning:
    return load_recipe(path, Tuning)
