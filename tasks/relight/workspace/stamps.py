"""Stamps: the record of a finished stage, and the only source of "up to date"."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from relight.system import files
from relight.workspace.layout import Layout

Inputs = dict[str, str]


@dataclass(frozen=True)
class Stamp:
    inputs: Inputs
    outputs: dict[str, dict[str, Any]]
    """The size, mtime and SHA-256 of each file, by its path in the artifact folder."""
    facts: dict[str, Any]
    """What the stage found out, for later stages and reports."""
    run: str
    """Differs each time that the stage runs."""
    seconds: float
    read: dict[str, str] = field(default_factory=dict)
    """The digest of each outside file that the stage read, by path."""


class Stamps:
    """The stamps of one artifact folder."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout

    def read(self, stage: str) -> Stamp | None:
        try:
            status = self.path(stage).stat()
        except OSError:
            return None
        return _parsed(self.path(stage), status.st_ino, status.st_ctime_ns, status.st_size)

    def all(self) -> dict[str, Stamp]:
        """By stage, in the order that they finished."""
        paths = sorted(self._layout.stamps.glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
        return {path.stem: stamp for path in paths if (stamp := self.read(path.stem))}

    def run_of(self, stage: str) -> str:
        """Return the id of the stage's last run, or "" if it is not done."""
        stamp = self.read(stage)
        return stamp.run if stamp else ""

    def write(
        self,
        stage: str,
        inputs: Inputs,
        outputs: Iterable[Path],
        facts: dict[str, Any],
        seconds: float,
        read: Mapping[str, str] = {},
    ) -> None:
        described = {
            str(path.relative_to(self._layout.root)): {**_stat(path), "sha256": files.sha256(path)}
            for path in outputs
        }
        self.store(
            stage,
            Stamp(inputs, described, facts, os.urandom(8).hex(), round(seconds, 2), dict(read)),
        )

    def store(self, stage: str, stamp: Stamp) -> None:
        fields = asdict(stamp)
        files.write_json(self.path(stage), {**fields, "seal": files.digest(fields)})

    def delete(self, stage: str) -> None:
        _parsed.cache_clear()
        self.path(stage).unlink(missing_ok=True)

    def altered_outputs(self, stamp: Stamp) -> list[str]:
        """Describe each output that is missing or has other content."""
        reasons = []
        for name, recorded in stamp.outputs.items():
            path = self._layout.root / name
            if not path.is_file():
                reasons.append(f"{name} is missing")
            elif _stat(path).items() <= recorded.items():
                continue
            elif files.sha256(path) != recorded["sha256"]:
                reasons.append(f"{name} was altered")
            else:
                # Packing installs torch's libraries again. With its date back, each is read once.
                with contextlib.suppress(OSError):
                    os.utime(path, ns=(recorded["mtime_ns"],) * 2)
        return reasons

    def path(self, stage: str) -> Path:
        return self._layout.stamps / f"{stage}.json"


@lru_cache(maxsize=64)
def _parsed(path: Path, *_version: int) -> Stamp | None:
    fields = files.read_json(path) or {}
    # The seal turns damage that still parses into a missing stamp.
    return Stamp(**fields) if fields.pop("seal", None) == files.digest(fields) else None


def changed_inputs(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Describe each changed input, by its name."""
    return {
        name: _describe_change(name, old.get(name), new.get(name))
        for name in {**new, **old}
        if old.get(name) != new.get(name)
    }


def _describe_change(name: str, old: str | None, new: str | None) -> str:
    if all(_is_digest(value) for value in (old, new)):
        return f"{name} changed"
    before, after = ("unset" if value is None else value or "empty" for value in (old, new))
    return f"{name} changed: {before} → {after}"


def _is_digest(value: str | None) -> bool:
    return value is not None and len(value) in (16, 64) and not value.strip("0123456789abcdef")


def _stat(path: Path) -> dict[str, int]:
    status = path.stat()
    return {"size": status.st_size, "mtime_ns": status.st_mtime_ns}
