"""The records in an artifact folder's state/: what a run needs from earlier ones, besides stamps.

File names and field names are stored keys. Changing one takes a migration.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from relight.system import files

T = TypeVar("T")


@dataclass(frozen=True)
class Stored(Generic[T]):
    """One JSON file that holds the fields of one dataclass."""

    path: Path
    kind: type[T]

    def read(self) -> T | None:
        """Return None if the file is missing or damaged."""
        fields = files.read_json(self.path)
        try:
            return None if fields is None else self.kind(**fields)
        except TypeError:
            return None

    def write(self, record: T) -> None:
        files.write_json(self.path, vars(record))

    def remove(self) -> None:
        files.remove(self.path)


@dataclass(frozen=True)
class BeganWith:
    """What the folder's objects were compiled with. It lasts until they are cleaned away.

    The shipped recipes and tuning of that time are in `State.kept_config`.
    """

    gcc_symbol_names: bool = True
    """Whether clang names symbols as gcc does. Objects of both kinds would not link."""
    cuda: dict[str, str] = field(default_factory=dict)
    """The flags that name the toolkit and the architectures, and the recipes that were fetched."""
    tools: str = ""
    """A digest of the compilers and the tuning."""
    tools_label: str = ""
    """What stands for `tools` in ninja's commands. It changes only when `tools` does."""
    cpu: str = ""
    """The level of CPU that the objects are for."""
    cpu_was_named: bool = False


@dataclass(frozen=True)
class NamedGpu:
    """The last gpu=, and the variant's architectures at the time."""

    gpu: str
    architectures: list[str]


@dataclass(frozen=True)
class AskedCompilers:
    """What each compiler said of itself, cached for as long as `signature` holds."""

    signature: str
    versions: dict[str, str]
    """The answer to --version, by flag: CC, CXX or CUDACXX."""
    programs: dict[str, list[str]]
    """The files that make up each, such as cc1plus and the assembler."""


@dataclass(frozen=True)
class FilesRead:
    """The digest of each outside file that a project's objects and links were made from."""

    checked_at: int
    files: dict[str, str]
    linker: list[str]


@dataclass(frozen=True)
class InstalledToolchain:
    """Digests of the recipes that filled toolchain/, and of its listing."""

    recipes: str
    files: str


@dataclass(frozen=True)
class BuiltLibraries:
    """The native libraries that are finished, and the checksums of the prefix."""

    key: str
    done: list[str]
    files: dict[str, str]


@dataclass(frozen=True)
class FileTable:
    """A hash and dates for each file, by path."""

    files: dict[str, list[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class ConfiguredIn:
    folder: str


@dataclass(frozen=True)
class ConfigureRun:
    configure: str


@dataclass(frozen=True)
class SmokeObjects:
    """The objects that `smoke` compiled. Any other means that the compile itself has begun."""

    objects: list[str]


@dataclass(frozen=True)
class LogOffset:
    offset: int


@dataclass(frozen=True)
class CompileStarted:
    """Left behind by a compile that did not finish. A later boot time means a power cut."""

    booted: float
    running: bool


@dataclass(frozen=True)
class Edits:
    """The user's edits to a project that can reach its wheel."""

    files: dict[str, str] = field(default_factory=dict)
    """git's "mode hash" of each edited or new file; empty for a deleted one."""
    added: list[str] = field(default_factory=list)
    shadowing: list[str] = field(default_factory=list)
    """New headers that an #include may find in place of an old one of the same name."""
    lost: list[str] = field(default_factory=list)
    """Files that were deleted without git."""
    altered: list[str] = field(default_factory=list)
    """Generated files that something other than the build has changed or removed."""

    @property
    def digest(self) -> str:
        return files.digest(self.files) if self.files else ""


@dataclass(frozen=True)
class LastScan:
    """The edits that were last found, valid while the watched files keep their fingerprint."""

    watched: str
    fingerprint: int
    edits: dict[str, Any]


@dataclass(frozen=True)
class LastBuild:
    """A project's source folder as a build last saw it."""

    sources: dict[str, tuple[str, list[int]]] = field(default_factory=dict)
    """Each file's "mode hash" (empty if it is in doubt) and its signature."""
    generated: dict[str, str] = field(default_factory=dict)
    """The "mode hash" of each file that a build ever made; empty for one that it has removed."""
    unproven: list[str] = field(default_factory=list)
    """Generated files that the user could have added, during a compile or after a kill."""


@dataclass(frozen=True)
class NinjaLogDate:
    ninja_log: int


@dataclass(frozen=True)
class BuiltAgainst:
    """The flags, compiler, torch and folder that a companion's objects were made with."""

    inputs: dict[str, str]


@dataclass(frozen=True)
class StagedTorch:
    sha256: str


@dataclass(frozen=True)
class ReproducedSample:
    """Whether each sampled object of one run of compile came out the same without the cache."""

    compile: str
    objects: dict[str, bool]


@dataclass(frozen=True)
class LastWheel:
    wheel: str


@dataclass(frozen=True)
class State:
    """Names every file in state/."""

    folder: Path

    def _stored(self, name: str, kind: type[T]) -> Stored[T]:
        return Stored(self.folder / f"{name}.json", kind)

    @property
    def began_with(self) -> Stored[BeganWith]:
        return self._stored("began-with", BeganWith)

    @property
    def kept_config(self) -> Path:
        """Copies of the shipped recipes and tuning, as they were when the compile began."""
        return self.folder / "config"

    @property
    def gpu(self) -> Stored[NamedGpu]:
        return self._stored("gpu", NamedGpu)

    @property
    def compilers(self) -> Stored[AskedCompilers]:
        return self._stored("compilers", AskedCompilers)

    @property
    def outside_hashes(self) -> Stored[FileTable]:
        return self._stored("outside-hashes", FileTable)

    @property
    def toolchain(self) -> Stored[InstalledToolchain]:
        return self._stored("toolchain", InstalledToolchain)

    @property
    def libraries(self) -> Stored[BuiltLibraries]:
        return self._stored("libraries", BuiltLibraries)

    @property
    def environment_dates(self) -> Stored[FileTable]:
        """Exists while prepare-env rewrites headers and libraries."""
        return self._stored("env-mtimes", FileTable)

    @property
    def configured_in(self) -> Stored[ConfiguredIn]:
        return self._stored("configured-in", ConfiguredIn)

    @property
    def dead_outputs_removed(self) -> Stored[ConfigureRun]:
        return self._stored("dead-outputs-removed", ConfigureRun)

    @property
    def smoke_objects(self) -> Stored[SmokeObjects]:
        return self._stored("smoke-objects", SmokeObjects)

    @property
    def object_log_start(self) -> Stored[LogOffset]:
        """Where the unfinished compile's rows begin in the launcher's log."""
        return self._stored("ledger-mark", LogOffset)

    @property
    def staged(self) -> Stored[StagedTorch]:
        return self._stored("staged", StagedTorch)

    @property
    def reproduced_sample(self) -> Stored[ReproducedSample]:
        return self._stored("sample", ReproducedSample)

    def compiling(self, project: str) -> Stored[CompileStarted]:
        return self._stored(f"{project}-compiling", CompileStarted)

    def hashes(self, project: str) -> Stored[FileTable]:
        return self._stored(f"{project}-hashes", FileTable)

    def files_read(self, project: str) -> Stored[FilesRead]:
        return self._stored(f"{project}-read", FilesRead)

    def last_scan(self, project: str) -> Stored[LastScan]:
        """Removed whenever relight changes the source."""
        return self._stored(f"{project}-edits", LastScan)

    def last_build(self, project: str) -> Stored[LastBuild]:
        return self._stored(f"{project}-last-build", LastBuild)

    def last_build_finished(self, project: str) -> Stored[NinjaLogDate]:
        """Stored separately from `last_build`, which is large, because every run reads it."""
        return self._stored(f"{project}-settled", NinjaLogDate)

    def built_against(self, project: str) -> Stored[BuiltAgainst]:
        return self._stored(f"{project}-built-against", BuiltAgainst)

    def last_wheel(self, project: str) -> Stored[LastWheel]:
        return self._stored(f"{project}-wheel", LastWheel)

    def kept_licence(self, project: str) -> Path:
        """A copy of LICENSE, which exists while setup.py may be changing the original."""
        return self.folder / f"{project}-LICENSE"

    def packed_projects(self) -> list[str]:
        """Every project that has had a wheel here, even if the variant no longer lists it."""
        ending = self.last_wheel("").path.name
        return sorted(path.name.removesuffix(ending) for path in self.folder.glob(f"*{ending}"))
