"""Start the worker without putting relight, or the packages beside it, on the wheel's path."""

import importlib
import sys
import types
from pathlib import Path

NAME = "relight_worker"


def main() -> None:
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    # An empty parent, through which the probes reach the mends.
    sys.modules[NAME] = types.ModuleType(NAME)
    sys.modules[NAME].__path__ = [str(folder.parent)]
    importlib.import_module(f"{NAME}.probes.worker").main(Path(sys.argv[1]))


if __name__ == "__main__":
    main()
