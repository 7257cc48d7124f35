"""Finding a host compiler that nvcc accepts, and compiling a kernel with the two."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from relight.diagnose import diagnose
from relight.hardware.detection import Card
from relight.hardware.toolkits import Toolkit
from relight.preflight import cuda_toolkit
from relight.preflight.context import Context
from relight.preflight.cuda_toolkit import FETCHED, architectures, compiles_for
from relight.preflight.findings import Finding, Remark, error_line
from relight.system import compilers, machine, versions
from relight.system.errors import Problem
from relight.variant.compatibility import compatibility
from relight.variant.conditions import satisfies
from relight.workspace import cuda
from relight.workspace.cuda import catalogue

_KERNEL = "__global__ void kernel(float* x) { x[threadIdx.x] += 1; }\n"
_OTHER_COMPILERS = ("g++", *(f"g++-{major}" for major in range(15, 8, -1)))


def check_pinned_host_compiler(
    context: Context, cards: Sequence[Card], toolkit: Toolkit
) -> Iterator[Finding]:
    """Give nvcc the gcc that shares the manylinux sysroot, and try the two once it is fetched."""
    gcc = catalogue().host_compiler
    own_compilers = "set CC and CXX to a gcc of this machine's that it accepts."
    if not versions.at_least(toolkit.version, gcc.since):
        yield Problem(
            f"CUDA {toolkit.version} is too old for the manylinux toolchain's gcc.",
            f"Install CUDA {gcc.since} or newer, or {own_compilers}",
        )
    elif toolkit.home == context.root / "usr":
        yield Problem(
            f"The CUDA toolkit in {toolkit.home} shares its folders with the system's headers and "
            "libraries, which the manylinux toolchain keeps out of the build.",
            f"Install NVIDIA's own toolkit in a folder of its own, or {own_compilers}",
        )
    else:
        context.fetch(gcc.for_manylinux)
        context.derive("CUDAHOSTCXX", f"{FETCHED}/{gcc.program}")
        if context.compiler:
            yield from _compile_a_kernel(context, cards, toolkit)


def check_host_compiler(
    context: Context, cards: Sequence[Card], toolkit: Toolkit
) -> Iterator[Finding]:
    """Choose nvcc's host compiler for a build that uses this machine's compilers, and try it."""
    own = context.which(context.words("CXX")[-1]) or context.words("CXX")[-1]
    given = context.chosen("CUDAHOSTCXX")
    program = (context.which(given) or given) if given else _choose(context, toolkit, own)
    context.derive("CUDAHOSTCXX", program)
    if program.startswith(FETCHED):
        context.fetch(catalogue().host_compiler.recipe)
    if program != own:
        _share_linker(context, own)
    if program not in (own, given):
        name = catalogue().host_compiler.recipe if program.startswith(FETCHED) else program
        yield Remark(f"nvcc {toolkit.version} cannot work with {own} here, and will use {name}.")
    awaited = program.startswith(FETCHED) or cuda_toolkit.is_fetched(context, toolkit)
    if not (awaited and context.awaits_toolchain):
        yield from _compile_a_kernel(context, cards, toolkit)


def _share_linker(context: Context, own: str) -> None:
    """Put clang's lld on PATH, since CMake makes nvcc's gcc link with clang's options."""
    folder = Path(own).resolve().parent
    if (folder / "ld.lld").exists() and not context.which("ld.lld"):
        context.derive(
            "PATH", os.pathsep.join(filter(None, [context.flags.get("PATH"), str(folder)]))
        )


def _choose(context: Context, toolkit: Toolkit, own: str) -> str:
    """Return CXX if nvcc accepts it, else another g++. The rest of the build keeps CXX."""
    if not cuda_toolkit.can_fetch():
        return own
    ours = catalogue().host_compiler
    fetched = f"{FETCHED}/{ours.program}"
    if cuda.began_with(context.build).get("CUDAHOSTCXX") == fetched:
        return fetched
    others = filter(None, map(context.which, _OTHER_COMPILERS))
    for program in dict.fromkeys((own, *others)):
        if _accepts(context, toolkit, program):
            return program
    return fetched if versions.at_least(toolkit.version, ours.since) else own


def _accepts(context: Context, toolkit: Toolkit, program: str) -> bool:
    if not cuda_toolkit.is_fetched(context, toolkit):
        source = context.write("kernel.cu", _KERNEL)
        return context.run(context.env["CUDACXX"], "-ccbin", program, "-c", source).ok
    # It cannot be tried before it is fetched, and must get the same answer afterwards.
    limits = catalogue().toolkits[toolkit.version]
    compiler = compilers.identify(context.run(program, "--version").stdout)
    return (
        compiler.family in limits
        and satisfies(compiler.version, limits[compiler.family])
        and satisfies(platform.libc_ver()[1], limits["glibc"])
    )


def _compile_a_kernel(
    context: Context, cards: Sequence[Card], toolkit: Toolkit
) -> Iterator[Finding]:
    source = context.write("kernel.cu", _KERNEL)
    known = (each for each in architectures(context) if compiles_for(toolkit.version, each))
    left = {each.replace(".", ""): each for each in known}
    while True:
        # One pass of the slow front end serves every architecture.
        targets = (
            [f"-arch=compute_{next(iter(left))}", *(f"-code=sm_{n}" for n in left)] if left else []
        )
        command = ["-ccbin", context.env["CUDAHOSTCXX"], *targets, "-c", source]
        answer = context.run(context.env["CUDACXX"], *command)
        refused = re.search(r"(?:compute|sm)_(\d+)", error_line(answer.output))
        if answer.ok or not refused or refused[1] not in left:
            break
        yield cuda_toolkit.unsupported(context, cards, toolkit, left.pop(refused[1]))
    if not answer.ok:
        yield _cannot_compile(context, toolkit, answer.output)


def _cannot_compile(context: Context, toolkit: Toolkit, output: str) -> Problem:
    # The trial decides and not glibc's version, because distributions patch these headers.
    failure = diagnose(context.scratch / context.write("nvcc.log", output))
    if failure and failure.kind not in ("", "host-compiler-too-new"):
        what = f"CUDA {toolkit.version} cannot compile here: {error_line(output)}"
        return Problem(what, failure.fix, failure.cause)
    if machine.system() == "macos":
        xcode = compatibility().xcodes.get(toolkit.version, "of its time")
        fix = f"Install Xcode {xcode}, and choose it with `sudo xcode-select --switch`."
    else:
        fix = f"Set CUDAHOSTCXX to {_newest_accepted(output)}."
    what = f"CUDA {toolkit.version} cannot compile with {context.env['CUDAHOSTCXX']}"
    return Problem(f"{what}: {error_line(output)}", fix)


def _newest_accepted(output: str) -> str:
    """Read the newest host compiler that nvcc accepts out of its error message."""
    if limit := re.search(r"(gcc|clang) versions? later than (\d+)", output):
        return f"{limit[1]} {limit[2]} or older"
    if limit := re.search(r"(gcc|clang) version.*?(?:less|lower) than (\d+)", output):
        return f"{limit[1]} {int(limit[2]) - 1} or older"
    return "a compiler that it supports"
