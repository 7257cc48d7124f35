"""The CUDA toolkits and the cuDNN that are installed."""

from __future__ import annotations

import os
import platform
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from relight.system import process, versions

_USUAL_HOMES = ("usr/local/cuda", "usr/local/cuda-*", "opt/cuda", "Developer/NVIDIA/CUDA-*")
_LIBRARY_FOLDERS = ("lib64", "lib", "lib/*-linux-gnu", "targets/*/lib")
_HEADER_FOLDERS = ("include", "include/*-linux-gnu")


@dataclass(frozen=True)
class Toolkit:
    """An installed CUDA toolkit."""

    home: Path
    version: str

    @property
    def nvcc(self) -> Path:
        """Return the real nvcc. conda's link to it in targets/ cannot find nvcc.profile."""
        return self.prefixes[-1] / "bin/nvcc"

    @property
    def prefixes(self) -> list[Path]:
        """List the folders to search. conda keeps nvcc and cuDNN two folders above its toolkit."""
        is_condas = self.home.parent.name == "targets"
        return [self.home, self.home.parents[1]] if is_condas else [self.home]


@dataclass(frozen=True)
class Cudnn:
    version: str
    headers: Path
    libraries: Path


def toolkit_at(home: Path, env: Mapping[str, str]) -> Toolkit | None:
    """Return the toolkit in a folder, if there is one.

    In a conda environment only targets/ is used, as the rest has its own Python and libstdc++.
    """
    below = home / "targets" / f"{platform.machine().replace('aarch64', 'sbsa')}-linux"
    if (home / "conda-meta").is_dir() and (below / "bin/nvcc").exists():
        home = below
    if not (home / "include/cuda.h").is_file():
        return None
    said = process.capture([home / "bin/nvcc", "--version"], env=env, timeout=20).stdout
    version = versions.first_in(said.partition("release")[2])
    return Toolkit(home, version) if version else None


def installed_toolkits(env: Mapping[str, str], root: Path) -> list[Toolkit]:
    """List the toolkits, the one on PATH first. Links are resolved, so each has one path."""
    homes = [home for pattern in _USUAL_HOMES for home in sorted(root.glob(pattern), reverse=True)]
    if nvcc := shutil.which("nvcc", path=env["PATH"]):
        homes.insert(0, Path(nvcc).resolve().parents[1])
    found = (toolkit_at(home, env) for home in dict.fromkeys(home.resolve() for home in homes))
    return [toolkit for toolkit in found if toolkit]


def find_library(name: str, prefixes: Iterable[Path]) -> Path | None:
    """Find the file that a linker would use, which excludes dangling links and libname.so.8."""
    files = (
        folder / f"lib{name}{suffix}"
        for folder in _folders(prefixes, _LIBRARY_FOLDERS)
        for suffix in (".so", ".dylib")
    )
    return next(filter(os.path.isfile, files), None)


def find_cudnn(prefixes: list[Path]) -> Cudnn | None:
    library = find_library("cudnn", prefixes)
    for folder in _folders(prefixes, _HEADER_FOLDERS):
        # cuDNN 8 moved the version into a header of its own.
        headers = filter(os.path.isfile, (folder / "cudnn_version.h", folder / "cudnn.h"))
        text = "".join(header.read_text(errors="replace") for header in headers)
        parts = re.findall(r"#define CUDNN_(?:MAJOR|MINOR|PATCHLEVEL)\s+(\d+)", text)
        if parts and library:
            return Cudnn(".".join(parts[:3]), folder, library.parent)
    return None


def _folders(prefixes: Iterable[Path], patterns: Iterable[str]) -> Iterator[Path]:
    for prefix in prefixes:
        yield from (folder for pattern in patterns for folder in sorted(prefix.glob(pattern)))
        yield prefix
