"""Adapts an nvcc command to the cache, and to the host compiler that preflight chose."""

import os

from relight.launcher.settings import LauncherSettings

_HOST_COMPILER = ("-ccbin", "--compiler-bindir")
# torch's extension builder uses spellings that ccache does not know.
_SHORT = {"--generate-dependencies-with-compile": "-MD", "--dependency-output": "-MF"}


def adapt(settings: LauncherSettings, words: list[str]) -> list[str]:
    if "CCACHE_COMPILERCHECK" in os.environ:  # Only here, so that CPU builds share the rest.
        os.environ["CCACHE_COMPILERCHECK"] += " " + settings.nvcc_identity
    kept: list[str] = []
    for before, word in zip(["", *words], words):  # noqa: B905
        if settings.nvcc_host and (
            before in _HOST_COMPILER or word.partition("=")[0] in _HOST_COMPILER
        ):
            continue  # The extension builder names CC, which nvcc may refuse.
        if not (settings.nvcc_host_is_foreign and _is_only_for_cxx(word)):
            kept.append(_SHORT.get(word, word))
        elif before == "-Xcompiler":  # CMake leaves that out of all but the first.
            kept.pop()
    return kept + (["-ccbin", settings.nvcc_host] if settings.nvcc_host else [])


def _is_only_for_cxx(word: str) -> bool:
    """Tell whether CMake chose this option for CXX. gcc stops at one that only clang knows."""
    if word.removeprefix("-Xcompiler=").startswith("-fclang-"):
        return True
    name = word.replace("-Wno-error=", "-W")
    return name.startswith("-W") and not (
        name.startswith("-Wno-") or "," in name or name == "-Werror"
    )
