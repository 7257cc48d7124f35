"""config/cuda.yaml, and what a folder remembers of its toolkit."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Literal

from relight.hardware.gpu import ARCHITECTURES
from relight.system import versions
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Cuda, Model, Name, Version
from relight.variant.settings import names_a_file
from relight.workspace.build import Build

KEPT_FLAGS = (ARCHITECTURES, "CUDA_HOME", "CUDAHOSTCXX", "CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY")


class HostCompiler(Model):
    for_manylinux: Name
    recipe: Name
    program: str
    since: Version


class Extra(Model):
    library: str
    folder: Name
    since: Version = "0"
    for_companions: bool = False


class Catalogue(Model):
    format: Literal["1"]
    toolkits: dict[Version, dict[str, str]]
    cudnns: dict[Version, Version]
    nccls: dict[Version, str]
    host_compiler: HostCompiler
    on_pypi: dict[str, Version]
    first_with_wheels: Version
    extras: dict[Name, Extra]


@cache
def catalogue() -> Catalogue:
    return load(CONFIG / "cuda.yaml", Catalogue)


def wanted(build: Build) -> Cuda:
    """Return the variant's `cuda` settings, or the defaults."""
    return build.variant.cuda or Cuda()


def began_with(build: Build) -> Mapping[str, str]:
    """The flags that the folder's objects were compiled with; none for a new folder."""
    return build.began_with.cuda


def toolkit_in_use(build: Build) -> dict[str, str]:
    """Return the flags and recipes to record as the folder's toolkit."""
    flags = build.flags("torch")
    kept = {name: flags[name] for name in KEPT_FLAGS if name in flags}
    return {**kept, "recipes": " ".join(build.facts.host.recipes)} if kept else {}


def still_to_run(build: Build) -> list[str]:
    """Say how to verify on the card, if this machine cannot run the wheels' kernels."""
    if build.variant.device != "cuda" or build.device == "cuda":
        return []
    card = build.gpu.named or f"card ({build.flags('torch').get(ARCHITECTURES)})"
    variant = build.variant.path.name if names_a_file(build.settings.variant or "") else None
    return [
        f"No CUDA kernel of these wheels is run here. Copy {build.layout.wheels} to the machine "
        f"with the {card}, where this installs and verifies them: `doit install "
        f"variant={variant or build.variant.name} wheels=FOLDER into=ENV device=cuda`"
    ]


def may_be_pytorch(version: str | None) -> bool:
    """Whether a torch needs the CUDA libraries. A version under 1 is a miniature, and does not."""
    return not version or versions.at_least(version, "1")
