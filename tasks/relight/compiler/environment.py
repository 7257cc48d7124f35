"""Makes a compile's environment: the build's own, with the launcher, the cache and the hosts."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping

from relight.compiler import hosts, object_log, planning, tools
from relight.inputs.source.edits import edits_of
from relight.inputs.traits import identify_compilers, probe
from relight.system import files, machine
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.environment import build_environment
from relight.workspace.facts import Traits

CACHE_SIZE = "20G"
"""Room for several variants: one CPU build takes under 1 GB, and one for CUDA several."""
_STATISTICS = "cache-statistics.log"
_REMOTE_TROUBLE = (b"_storage_error", b"_storage_timeout")


def compile_environment(
    build: Build, job: Job, project: str, traits: Traits | None = None
) -> dict[str, str]:
    """Update the launcher, and return the environment. Only configure gives `traits`."""
    env, settings = build_environment(build, project), build.settings
    jobs = settings.jobs or machine.default_jobs(build.variant.resources.job_memory_gb)
    remote = hosts.Pool() if traits else hosts.usable(build, job, env)
    if traits is None and project == "torch":
        planning.write(build)
    if traits is None and "torch" not in build.projects:
        traits = probe(env, build.layout.scratch, tuning=build.variant.tuning)
    traits = traits or build.facts.configured.traits
    tools.install(build, env, traits, jobs, remote=bool(remote.slots))
    if traits.link_option:
        env["LDFLAGS"] = f"{env.get('LDFLAGS', '')} {traits.link_option}".strip()
    return {
        **env,
        **remote.environment,
        **_cuda_libraries(build, env),
        **_cache_environment(build, project),
        **dict.fromkeys(("MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL"), str(jobs + remote.slots)),
        "CMAKE_GENERATOR": "Ninja",
        # Or a second configure finds the headers that the first build installed, such as oneDNN's.
        "CMAKE_FIND_NO_INSTALL_PREFIX": "ON",
        "CMAKE_PROJECT_INCLUDE": str(build.layout.tools / "inject.cmake"),
    }


def with_wrappers(build: Build, env: Mapping[str, str]) -> dict[str, str]:
    """Point CC and CXX at wrappers, for setuptools. A bare name cannot be split at a space."""
    folder = build.layout.tools
    return {
        **env,
        **{name: tools.WRAPPERS[name] for name in ("CC", "CXX")},
        **({"PYTORCH_NVCC": env.get("PYTORCH_NVCC", "nvcc")} if "CUDACXX" in env else {}),
        "PATH": f"{folder / 'bin'}{os.pathsep}{env['PATH']}",
        "CPPFLAGS": f"{env.get('CPPFLAGS', '')} -g0",  # Python's own flags ask for debug info.
        "CMAKE_TOOLCHAIN_FILE": str(folder / "toolchain.cmake"),
    }


def awake() -> list[str]:
    """Return the words to put before a long command, so that a Mac does not go to sleep."""
    return ["caffeinate", "-ims"] if sys.platform == "darwin" and shutil.which("caffeinate") else []


def report_on_servers(build: Build, job: Job, since: int) -> None:
    log, troubles = build.layout.tools / _STATISTICS, 0
    if log.exists():
        with log.open("rb") as lines:
            troubles = sum(line.rstrip().endswith(_REMOTE_TROUBLE) for line in lines)
        files.remove(log)
    if troubles:
        job.warn(f"The remote cache failed {troubles:,} times; the build finished locally.")
    if failed := sum(bool(row.get("host_failed")) for row in object_log.rows(build.layout, since)):
        job.warn(f"A host failed; {failed:,} objects meant for it were compiled locally.")


def _cache_environment(build: Build, project: str) -> dict[str, str]:
    settings = build.settings
    if settings.cache is None:
        return {}
    # The cache remembers the headers that were found, and would not look for a nearer one.
    compiler = " ".join([_cpu_compiler(build), *edits_of(build, project).shadowing])
    env = {
        "CCACHE_DIR": str(settings.cache),
        "CCACHE_COMPILERCHECK": f"string:{machine.architecture()} {compiler}".strip(),
        "CCACHE_DEPEND": "1",
        "CCACHE_INODECACHE": "1",
        "CCACHE_NOHASHDIR": "1",
        # SOURCE_DATE_EPOCH fixes the time, and the launcher sees a file change under a compile.
        "CCACHE_SLOPPINESS": "time_macros,locale,include_file_mtime,include_file_ctime",
    }
    if not (settings.cache / "ccache.conf").exists():
        env["CCACHE_MAXSIZE"] = CACHE_SIZE
    if settings.remote_cache:
        env["CCACHE_STATSLOG"] = str(build.layout.tools / _STATISTICS)
        # ccache 4.4 to 4.6 knows it by the second name.
        env["CCACHE_REMOTE_STORAGE"] = env["CCACHE_SECONDARY_STORAGE"] = settings.remote_cache
    return env


def _cpu_compiler(build: Build) -> str:
    """Identify the compilers without nvcc, so that CUDA and CPU builds share their objects."""
    found = identify_compilers(build, build.flags("torch"), with_nvcc=False)
    return " ".join(found or [build.facts.host.toolchain])


def _cuda_libraries(build: Build, env: Mapping[str, str]) -> dict[str, str]:
    """Add the toolkit's libraries, which torch needs until NVIDIA's wheels are beside it."""
    if "torch" not in build.projects or not {"CUDA_HOME", "LD_LIBRARY_PATH"} <= env.keys():
        return {}
    folders = [f"{env['CUDA_HOME']}/lib64", f"{env['CUDA_HOME']}/lib", env.get("CUDNN_LIBRARY")]
    return {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, [env["LD_LIBRARY_PATH"], *folders]))}
