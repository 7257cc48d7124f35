"""Comparing the requested features with CMake's summary. CMake turns off what it cannot find."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from relight.checks.config import checks_config
from relight.checks.flags import cmake_code
from relight.compiler.cmake import is_on
from relight.system.errors import Problem
from relight.variant.schema import Variant

_BAD_NEWS = re.compile(
    r"\b(not|no|cannot|can't|unable|without|missing|off|disabl\w+|requires?|fail\w*|only)\b",
    re.IGNORECASE,
)
_NOISE = re.compile(r"-- (Performing Test|Looking for|  )|CMake Deprecation|\$ |cmake -")
_MOST_QUOTES = 3


def compare_with_request(
    variant: Variant,
    summary: Mapping[str, str],
    cache: Mapping[str, str],
    log: Sequence[str],
    tree: Path,
) -> Iterator[Problem]:
    conditional = _summary_rows(tree)
    for name, wanted in requested(variant, summary).items():
        # The summary leaves out a row when the feature that it depends on is off.
        value = summary.get(name, "OFF" if name in conditional else cache.get(name))
        if value is None or is_on(value) == wanted:
            continue
        fix = checks_config().feature_fixes.get(name, "Install what CMake could not find.")
        yield Problem(
            f"{name}={wanted:d} was asked for, but CMake turned it {'off' if wanted else 'on'}.",
            cause=_reason(re.sub("^(USE|BUILD)_", "", name), log) + _condition(name, tree),
            fix=f"{fix} To build without it, set {name}: 0 in {variant.path.name}."
            if wanted
            else f"Turn off the feature that needs it, or set {name}: 1 in {variant.path.name}.",
        )
    yield from _compare_blas(variant, summary, log)


def requested(variant: Variant, summary: Mapping[str, str]) -> dict[str, bool]:
    """Return the switches in `flags`, and those that the variant's other keys imply."""
    implied = {}
    if variant.device != "cpu":
        implied[f"USE_{variant.device.upper()}"] = True
    if variant.cuda and variant.cuda.cudnn:
        implied["USE_CUDNN"] = True
    if variant.openmp:
        implied["USE_OPENMP"] = variant.openmp != "none"
    if "USE_NUMPY" in summary and any(re.match(r"(?i)numpy\b(?!-)", r) for r in variant.requires):
        implied["USE_NUMPY"] = True
    switches = {
        name: value == "1"
        for name, value in variant.flags_of("torch").items()
        if value in ("0", "1") and name.startswith(("USE_", "BUILD_"))
    }
    return {**implied, **switches}


def _compare_blas(
    variant: Variant, summary: Mapping[str, str], log: Sequence[str]
) -> Iterator[Problem]:
    wanted = variant.blas or variant.flags_of("torch").get("BLAS")
    # An older summary has no USE_BLAS, and its BLAS row only repeats the request.
    if not wanted or "USE_BLAS" not in summary:
        return
    found = summary.get("BLAS", "")
    names = {wanted.lower(), *checks_config().blas_names.get(wanted.lower(), ())}
    if is_on(summary.get("USE_EIGEN_FOR_BLAS", "")) and "eigen" in names:
        return
    if found.lower() not in names:
        yield Problem(
            f"The variant's BLAS is {wanted}, but CMake chose {found or 'none'}.",
            cause=_reason(f"{re.escape(wanted)}|BLAS", log),
            fix=f"Install {wanted} and name it in torch's flags (BLAS: MKL, or WITH_BLAS: open), "
            f"or change `blas` in {variant.path.name}.",
        )
    elif not is_on(summary.get("USE_LAPACK", "1")):
        yield Problem(
            f"CMake found no LAPACK in {wanted}, so torch.linalg would not work on the CPU.",
            cause=_reason("LAPACK", log),
            fix=f"Install a build of {wanted} that includes LAPACK.",
        )


def _reason(subject: str, log: Sequence[str]) -> str:
    about = re.compile(rf"(?<![a-z0-9])({subject})", re.IGNORECASE)
    quotes = [text for text in _messages(log) if about.search(text) and _BAD_NEWS.search(text)]
    if not quotes:
        return "CMake printed no reason."
    return "\n".join(f'CMake said: "{text}"' for text in list(dict.fromkeys(quotes))[:_MOST_QUOTES])


def _messages(log: Sequence[str]) -> Iterator[str]:
    """Yield status lines, and the text of each warning as one line."""
    for block in re.split(r"\n(?=\S)", "\n".join(log)):
        if _NOISE.match(block) or block.startswith("Call Stack"):
            continue
        if block.startswith("CMake Warning"):
            block = block.partition("\n")[2]
        yield " ".join(block.removeprefix("-- ").split())[:400]


def _condition(name: str, tree: Path) -> str:
    """Quote a dependent option's condition. CMake prints nothing when it turns one off."""
    root = tree / "CMakeLists.txt"
    declared = root.is_file() and re.search(
        rf'(?i:cmake_dependent_option)\(\s*{name}\s+"[^"]*"\s+\S+\s+"([^"]*)"', cmake_code(root)
    )
    return f"\nCMakeLists.txt allows it only if: {declared[1]}" if declared else ""


def _summary_rows(tree: Path) -> set[str]:
    script = tree / "cmake" / "Summary.cmake"
    return set(re.findall(r'"\s+(\w+)\s*:', cmake_code(script))) if script.is_file() else set()
