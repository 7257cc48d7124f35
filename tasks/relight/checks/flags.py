"""Refusing flags that no build script reads, since they would silently do nothing."""

from __future__ import annotations

import ast
import difflib
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from relight.checks.config import checks_config
from relight.system.errors import Problem
from relight.variant.document import read_toml
from relight.variant.schema import Variant

_SCRIPTS = (
    "*.py",
    "tools/metadata/*.py",
    "tools/setup_helpers/*.py",
    "tools/build_pytorch_libs.py",
    "tools/generate_torch_version.py",
    "build_tools/setup_helpers/*.py",
)
_EXTENSION_BUILDER = "torch/utils/cpp_extension.py"
_FORWARDERS = ("tools/setup_helpers/cmake.py", "cmake/EnvVarForwarding.cmake")
_FORWARDED = ("USE_", "BUILD_", "CMAKE_")
_NOT_THE_BUILD = {
    "android",
    "benchmarks",
    "build",
    "docs",
    "examples",
    "ios",
    "test",
    "third_party",
}
_NAME = re.compile(r"[A-Za-z_]\w*")
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|#\[(=*)\[.*?\]\2\]|#[^\n]*', re.DOTALL)
_FROM_ENVIRONMENT = re.compile(r"\bENV(?:\{|\s+)(\w+)")
_FORWARDING_LIST = re.compile(r"\bset\s*\(\s*\w*(?:_ENV_PASSTHROUGH|_ALIASES)\b([^)]*)")
_OPTION_OR_USE = re.compile(r"option\s*\(\s*(\w+)|\$\{(\w+)\}", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:else)?if\s*\(((?:[^()]|\([^()]*\))*)", re.IGNORECASE)


def audit_flags(variant: Variant, trees: Mapping[str, Path]) -> Iterator[Problem]:
    """Check that each project reads its own flags, and that some project reads each shared one."""
    read = {name: names_read(tree) for name, tree in trees.items()}
    for_companions = set(checks_config().extension_variables)
    if "torch" in trees:
        for_companions = _string_literals(trees["torch"] / _EXTENSION_BUILDER)
    for name in trees:
        read[name] |= {*checks_config().toolchain_variables, *variant.projects[name].vouch}
        if name != "torch":
            read[name] |= for_companions
    read_by_any = set().union(*read.values())
    for flag in variant.flags if trees else ():
        if flag not in read_by_any:
            yield _unread(flag, variant, next(iter(trees)), "any project", read_by_any)
    for name in trees:
        for flag in variant.projects[name].flags:
            if flag in read[name]:
                continue
            if readers := [other for other in trees if flag in read[other]]:
                yield Problem(
                    f"{flag} is not read by {name}.",
                    cause=f"It belongs to {' and '.join(readers)}.",
                    fix=f"Move it to `{readers[0]}.flags` in {variant.path.name}, or remove it.",
                )
            else:
                yield _unread(flag, variant, name, name, read[name])


def names_read(tree: Path) -> set[str]:
    """Return the environment variables that this tree's build reads."""
    names: set[str] = set()
    for pattern in _SCRIPTS:
        for script in tree.glob(pattern):
            names |= _string_literals(script)
    pyproject = _pyproject_of(tree)
    settings = pyproject.get("tool", {}).get("scikit-build", {})
    backend = str(pyproject.get("build-system", {}).get("build-backend"))
    names.update(_named_after_env(settings))
    forwards = any((tree / name).is_file() for name in _FORWARDERS)
    if settings or backend.startswith("scikit_build_core"):
        forwards = True
        names.update(checks_config().scikit_build_variables)
    for path in _cmake_files(tree):
        code = cmake_code(path)
        names.update(_FROM_ENVIRONMENT.findall(code))
        if forwards:
            for listed in _FORWARDING_LIST.findall(code):
                names.update(entry.strip('"').partition("=")[0] for entry in listed.split())
            names.update(name for name in _cmake_variables(code) if name.startswith(_FORWARDED))
    return names


def _pyproject_of(tree: Path) -> dict[str, Any]:
    """Read pyproject.toml. A missing or broken one counts as empty: the build will report it."""
    try:
        return read_toml(tree / "pyproject.toml")
    except (OSError, ValueError):
        return {}


def _named_after_env(settings: object) -> Iterator[str]:
    """Yield the names in scikit-build-core's `{env = "NAME"}`, `if.env.NAME` and `env` table."""
    if isinstance(settings, dict):
        named = settings.get("env", ())
        yield from [named] if isinstance(named, str) else named
        settings = list(settings.values())
    if isinstance(settings, list):
        for each in settings:
            yield from _named_after_env(each)


def cmake_code(path: Path) -> str:
    """Read a CMake file without its comments."""
    text = path.read_text(encoding="utf-8", errors="replace")
    return _COMMENT.sub(lambda match: match[1] or "", text)


def _parse_python(path: Path) -> ast.Module:
    """Parse a script. A missing or broken one counts as empty: the build will report it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Old scripts have invalid escape sequences.
            return ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


def _string_literals(script: Path) -> set[str]:
    return {
        node.value
        for node in ast.walk(_parse_python(script))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and _NAME.fullmatch(node.value)
    }


def _cmake_files(tree: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(tree):
        skipped = _NOT_THE_BUILD if Path(folder) == tree else {"share"}
        subfolders[:] = [name for name in subfolders if name not in skipped and name[0] != "."]
        for name in names:
            # The summary prints variables that nothing else looks at.
            if name == "CMakeLists.txt" or (name.endswith(".cmake") and name != "Summary.cmake"):
                yield Path(folder, name)


def _cmake_variables(code: str) -> Iterator[str]:
    for option, use in _OPTION_OR_USE.findall(code):
        yield option or use
    for condition in _CONDITION.findall(code):
        yield from _NAME.findall(condition)


def _unread(flag: str, variant: Variant, project: str, reader: str, real: set[str]) -> Problem:
    nearest = nearest_name(flag, real)
    return Problem(
        f"{flag} is not read by {reader}.",
        cause="No build script of the patched source mentions it, so it would do nothing.",
        fix=(f"The nearest real name is {nearest}. " if nearest else "")
        + f"Correct or remove it in {variant.path.name}; if a submodule reads it, "
        f"add it to `{project}.vouch`.",
    )


def nearest_name(flag: str, real: set[str]) -> str | None:
    """Find the closest name by spelling, swapped letters (USE_MSP) or words (MPS_AMD_FORCE)."""
    typed = flag.upper()

    def likeness(name: str) -> float:
        spelling = difflib.SequenceMatcher(None, typed, name.upper())
        mine, theirs = set(typed.split("_")), set(name.upper().split("_"))
        shared = len((mine & theirs) - {"USE", "BUILD"}) / len(mine | theirs)
        return spelling.ratio() + spelling.quick_ratio() + 2 * shared

    candidates = sorted(name for name in real if name.isupper() or name.upper() == typed)
    return max(candidates, key=likeness, default=None)
