"""What a loader reads from a library or program, in terms that fit both ELF and Mach-O."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from relight.variant.policy import System

_ORIGIN = re.compile(r"(\$ORIGIN|\$\{ORIGIN\}|@loader_path)(?=/|$)")
_RPATH = "@rpath/"


@dataclass(frozen=True)
class Binary:
    """One architecture of one file."""

    system: System
    architecture: str
    own_name: str = ""
    """The soname or install name."""
    needs: tuple[str, ...] = ()
    rpaths: tuple[str, ...] = ()
    min_os: tuple[int, ...] = ()
    """The oldest macOS or glibc that can load it."""
    symbol_versions: tuple[str, ...] = ()
    """Those that an ELF file asks of its libraries, such as GLIBCXX_3.4.21."""
    needs_executable_stack: bool = False
    """Of a library only: a program gets its stack from the kernel, which still grants that."""

    def places(self, reference: str, folder: str) -> Iterator[str]:
        """Where the loader looks for one of `needs` when this binary is in `folder`."""
        name = reference.removeprefix(_RPATH)
        if self.uses_rpaths(reference):
            spellings = [posixpath.join(rpath, name) for rpath in self.rpaths]
        else:
            spellings = [reference]
        for spelling in spellings:
            if is_relative(spelling):
                yield posixpath.normpath(posixpath.join(folder, _ORIGIN.sub(".", spelling, 1)))
            elif spelling.startswith("/"):
                yield posixpath.normpath(spelling)

    def uses_rpaths(self, reference: str) -> bool:
        return "/" not in reference if self.system == "linux" else reference.startswith(_RPATH)

    def reference_to(self, file_name: str) -> str:
        """How to name a library so that the rpaths find it."""
        return file_name if self.system == "linux" else _RPATH + file_name

    def rpath_to(self, target: str, folder: str) -> str:
        """The rpath that leads from `folder` to `target`, both relative to site-packages."""
        origin = "$ORIGIN" if self.system == "linux" else "@loader_path"
        step = posixpath.relpath(f"/{target}", f"/{folder}")
        return origin if step == "." else f"{origin}/{step}"


class DamagedBinary(ValueError):
    """A file that begins like a binary and cannot be read as one."""


def is_relative(rpath: str) -> bool:
    """Whether it starts from the binary's own folder, and so moves with the wheel."""
    return bool(_ORIGIN.match(rpath))


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
