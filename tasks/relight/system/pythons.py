"""Finding the Python that a wheel is for."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from relight.system import machine, process
from relight.system.errors import RelightError

_DESCRIBE = """
import importlib.util, os, platform, sys, sysconfig
print("%d.%d" % sys.version_info[:2], platform.python_implementation(), platform.machine())
print(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))
print(os.path.exists(os.path.join(sysconfig.get_paths()["include"], "Python.h"))
      and importlib.util.find_spec("ensurepip") is not None)
"""


def find_python(version: str) -> Path:
    """Find a CPython of this version and this machine's architecture, with headers and venv."""
    incomplete = None
    for candidate in dict.fromkeys(_candidates(version)):
        if not os.access(candidate, os.X_OK):
            continue
        answer = process.capture([candidate, "-I", "-c", _DESCRIBE], timeout=20).stdout.splitlines()
        if len(answer) == 3 and answer[0] == f"{version} CPython {os.uname().machine}":
            if answer[2] == "True":
                return Path(answer[1])
            incomplete = incomplete or candidate
    packages = f"apt-get install python{version}-dev python{version}-venv"
    if incomplete:
        raise RelightError(
            f"{incomplete} lacks its C headers or the venv module.", fix=f"Run `{packages}`."
        )
    system_way = "from python.org" if machine.system() == "macos" else f"with `{packages}`"
    raise RelightError(
        f"Python {version} is not on PATH, nor in pyenv's, conda's, uv's or python.org's folders.",
        fix=f"Install it {system_way}, `pyenv install {version}` or `uv python install {version}`; "
        "or build for another with python=3.N.",
    )


def _candidates(version: str) -> Iterator[Path]:
    name = f"python{version}"
    environ, home = os.environ, Path.home()
    path = [Path(folder) for folder in environ.get("PATH", "").split(os.pathsep) if folder]
    yield from (folder / name for folder in [*path, Path(sys.base_prefix, "bin")])

    data = Path(environ.get("XDG_DATA_HOME") or home / ".local/share")
    condas = [
        *(Path(environ[key]) for key in ("CONDA_PREFIX", "MAMBA_ROOT_PREFIX") if key in environ),
        *(Path(environ[key]).parent.parent for key in ("CONDA_EXE",) if key in environ),
        *(
            parent / conda
            for parent in (home, home / "opt", Path("/opt"))
            for conda in ("miniconda3", "anaconda3", "miniforge3", "micromamba", "conda", ".conda")
        ),
    ]
    roots = [
        Path("/Library/Frameworks/Python.framework/Versions"),
        Path(environ.get("PYENV_ROOT") or home / ".pyenv") / "versions",
        Path(environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python"),
        *(conda / "envs" for conda in condas),
    ]
    for root in roots:
        # Unlike pathlib's, this glob passes over a folder that it may not read.
        found = glob.glob(f"{glob.escape(str(root))}/*/bin/{name}")
        yield from sorted(map(Path, found), key=_naturally, reverse=True)
    yield from (conda / "bin" / name for conda in condas)
    yield from (folder / "python3" for folder in path)


def _naturally(path: Path) -> tuple[int, str]:
    """A sort key that puts 3.10.13 after 3.10.9."""
    return len(str(path)), str(path)
