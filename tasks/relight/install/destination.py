"""The venv or conda env to install into, and its pip."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.tags import Tag, parse_tag

from relight.inputs.pip import Pip
from relight.system.errors import RelightError, UsageError
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.verify.installed import inspect_install
from relight.verify.interpreter import existing_interpreter
from relight.workspace.environment import fetch_environment

_CONDA_PACKAGE = re.compile(r"(pytorch|torchvision|torchaudio|torchtext)-\d.*")


@dataclass(frozen=True)
class Destination:
    python: Path
    version: str
    """Such as 3.10."""
    prefix: Path
    pip: Pip

    def tags(self) -> list[Tag]:
        """What its own pip accepts, best first."""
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


def open_destination(python: Path, settings: Settings, job: Job) -> Destination:
    found = inspect_install(existing_interpreter(python), job, ["pip"])
    prefix = Path(found.prefix)
    if not found.in_venv and not (prefix / "conda-meta").is_dir():
        raise UsageError(
            f"{python} is not in a venv or a conda env, and other programs may depend on it.",
            fix=f"Make one with `{python} -m venv DIR`, and give into=DIR.",
        )
    matches = (_CONDA_PACKAGE.fullmatch(path.name) for path in prefix.glob("conda-meta/*.json"))
    if owned := sorted(match[1] for match in matches if match):
        raise UsageError(
            f"conda manages {', '.join(owned)} in {prefix}, and pip would corrupt its files.",
            fix=f"Run `conda remove --prefix {prefix} {' '.join(owned)}` first.",
        )
    # uv makes environments without pip; relight's own can serve them.
    env = fetch_environment(settings)
    pip = Pip(python, env) if "pip" in found.versions else Pip(Path(sys.executable), env, python)
    version = ".".join(found.python.split(".")[:2])
    return Destination(python, version, prefix, pip)
