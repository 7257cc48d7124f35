"""The package of mends in an environment's site-packages."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relight.system import files
from relight.system.errors import UsageError
from relight.system.paths import PACKAGE
from relight.verify.record import Mend, Stored, read_stored
from relight.worker.mends import LIST

_NAME = "relight_mends"


class _List(Stored):
    tried_on: dict[str, Any] = {}
    mends: list[Mend] = []


@dataclass(frozen=True)
class Package:
    site_packages: Path

    @property
    def folder(self) -> Path:
        return self.site_packages / _NAME

    @property
    def _hook(self) -> Path:
        return self.site_packages / f"{_NAME}.pth"

    @property
    def exists(self) -> bool:
        return self.folder.exists() or self._hook.exists()

    def require_writable(self) -> None:
        if not os.access(self.site_packages, os.W_OK):
            raise UsageError(
                f"{self.site_packages} cannot be written to, so no mend can go there.",
                fix="Install torch in a venv or conda env of your own, and name that.",
            )

    def mends(self) -> list[Mend]:
        return self._stored().mends

    def write(self, mends: list[Mend], tried_on: dict[str, Any]) -> None:
        """The hook comes last, so that Python never starts on half a package."""
        gpus = {**self._stored().tried_on.get("GPU", {}), **tried_on["GPU"]}
        for source in (PACKAGE / "worker/mends").glob("*.py"):
            files.write(self.folder / source.name, source.read_bytes())
        listed = _List(tried_on={**tried_on, "GPU": gpus}, mends=mends)
        files.write_json(self.folder / LIST, listed.model_dump(exclude_defaults=True))
        files.write(self._hook, f"import {_NAME}; {_NAME}.start()\n")

    def remove(self) -> None:
        files.remove(self._hook, self.folder)

    def _stored(self) -> _List:
        return read_stored(self.folder / LIST, _List) or _List()
