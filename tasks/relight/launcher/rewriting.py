"""Rewrites a command for the launcher. Any change here changes the cache's keys."""

import os

from relight.launcher.command import CXX_SUFFIXES, Command, Paths
from relight.launcher.settings import LauncherSettings

_ABSOLUTE_RPATHS = ("-Wl,-rpath,/", "-Wl,-rpath=/", "-Wl,-R/")
_SEARCHED_LAST_ON_LINUX = ("/usr/include", "/usr/local/include")


def portable_link(command: Command) -> list[str]:
    """Drop a library's absolute rpaths, and leave room for the relative ones added at packing."""
    words = command.words
    if not {"-shared", "-bundle", "-dynamiclib"} & set(words):
        return words
    kept = [word for word in words if not word.startswith(_ABSOLUTE_RPATHS) or word.count(",") > 2]
    return kept + ["-Wl,-headerpad_max_install_names"] * command.is_for_mac


def portable_compile(
    settings: LauncherSettings, command: Command, source: str, paths: Paths
) -> list[str]:
    """Make a compile command the same in every folder, and fit for ccache and distcc."""
    # With -MMD the cache would not notice a changed system or library header.
    changes = {command.source: source, "-MMD": "-MD"}
    words = [changes.get(word, word) for word in command.words]
    for index in range(len(words)):
        # Apple's clang asks for OpenMP this way. ccache gives up on it, and distcc drops it.
        if settings.clang and words[index : index + 2] == ["-Xpreprocessor", "-fopenmp"]:
            words[index] = "-Xclang"
        # Both read `-mllvm -openmp-opt-disable` as `-o FILE`. LLVM also accepts two dashes.
        if index and words[index - 1] == "-mllvm" and words[index].startswith("-o"):
            words[index] = "-" + words[index]
    for folder in settings.includes:
        words = _with_headers(folder, Command(words), settings.root)
    if command.is_nvcc:
        words += settings.nvcc_options
    elif source.endswith(CXX_SUFFIXES):
        words += settings.cxx_options
    # The cache ignores the outputs' names, and setuptools repeats the source's path inside them.
    kept = (words[0], command.output, command.depfile)
    return [word if word in kept else paths.relative(word) for word in words]


def _with_headers(ours: str, command: Command, root: str) -> list[str]:
    """Add our headers' folder: last, or before an outside one with a header of the same name."""
    words = command.words
    for option in ("-I", "-isystem"):  # In the order that they are searched.
        for index, word in enumerate(words[:-1]):
            if not word.startswith(option):
                continue
            folder = word.removeprefix(option) or words[index + 1]
            if (
                folder.startswith("/")
                and not folder.startswith(root + "/")
                and (option != "-I" or folder not in _SEARCHED_LAST_ON_LINUX or command.is_for_mac)
                and _headers_in(ours) & _headers_in(folder)
            ):
                return [*words[:index], option, ours, *words[index:]]
    return [*words, "-isystem", ours]


def _headers_in(folder: str) -> set[str]:
    try:
        return {name for name in os.listdir(folder) if name.endswith(".h")}
    except OSError:
        return set()
