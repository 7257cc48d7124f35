"""Running a real link command although most of its objects are stubs.

Stubs call nothing, so the link is made to pull in the static libraries' functions that the real
sources name. Stubs define nothing, so what the sample then misses is defined for it.
"""

from __future__ import annotations

import marshal
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from relight.smoke import stub_files

_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_THREAD_LOCAL = re.compile(r"\bTL[SV]\b|\bR_\w*(TLS|TPOFF)|thread.local\b")
_LISTS_OF_SYMBOLS = ("--version-script", "-exported_symbols_list")
_LIBRARY_OPTIONS = {"-shared", "-bundle", "-dynamiclib"}


def link(folder: str, plan: Mapping[str, Any], words: list[str], output: str) -> int:
    """Return the linker's exit code. Only the last attempt's output is shown."""
    arguments = _expanded(words[1:])
    objects = [each for each in arguments if each.endswith(".o") and os.path.isfile(each)]
    archives = [each for each in arguments if each.endswith(".a") and os.path.isfile(each)]
    if not objects or "CMakeScratch" in os.getcwd() or "CMakeTmp" in os.getcwd():
        os.execv(words[0], words)  # One of CMake's tests, whose answer must be the true one.
    built = [each for each in archives if os.path.abspath(each).startswith(f"{plan['source']}/")]
    defined, undefined = _symbols(plan, [*objects, *built])
    prefix = "_" * plan["for_mac"]
    missing = (undefined | {f"{prefix}main"} | _exported_by_name(arguments)) - defined

    more = ["-Wl,--no-demangle", *["-Wl,--allow-shlib-undefined"] * (not plan["for_mac"])]
    if plan["is_torch"] and (outside := [each for each in archives if each not in built]):
        offered = set().union(*(_functions_of(folder, plan, each) for each in set(outside)))
        named = {prefix + name for name in _names_in_sources(folder, objects)} if offered else set()
        more += [f"-Wl,-u,{name}" for name in sorted((offered & named) - defined)]

    # With dynamic_lookup the linker would not say what is missing, but the load check would.
    strict = [word.replace("dynamic_lookup", "error") for word in words]
    supplied: dict[str, bool] = {}  # Whether each is thread-local.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        while True:
            extra = [*_object_defining(plan, supplied, scratch), *more]
            done = _run([*strict, *extra])
            asked_for = (
                _asked_for(done.stdout, missing, supplied, prefix) if done.returncode else {}
            )
            if asked_for.items() <= supplied.items():
                break
            supplied |= asked_for
            if "--error-limit=0" in done.stdout:  # lld stops after twenty.
                more.append("-Wl,--error-limit=0")
        if strict != words:
            done = _run([*words, *extra])
    if supplied and not _LIBRARY_OPTIONS & set(arguments):
        Path(folder, stub_files.STUBBED_PROGRAM).write_text(output)
    sys.stdout.write(done.stdout)
    return done.returncode


def _asked_for(
    output: str, missing: Collection[str], supplied: Mapping[str, bool], prefix: str
) -> dict[str, bool]:
    """Find the missing symbols that a linker names. Each linker has its own wording."""
    found: dict[str, bool] = {}
    for line in output.splitlines():
        for word in _NAME.findall(line):
            for name in (name for name in (word, prefix + word) if name in missing):
                # A function was supplied for it, and now the linker wants a variable.
                is_wrong_kind = name in supplied and bool(_THREAD_LOCAL.search(line))
                found[name] = is_wrong_kind or supplied.get(name, False) or found.get(name, False)
    return found


def _object_defining(
    plan: Mapping[str, Any], symbols: Mapping[str, bool], folder: str
) -> list[str]:
    if not symbols:
        return []
    visible = '__attribute__((visibility("default"), aligned(16)))'
    lines = [
        f'{visible} __thread char s{number} __asm__("{name}") = 1;'
        if is_thread_local
        else f'{visible} void s{number}(void) __asm__("{name}"); void s{number}(void) {{}}'
        for number, (name, is_thread_local) in enumerate(symbols.items())
    ]
    source, output = Path(folder, "missing.c"), os.path.join(folder, "missing.o")
    source.write_text(stub_files.STUB_SOURCE + "\n".join(lines) + "\n")
    subprocess.run([*plan["compiler"], "-c", source, "-o", output], check=True)
    return [output]


def _expanded(words: Iterable[str]) -> list[str]:
    """Open response files, and split words such as -Wl,--whole-archive,libonnx.a."""
    found = []
    for word in words:
        if word.startswith("@") and os.path.isfile(word[1:]):
            found += _expanded(shlex.split(os.fsdecode(stub_files.read(word[1:]))))
        else:
            found += re.split("[,=]", word)[1:] if word.startswith("-Wl,") else [word]
    return found


def _exported_by_name(arguments: list[str]) -> set[str]:
    lists = [arguments[i + 1] for i, each in enumerate(arguments[:-1]) if each in _LISTS_OF_SYMBOLS]
    return _names_in(lists)


def _names_in_sources(folder: str, objects: Iterable[str]) -> set[str]:
    sources = marshal.loads(stub_files.read(os.path.join(folder, stub_files.SOURCES)))
    return _names_in({path for name in objects for path in sources.get(name, ())})


def _names_in(paths: Iterable[str]) -> set[str]:
    names: set[str] = set()
    for path in filter(os.path.isfile, paths):
        names.update(_NAME.findall(stub_files.read(path).decode("latin-1")))
    return names


def _functions_of(folder: str, plan: Mapping[str, Any], archive: str) -> set[str]:
    """List an archive's symbols once for all links: MKL's take seconds."""
    kept = Path(folder, f"symbols-{os.stat(archive).st_ino}-{os.path.basename(archive)}")
    if not kept.exists():
        part = Path(f"{kept}.{os.getpid()}")
        part.write_text("\n".join(name for name, kind in _nm(plan, [archive]) if kind == "T"))
        part.replace(kept)
    return set(kept.read_text().split())


def _symbols(plan: Mapping[str, Any], paths: list[str]) -> tuple[set[str], set[str]]:
    """Return what these files define, and what they refer to."""
    listed = _nm(plan, paths)
    undefined = {name for name, kind in listed if kind == "U"}
    return {name for name, kind in listed if kind not in "Uwv"}, undefined


def _nm(plan: Mapping[str, Any], paths: list[str]) -> list[tuple[str, str]]:
    rows = (line.split() for line in _run([plan["nm"], "-P", "-g", *paths]).stdout.splitlines())
    return [(row[0], row[1]) for row in rows if len(row) > 1 and len(row[1]) == 1]


def _run(words: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
