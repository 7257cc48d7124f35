"""Routes round the faulty ops of this environment's torch. mends.json, beside this, lists them.

`doit mend` copies this package into an environment, with a .pth file that calls `start`.
TORCH_MENDS=0 turns it off, and `doit mend undo=1` removes it. It needs Python 3.8 and torch 2.2.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Every start of Python runs this file, and typing is slow to import.
if TYPE_CHECKING:
    from typing import Any, Callable

SWITCH = "TORCH_MENDS"
LIST = "mends.json"
notices: list[str] = []
_started = False


def start() -> None:
    """Arrange for the mends to be applied when torch is imported."""
    global _started
    off = os.environ.get(SWITCH, "").strip().lower() in ("0", "off", "no", "false")
    if not off and not _started:  # A venv can read its .pth files twice.
        _started = True
        after_import("torch", _apply)


def after_import(module: str, action: Callable[[], None]) -> None:
    """Call `action` once the module has been imported, or now if it has been."""
    if module in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _Hook(module, action))


def _apply() -> None:
    try:
        from .installed import apply

        apply()
    except Exception as error:  # A torch that is too old or too new must still import.
        notify(f"the mends do not load with this torch ({error!r})")


def notify(what: str) -> None:
    notices.append(f"{what}. Run `doit mend using={sys.prefix}` again.")
    print(f"relight: {notices[-1]}", file=sys.stderr)


class _Hook:
    """A finder that lets the others find the module, and acts once it has run."""

    def __init__(self, module: str, action: Callable[[], None]) -> None:
        self._module, self._action, self._finding = module, action, False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self._module or self._finding:
            return None
        from importlib.util import find_spec

        self._finding = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._finding = False
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_act(module: Any) -> None:
                run(module)
                if self in sys.meta_path:
                    sys.meta_path.remove(self)
                    self._action()

            spec.loader.exec_module = run_and_act
        return spec
