"""config/proof.yaml: how far each shipped variant is proven."""

from __future__ import annotations

from functools import cache
from typing import Literal

from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model

_WORDS = {
    "run": "run on its hardware",
    "built": "built",
    "smoke": "smoke-tested",
    "read": "only read",
}


class Proof(Model):
    level: Literal["run", "built", "smoke", "read"]
    source: str = ""
    """What it was smoke-tested on."""

    @property
    def was_built(self) -> bool:
        return self.level in ("run", "built")

    def __str__(self) -> str:
        return _WORDS[self.level] + (f" on {self.source}" if self.source else "")


class _Proofs(Model):
    format: Literal["1"]
    variants: dict[str, Proof]


@cache
def proofs() -> dict[str, Proof]:
    """Return each shipped variant's, by name. A user's own variant has none."""
    return load(CONFIG / "proof.yaml", _Proofs).variants
