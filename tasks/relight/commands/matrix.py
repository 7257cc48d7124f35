"""`doit matrix`: the CI matrix as JSON. With to=FILE, also the workflow's step outputs."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from relight.inputs.locks.lockfile import pythons_of
from relight.inputs.locks.pins import pins_for
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.variant.loading import load_variant, variant_files
from relight.variant.proof import proofs
from relight.variant.schema import Variant
from relight.variant.settings import Settings
from relight.workspace.build import Build

Row = dict[str, Any]


def run(session: Session) -> None:
    settings = session.settings
    variants = _variants(session)
    rows = [row for variant in variants for row in _rows_of(variant, settings.python)]
    if settings.to:
        if not rows:
            raise UsageError(
                "No runner can do that build.",
                fix="Set `host.runner` in the variant, and list the Python in its `pythons`.",
            )
        # A lock that does not fit would stop each of its jobs, some of them hours from now.
        for variant in variants:
            pins_for(Build(variant, settings))
        with settings.to.open("a", encoding="utf-8") as outputs:
            outputs.write(_step_outputs(variants, settings))
    print(json.dumps({"include": rows}))


def _variants(session: Session) -> list[Variant]:
    if session.settings.variant:
        return [session.build.variant]
    variants = []
    for path in variant_files().values():
        try:
            variants.append(load_variant(path))
        except UsageError as error:
            if session.settings.to:
                raise  # A release must not quietly lack a variant.
            session.display.fail(error)
    return variants


def _rows_of(variant: Variant, only_python: str | None) -> list[Row]:
    """Make a row for each Python, the variant's own first. Without a runner there are no rows."""
    if not variant.host.runner:
        return []
    labels = [label.strip() for label in variant.host.runner.split(",")]
    runner = labels[0] if len(labels) == 1 else labels
    return [
        {"variant": variant.name, "python": python, "runner": runner}
        for python in pythons_of(variant)
        if only_python in (None, python)
    ]


def _may_fail(variant: Variant) -> bool:
    """Whether a release goes ahead without it: it is experimental, or has never been built."""
    proof = proofs().get(variant.name)
    return variant.experimental or (proof is not None and not proof.was_built)


def _step_outputs(variants: Iterable[Variant], settings: Settings) -> str:
    """Format step outputs: each variant's `first` build, and the `rest`, which use its cache."""
    waves: dict[str, list[Row]] = {"first": [], "rest": []}
    for variant in variants:
        for index, row in enumerate(_rows_of(variant, settings.python)):
            toolchain = Build(variant, replace(settings, python=row["python"])).toolchain
            packages = " ".join([*variant.system_packages, *toolchain.system_packages])
            more = {"packages": packages, "optional": _may_fail(variant)}
            waves["rest" if index else "first"].append({**row, **more})
    return "".join(f"{name}={json.dumps(rows)}\n" for name, rows in waves.items())
