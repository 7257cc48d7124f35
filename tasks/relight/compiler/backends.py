"""Configures and packs a source tree with the build backend that it declares."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from relight.compiler import ninja_log, outputs
from relight.compiler.environment import with_wrappers
from relight.system import files
from relight.system.errors import RelightError
from relight.system.paths import PACKAGE
from relight.variant.document import read_toml
from relight.workspace.build import Build
from relight.workspace.layout import Layout

_CALL_THE_HOOK = """
import importlib, itertools, json, os, sys, tempfile
backend, search_path, scratch, settings = json.loads(sys.argv[1])
# The wheel is staged in a temporary folder, which CMake knows as its install prefix. With a new
# name each time, any command that mentions it would be run again.
names = itertools.count()
def numbered(*_, **__):
    path = os.path.join(scratch, "tmp%d" % next(names))
    os.makedirs(path)
    return path
tempfile.mkdtemp = numbered
sys.path[:1] = map(os.path.abspath, search_path)
module, _, attribute = backend.partition(":")
hooks = importlib.import_module(module)
hooks = getattr(hooks, attribute) if attribute else hooks
os.makedirs(sys.argv[2], exist_ok=True)
hooks.build_wheel(sys.argv[2], settings)
"""
_NOT_DEFINES = ("CMAKE_BUILD_PARALLEL_LEVEL", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH", "CMAKE_ARGS")
_READS_THE_ENVIRONMENT_LATE = "cmake/EnvVarForwarding.cmake"
"""With this file, setup.py passes CMake no variables, and CMake reads them after `project()`."""
_NEEDED_BEFORE_PROJECT = ("CMAKE_PROJECT_INCLUDE", "CMAKE_FIND_NO_INSTALL_PREFIX")

Environment = Mapping[str, str]
Call = tuple[list[str | Path], Environment]
"""A command, to be run in the source folder, and its environment."""


class BuildBackend(Protocol):
    """How a project is configured and packed. torch's CMake build folder is `layout.build`."""

    @property
    def ninja_target(self) -> str: ...

    def configure(self, build: Build, env: Environment) -> list[Call]:
        """Write build.ninja, and compile nothing."""

    def after_compile(self, build: Build) -> list[Path]:
        """Tidy up, and return the libraries that the wheel will be made of."""

    def pack(self, build: Build, env: Environment, folder: Path) -> Call:
        """Put one wheel into `folder`, compiling whatever is left."""


@dataclass(frozen=True)
class BuildSystem:
    """What pyproject.toml declares."""

    backend: str
    path: list[str]

    def call(self, build: Build, folder: Path, settings: Mapping[str, str]) -> list[str | Path]:
        staging = files.empty_folder(build.layout.scratch / "backend")
        request = json.dumps([self.backend, self.path, str(staging), settings])
        script = build.layout.scratch / "call_the_backend.py"
        files.write(script, _CALL_THE_HOOK)
        return [*_python(build), script, request, folder]


@dataclass(frozen=True)
class Setuptools:
    """Builds with setup.py, as up to torch 2.13, or else with any PEP 517 backend."""

    declared: BuildSystem | None
    ninja_target: str = "install"

    def configure(self, build: Build, env: Environment) -> list[Call]:
        if self.declared:
            raise RelightError(
                f"This torch is built by {self.declared.backend}, which relight cannot drive.",
                fix="Choose a torch that is built by setup.py or by scikit-build-core.",
            )
        if (build.layout.source("torch") / _READS_THE_ENVIRONMENT_LATE).is_file():
            env = _through_a_toolchain_file(build, env)
        return [([*_python(build), "setup.py", "build", "--cmake", "--cmake-only"], env)]

    def after_compile(self, build: Build) -> list[Path]:
        outputs.prune_installed(build)
        return outputs.installed_libraries(build.layout)

    def pack(self, build: Build, env: Environment, folder: Path) -> Call:
        if self.declared:
            return self.declared.call(build, folder, {}), with_wrappers(build, env)
        # Stored, because the finished wheel is compressed anyway.
        words = ["setup.py", "bdist_wheel", "--compression=stored", "--dist-dir"]
        return [*_python(build), *words, folder], with_wrappers(build, env)


@dataclass(frozen=True)
class ScikitBuildCore:
    """Builds torch from 2.14. It configures on every call, and installs only into the wheel."""

    declared: BuildSystem
    source: Path
    ninja_target: str = "all"

    def configure(self, build: Build, env: Environment) -> list[Call]:
        # It has no hook that only configures, so ninja gets -n and nothing is installed.
        pretend = {"build.tool-args": "-n", "install.components": "nothing"}
        call = self._call(build, env, build.layout.scratch / "unbuilt", pretend)
        # A second configure can change the commands, so it runs now and not after the compile.
        return [call, call]

    def after_compile(self, build: Build) -> list[Path]:
        made = ninja_log.logged_outputs(build.layout.build)
        return sorted(path for path in made if path.suffix in (".so", ".dylib") and path.is_file())

    def pack(self, build: Build, env: Environment, folder: Path) -> Call:
        return self._call(build, env, folder, {})

    def _call(self, build: Build, env: Environment, folder: Path, more: dict[str, str]) -> Call:
        # When this file is damaged or names another environment, it deletes the objects.
        files.remove(self.source / "build" / ".skbuild-info.json")
        defines = {
            f"cmake.define.{name}": text
            for name, text in env.items()
            if name.startswith(("USE_", "BUILD_", "CMAKE_")) and name not in _NOT_DEFINES
        }
        # It would turn ARCHFLAGS into CMAKE_OSX_ARCHITECTURES, and torch would then build a
        # second protoc for both processors. _PYTHON_HOST_PLATFORM gives the wheel's tag.
        env = {name: text for name, text in env.items() if name != "ARCHFLAGS"}
        return self.declared.call(build, folder, {"build-dir": "build", **defines, **more}), env


def _through_a_toolchain_file(build: Build, env: Environment) -> Environment:
    """Set our variables in the one file that CMake itself takes from the environment."""
    path, given = build.layout.tools / "before-project.cmake", env.get("CMAKE_TOOLCHAIN_FILE")
    lines = [f"include([[{given}]])"] if given else []
    lines += ["get_property(is_a_trial GLOBAL PROPERTY IN_TRY_COMPILE)", "if(NOT is_a_trial)"]
    lines += [f"  set({name} [[{env[name]}]])" for name in _NEEDED_BEFORE_PROJECT]
    files.write(path, "\n".join([*lines, "endif()\n"]))
    return {**env, "CMAKE_TOOLCHAIN_FILE": str(path)}


def _python(build: Build) -> list[str | Path]:
    as_target = [PACKAGE / "compiler/as_target.py"] if build.target.is_cross else []
    return [build.layout.python, *as_target]


def backend_of(layout: Layout, project: str) -> BuildBackend:
    source = layout.source(project)
    path = source / "pyproject.toml"
    try:
        table = read_toml(path) if path.is_file() else {}
    except ValueError as error:
        what = f"{path} cannot be read."
        raise RelightError(what, cause=str(error), fix="Fix the TOML syntax.") from None
    system = table.get("build-system", {})
    name = system.get("build-backend", "setuptools.build_meta")
    declared = BuildSystem(name, system.get("backend-path", []))
    is_wrapped = bool(declared.path) and "scikit-build" in table.get("tool", {})
    if name == "scikit_build_core.build" or is_wrapped:
        return ScikitBuildCore(declared, source)
    has_a_script = name.startswith("setuptools") and (not table or (source / "setup.py").is_file())
    return Setuptools(None if has_a_script else declared)
