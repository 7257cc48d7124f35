"""The two environments: the user's own for fetching, and an allow-list for building."""

from __future__ import annotations

import os
import sys

from relight.variant.settings import Settings
from relight.workspace.build import Build
from relight.workspace.facts import UNKNOWN_VERSION
from relight.workspace.stamps import Inputs

_INHERITED = ("HOME", "USER", "LOGNAME", "TMPDIR", "SSH_AUTH_SOCK")
_CLOSED_PORT = "http://127.0.0.1:1"
_NO_NETWORK = {
    **dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), _CLOSED_PORT),
    "PIP_NO_INDEX": "1",
    "GIT_ALLOW_PROTOCOL": "file",
}


def fetch_environment(settings: Settings) -> dict[str, str]:
    """Return the user's own environment, for its proxies and pip settings. It is never stored."""
    env = {key: text for key, text in os.environ.items() if key not in ("PYTHONPATH", "PYTHONHOME")}
    return {**env, "PIP_NO_INPUT": "1", **(_NO_NETWORK if settings.offline else {})}


def flag_inputs(build: Build, project: str) -> Inputs:
    """Return the stamped part of a project's environment. The rest follows from the folder."""
    return {**_version_flags(build, project), **build.flags(project)}


def tool_environment(build: Build) -> dict[str, str]:
    """Return the environment without any project's own flags, as native libraries get it."""
    return with_flags(build, "torch", build.flags(None))


def build_environment(build: Build, project: str) -> dict[str, str]:
    return with_flags(build, project, flag_inputs(build, project))


def _version_flags(build: Build, project: str) -> dict[str, str]:
    flags = {"SOURCE_DATE_EPOCH": str(build.timestamp(project))}
    if project == "torch":
        # A build number above 1 would add ".postN".
        return {
            **flags,
            "PYTORCH_BUILD_VERSION": build.version(project),
            "PYTORCH_BUILD_NUMBER": "1",
        }
    if build.facts.source(project).version != UNKNOWN_VERSION:
        flags["BUILD_VERSION"] = build.version(project)
    return {**flags, "PYTORCH_VERSION": build.version("torch")}


def with_flags(build: Build, project: str, flags: dict[str, str]) -> dict[str, str]:
    """Make a build's environment from an allow-list and these flags, with placeholders filled."""
    layout = build.layout
    prefix = layout.prefix
    env = {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",
        "PYTHONNOUSERSITE": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "ZERO_AR_DATE": "1",
        "USE_CCACHE": "0",  # The launcher runs ccache; upstream must not add its own.
        "GIT_CEILING_DIRECTORIES": str(layout.root),
        **(_NO_NETWORK if build.settings.offline else {}),
    }
    places = {
        "{env}": layout.env,
        "{prefix}": prefix,
        "{source}": layout.source(project),
        "{tools}": layout.tools,
        "{toolchain}": layout.toolchain,
    }
    for name, value in flags.items():
        for placeholder, folder in places.items():
            value = value.replace(placeholder, str(folder))
        env[name] = value
    search_first = {
        "PATH": [layout.env / "bin", prefix / "bin"],
        "CMAKE_PREFIX_PATH": [prefix, layout.env],
        "LIBRARY_PATH": [prefix / "lib"],
        "TORCHVISION_INCLUDE": [prefix / "include"],
        "TORCHVISION_LIBRARY": [prefix / "lib"],
    }
    if sys.platform != "darwin":
        search_first["LD_LIBRARY_PATH"] = [prefix / "lib"]  # GNU ld finds a library's needs by it.
    for name, folders in search_first.items():
        env[name] = os.pathsep.join(filter(None, [*map(str, folders), env.get(name)]))
    env["PATH"] += os.pathsep + os.environ.get("PATH", os.defpath)
    return env
