"""Which compilers a build has, and what they can do, found by trying them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from relight.launcher.settings import SKIP_OPENMP_PASS
from relight.system import compilers, files, process
from relight.workspace.build import Build
from relight.workspace.content import digests_of
from relight.workspace.environment import with_flags
from relight.workspace.facts import Traits
from relight.workspace.state import AskedCompilers

# Programs that run some other compiler. Apple's in /usr/bin all do.
_STAND_IN = re.compile(
    r"/(s?ccache|distcc|icecc|env)$" + "|^/usr/bin/" * (sys.platform == "darwin")
)
_PARTS_OF_NVCC = ("cudafe++", "ptxas", "fatbinary", "../nvvm/bin/cicc")
_LARGEST_SCRIPT = 1 << 14
_FAST_LINKERS = ("mold", "lld", "gold")


def probe(env: Mapping[str, str], scratch: Path, *, tuning: bool) -> Traits:
    compiler = shlex.split(env["CXX"])
    files.write(scratch / "probe.cpp", "int main() {}\n")

    def attempt(*options: str) -> process.Captured:
        return process.capture([*compiler, "-Werror", *options, "probe.cpp"], cwd=scratch, env=env)

    link_flags = shlex.split(env.get("LDFLAGS", ""))
    macros = attempt("-dM", "-E").stdout
    # A Mac's linker is the fast one, and the only one that its tools expect.
    for_mac = sys.platform == "darwin" or "__APPLE__" in macros
    may_choose = tuning and not for_mac and "-fuse-ld=" not in " ".join(link_flags)
    linkers = (name for name in _FAST_LINKERS if may_choose and attempt(f"-fuse-ld={name}").ok)
    link_option = next((f"-fuse-ld={name}" for name in linkers), "")
    asks_version = "-Wl,-v" if for_mac else "-Wl,--version"
    version = attempt(*link_flags, *link_option.split(), asks_version)
    return Traits(
        clang="__clang__" in macros,
        maps_paths=attempt("-c", "-ffile-prefix-map=a=b").ok,
        instantiates=attempt("-c", "-fpch-instantiate-templates").ok,
        skips_openmp_pass=attempt("-c", SKIP_OPENMP_PASS).ok,
        link_option=link_option,
        linker=version.output.partition("\n")[0],
    )


def identify_compilers(
    build: Build, flags: Mapping[str, str], *, with_nvcc: bool = True
) -> tuple[str, str] | None:
    """Return the banners of CC and CXX, and a digest of the content of all the compilers.

    Return None if one of them is gone.
    """
    asked = _asked(build, with_flags(build, "torch", dict(flags)))
    if asked is None:
        return None
    names = [name for name in asked.programs if with_nvcc or name != "CUDACXX"]
    paths = [path for name in names for path in asked.programs[name]]
    digests, root = digests_of(build.layout, paths), os.fsencode(build.layout.root)
    for path in (Path(each) for each in digests if each.startswith(f"{build.layout.root}/")):
        if path.stat().st_size < _LARGEST_SCRIPT:  # It may name the folder, which must not count.
            digests[str(path)] = files.digest(path.read_bytes().replace(root, b""))
    versions = [asked.versions[name] for name in ("CC", "CXX") if name in asked.versions]
    banners = dict.fromkeys(compilers.identify(each).banner for each in versions)
    nvcc = asked.versions["CUDACXX"] if "CUDACXX" in names else ""
    return "; ".join(banners), files.digest([sorted(set(digests.values())), nvcc])


def linker_files(env: Mapping[str, str]) -> list[str]:
    """Find the linker that the compiler runs with these LDFLAGS, and its libraries."""
    command = [*shlex.split(env["CXX"]), *shlex.split(env.get("LDFLAGS", ""))]
    names = _programs_in(process.capture([*command, "-###", os.devnull], env=env).stderr)
    if any(name.endswith("collect2") for name in names):  # gcc's, which finds the linker itself.
        chosen = [
            word.removeprefix("-fuse-ld=") for word in command if word.startswith("-fuse-ld=")
        ]
        linker = ".".join(["ld", *chosen[-1:]])
        names += process.capture([*command, f"-print-prog-name={linker}"], env=env).stdout.split(
            "\n"
        )
    return _with_their_libraries(names, env)


def _asked(build: Build, env: Mapping[str, str]) -> AskedCompilers | None:
    """Asking takes longer than a whole run with nothing to do, so the answers are kept."""
    commands = {name: shlex.split(env[name]) for name in ("CC", "CXX", "CUDACXX") if name in env}
    found = {name: shutil.which(words[0], path=env["PATH"]) for name, words in commands.items()}
    drivers = {name: Path(path).resolve() for name, path in found.items() if path}
    if len(drivers) < len(commands):
        return None

    def versions() -> dict[str, str] | None:
        answers = {n: process.capture([*w, "--version"], env=env) for n, w in commands.items()}
        are_all_ok = all(answer.ok for answer in answers.values())
        return {name: answer.stdout for name, answer in answers.items()} if are_all_ok else None

    def signature(programs: Mapping[str, list[str]]) -> str:
        paths = [str(drivers[name]) for name in commands]
        paths += [path for name in commands for path in programs.get(name, [])]
        return files.digest([commands, drivers, digests_of(build.layout, paths)])

    known = build.layout.state.compilers.read()
    holds = known is not None and known.signature == signature(known.programs)
    if holds and not any(_runs_another(build, path) for path in drivers.values()):
        return known
    if (said := versions()) is None:
        return None
    if known and holds and said == known.versions:
        return known
    programs = {name: _files_of(name, commands[name], drivers[name], env) for name in commands}
    asked = AskedCompilers(signature(programs), said, programs)
    build.layout.state.compilers.write(asked)
    return asked


def _files_of(name: str, command: list[str], driver: Path, env: Mapping[str, str]) -> list[str]:
    """The driver, the programs that it runs, and its configuration files."""
    if name == "CUDACXX":
        return [str(driver), *(str(driver.parent / part) for part in _PARTS_OF_NVCC)]
    language = "c" if name == "CC" else "c++"
    trace = process.capture([*command, "-###", "-c", "-x", language, os.devnull], env=env).stderr
    configuration = re.findall(r"^Configuration file: (.+)", trace, re.MULTILINE)
    return [*_with_their_libraries([str(driver), *_programs_in(trace)], env), *configuration]


def _programs_in(trace: str) -> list[str]:
    """With -###, a driver prints each command that it would run on an indented line."""
    return [quoted or bare for quoted, bare in re.findall(r'(?m)^ (?:"([^"]+)"|([^\s(]+))', trace)]


def _with_their_libraries(names: list[str], env: Mapping[str, str]) -> list[str]:
    """Most of a distribution's clang or ld is in a shared library, which can change alone."""
    programs = [path for name in names if name and (path := shutil.which(name, path=env["PATH"]))]
    listing = process.capture(["ldd", *programs], env=env).stdout if programs else ""
    libraries = re.findall(r"=> (/.*/lib(?:clang|LLVM|lld|bfd)[^/]*) \(", listing)
    return list(dict.fromkeys([*programs, *libraries]))


def _runs_another(build: Build, driver: Path) -> bool:
    """Whether the same file may lead to another compiler tomorrow."""
    if driver.is_relative_to(build.layout.toolchain):
        return False
    with driver.open("rb") as file:
        return file.read(2) == b"#!" or bool(_STAND_IN.search(str(driver)))
