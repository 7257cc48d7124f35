"""Resolves debian:, conda-forge: and pypi: URLs through the user's own registry settings."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from relight.system import process
from relight.system.errors import RelightError, UsageError

if TYPE_CHECKING:
    from packaging.tags import Tag
    from packaging.utils import BuildTag
    from packaging.version import Version

DEBIAN, CONDA_FORGE, PYPI = "debian:", "conda-forge:", "pypi:"
_CONDA_SETTINGS = ("~/.config/conda/.condarc", "~/.conda/.condarc", "~/.condarc", "~/.mambarc")
_SUFFIX = re.compile(r"(\.orig|\.src)?\.(conda|whl|deb|zip|tgz|tar(\.\w+)?)$")


@dataclass(frozen=True)
class Identity:
    name: str
    version: str = ""
    purl: str = ""


def identify(url: str) -> Identity:
    """Read a package's name, version and package URL from its file name."""
    folder, _, file = url.partition(":")[2].rpartition("/")
    stem = _SUFFIX.sub("", file or url.rpartition("/")[2])
    if url.startswith(CONDA_FORGE) and stem.count("-") >= 2:
        name, version, build = stem.rsplit("-", 2)
        which = f"build={build}&channel=conda-forge&subdir={folder}"
        return Identity(name, version, f"pkg:conda/{name}@{quote(version)}?{which}")
    if url.startswith(PYPI):
        version = str(_parse_wheel_name(url)[1])
        return Identity(folder, version, f"pkg:pypi/{folder}@{quote(version)}")
    if url.startswith(DEBIAN) and "_" in stem:
        name, version, arch = [*stem.split("_"), "source"][:3]
        return Identity(name, version, f"pkg:deb/debian/{name}@{quote(version)}?arch={arch}")
    return Identity(stem)


def is_conda_package(url: str) -> bool:
    return url.startswith(CONDA_FORGE) or url.endswith(".conda")


def address_of(url: str) -> str:
    """Return the address to download from. A `pypi:` URL is left for pip to resolve."""
    if url.startswith(DEBIAN):
        return _on_debian_mirror(*url.removeprefix(DEBIAN).split("/", 1))
    if url.startswith(CONDA_FORGE):
        return f"{_conda_forge().rstrip('/')}/{quote(url.removeprefix(CONDA_FORGE))}"
    return url


def pip_request(url: str) -> list[str]:
    """Return the arguments that make `pip download` take this wheel, for any platform."""
    name, version, _, tags = _parse_wheel_name(url)
    words = {f"--platform={tag.platform}" for tag in tags}
    for tag in (tag for tag in tags if tag.interpreter.startswith("cp")):
        words |= {f"--python-version={tag.interpreter.removeprefix('cp')}", f"--abi={tag.abi}"}
    return [*sorted(words), "--no-deps", "--only-binary=:all:", f"{name}=={version}"]


def _parse_wheel_name(url: str) -> tuple[str, Version, BuildTag, frozenset[Tag]]:
    from packaging.utils import InvalidWheelFilename, parse_wheel_filename

    try:
        return parse_wheel_filename(url.rpartition("/")[2])
    except InvalidWheelFilename as error:
        raise UsageError(
            f"{url} does not name a wheel.", cause=str(error), fix="Write it as pypi:PROJECT/WHEEL."
        ) from None


def _on_debian_mirror(package: str, name: str) -> str:
    listing = process.capture(
        ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(COMPONENT)"]
    )
    rows = [line.split() for line in listing.stdout.splitlines()]
    mirrors = [row[0].rstrip("/") for row in rows if row[1:] == ["main"]]
    mirror = next((each for each in mirrors if each.endswith(("/debian", "/debian.list"))), None)
    if mirror is None:
        raise RelightError(
            f"{name} comes from a Debian mirror, and apt knows none on this machine.",
            fix="Use a Debian machine, or put the file in a folder and give mirror=FOLDER.",
        )
    initial = package[:4] if package.startswith("lib") else package[0]
    return "/".join([mirror, "pool", "main", initial, package, quote(name)])


def _conda_forge() -> str:
    import yaml
    from rattler import Channel, ChannelConfig

    alias = None
    for name in filter(None, (*_CONDA_SETTINGS, os.environ.get("CONDARC"))):
        if (path := Path(name).expanduser()).is_file():
            try:
                settings = yaml.safe_load(path.read_bytes()) or {}
                custom = (settings.get("custom_channels") or {}).get("conda-forge")
            except (yaml.YAMLError, AttributeError) as error:
                raise UsageError(
                    f"conda's settings in {path} cannot be read.",
                    cause=str(error),
                    fix="Fix the YAML syntax.",
                ) from None
            alias = custom or settings.get("channel_alias") or alias
    alias = os.environ.get("CONDA_CHANNEL_ALIAS") or alias
    config = ChannelConfig(f"{str(alias).rstrip('/')}/") if alias else ChannelConfig()
    return Channel("conda-forge", config).base_url
