"""The venv or conda env to install into: finding it, making it, and asking its pip."""

from __future__ import annotations

import importlib.util
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import Tag, parse_tag

from relight.inputs.pip import Pip
from relight.system import files
from relight.system.errors import RelightError, UsageError
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.verify.installed import inspect_install
from relight.verify.interpreter import existing_interpreter, find_interpreter
from relight.workspace.environment import fetch_environment

_CONDA_PACKAGE = re.compile(r"(pytorch|torchvision|torchaudio|torchtext)-\d.*")
_UNFINISHED = "relight-is-making-this-venv"


@dataclass(frozen=True)
class Destination:
    """An environment that wheels can be installed into."""

    python: Path
    version: str
    """Such as 3.10."""
    prefix: Path
    site_packages: Path
    pip: Pip

    def tags(self) -> list[Tag]:
        """List the wheel tags that its pip accepts, best first."""
        answer = self.pip.ask("debug", "--verbose")
        _, found, listing = answer.stdout.partition("Compatible tags")
        if not found:
            raise RelightError(
                f"The pip of {self.python} does not say which wheels it accepts.",
                cause=answer.output[-300:],
                fix=f"Run `{self.python} -m ensurepip --upgrade`.",
            )
        texts = re.findall(r"^ +(\w+-\w+-\w+)$", listing, re.MULTILINE)
        return [tag for text in texts for tag in parse_tag(text)]


def python_named_by(into: str) -> Path:
    """Return the Python that into= names. It need not exist, if a venv can be made there."""
    path = Path(into)
    if path.is_absolute():
        if (path / "pyproject.toml").is_file() and not (path / "bin/python").exists():
            path = path / ".venv"
        names_a_python = path.parent.name == "bin" and path.name.startswith("python")
        python = (path.parents[1] if names_a_python else path) / "bin/python"
        if needs_venv(python):
            return Path(os.path.abspath(python))
    return find_interpreter("into", str(path))


def needs_venv(python: Path) -> bool:
    """Tell whether its folder is missing, is empty, or holds a venv that relight left half made."""
    prefix = python.parents[1]
    if prefix.is_dir():
        return (prefix / _UNFINISHED).exists() or not any(prefix.iterdir())
    return not os.path.lexists(prefix)


def make_venv(base: Path, prefix: Path, settings: Settings, job: Job) -> None:
    _require_writable(next(folder for folder in (prefix, *prefix.parents) if folder.exists()))
    prefix.mkdir(parents=True, exist_ok=True)
    if (prefix / _UNFINISHED).exists():  # Otherwise ensurepip would keep half a pip.
        files.remove(*prefix.glob("lib/python*/site-packages/pip-*.dist-info"))
    (prefix / _UNFINISHED).touch()
    job.run([base, "-I", "-m", "venv", prefix], env=fetch_environment(settings))
    (prefix / _UNFINISHED).unlink()
    job.note(f"Made a venv in {prefix}, with {base}.")


def open_destination(python: Path, settings: Settings, job: Job) -> Destination:
    """Inspect an environment, and refuse one that pip must not or cannot change."""
    found = inspect_install(existing_interpreter(python), job, ["pip"])
    prefix, site_packages = Path(found.prefix), Path(found.site_packages)
    if not found.in_venv and not (prefix / "conda-meta").is_dir():
        raise UsageError(
            f"{python} is not in a venv or a conda env, and other programs may depend on it.",
            fix="Name a new folder, as in into=~/torch, and install makes a venv there.",
        )
    matches = (_CONDA_PACKAGE.fullmatch(path.name) for path in prefix.glob("conda-meta/*.json"))
    if owned := sorted(match[1] for match in matches if match):
        raise UsageError(
            f"conda manages {', '.join(owned)} in {prefix}, and pip would corrupt its files.",
            fix=f"Run `conda remove --prefix {prefix} {' '.join(owned)}` first.",
        )
    # Checked here, because pip would fall back to the user's own site-packages.
    for folder in (prefix, site_packages, prefix / "bin"):
        _require_writable(folder)
    env = fetch_environment(settings)
    pip = Pip(python, env) if "pip" in found.versions else Pip(_lender(python), env, python)
    version = ".".join(found.python.split(".")[:2])
    return Destination(python, version, prefix, site_packages, pip)


def _lender(python: Path) -> Path:
    """Return a Python whose pip can serve an environment without one, such as uv makes."""
    return Path(sys.executable) if importlib.util.find_spec("pip") else python.resolve()


def _require_writable(folder: Path) -> None:
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(
            f"{folder} is not a folder that you can write to, so nothing was installed.",
            fix="Name an environment of your own, or a new folder for one, as in into=~/torch.",
        )
