"""What a stage declares. dodo.py joins the stages, and doit decides which run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.stamps import Inputs


@dataclass(frozen=True)
class Result:
    """What a stage returns, for its stamp."""

    outputs: Sequence[Path] = ()
    """Files in the artifact folder. The stage is stale once one is missing or altered."""
    facts: dict[str, Any] = field(default_factory=dict)
    read: dict[str, str] = field(default_factory=dict)
    """The digest of each file that it read outside the source. A change makes the stage stale."""


class Stage(ABC):
    """One stage of a build.

    `inputs` and `stale_reasons` run even when there is nothing to do, so import heavy modules
    inside `run`.
    """

    name: str
    doc: str
    wheel_of: str = ""
    """The project whose wheel it makes."""
    if_it_does_not_apply: str = ""
    shapes_wheels: bool = True
    """False for a stage that only checks: the wheels are current even when it is not done."""

    def applies(self, build: Build) -> bool:
        return True

    def inputs(self, build: Build) -> Inputs:
        """Return what, besides its `file_dep`, makes it run again, under names fit for a user.

        The names are keys of stored stamps: a new or changed one reruns every user's stage.
        """
        return {}

    def stale_reasons(self, build: Build) -> list[str]:
        """Give reasons to run again that the inputs and declared outputs cannot show."""
        return []

    def warnings(self, build: Build) -> list[str]:
        """Return what the user is told on every run, even when the stage is done."""
        return []

    def recover(self, build: Build) -> None:  # noqa: B027
        """Undo what a killed run of this stage left, before any stage is judged."""

    @abstractmethod
    def run(self, build: Build, job: Job) -> Result: ...

    def clean(self, build: Build, job: Job) -> None:  # noqa: B027
        """Remove the stage's outputs."""
