"""One variant, for one Python, in one artifact folder."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from relight.hardware.gpu import ARCHITECTURES, Gpu
from relight.variant.schema import Project, Variant
from relight.variant.settings import Settings
from relight.variant.target import Target
from relight.variant.toolchain import Toolchain
from relight.workspace.facts import Facts
from relight.workspace.layout import Layout
from relight.workspace.stamps import Stamps
from relight.workspace.state import BeganWith, Edits


@dataclass
class RunCache:
    """Answers that are slow to work out, kept for one run. One module owns each field."""

    toolchains: dict[tuple[str, ...], Toolchain] = field(default_factory=dict)
    """By the names of their recipes. Owned by `Build.toolchain`."""
    edits: dict[tuple[str, str], Edits] = field(default_factory=dict)
    """By project and run of apply-patches. Owned by inputs.source.edits."""
    looking_ahead: dict[tuple[str, int], int] = field(default_factory=dict)
    """The process that checks a scan, by project and fingerprint. Owned by inputs.source.edits."""
    rewritten: dict[str, set[str]] = field(default_factory=dict)
    """Files that a build rewrites unchanged, by project. Owned by inputs.source.timestamps."""
    preflight_messages: set[str] = field(default_factory=set)
    """What the checks have shown already. Owned by preflight.examination."""


@dataclass(frozen=True)
class Build:
    variant: Variant
    settings: Settings
    cache: RunCache = field(default_factory=RunCache, init=False, compare=False, repr=False)

    @property
    def python(self) -> str:
        """The wheel's Python version, such as 3.10."""
        return self.settings.python or self._own_python

    @property
    def _own_python(self) -> str:
        return self.variant.python or "{}.{}".format(*sys.version_info)

    @property
    def name(self) -> str:
        """The artifact folder's name."""
        suffix = "" if self.python == self._own_python else f"-py{self.python}"
        return self.variant.name + suffix

    @property
    def device(self) -> str:
        """The device to verify on."""
        if self.settings.device or self.variant.device != "cuda":
            return self.settings.device or self.variant.device
        return (
            "cpu" if self.gpu.is_elsewhere(self.flags("torch").get(ARCHITECTURES, "")) else "cuda"
        )

    @cached_property
    def gpu(self) -> Gpu:
        listed = self.variant.cuda.architectures if self.variant.cuda else ()
        # Leaving gpu= out of a later run must not cost the compile.
        last = self.layout.state.gpu.read()
        remembered = last.gpu if last and last.architectures == list(listed) else ""
        return Gpu(self.settings.gpu or remembered, listed)

    @property
    def began_with(self) -> BeganWith:
        return self.layout.state.began_with.read() or BeganWith()

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.settings.artifacts / self.name)

    @property
    def stamps(self) -> Stamps:
        return Stamps(self.layout)

    @property
    def facts(self) -> Facts:
        return Facts(self.stamps, bool(self.toolchain))

    @property
    def target(self) -> Target:
        return Target.of(self.variant)

    @property
    def toolchain(self) -> Toolchain:
        """What the target needs, what the variant lists, and what preflight chose."""
        for_target = [self.target.name] if self.target.is_cross else []
        chosen = Facts(self.stamps).host.recipes
        return self.toolchain_of((*for_target, *self.variant.toolchain, *chosen))

    def toolchain_of(self, names: tuple[str, ...]) -> Toolchain:
        """Load these recipes, once in a run."""
        if names not in self.cache.toolchains:
            self.cache.toolchains[names] = Toolchain.of(self.variant, names, self.python)
        return self.cache.toolchains[names]

    @property
    def projects(self) -> dict[str, Project]:
        """Those that are built from source."""
        return {name: each for name, each in self.variant.projects.items() if not each.wheel}

    def flags(self, project: str | None, from_host: dict[str, str] | None = None) -> dict[str, str]:
        """The host's flags, under the toolchain's, the variant's and a given project's own."""
        asked = self.variant.flags_of(project) if project else self.variant.flags
        if self.variant.target.min_os and self.target.is_mac:
            asked = {**asked, "MACOSX_DEPLOYMENT_TARGET": self.variant.target.min_os}
        derived = self.facts.host.flags if from_host is None else from_host
        return {**derived, **self.toolchain.under(asked)}

    def version(self, project: str) -> str:
        """A project's full wheel version, such as 2.6.0+amd.mps, once its source is fetched."""
        if self.variant.projects[project].wheel:
            return "".join(self.facts.wheel(project).wheel.split("-")[1:2])
        public = self.variant.projects[project].version or self.facts.source(project).version
        return f"{public}+{self.variant.local_version}"

    def timestamp(self, project: str) -> int:
        """The date of everything in a wheel: that of torch's commit, if it has one."""
        return self.facts.source("torch" if "torch" in self.projects else project).timestamp

    def wheels(self) -> dict[str, Path]:
        """The finished wheel of each project that has one."""
        recorded = {project: self.facts.wheel(project).wheel for project in self.variant.projects}
        return {project: self.layout.wheels / name for project, name in recorded.items() if name}
