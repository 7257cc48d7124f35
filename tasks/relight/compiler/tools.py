"""Writes the launcher, its settings and its headers into the artifact folder."""

from __future__ import annotations

import marshal
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from relight.compiler import cpu_target, mangling
from relight.compiler.tuning import INPUTS, Tuning, tools_digest, tuning_of
from relight.launcher.settings import (
    CACHE_MISS,
    HEADERS,
    PRECOMPILED,
    SETTINGS,
    SKIP_OPENMP_PASS,
    STOP,
)
from relight.system import compilers, files, process
from relight.system.paths import PACKAGE
from relight.workspace import cuda
from relight.workspace.build import Build
from relight.workspace.facts import Traits

WRAPPERS = {"CC": "cc", "CXX": "c++", "CUDACXX": "nvcc"}
"""For builds that cannot take a launcher: programs in tools/bin that stand in for compilers."""


def install(
    build: Build, env: Mapping[str, str], traits: Traits, jobs: int, *, remote: bool
) -> None:
    """Write the tools anew. The cache, the hosts and relight's own path can change between runs."""
    tools = build.layout.tools
    for folder in ("slots", PRECOMPILED):
        (tools / folder).mkdir(parents=True, exist_ok=True)
    files.remove(tools / STOP, *(tools / PRECOMPILED).glob("*.rejected"))
    tuning = tuning_of(build.variant)
    _write_headers(build, tuning)
    _write_settings(build, tuning, env, traits, jobs, remote)

    launcher = [sys.executable, "-IS", str(PACKAGE / "launcher/__main__.py")]
    launcher.append(str(tools / SETTINGS))
    _write_script(tools / "launch", [*launcher, "launch"])
    _write_script(tools / "ccache-prefix" / CACHE_MISS, [*launcher, "cache-miss"])
    for variable, name in WRAPPERS.items():
        if variable in env:
            compiler, *options = shlex.split(env[variable])
            found = shutil.which(compiler, path=env["PATH"]) or compiler
            _write_script(tools / "bin" / name, [*launcher, "launch", found, *options])

    # A word of every compile command, so that ninja notices another compiler or tuning.
    files.write(tools / INPUTS, f"--inputs={_record_tools(build)}\n")
    injected = (PACKAGE / "compiler/inject.cmake").read_text(encoding="utf-8")
    files.write(tools / "inject.cmake", injected + cpu_target.cmake_lines(build))
    given = env.get("CMAKE_TOOLCHAIN_FILE")
    files.write(
        tools / "toolchain.cmake",
        (f"include([[{given}]])\n" if given else "")
        + 'set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/inject.cmake")\n',
    )


def find_ccache(build: Build, env: Mapping[str, str]) -> str | None:
    return shutil.which("ccache", path=env["PATH"]) if build.settings.cache else None


def _record_tools(build: Build) -> str:
    """Bring the folder's record up to date, and return the tools' label."""
    record, level = build.began_with, cpu_target.cpu_target(build)
    digest = tools_digest(build.facts.host, build.variant, level)
    was_named = bool(build.settings.cpu) or record.cpu_was_named
    record = replace(record, cpu=level, cpu_was_named=was_named)
    label = record.tools_label if record.tools == digest else digest
    toolkit = cuda.toolkit_in_use(build) or record.cuda
    build.layout.state.began_with.write(
        replace(record, tools=digest, tools_label=label, cuda=toolkit)
    )
    return label


def _write_headers(build: Build, tuning: Tuning) -> None:
    folder = build.layout.tools / HEADERS
    families = tuning.families if build.variant.tuning else {}
    wanted = {folder / f"{name}.h": family for name, family in families.items() if family.headers}
    files.remove(*set(folder.glob("*.h")) - set(wanted))
    for path, family in wanted.items():
        files.write(path, family.header_text())


def _write_settings(
    build: Build, tuning: Tuning, env: Mapping[str, str], traits: Traits, jobs: int, remote: bool
) -> None:
    base_python = build.layout.python.resolve().parents[1]
    settings = {
        **asdict(traits),
        # A Python in the user's home would put their name into the wheel.
        "hidden_paths": {str(base_python / "include" / "python"): "./python"},
        "includes": [str(build.layout.prefix / "include")],
        "families": tuning.patterns,
        "wider": {name: family.wider for name, family in tuning.families.items()},
        "options": {
            name: [SKIP_OPENMP_PASS] * (family.serial and traits.skips_openmp_pass)
            + list(family.options)
            for name, family in tuning.families.items()
        },
        "cxx_options": mangling.options_for(build, mangling.own_compiler(build)),
        **_nvcc_settings(build, env),
        "harmless_macros": tuning.harmless_macros,
        "ccache": find_ccache(build, env),
        "distcc": shutil.which("distcc", path=env["PATH"]) if remote else None,
        "jobs": jobs,
    }
    files.write(build.layout.tools / SETTINGS, marshal.dumps(settings))


def _nvcc_settings(build: Build, env: Mapping[str, str]) -> dict[str, object]:
    program, own = env.get("CUDAHOSTCXX", ""), mangling.own_compiler(build)
    host = own
    if program:
        host = compilers.identify(process.capture([program, "--version"], env=env).stdout)
    return {
        "nvcc_host": program,
        "nvcc_host_is_foreign": host.family != own.family,
        "nvcc_identity": f"{build.facts.host.toolchain} {host.banner}",
        "nvcc_options": [f"-Xcompiler={each}" for each in mangling.options_for(build, host)],
    }


def _write_script(path: Path, words: list[str]) -> None:
    files.write(path, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', executable=True)
