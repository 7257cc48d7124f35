"""Where everything is in an artifact folder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from relight.workspace.state import State


@dataclass(frozen=True)
class Layout:
    """One variant's artifact folder."""

    root: Path

    def source(self, project: str) -> Path:
        return self.root / "src" / project

    def projects_on_disk(self) -> list[str]:
        """Those too that the variant no longer lists."""
        return sorted(path.name for path in self.root.glob("src/*") if path.is_dir())

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    def log(self, stage: str) -> Path:
        return self.logs / f"{stage}.log"

    @property
    def made_by_relight(self) -> list[Path]:
        """All but the sources, toolchain, logs and wheels, where the user may have files."""
        folders = (self.env, self.wheelhouse, self.prefix, self.tools, self.staged, self.scratch)
        records = (self.manifest, self.verify_json, self.report, self.root / "bench.json")
        return [
            *folders,
            *records,
            self.not_run,
            self.stamps,
            self.state.folder,
        ]

    @property
    def owner(self) -> Path:
        """Names the variant file that builds here. Its format is the folder's."""
        return self.root / "owner.json"

    @property
    def staged(self) -> Path:
        """torch's wheel, unpacked for the companions to build against."""
        return self.root / "staged"

    @property
    def build(self) -> Path:
        """torch's CMake build folder, whose place upstream fixes."""
        return self.source("torch") / "build"

    @property
    def env(self) -> Path:
        return self.root / "env"

    @property
    def python(self) -> Path:
        return self.env / "bin" / "python"

    @property
    def wheelhouse(self) -> Path:
        """Build and run-time requirements, so that later stages need no network."""
        return self.root / "wheelhouse"

    @property
    def prefix(self) -> Path:
        """The variant's native libraries."""
        return self.root / "prefix"

    @property
    def toolchain(self) -> Path:
        """Compilers, sysroots and toolkits that were fetched."""
        return self.root / "toolchain"

    @property
    def tools(self) -> Path:
        """The compiler launcher, its settings and the injected CMake code."""
        return self.root / "tools"

    @cached_property
    def stamps(self) -> Path:
        return self.root / "stamps"

    @property
    def state(self) -> State:
        return State(self.root / "state")

    @property
    def scratch(self) -> Path:
        """Emptied before and after each stage."""
        return self.root / "scratch"

    @property
    def wheels(self) -> Path:
        return self.root / "wheels"

    @property
    def saved_edits(self) -> Path:
        return self.root / "saved-edits"

    @property
    def manifest(self) -> Path:
        return self.root / "manifest.json"

    @property
    def verify_json(self) -> Path:
        return self.root / "verify.json"

    @property
    def not_run(self) -> Path:
        """The wheels of a finished cross build, which is left to its target to verify."""
        return self.root / "not-run.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"
