"""Finds the distcc hosts whose compiler gives the same bytes as this machine's."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from relight.launcher import remote
from relight.launcher.command import Command
from relight.launcher.settings import HEADER_HOSTS, HOST_SLOTS
from relight.system import files, process
from relight.system.job import Job
from relight.system.paths import PACKAGE
from relight.workspace.build import Build

_HEAD = b"typedef long wide;\n"
_REST = b"""\
# 1 "probe.cpp"
template <class T> T sum(const T* x, int n) { T s{}; while (n--) s += *x++; return s; }
double sums(const float* x, const wide* y, int n) { return sum(x, n) + sum(y, n); }
const char* name() { return "probe"; }
"""
_TIMEOUT_SECONDS = 30
_LONGEST_COMPILE_SECONDS = 1800


@dataclass(frozen=True)
class Pool:
    slots: int = 0
    environment: dict[str, str] = field(default_factory=dict)


def usable(build: Build, job: Job, env: Mapping[str, str]) -> Pool:
    listed = (build.settings.hosts or "").split()
    named = [host for host in listed if host.partition("/")[0] != "localhost"]
    if not named:
        return Pool()
    work = files.empty_folder(build.layout.scratch / "hosts")
    files.write(work / "probe.cpp", _HEAD + _REST)
    files.write(work / "probe.ii", remote.unit_text(_HEAD, _REST, "probe.cpp"))
    command = Command(shlex.split(env["CXX"]))
    compiler, *options = command.words
    oldest = remote.options_for(command, env.get(remote.OLDEST_MACOS))
    state = {"DISTCC_DIR": str(files.empty_folder(build.layout.tools / "distcc"))}

    def compile_on(host: str, *, with_header: bool = False) -> bytes | str:
        """Return the object's bytes, or the first line of the error."""
        output = work / f"{files.digest([host, with_header])}.o"
        name = remote.HELPER * with_header + os.path.basename(compiler)
        words = ["distcc", name, *oldest] if host else [compiler]
        source = "probe.ii" if with_header else "probe.cpp"
        words += [*options, "-O2", "-c", source, "-o", output.name]
        # A refusal must not make distcc shun the host afterwards.
        only_there = {"DISTCC_HOSTS": host, "DISTCC_FALLBACK": "0", "DISTCC_BACKOFF_PERIOD": "0"}
        variables = {**env, **state, **remote.environment_for(command), **only_there}
        result = process.capture(words, cwd=work, env=variables, timeout=_TIMEOUT_SECONDS)
        return output.read_bytes() if result.ok else result.output.partition("\n")[0]

    def slots_of(hosts: list[str]) -> int:
        variables = {**env, **state, "DISTCC_HOSTS": " ".join(hosts)}
        return int(process.capture(["distcc", "-j"], env=variables).stdout)

    with ThreadPoolExecutor() as pool:
        here, *answers = pool.map(compile_on, ["", *named])
        good = [host for host, answer in zip(named, answers, strict=True) if answer == here]
        tuned = good if build.variant.tuning and build.variant.precompiled_headers else []
        with_header = pool.map(partial(compile_on, with_header=True), tuned)
        helpers = [host for host, answer in zip(tuned, with_header, strict=True) if answer == here]
    for host, answer in zip(named, answers, strict=True):
        if answer != here:
            why = answer if isinstance(answer, str) else "its compiler is not the same as this one"
            job.warn(f"Leaving out the host {host}: {why}")
    if plain := [host for host in tuned if host not in helpers]:
        job.note(
            f"{', '.join(plain)} cannot take files with a precompiled header, which are most. Copy "
            f"{PACKAGE / 'launcher/host.py'} there, and run it in place of distccd: "
            "python3 host.py --allow THIS_MACHINE"
        )
    if not good:
        return Pool()
    variables = {"DISTCC_HOSTS": " ".join(good), "DISTCC_IO_TIMEOUT": str(_LONGEST_COMPILE_SECONDS)}
    if helpers:
        variables[HEADER_HOSTS] = " ".join(helpers)
        variables[HOST_SLOTS] = f"{slots_of(helpers)}{' shared' * (named != listed)}"
    return Pool(slots_of(good), {**state, **variables})
