"""Which compilers a build has, and what they can do, found by trying them."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from relight.launcher.settings import SKIP_OPENMP_PASS
from relight.system import compilers, files, process
from relight.workspace.build import Build
from relight.workspace.environment import with_flags
from relight.workspace.facts import Traits
from relight.workspace.state import CompilerBanners

# Programs that run some other compiler. Apple's in /usr/bin all do.
_STAND_IN = re.compile(
    r"/(s?ccache|distcc|icecc|env)$" + "|^/usr/bin/" * (sys.platform == "darwin")
)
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


def identify_compilers(build: Build, flags: Mapping[str, str]) -> tuple[str, str] | None:
    """The banners of CC and CXX, and a digest of what those leave out. None if one is gone.

    That is nvcc's version, and the text of any compiler that is a script.
    """
    env = with_flags(build, "torch", dict(flags))
    commands = {name: shlex.split(env[name]) for name in ("CC", "CXX", "CUDACXX") if name in env}
    programs = [shutil.which(words[0], path=env["PATH"]) for words in commands.values()]
    if None in programs:
        return None
    real = [Path(str(program)).resolve() for program in programs]
    scripts = [files.sha256(path) for path in real if _is_script(path)]
    record = build.layout.state.compilers
    known = record.read()
    # Asking clang takes a tenth of a run with nothing to do. Only a stand-in must be asked always.
    signature = files.digest([commands, [(path, path.stat().st_ctime_ns) for path in real]])
    stands_in = scripts or any(_STAND_IN.search(str(path)) for path in real)
    if stands_in or not known or known.signature != signature:
        answers = {n: process.capture([*w, "--version"], env=env) for n, w in commands.items()}
        if not all(answer.ok for answer in answers.values()):
            return None
        rest = [*scripts, *([answers.pop("CUDACXX").stdout] if "CUDACXX" in answers else [])]
        banners = dict.fromkeys(compilers.identify(each.stdout).banner for each in answers.values())
        known = CompilerBanners(signature, "; ".join(banners), files.digest(rest) if rest else "")
        record.write(known)
    return known.banner, known.digest


def _is_script(program: Path) -> bool:
    with program.open("rb") as file:
        return file.read(2) == b"#!"
