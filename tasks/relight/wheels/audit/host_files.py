"""Checking that nothing of the build machine's own has gone into a manylinux wheel."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from relight.compiler.dependencies import outside_inputs
from relight.system.errors import Problem
from relight.system.text import some_of
from relight.variant.policy import policy
from relight.workspace.build import Build

_ABSOLUTE_PATH = re.compile(r"""(?:^|[\s:;,="']|-[BIL]|-isystem|-idirafter)(/[^\s:;,"']+)""")


def check_host_files(build: Build, project: str, bundled: Iterable[Path]) -> Iterator[Problem]:
    """Report the headers and libraries that came from this machine without being asked for.

    They are taken from ninja's dependency lists, the linker's trace and the bundled libraries.
    """
    read = {name for names in outside_inputs(build, project).values() for name in names}
    real = {Path(os.path.realpath(name)) for name in (*read, *map(str, bundled))}
    layout = build.layout
    # smoke's trial folder links to the toolchain of the real one, and uses its objects.
    own = (layout.root, layout.toolchain.resolve().parent, layout.source(project), layout.build)
    allowed = [folder.resolve() for folder in (*own, *_asked_for(build, project))]
    # A file that no longer exists was a temporary one of the compiler's.
    foreign = sorted(
        path for path in real if not any(map(path.is_relative_to, allowed)) and path.exists()
    )
    if foreign:
        yield Problem(
            f"It was built with files of this machine: {some_of(foreign)}.",
            "Turn off the feature that uses them, or add their library to the variant's "
            "`libraries`. To use them on purpose, name their folder in a flag, such as CPATH.",
            cause="The manylinux toolchain promises the same wheel from any machine.",
        )


def _asked_for(build: Build, project: str) -> Iterator[Path]:
    """Yield the paths in the variant's own flags, and the CUDA toolkit that preflight chose."""
    flags = build.flags(project)
    named = [*build.variant.flags_of("torch").values(), *build.variant.flags_of(project).values()]
    yield from (Path(path) for text in named for path in _ABSOLUTE_PATH.findall(text))
    vendors = (*policy().vendor_flags, "CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY")
    yield from (Path(flags[name]) for name in vendors if flags.get(name, "").startswith("/"))
