"""Checks a wheel's binaries as another machine's loader would, and its expected features."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from relight.system.errors import Problem, UsageError, did_you_mean
from relight.variant.policy import policy
from relight.variant.schema import Variant
from relight.wheels.binary.platform_tag import PlatformTag, read_binaries
from relight.wheels.binary.reading import Binary, dotted, is_relative
from relight.wheels.binary.scanning import scan
from relight.wheels.tree import WheelTree

_REPORT = "Remove the linker flag that adds it."


def inspect(tree: WheelTree, from_torch: Collection[str], build_folder: Path) -> Iterator[Problem]:
    """Report what would keep the wheel from loading elsewhere.

    `from_torch` names the libraries that torch's wheel puts beside a companion.
    """
    contents = {name: read_binaries(tree.folder / name) for name in tree.binaries()}
    installed = {*contents, *from_torch}
    for name, parts in contents.items():
        yield from _against_tag(name, parts, tree.target)
        for binary in filter(tree.target.fits, parts):
            yield from _rpaths(name, binary, build_folder)
            yield from _needs(name, binary, installed, build_folder)
            if binary.needs_executable_stack:
                yield _executable_stack(name)
    yield from _openmp(contents, from_torch)


def _against_tag(name: str, parts: list[Binary], target: PlatformTag) -> Iterator[Problem]:
    fitting = [part for part in parts if target.fits(part)]
    if not fitting or {part.architecture for part in fitting} != set(target.architectures):
        built_for = " and ".join(part.architecture for part in parts)
        yield Problem(
            f"{name} is for {parts[0].system} on {built_for}, but the tag is {target.tag}.",
            "Build with a Python, a compiler and libraries of one architecture.",
        )
    for part in filter(target.is_too_old_for, fitting):
        system = "macOS" if part.system == "macos" else "glibc"
        yield Problem(
            f"{name} needs {system} {dotted(part.min_os)}, but the tag is {target.tag}.",
            "List such a library under the variant's `libraries`, so that it is built for the "
            "same target, or raise the target (MACOSX_DEPLOYMENT_TARGET on a Mac).",
        )
    for part in fitting:
        if newer := policy().too_new_for(dotted(target.min_os), part.symbol_versions):
            yield Problem(
                f"{name} needs {' and '.join(newer)}, which {target.tag} does not allow.",
                "List such a library under the variant's `libraries`, so that the same toolchain "
                "builds it.",
            )


def _executable_stack(name: str) -> Problem:
    return Problem(
        f"{name} needs an executable stack, so glibc 2.41 and newer refuse to load it.",
        "Add -Wl,-z,noexecstack to LDFLAGS in the project's own `flags` and run again: that only "
        "links anew, and keeps the compiled objects. For a bundled library that this build did "
        "not link, run `patchelf --clear-execstack` on the original.",
        cause="Usually an assembly file in it has no .note.GNU-stack section.",
    )


def _rpaths(name: str, binary: Binary, build_folder: Path) -> Iterator[Problem]:
    uses_vendor = any(map(policy().is_vendor, binary.needs))
    for rpath, count in Counter(binary.rpaths).items():
        if count > 1:
            yield Problem(f"{name} has the rpath {rpath} more than once.", _REPORT)
        if Path(rpath).is_relative_to(build_folder):
            yield Problem(f"{name} has an rpath into the build folder: {rpath}", _REPORT)
        elif not is_relative(rpath) and not (uses_vendor and rpath.startswith("/")):
            yield Problem(f"{name} has an rpath outside the wheel: {rpath!r}", _REPORT)


def _needs(
    name: str, binary: Binary, installed: Collection[str], build_folder: Path
) -> Iterator[Problem]:
    for reference in binary.needs:
        if Path(reference).is_relative_to(build_folder):
            yield Problem(
                f"{name} loads a library from the build folder: {reference}",
                "Link with a copy of that library that has a soname or an @rpath install name.",
            )
        elif policy().is_interpreter(reference):
            yield Problem(
                f"{name} is linked with {reference}, which ties it to one install of Python.",
                "Take Python's library off the link line: an extension gets its symbols at import.",
            )
        elif not (
            policy().is_system(reference, binary.system)
            or policy().is_vendor(reference)
            or any(
                place in installed for place in binary.places(reference, posixpath.dirname(name))
            )
        ):
            yield Problem(
                f"{name} needs {reference}, which is not bundled, the system's or a vendor's.",
                "Add the folder of a library that was not found to the flag LIBRARY_PATH.",
            )


def _openmp(contents: Mapping[str, list[Binary]], from_torch: Collection[str]) -> Iterator[Problem]:
    runtimes = [name for name in (*from_torch, *contents) if policy().is_openmp(name)]
    if len(runtimes) < 2:
        return

    def with_users(runtime: str) -> str:
        users = [
            posixpath.basename(name)
            for name, parts in contents.items()
            if posixpath.basename(runtime) in map(posixpath.basename, parts[0].needs)
        ]
        return f"{runtime} (for {', '.join(users[:3])})" if users else runtime

    yield Problem(
        f"There are {len(runtimes)} OpenMP runtimes: {' and '.join(map(with_users, runtimes))}.",
        "Use one compiler for every project, and a BLAS that uses the same OpenMP runtime or none "
        "(on Debian, libopenblas0-pthread).",
    )


def refuse_unknown_features(variant: Variant) -> None:
    for name, project in variant.projects.items():
        for feature in project.expect:
            if feature not in policy().features:
                raise UsageError(
                    f"{variant.path}: {name}.expect lists {feature}, which is not a known feature.",
                    fix=did_you_mean(feature, policy().features),
                )


def missing_features(expected: Sequence[str], binaries: Sequence[Path]) -> Iterator[Problem]:
    """Report each expected feature that setup.py silently dropped.

    Pass only the project's own binaries: a bundled libjpeg has the symbols, used or not.
    """
    for name in expected:
        feature = policy().features[name]
        symbols = [symbol.encode() for symbol in feature.symbols]
        if not any(any(scan(binary, symbols)) for binary in binaries):
            yield Problem(f"It was built without {name}, which the variant expects.", feature.fix)
