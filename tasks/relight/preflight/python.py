"""Checks the wheels' Python, and works out their platform tag."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from relight.inputs.toolchain import find_wheel_python
from relight.preflight.context import Context
from relight.preflight.findings import Caution, Finding, Remark
from relight.system import machine, versions
from relight.system.errors import Problem, RelightError
from relight.variant.compatibility import compatibility
from relight.wheels.binary.platform_tag import MANYLINUX_FLAG, PlatformTag
from relight.wheels.binary.reading import dotted

_DESCRIBE = """
import platform, sys
print(sys.maxsize > 2**32, sys.abiflags or "-", platform.mac_ver()[0] or "-")
"""
_LOAD_LIBSTDCXX = """
import ctypes
ctypes.CDLL("libstdc++.so.6")
print(next(row for row in open("/proc/self/maps") if "libstdc++" in row).split(None, 5)[5])
"""


def check_platform_tag(context: Context) -> Iterator[Finding]:
    """Work out the wheels' platform tag, and refuse one that they could not live up to."""
    is_cross = context.build.target.is_cross
    processor = context.build.target.arch if is_cross else os.uname().machine
    if not context.build.target.is_mac:
        promised = context.env.get(MANYLINUX_FLAG)
        context.platform_tag = promised or f"{machine.system()}_{processor}"
        yield from _check_glibc(context)
        return
    release = context.env["MACOSX_DEPLOYMENT_TARGET"] if is_cross else context.versions["macos"]
    context.derive("MACOSX_DEPLOYMENT_TARGET", _as_tagged(release))
    target = context.env["MACOSX_DEPLOYMENT_TARGET"]
    # Or python.org's universal2 Python builds for both processors, and tags the wheel so.
    context.derive("ARCHFLAGS", f"-arch {processor}")
    context.derive("_PYTHON_HOST_PLATFORM", f"macosx-{_as_tagged(target)}-{processor}")

    claimed = context.env["_PYTHON_HOST_PLATFORM"]
    oldest = max(versions.first_in(claimed), target, key=versions.numbers)
    tagged_for = claimed.rpartition("-")[2]
    context.platform_tag = f"macosx_{_as_tagged(oldest).replace('.', '_')}_{tagged_for}"
    tagged = f"The wheels would be tagged {context.platform_tag}"
    if tagged_for != processor:
        fix = "Remove _PYTHON_HOST_PLATFORM from the variant's flags."
        yield Problem(f"{tagged}, but hold only {processor} code.", fix)
    if not versions.numbers(target) or not versions.at_least(release, oldest):
        fix = f"Set the flag MACOSX_DEPLOYMENT_TARGET to {_as_tagged(release)} or lower."
        yield Problem(f"{tagged}, which pip refuses on this macOS {release}.", fix)


def _check_glibc(context: Context) -> Iterator[Finding]:
    """The build runs some of what it compiles, so this machine must meet the tag too."""
    needed, present = dotted(PlatformTag.of(context.platform_tag).min_os), platform.libc_ver()[1]
    if needed and not versions.at_least(present or "0", needed):
        yield Problem(
            f"The toolchain builds for glibc {needed} and newer, and this machine has "
            f"{f'glibc {present}' if present else 'another C library'}.",
            "Set CC and CXX to this machine's own compilers.",
        )


def check_python(context: Context) -> Iterator[Finding]:
    """Find the wheels' Python, and say which tag they will get."""
    version = context.build.python
    if context.awaits_toolchain and context.build.toolchain.has_python:
        yield _tag_note(context, abi_flags="")
        return
    try:
        python = find_wheel_python(context.build)
    except RelightError as error:
        yield Problem(error.what, error.fix)
        return
    said = context.run(python, "-IS", "-c", _DESCRIBE).stdout.split()
    is_64_bit, abi_flags, believed_macos = said if len(said) == 3 else ("True", "-", "-")
    if is_64_bit != "True" and "64" in context.platform_tag:
        yield Problem(
            f"{python} is a 32-bit program, and could not install a {context.platform_tag} wheel.",
            f"Put a 64-bit python{version} first on PATH.",
        )
    if believed_macos == "10.16" and not context.platform_tag.startswith("macosx_10_"):
        yield Caution(
            f"{python} was built with an old SDK and takes this macOS for 10.16, so an old pip "
            "will call the wheels unsupported. Install them with SYSTEM_VERSION_COMPAT=0 set."
        )
    yield _tag_note(context, abi_flags.strip("-"))
    is_known = compatibility().release_of(context.versions.get("torch"))
    if not context.build.target.is_mac and context.compiler and is_known:
        yield from _check_libstdcxx(context, python)


def _tag_note(context: Context, abi_flags: str) -> Remark:
    interpreter = "cp" + context.build.python.replace(".", "")
    tag = f"{interpreter}-{interpreter}{abi_flags}-{context.platform_tag}"
    return Remark(f"The wheels will be tagged {tag}.")


def _check_libstdcxx(context: Context, python: Path) -> Iterator[Finding]:
    if "-stdlib=libc++" in context.words("CXXFLAGS"):
        return
    linked = context.run(*context.words("CXX"), "-print-file-name=libstdc++.so").stdout.strip()
    loaded = context.run(python, "-IS", "-c", _LOAD_LIBSTDCXX).stdout.strip()
    needed, present = _newest_glibcxx(linked), _newest_glibcxx(loaded)
    if 0 < present < needed:
        yield Problem(
            f"{python} loads {loaded}, which ends at GLIBCXX_3.4.{present}; the compiler links "
            f"against GLIBCXX_3.4.{needed}, so `import torch` would fail.",
            "Set CC and CXX to the system's gcc, or update that libstdc++ "
            "(in conda: `conda install -c conda-forge libstdcxx-ng`).",
        )


def _newest_glibcxx(library: str) -> int:
    if not os.path.isfile(library):
        return 0
    return max(map(int, re.findall(rb"GLIBCXX_3\.4\.(\d+)", Path(library).read_bytes())), default=0)


def _as_tagged(release: str) -> str:
    """Write a macOS version as a tag does, which from macOS 11 on drops the minor version."""
    major, minor, *_ = (*versions.numbers(release), 0, 0)
    return f"{major}.{minor if major < 11 else 0}"
