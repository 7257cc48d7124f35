"""What a variant file may say. docs/variant-files.md describes each key."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from relight.variant.settings import SWITCH_WORDS

COMPANIONS = ("torchvision", "torchaudio", "torchtext")
"""Upstream's own: they are built first, and a file may give them outside `companions`."""
PROJECTS = ("torch", *COMPANIONS)


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"Give {expected}")
        return text

    return AfterValidator(check)


def _one_spelling(value: str) -> str:
    """Switches become 1 or 0, which is all that the companions' setup.py accepts."""
    switch = SWITCH_WORDS.get(value.lower())
    return value if switch is None else str(int(switch))


Name = Annotated[str, matching(r"[A-Za-z0-9][A-Za-z0-9._+-]*", "letters, digits, '.', '_' or '-'")]
Version = Annotated[str, matching(r"\d+(\.\d+)*((a|b|rc)\d+)?", "a version such as 2.6.0")]
Architecture = Annotated[
    str,
    matching(r"\d+(\.\d+)*[af]?( ?\+ ?(?i:ptx))?", "a compute capability such as 6.1 or 6.1+PTX"),
    AfterValidator(lambda text: re.sub(r" ?\+.*", "+PTX", text)),
]
PythonVersion = Annotated[str, matching(r"3\.\d{1,2}", "a Python version such as 3.10")]
Commit = Annotated[
    str, matching("[0-9a-fA-F]{40}", "all 40 digits of the commit"), AfterValidator(str.lower)
]
Checksum = Annotated[
    str, matching("[0-9a-fA-F]{64}", "the 64 digits of a SHA-256"), AfterValidator(str.lower)
]
Package = Annotated[
    str, matching(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,98}[A-Za-z0-9])?", "the name of a Python package")
]
Url = Annotated[
    str, matching(r"(?![\w+.-]+::)[^-\s][^\n\0]*", "a URL or a path that does not begin with '-'")
]
Ref = Annotated[str, matching(r"(?!.*\.\.)\w[\w./+@-]*", "the name of a tag or branch")]
Requirement = Annotated[
    str, matching(r"[A-Za-z0-9][^\n\0]*", "a requirement in quotes, such as 'cmake>=3.20,<4'")
]
FlagName = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of a variable")]
FlagValue = Annotated[str, matching(r"[^\n\0]*", "one line of text"), AfterValidator(_one_spelling)]
Flags = dict[FlagName, FlagValue]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Host(Model):
    os: Literal["linux", "macos"] | None = None
    arch: Literal["x86_64", "arm64"] | None = None
    min_os: Version | None = None
    max_os: Version | None = None
    runner: str | None = None
    """The CI runner that can build this variant."""


class TargetKeys(Model):
    """Where the wheel runs. target.py fills in what is left out."""

    os: Literal["linux", "macos"] | None = None
    arch: Literal["x86_64", "arm64"] | None = None
    min_os: Version | None = None


class Resources(Model):
    disk_gb: float = Field(default=20, gt=0)
    memory_gb: float = Field(default=4, gt=0)
    """What the heaviest file needs, alone."""
    job_memory_gb: float = Field(default=1.5, gt=0)
    """What one job usually needs."""


class Cuda(Model):
    versions: tuple[Version, ...] = ()
    cudnn: Version | None = None
    architectures: tuple[Architecture, ...] = ()
    """Empty means those of the cards present."""
    fallback_architectures: tuple[Architecture, ...] = ()
    """Built when `architectures` is empty and no card answers."""


class Project(Model):
    """It comes from one of `url`, `sdist` and `wheel`."""

    url: Url = ""
    ref: Ref | None = None
    commit: Commit | None = None
    sdist: str | None = None
    """An absolute path, a URL, or a pin such as torch-scatter==2.1.2."""
    wheel: str | None = None
    """An absolute path or a pin: a finished torch, which is not compiled."""
    sha256: Checksum | None = None
    """Of the sdist or the wheel."""
    version: Version | None = None
    patches: tuple[Path, ...] = ()
    flags: Flags = {}
    vouch: tuple[FlagName, ...] = ()
    """Flags that are read where the audit cannot see it."""
    expect: tuple[Name, ...] = ()
    """Features that a companion must have once it is built, such as jpeg."""
    submodules: dict[str, Url] = {}
    """Another URL for the submodule at a path, or `skip`."""
    requires: tuple[Requirement, ...] = ()
    runtime_requires: tuple[Requirement, ...] = ()
    probes: tuple[Path, ...] = ()


class Variant(Model):
    name: Name
    path: Path
    ancestors: tuple[Path, ...] = ()
    """The files that it extends, nearest first."""
    warnings: tuple[str, ...] = ()
    """What its files say that may not be meant."""
    kept_config: Path | None = None
    """The artifact folder's copy of the shipped recipes and tuning, once its compile has begun."""
    description: str = ""
    notice: str = ""
    experimental: bool = False
    revision: int = Field(default=0, ge=0)
    host: Host = Field(default_factory=Host)
    target: TargetKeys = Field(default_factory=TargetKeys)
    toolchain: tuple[Name, ...] = ()
    """Recipes of compilers, sysroots and toolkits to fetch."""
    resources: Resources = Field(default_factory=Resources)
    python: PythonVersion | None = None
    """None means the version that runs relight."""
    pythons: tuple[PythonVersion, ...] = ()
    device: Literal["cpu", "mps", "cuda"] = "cpu"
    cuda: Cuda | None = None
    blas: Name | None = None
    openmp: Literal["llvm", "gnu", "intel", "none"] | None = None
    system_packages: tuple[Name, ...] = ()
    libraries: tuple[Name, ...] = ()
    requires: tuple[Requirement, ...] = ()
    """Once loaded, with those of each project, as are `runtime_requires` and `probes`."""
    runtime_requires: tuple[Requirement, ...] = ()
    flags: Flags = {}
    """For every project; a project's own flags win."""
    tuning: bool = True
    precompiled_headers: Path | None = None
    sources: Path | None = None
    """The recipe behind `assembled:` URLs."""
    suite: Path | None = None
    """A script that `verify` runs in place of the built-in probes."""
    probes: tuple[Path, ...] = ()
    torch: Project
    companions: dict[Package, Project] = {}

    @property
    def projects(self) -> dict[str, Project]:
        """torch, then each companion, in the order in which they are built."""
        first = {name: self.companions[name] for name in COMPANIONS if name in self.companions}
        return {"torch": self.torch, **first, **self.companions}

    def flags_of(self, project: str) -> dict[str, str]:
        return {**self.flags, **self.projects[project].flags}

    @property
    def local_version(self) -> str:
        """What follows the `+` in the wheels' versions, as PEP 440 normalises it."""
        words = re.findall("[a-z0-9]+", self.name.lower())
        words += [str(self.revision)] if self.revision else []
        return ".".join(str(int(word)) if word.isdigit() else word for word in words)
