"""Finding, on the build machine, the libraries that a wheel's binaries were linked with."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from relight.system import process
from relight.variant.policy import Platform, policy
from relight.wheels.binary.platform_tag import PlatformTag
from relight.workspace.layout import Layout


@dataclass
class LibrarySearch:
    """Looks for libraries where the build's linker and loader would."""

    layout: Layout
    environment: Mapping[str, str]
    """The one that the project was built in."""
    target: PlatformTag

    def find(
        self, reference: str, *, first: Iterable[str] = (), last: Iterable[str] = ()
    ) -> Path | None:
        """Find a library that fits the target, trying the files in `first` and `last` too."""
        for path in self._candidates(reference, first, last):
            if path.is_file() and self.target.read(path):
                return path
        return None

    def vendor_rpath(self, reference: str, rpaths: Iterable[str]) -> str | None:
        """Find the folder of a GPU vendor's library, for use as an rpath."""
        name = posixpath.basename(reference)
        for folder in (*self.vendor_folders, *(Path(each) for each in rpaths if each[:1] == "/")):
            # The toolkit's stubs exist only to be linked with.
            if (folder / name).exists() and folder.name != "stubs":
                return str(folder)
        return None

    @cached_property
    def vendor_roots(self) -> list[Path]:
        return [root for flag in policy().vendor_flags for root in self._paths(flag)]

    @cached_property
    def vendor_folders(self) -> list[Path]:
        named = [root / below for root in self.vendor_roots for below in ("lib64", "lib", "")]
        folders = (*named, *self._platform.vendor_folders)
        return [folder for folder in folders if not folder.is_relative_to(self.layout.root)]

    @property
    def compiler(self) -> list[str]:
        return shlex.split(self.environment.get("CXX") or "c++")

    def _candidates(
        self, reference: str, first: Iterable[str], last: Iterable[str]
    ) -> Iterator[Path]:
        name = posixpath.basename(reference)
        if reference.startswith("/"):
            yield Path(reference)
        yield from map(Path, first)
        yield from (folder / name for folder in self._build_folders())
        yield from (folder / name for folder in self._compiler_folders)
        yield from (path for path in self._loader_cache if path.name == name)
        yield from (folder / name for folder in self._platform.folders)
        yield from map(Path, last)

    @property
    def _platform(self) -> Platform:
        return policy().platform(self.target.system or "linux")

    def _paths(self, variable: str) -> list[Path]:
        words = re.split("[:;]", self.environment.get(variable, ""))
        return [Path(word) for word in words if word.startswith("/")]

    def _build_folders(self) -> Iterator[Path]:
        yield from (self.layout.prefix / "lib", self.layout.prefix / "lib64")
        yield from (self.layout.env / "lib", self.layout.toolchain / "lib")
        for variable in ("TORCHVISION_LIBRARY", "LIBRARY_PATH", "CMAKE_LIBRARY_PATH"):
            yield from self._paths(variable)
        yield from map(
            Path, re.findall(r"(?:^|\s)-L\s*(/\S+)", self.environment.get("LDFLAGS", ""))
        )
        yield from (prefix / "lib" for prefix in self._paths("CMAKE_PREFIX_PATH"))

    @cached_property
    def _compiler_folders(self) -> list[Path]:
        answer = process.capture([*self.compiler, "-print-search-dirs"], env=self.environment)
        lists = re.findall(r"^libraries: =?(.*)", answer.stdout, re.MULTILINE)
        folders = [Path(word) for text in lists for word in text.split(":") if word]
        # clang lists <prefix>/lib/clang/<version>, and keeps its OpenMP runtime in <prefix>/lib.
        return folders + [each.parents[1] for each in folders if each.parent.name == "clang"]

    @cached_property
    def _loader_cache(self) -> list[Path]:
        listing = process.capture(["/sbin/ldconfig", "-p"]).stdout
        return [Path(path) for path in re.findall(r" => (/.*)", listing)]
