"""Reads config/stack.yaml: what other packages need in order to install beside the wheels."""

from __future__ import annotations

from functools import cache
from typing import Literal

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model, Package, Requirement


class StackRule(Model):
    """Settings for pip and uv on one platform, and perhaps for one release of torch."""

    marker: str
    torch: str = ""
    prefer_wheels: bool = False
    """Take an older release that has a wheel rather than compile a newer one."""
    wheels_only: tuple[Package, ...] = ()
    constraints: tuple[Requirement, ...] = ()

    @property
    def pip_lines(self) -> list[str]:
        """Spell the rule as lines of a constraints file."""
        return [
            *(["--prefer-binary"] if self.prefer_wheels else []),
            *(f"--only-binary {name}" for name in self.wheels_only),
            *self.constraints,
        ]


class _StackFile(Model):
    format: Literal["1"]
    rules: tuple[StackRule, ...]


@cache
def all_rules() -> tuple[StackRule, ...]:
    return load(CONFIG / "stack.yaml", _StackFile).rules


def rules_for(platform: str, torch: Version) -> list[StackRule]:
    """Select the rules for a wheel's platform tag, such as macosx_13_0_x86_64."""
    environment = {
        "sys_platform": "darwin" if platform.startswith("macos") else "linux",
        "platform_machine": "x86_64" if platform.endswith("x86_64") else platform.split("_")[-1],
    }
    return [
        rule
        for rule in all_rules()
        if Marker(rule.marker).evaluate(environment)
        and SpecifierSet(rule.torch).contains(torch, prereleases=True)
    ]
