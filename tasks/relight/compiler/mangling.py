"""Makes clang name symbols as gcc and nvcc do.

From version 18, clang writes a template's non-type parameters into its name. An extension or a
kernel from another compiler then asks torch for a `const_data_ptr<float>` that it does not have.
"""

from __future__ import annotations

import mmap
from pathlib import Path

from relight.system import compilers, machine, versions
from relight.system.compilers import Compiler
from relight.workspace.build import Build

_AS_GCC = "-fclang-abi-compat=17"
_NEW_NAME = b"14const_data_ptrIfTnNSt"


def options_for(build: Build, compiler: Compiler) -> list[str]:
    if not _has_own_names(build, compiler):
        return []
    if "torch" in build.projects:
        return [_AS_GCC] * build.began_with.gcc_symbol_names
    return [] if _holds(build.layout.staged / "torch/lib/libtorch_cpu.so", _NEW_NAME) else [_AS_GCC]


def warnings(build: Build) -> list[str]:
    if not _has_own_names(build, own_compiler(build)) or build.began_with.gcc_symbol_names:
        return []
    return [
        f"This folder was begun without {_AS_GCC}, so a C++ extension that g++ or nvcc compiles "
        "may not load against its wheels. Build extensions with the same clang, or start afresh "
        "with `doit clean:compile`, which costs a whole compile."
    ]


def own_compiler(build: Build) -> Compiler:
    return compilers.identify(build.facts.host.compiler.rpartition("; ")[2])


def _has_own_names(build: Build, compiler: Compiler) -> bool:
    for_linux = (build.variant.target.os or machine.system()) == "linux"
    return for_linux and compiler.family == "clang" and versions.at_least(compiler.version, "18")


def _holds(library: Path, name: bytes) -> bool:
    if not library.is_file():
        return False
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        return content.find(name) >= 0
