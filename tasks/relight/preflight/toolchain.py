"""Checks the C and C++ compilers and their OpenMP by building small programs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from relight.preflight.context import Context
from relight.preflight.findings import Caution, Finding, Remark, error_line
from relight.system import compilers, machine
from relight.system.errors import Problem

DEFAULT_COMPILERS = {"CC": "cc", "CXX": "c++"}
_PROGRAMS = {
    "CC": ("trial.c", "#include <stddef.h>\nint main(void) { return 0; }\n"),
    "CXX": ("trial.cpp", "#include <cstddef>\nint main() { delete new std::size_t; }\n"),
}
# Other options may name libraries that prepare-env has yet to build.
_TOOLCHAIN_OPTIONS = ("-fuse-ld=", "-stdlib=", "--sysroot=", "--gcc-toolchain=")
_OPENMP = """
#ifndef _OPENMP
#error the compiler ignores its OpenMP option
#endif
int main() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads += 1;
  return !threads;
}
"""
_OWN_RUNTIMES = {"gcc": ("gnu",), "clang": ("llvm", "intel"), "apple-clang": ("llvm", "intel")}


def check_compilers(context: Context) -> Iterator[Finding]:
    """Build a program with CC and with CXX, and record their versions."""
    for name, default in DEFAULT_COMPILERS.items():
        context.derive(name, os.environ.get(name) or default)
    found, problems = {}, []
    for name in DEFAULT_COMPILERS:
        answer = context.run(*context.words(name), "--version")
        if answer.ok:
            found[name] = compilers.identify(answer.stdout)
            answer = context.run(*_compiler(context, name), context.write(*_PROGRAMS[name]))
        if not answer.ok:
            problems.append(_broken(context, name, name in found, answer.output))
    if "CXX" in found:
        context.versions[found["CXX"].family] = found["CXX"].version
    yield from problems
    if problems:
        return
    yield from _check_target(context)
    context.compiler = "; ".join(dict.fromkeys(compiler.banner for compiler in found.values()))
    if "manylinux" in context.build.toolchain.parts and not context.is_manylinux:
        yield Remark(
            f"The build uses {context.env['CXX']} and this machine's C library, because a compiler "
            "is named in the shell or the variant. Without CC, CXX and CUDAHOSTCXX, it takes the "
            "pinned clang, whose wheels also run on other distributions."
        )
        _offer_openmp_to_mkl(context)
    if found["CC"].family != found["CXX"].family:
        yield Caution(
            f"CC is {found['CC'].family} and CXX is {found['CXX'].family}, so their options and "
            "OpenMP runtimes may clash. Set both to the same compiler."
        )


def _offer_openmp_to_mkl(context: Context) -> None:
    """Show CMake the OpenMP beside a system clang. Debian keeps it off the usual search path."""
    compiler = Path(context.which(context.words("CXX")[-1]) or "c++").resolve()
    folder = compiler.parent.parent / "lib"
    if "clang" in context.versions and (folder / "libiomp5.so").exists():
        context.derive("CMAKE_LIBRARY_PATH", folder)


def _check_target(context: Context) -> Iterator[Finding]:
    if not context.build.target.is_cross:
        return
    for name in DEFAULT_COMPILERS:
        triple = context.run(*context.words(name), "-dumpmachine").stdout.strip()
        if context.build.target.is_mac and "apple" not in triple:
            yield Problem(
                f"{name} is {context.env[name]}, which compiles for {triple} and not for a Mac.",
                f"Give the variant the flag `{name}: null`: the toolchain then sets it.",
            )


def check_openmp(context: Context) -> Iterator[Finding]:
    """Check that the compiler builds with the OpenMP runtime that the variant names."""
    runtime = context.variant.openmp
    family = next((name for name in _OWN_RUNTIMES if name in context.versions), None)
    if runtime in (None, "none") or family is None or not context.compiler:
        return
    if runtime not in _OWN_RUNTIMES[family]:
        yield Problem(
            f"The variant's OpenMP runtime is {runtime}, which {family} does not link.",
            f"Set CC and CXX to {'clang' if family == 'gcc' else 'gcc'}, or give the variant "
            f"`openmp: {_OWN_RUNTIMES[family][0]}`.",
        )
        return
    for language in ["c++", *(["objective-c++"] if context.variant.device == "mps" else [])]:
        if output := _try_openmp(context, family, language):
            major = context.versions[family].partition(".")[0]
            package = f"libgcc-{major}-dev" if family == "gcc" else f"libomp-{major}-dev"
            yield Problem(
                f"An OpenMP program does not build as {language}: {error_line(output)}",
                "Install the compiler's OpenMP, or add it to the variant's `libraries`. To do "
                "without threads, give the variant `openmp: none` and the flag `USE_OPENMP: 0`.",
                packages=(package,),
            )
            return


def _try_openmp(context: Context, family: str, language: str) -> str:
    """Return the error output, if any. A runtime that prepare-env builds is not linked yet."""
    variant = context.variant
    built_later = any("omp" in library.lower() for library in variant.libraries)
    links = not built_later and variant.openmp != "intel"
    code = _OPENMP if built_later else "#include <omp.h>\n" + _OPENMP
    options = ["-Xpreprocessor", "-fopenmp"] if family == "apple-clang" else ["-fopenmp"]
    libraries = ["-lomp"] if family == "apple-clang" else []
    # Where torch's FindOpenMP.cmake looks besides the compiler's own folders.
    prefixes = map(Path, context.env["CMAKE_PREFIX_PATH"].split(os.pathsep))
    for prefix in (*prefixes, context.root / "usr/local"):
        options += ["-idirafter", str(prefix / "include")]
        libraries += [f"-L{prefix / 'lib'}"] if (prefix / "lib").is_dir() else []
    source = context.write("openmp.cpp", code)
    command = [*_compiler(context, "CXX"), *options, "-x", language, source, "-o", "openmp"]
    answer = context.run(*command, *(libraries if links else ["-c"]))
    return "" if answer.ok else answer.output or f"exit code {answer.code}"


def _compiler(context: Context, name: str) -> list[str]:
    given = [*context.words("CFLAGS" if name == "CC" else "CXXFLAGS"), *context.words("LDFLAGS")]
    return [*context.words(name), *(word for word in given if word.startswith(_TOOLCHAIN_OPTIONS))]


def _broken(context: Context, name: str, runs: bool, output: str) -> Problem:
    command = context.env[name]
    trouble = "cannot build a program" if runs else "does not run"
    what = f"{name} is {command}, which {trouble}: {error_line(output)}"
    options = " ".join(_compiler(context, name)[len(context.words(name)) :])
    if options and context.run(*context.words(name), context.write(*_PROGRAMS[name])).ok:
        fix = f"It works without {options}. Install what that names, or take it out of the flags."
        return Problem(what, fix, packages=context.missing_packages)
    if name not in context.flags:
        fix = f"Install it, or change {name} in the variant's flags."
        return Problem(what, fix, packages=context.missing_packages)
    if command != DEFAULT_COMPILERS[name]:
        return Problem(what, f"Correct or unset the variable {name}.")
    if machine.system() == "macos":
        return Problem(what, "Install the Command Line Tools again: `xcode-select --install`.")
    return Problem(
        what, "Install gcc and g++, or set CC and CXX.", packages=() if runs else ("g++",)
    )
