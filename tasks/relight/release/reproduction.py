"""The result of `reproduce`, as a record and as text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from relight.system import files
from relight.wheels.provenance.comparison import Difference

_MOST_SHOWN = 50
_INPUTS = ("python", "projects", "toolchain", "packages", "libraries")


@dataclass(frozen=True)
class WheelVerdict:
    file: str
    sha256: str
    """The hash of the first build's wheel."""
    differences: list[Difference]


@dataclass(frozen=True)
class Reproduction:
    wheels: list[WheelVerdict]
    objects: int
    cache_hits: int
    """How many of torch's objects the second build took from the compiler cache."""
    sample: dict[str, bool]
    """Whether each of the objects that were compiled afresh came out the same."""
    differing_inputs: list[str]

    @property
    def succeeded(self) -> bool:
        return all(self.sample.values()) and not any(each.differences for each in self.wheels)

    def write(self, path: Path) -> None:
        files.write_json(path, {"reproduced": self.succeeded, **asdict(self)})

    def lines(self) -> Iterator[str]:
        for wheel in self.wheels:
            yield from _about_wheel(wheel)
        yield from self._about_cache()
        if self.differing_inputs and not self.succeeded:
            yield "The two builds had different inputs:"
            yield from _indented(self.differing_inputs)

    def _about_cache(self) -> Iterator[str]:
        if not self.cache_hits:
            yield "The compiler cache was not used: the second build compiled everything afresh."
            return
        yield (
            f"The compiler cache was used for {self.cache_hits:,} of torch's {self.objects:,} "
            "objects, and for no companion. cache=off compiles everything afresh."
        )
        unequal = [name for name, identical in self.sample.items() if not identical]
        outcome = f"{len(unequal)} came out different:" if unequal else "all are identical."
        yield f"Of a sample of {len(self.sample)} objects compiled afresh, {outcome}"
        yield from _indented(unequal)


def differing_inputs(first: Mapping[str, Any], second: Mapping[str, Any]) -> Iterator[str]:
    """Describe each input on which two manifests disagree, as after a branch has moved."""

    def walk(name: str, ours: object, theirs: object) -> Iterator[str]:
        if isinstance(ours, dict) and isinstance(theirs, dict):
            for key in {**ours, **theirs}:
                yield from walk(f"{name}.{key}", ours.get(key), theirs.get(key))
        elif ours != theirs:
            yield f"{name}: {ours} against {theirs}"

    for name in _INPUTS:
        yield from walk(name, first.get(name), second.get(name))


def _about_wheel(wheel: WheelVerdict) -> Iterator[str]:
    if not wheel.differences:
        yield f"{wheel.file}: identical, SHA-256 {wheel.sha256}"
        return
    count = len(wheel.differences)
    yield f"{wheel.file}: {'1 file differs' if count == 1 else f'{count:,} files differ'}"
    yield from _indented([f"{each.name}: {each.how}" for each in wheel.differences])


def _indented(rows: list[str]) -> Iterator[str]:
    yield from (f"  {row}" for row in rows[:_MOST_SHOWN])
    if len(rows) > _MOST_SHOWN:
        yield f"  and {len(rows) - _MOST_SHOWN:,} more, all in reproduce.json"
