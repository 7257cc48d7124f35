"""The package of mends in an environment's site-packages."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relight.system import files
from relight.system.errors import UsageError
from relight.system.paths import PACKAGE
from relight.verify.record import Mend, StoredModel, read_stored
from relight.worker.mends import LIST

READ_ONLY_FIX = (
    "Run `doit mend` as the owner of that environment, or install torch in a venv or conda env of "
    "your own and mend that."
)
_NAME = "relight_mends"


class _List(StoredModel):
    tried_on: dict[str, Any] = {}
    mends: list[Mend] = []


@dataclass(frozen=True)
class MendsPackage:
    """`relight_mends` and its .pth file, whether or not they are installed."""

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

    @property
    def is_outdated(self) -> bool:
        """Whether it is installed, with other code than this release's."""
        return self.exists and not all(
            (copy := self.folder / source.name).is_file()
            and copy.read_bytes() == source.read_bytes()
            for source in _sources()
        )

    @property
    def is_writable(self) -> bool:
        folders = (self.site_packages, self.folder, self.folder / "__pycache__")
        return all(os.access(each, os.W_OK | os.X_OK) for each in folders if each.exists())

    def require_writable(self) -> None:
        if not self.is_writable:
            raise UsageError(
                f"{self.site_packages} is read-only, so its mends cannot be changed.",
                fix=READ_ONLY_FIX,
            )

    def mends(self) -> list[Mend]:
        return self._stored().mends

    def write(self, mends: list[Mend], tried_on: dict[str, Any]) -> None:
        """Install the code and these mends. The hook comes last, so that it finds them whole."""
        self.require_writable()
        gpus = {**self._stored().tried_on.get("GPU", {}), **tried_on.get("GPU", {})}
        listed = _List(tried_on={**tried_on, "GPU": gpus}, mends=mends)
        files.write_json(self.folder / LIST, listed.model_dump(exclude_defaults=True))
        for source in _sources():
            files.write(self.folder / source.name, source.read_bytes())
        files.write(self._hook, f"import {_NAME}; {_NAME}.start()\n")

    def update(self) -> None:
        """Replace the code, and keep the mends."""
        stored = self._stored()
        if not (self.folder / "copies.py").exists():
            # The float32 route then made its copies contiguous too, which a mend may have needed.
            for mend in stored.mends:
                if mend.route == "float32":
                    mend.route = "float64" if mend.device == "cpu" else "cpu"
                    mend.seconds = mend.seconds_before = None
        self.write(stored.mends, stored.tried_on)

    def remove(self) -> None:
        self.require_writable()
        files.remove(self._hook, self.folder)

    def _stored(self) -> _List:
        return read_stored(self.folder / LIST, _List) or _List()


def _sources() -> list[Path]:
    return sorted((PACKAGE / "worker/mends").glob("*.py"))
