"""What each finished stage found out. The fields' names are keys of the stored stamps."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from relight.workspace.stamps import Stamps

UNKNOWN_VERSION = "0"


@dataclass(frozen=True)
class HostFacts:
    flags: dict[str, str] = field(default_factory=dict)
    """What the host adds to the variant's flags."""
    compiler: str = ""
    """The banners of CC and CXX."""
    platform_tag: str = ""
    tools: str = ""
    """A digest of the content of the compilers, nvcc included."""
    recipes: list[str] = field(default_factory=list)
    """The toolchain's recipes that preflight chose, besides those that the variant lists."""
    fetched: str = ""
    """A digest of the toolchain's folder; empty when there is none."""

    @property
    def toolchain(self) -> str:
        """Differs whenever the same command could give another object."""
        return " ".join(filter(None, (self.compiler, self.tools, self.fetched)))


@dataclass(frozen=True)
class PreparedEnvironment:
    python: str = ""
    packages: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SourceFacts:
    url: str = ""
    ref: str | None = None
    commit: str = ""
    version: str = UNKNOWN_VERSION
    timestamp: int = 0
    is_tag: bool = False
    """Whether `ref` is known to be a tag. Anything else may have moved on."""

    def described(self) -> dict[str, Any]:
        """What the source is, however it was found."""
        return {name: value for name, value in vars(self).items() if name != "is_tag"}


@dataclass(frozen=True)
class PatchFacts:
    tree: str = ""
    """A digest of the patched source."""
    patches: list[dict[str, str]] = field(default_factory=list)
    """The name, sha256 and state of each."""


@dataclass(frozen=True)
class Traits:
    """What the compiler can do."""

    clang: bool = False
    maps_paths: bool = False
    instantiates: bool = False
    skips_openmp_pass: bool = False
    link_option: str = ""
    linker: str = ""


@dataclass(frozen=True)
class ConfigureFacts:
    summary: dict[str, str] = field(default_factory=dict)
    toolchain: dict[str, str | None] = field(default_factory=dict)
    traits: Traits = field(default_factory=Traits)


@dataclass(frozen=True)
class WheelFacts:
    wheel: str = ""
    sha256: str = ""


@dataclass(frozen=True)
class Facts:
    """Reads each stage's facts from its stamp. A stage that is not done gives the defaults."""

    stamps: Stamps
    has_toolchain: bool = False

    @property
    def host(self) -> HostFacts:
        """Those of the toolchain stage if there is one, since it repeats preflight's checks."""
        return HostFacts(**(self.has_toolchain and self._of("toolchain")) or self._of("preflight"))

    @property
    def environment(self) -> PreparedEnvironment:
        return PreparedEnvironment(**self._of("prepare-env"))

    def source(self, project: str) -> SourceFacts:
        return SourceFacts(**self._of("fetch-source").get(project, {}))

    def submodules(self, project: str) -> dict[str, dict[str, str]]:
        """The url and commit of each, by path."""
        return dict(self._of("sync-submodules").get(project, {}))

    def patched(self, project: str) -> PatchFacts:
        return PatchFacts(**self._of("apply-patches").get(project, {}))

    @property
    def configured(self) -> ConfigureFacts:
        fields = self._of("configure-cmake")
        return replace(ConfigureFacts(**fields), traits=Traits(**fields.get("traits", {})))

    @property
    def compiled(self) -> dict[str, Any]:
        """Statistics, which only reports read."""
        return self._of("compile")

    def wheel(self, project: str) -> WheelFacts:
        return WheelFacts(**self._of(wheel_stage(project)))

    def _of(self, stage: str) -> dict[str, Any]:
        stamp = self.stamps.read(stage)
        return stamp.facts if stamp else {}


def wheel_stage(project: str) -> str:
    return "bdist_wheel" if project == "torch" else f"build-{project}"
