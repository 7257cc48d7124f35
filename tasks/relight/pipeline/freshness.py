"""Keeps a wheel whose inputs have changed from leaving its artifact folder."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from relight.pipeline.graph import Graph
from relight.pipeline.session import Session
from relight.system.errors import RelightError, UsageError
from relight.system.text import some_of
from relight.workspace import selection
from relight.workspace.layout import Layout


def refuse_stale_wheels(session: Session, folders: Iterable[Path]) -> None:
    """Raise if the build in any of these folders would run a stage to bring a wheel up to date.

    A folder without stamps holds wheels that were brought from elsewhere, and is not judged. With
    stale=1 this only warns.
    """
    for folder in folders:
        if not (reasons := _reasons(session, Layout(folder))):
            continue
        what = f"The wheels in {folder} are stale"
        why = some_of(reasons, separator="; ")
        if not session.settings.stale:
            raise RelightError(
                f"{what}, so nothing was done with them.",
                cause=f"{why}.",
                fix="Build that variant again. To use the earlier wheels on purpose, add stale=1.",
            )
        session.display.warn_aside(f"{what}: {why}.")


def _reasons(session: Session, layout: Layout) -> list[str]:
    if not layout.stamps.is_dir() or not any(layout.wheels.glob("*.whl")):
        return []
    settings = selection.settings_of(layout, session.settings)
    if settings is None:
        return ["its variant file is gone, so it cannot be checked"]
    if session.settings.wheels and not selection.is_where_it_was_built(layout):
        return []
    # What a command was told about a card or a device is no input of the build.
    own = session.with_settings(replace(settings, using=None, device=None, gpu=None))
    try:
        steps = [step for step in Graph.steps_of(own).values() if step.stage.shapes_wheels]
        return [f"{step.name}: {reason}" for step in steps for reason in step.reasons()]
    except UsageError as error:
        return [error.what.removesuffix(".")]
