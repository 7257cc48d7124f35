"""Choosing wheels for another machine.

uv does it, because `pip download --platform` judges environment markers by the machine it runs on.
"""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import parse_wheel_filename

from relight.inputs.locks.pip_settings import read_pip_settings, uv_environment, uv_options
from relight.system import files, process
from relight.system.errors import RelightError, UsageError
from relight.system.job import Job
from relight.system.paths import user_cache
from relight.system.text import redact
from relight.variant.document import read_toml

_NO_SOLUTION = 1


@dataclass(frozen=True)
class Environment:
    """A platform and Python to resolve for."""

    platform: str
    oldest: str
    """The version of macOS or glibc that every wheel must install on."""
    python: str

    def __str__(self) -> str:
        system = "macOS" if self.platform.startswith("macos") else "glibc"
        return f"Python {self.python} on {self.platform} ({system} {self.oldest})"

    @property
    def triple(self) -> str:
        system, arch = self.platform.replace("arm64", "aarch64").split("-")
        if system == "macos":
            return f"{arch}-apple-darwin"
        return f"{arch}-manylinux_{self.oldest.replace('.', '_')}"


class Resolver:
    """Runs uv with the user's pip settings."""

    def __init__(self, job: Job, folder: Path, environ: Mapping[str, str], offline: bool) -> None:
        pip = read_pip_settings(environ)
        self._job = job
        self._folder = folder
        self._environment = uv_environment(pip, environ)
        self._options = [*uv_options(pip), *(["--offline"] if offline else [])]

    @cached_property
    def _uv(self) -> str:
        """Find uv. Only `doit lock` needs it, so it is an optional dependency."""
        try:
            from uv import find_uv_bin

            program = find_uv_bin()
        except (ImportError, FileNotFoundError):
            raise RelightError(
                "`doit lock` needs uv, which is not installed beside relight.",
                fix=f"Run `{shlex.quote(sys.executable)} -m pip install uv`.",
            ) from None
        answer = process.capture([program, "--version"])
        if not answer.ok:
            raise RelightError(
                "uv, which `doit lock` needs, does not run on this machine.",
                cause=answer.output,
                fix="Lock on any newer machine, and copy the lock here.",
            )
        return program

    def resolve(
        self, requirements: Sequence[str], target: Environment, keep: Iterable[str]
    ) -> dict[str, str]:
        """Return the chosen wheels' SHA-256 by name, preferring the versions in `keep`."""
        if not requirements:
            return {}
        asked, answer = self._folder / "requirements.in", self._folder / "pylock.toml"
        asked.write_text("\n".join(map(_checked, requirements)), encoding="utf-8")
        answer.write_text(_preferences(keep), encoding="utf-8")
        said: list[str] = []
        code = self._job.run(
            [
                *(self._uv, "pip", "compile", asked, "--output-file", answer, "--quiet"),
                *("--python-platform", target.triple, "--python-version", target.python),
                *("--python", sys.executable, "--no-python-downloads", "--only-binary", ":all:"),
                *("--no-config", "--color", "never", "--cache-dir", user_cache() / "uv"),
                *self._options,
            ],
            env={**self._environment, "MACOSX_DEPLOYMENT_TARGET": _with_minor(target.oldest)},
            on_line=said.append,
            check=False,
        )
        if code:
            raise RelightError(
                f"The requirements cannot be locked for {target}.",
                cause="\n".join(said).strip(),
                fix="Change that requirement, or narrow the variant's `host` or `pythons`."
                if code == _NO_SOLUTION
                else "Check the network and your pip settings (`pip config list`).",
                log=self._job.log_path,
            )
        packages = read_toml(answer).get("packages", [])
        return dict(self._named(wheel) for package in packages for wheel in package["wheels"])

    def _named(self, wheel: dict[str, Any]) -> tuple[str, str]:
        url = urlsplit(wheel.get("url", ""))
        path = self._folder / (wheel.get("path") or unquote(url.path))
        name = wheel.get("name", path.name)
        if digest := wheel.get("hashes", {}).get("sha256"):
            return name, digest
        if url.scheme in ("", "file"):
            return name, files.sha256(path)
        raise RelightError(
            f"The package index gives no SHA-256 for {name}.",
            fix="Lock against an index that does, or against a folder of wheels (PIP_FIND_LINKS).",
        )


def _checked(text: str) -> str:
    try:
        if not Requirement(text).url:
            return text
    except InvalidRequirement:
        pass
    raise UsageError(
        f"The requirement {redact(text)!r} cannot be locked.",
        fix="Give a name and versions, such as 'cmake>=3.20,<4'. For a wheel of your own, "
        "put it in a folder and name that folder in PIP_FIND_LINKS.",
    )


def _preferences(wheels: Iterable[str]) -> str:
    """Write these versions as an earlier output of uv's, which it then keeps."""
    versions = dict(parse_wheel_filename(wheel)[:2] for wheel in wheels)
    tables = (f'{{name = "{name}", version = "{version}"}}' for name, version in versions.items())
    return f'lock-version = "1.0"\ncreated-by = "relight"\npackages = [{", ".join(tables)}]\n'


def _with_minor(version: str) -> str:
    return ".".join([*version.split("."), "0"][:2])
