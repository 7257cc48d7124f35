"""The state that preflight's checks share: the build, its environment and their findings."""

from __future__ import annotations

import os
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from relight.inputs.source.patches import read_patch
from relight.system import process
from relight.system.job import Job
from relight.variant.conditions import Conditional, Situation
from relight.variant.schema import Variant
from relight.wheels.binary.platform_tag import MANYLINUX_FLAG
from relight.workspace import environment
from relight.workspace.build import Build

_TIMEOUT_SECONDS = 60
_COMPILER_FLAGS = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS")


@dataclass
class Context:
    """What every check reads, and where it records the flags and versions that it finds."""

    build: Build
    job: Job
    scratch: Path
    root: Path
    """Where the system's own files are looked for."""
    flags: dict[str, str] = field(default_factory=dict)
    """What the host adds to the variant's flags."""
    versions: dict[str, str] = field(default_factory=dict)
    """Of all that was found, by the names that config/compatibility.yaml uses."""
    compiler: str = ""
    """The banner; empty until the compilers are known to work."""
    platform_tag: str = ""
    missing_packages: tuple[str, ...] = ()
    recipes: list[str] = field(default_factory=list)
    """Those that the checks ask of the toolchain stage."""
    after_fetch: bool = False

    @property
    def awaits_toolchain(self) -> bool:
        """Whether a toolchain is still to be fetched. The checks run again after that."""
        # Not what an earlier preflight chose, or a second would find other facts than the first.
        listed = self.build.toolchain_of(self.variant.toolchain)
        return not self.after_fetch and bool(self.recipes or listed or self.build.target.is_cross)

    @property
    def awaits_compiler(self) -> bool:
        """Whether the compilers cannot be tried until the toolchain is fetched."""
        if not self.awaits_toolchain:
            return False
        supplied = self.build.toolchain.under({})
        asked = [self.variant.flags_of("torch").get(name, "") for name in _COMPILER_FLAGS]
        return (
            self.build.target.is_cross
            or any(name in supplied for name in _COMPILER_FLAGS)
            or any("{toolchain}" in text for text in asked)
            or not all(self.which(word) for name in ("CC", "CXX") for word in self.words(name)[:1])
        )

    @property
    def is_manylinux(self) -> bool:
        """Whether the toolchain's compiler and sysroot take the place of this machine's."""
        return MANYLINUX_FLAG in self.env

    def fetch(self, recipe: str) -> None:
        """Ask the toolchain stage for a recipe."""
        if recipe not in self.recipes:
            self.recipes.append(recipe)

    @property
    def variant(self) -> Variant:
        return self.build.variant

    @property
    def env(self) -> dict[str, str]:
        """The environment that torch will be built in."""
        return environment.with_flags(self.build, "torch", self.build.flags("torch", self.flags))

    @property
    def situation(self) -> Situation:
        settings = self.build.settings
        return Situation(
            self.variant, self.versions, settings.mirror, settings.offline, self.root, self._patches
        )

    def is_bound_by(self, rule: Conditional) -> bool:
        """Tell whether a rule applies. A rule about torch spares a prebuilt one by default."""
        if self.variant.torch.wheel and "torch" in rule.when.versions and not rule.even_as_wheel:
            return False
        return rule.applies(self.situation)

    def _patches(self, file: str) -> bool:
        lines = (line for p in self.variant.torch.patches for line in read_patch(p).splitlines())
        return any(line.startswith(b"+++ ") and file.encode() in line for line in lines)

    def derive(self, name: str, value: str | Path) -> None:
        """Give the build a flag, unless the variant has set it."""
        if name not in self.variant.flags_of("torch"):
            self.flags[name] = str(value)

    def chosen(self, name: str) -> str:
        """Return a flag of the variant, or else the shell's variable of that name."""
        return self.env.get(name) or os.environ.get(name, "")

    def words(self, name: str) -> list[str]:
        """Split a flag as a shell would. One with an unclosed quote stays one word."""
        text = self.env.get(name, "")
        try:
            return shlex.split(text)
        except ValueError:
            return [text]

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env["PATH"])

    def run(self, *command: str | Path) -> process.Captured:
        """Run a command in the scratch folder with the build's environment, and log it."""
        answer = process.capture(command, cwd=self.scratch, env=self.env, timeout=_TIMEOUT_SECONDS)
        self.job.log("$ " + shlex.join(map(str, command)))
        if not answer.ok:
            self.job.log(answer.output)
        return answer

    def write(self, name: str, code: str) -> str:
        """Write a source file into the scratch folder, and return its name."""
        (self.scratch / name).write_text(code, encoding="utf-8")
        return name
