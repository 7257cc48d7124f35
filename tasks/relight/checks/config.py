"""config/checks.yaml: what the checks know about PyTorch's source and its libraries."""

from __future__ import annotations

from functools import cache
from re import Pattern
from typing import Literal

from pydantic import Field

from relight.system.paths import CONFIG
from relight.variant.conditions import Conditional
from relight.variant.document import load
from relight.variant.schema import Model


class SourceRule(Conditional):
    """Text in a source file that shows that the build cannot work."""

    project: str = "torch"
    file: str
    """The rule is skipped if the tree has no such file."""
    has: Pattern[str] | None = None
    lacks: Pattern[str] | None = None
    fixed_by: dict[str, Pattern[str]] = Field(default_factory=dict)
    what: str
    cause: str
    fix: str


class ChecksConfig(Model):
    format: Literal["1"]
    toolchain_variables: tuple[str, ...]
    extension_variables: tuple[str, ...]
    scikit_build_variables: tuple[str, ...]
    source_rules: tuple[SourceRule, ...]
    blas_names: dict[str, tuple[str, ...]]
    feature_fixes: dict[str, str]


@cache
def checks_config() -> ChecksConfig:
    return load(CONFIG / "checks.yaml", ChecksConfig)
