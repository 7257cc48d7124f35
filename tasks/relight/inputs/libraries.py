"""Native libraries that a variant lists, built from pinned sources into its own prefix."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from relight.inputs.traits import probe
from relight.system import files, machine
from relight.system.errors import CommandFailed
from relight.system.job import Job, Progress
from relight.variant.policy import policy
from relight.variant.recipes import named_recipe
from relight.variant.schema import Checksum, Model, Name, Url
from relight.variant.secrets import shown_flags
from relight.workspace.build import Build
from relight.workspace.environment import tool_environment, with_flags
from relight.workspace.stamps import Inputs
from relight.workspace.state import BuiltLibraries

_TOOLCHAIN_FLAGS = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "MACOSX_DEPLOYMENT_TARGET")
_LICENCES = ("LICENSE*", "COPYING*", "usr/share/doc/*/copyright", "info/licenses/*")
_ALWAYS = {
    "CMAKE_BUILD_TYPE": "Release",
    "CMAKE_INSTALL_LIBDIR:PATH": "lib",  # Untyped, libjpeg-turbo takes it from the current folder.
    "CMAKE_INSTALL_NAME_DIR": "@rpath",
    "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
    "CMAKE_POSITION_INDEPENDENT_CODE": "ON",
    "FETCHCONTENT_FULLY_DISCONNECTED": "ON",
}


class LibraryArchive(Model):
    url: Url
    sha256: Checksum
    folder: Name = "source"
    only: tuple[str, ...] = ()
    """Members of a tarball of which the rest is not needed."""


class Library(Model):
    """A library recipe, as in config/libraries/."""

    format: Literal["1"]
    version: str
    license: str = ""
    archives: tuple[LibraryArchive, ...]
    cmake: dict[str, str] | None = None
    """Without it, the archives are Debian or conda packages that only need unpacking."""
    source_dir: str = ""
    """Where the top CMakeLists.txt is, among the archives' folders. By default in the first."""

    @property
    def digest(self) -> str:
        """Of the fields that can change the built library."""
        own = ("format", "version", "license", "cmake", "source_dir")
        archives = [
            {"url": each.url, "sha256": each.sha256, "folder": each.folder}
            for each in self.archives
        ]
        return files.digest({"archives": archives, **{key: getattr(self, key) for key in own}})


def library_inputs(build: Build) -> Inputs:
    """Return what the built libraries depend on, for prepare-env's stamp."""
    recipes = dict(recipes_of(build))
    inputs = {f"library {name}": recipe.digest for name, recipe in recipes.items()}
    if any(recipe.cmake is not None for recipe in recipes.values()):
        flags = build.flags(None)
        inputs |= shown_flags({name: flags[name] for name in _TOOLCHAIN_FLAGS if name in flags})
        inputs["the compiler"] = build.facts.host.toolchain
    return inputs


def build_libraries(build: Build, job: Job) -> dict[str, str]:
    """Build the libraries and return their versions. An interrupted run's are kept."""
    layout, recipes = build.layout, dict(recipes_of(build))
    record = layout.state.libraries
    key = files.digest([layout.root, list(recipes), library_inputs(build)])
    kept = record.read()
    if kept and kept.key == key and kept.files.items() <= _checksums(layout.prefix).items():
        done = kept.done
    else:
        files.remove(record.path, layout.prefix)
        done = []
    for folder in ("include", "lib"):
        (layout.prefix / folder).mkdir(parents=True, exist_ok=True)
    for name, recipe in recipes.items():
        if name not in done:
            job.screen.progress(Progress(len(done), len(recipes), "libraries", detail=name))
            try:
                _install(build, job, name, recipe)
            except CommandFailed:
                if not policy().is_accelerator(name):
                    raise
                job.warn(f"{name} did not build here (see {job.log_path}). Going on without it.")
                continue
            done.append(name)
            record.write(BuiltLibraries(key, done, _checksums(layout.prefix)))
    return {name: recipe.version for name, recipe in recipes.items() if name in done}


def recipes_of(build: Build) -> Iterator[tuple[str, Library]]:
    for name in build.variant.libraries:
        yield name, named_recipe(build.variant, "libraries", name, Library)


def _install(build: Build, job: Job, name: str, recipe: Library) -> None:
    from relight.inputs.downloads import download, unpack
    from relight.inputs.registries import is_conda_package
    from relight.inputs.toolchain import unpack_package

    work = files.empty_folder(build.layout.scratch / "library")
    for part in recipe.archives:
        archive = download(job, build.settings, part.url, part.sha256)
        unpacked = work / part.folder
        if is_conda_package(part.url):
            unpack_package(job, part.url, archive, unpacked)
        else:
            unpack(job, archive, unpacked, part.only)
        for path in (path for pattern in _LICENCES for path in unpacked.glob(pattern)):
            if path.is_file():  # A wheel that bundles the library ships these.
                target = build.layout.prefix / "share/licenses" / name / path.name
                files.write(target, path.read_bytes())
        if recipe.cmake is None:
            _take_from_package(unpacked, build.layout.prefix)
    if recipe.cmake is not None:
        _build_with_cmake(build, job, name, recipe, work)


def _take_from_package(unpacked: Path, prefix: Path) -> None:
    """Copy a binary package's headers and libraries into the prefix.

    Debian's multiarch folders are flattened, and CMake files, which name them, are left out.
    """
    root = unpacked / "usr" if (unpacked / "usr").is_dir() else unpacked
    for kind in ("include", "lib"):
        top = root / kind
        for folder in (top, *top.glob("*-linux-gnu")):
            for path in folder.glob("*"):
                if kind == "include" and path.is_dir() and not path.match("*-linux-gnu"):
                    shutil.copytree(path, prefix / kind / path.name, dirs_exist_ok=True)
                elif not path.is_dir():
                    files.remove(prefix / kind / path.name)
                    shutil.copy2(path, prefix / kind, follow_symlinks=False)


def _build_with_cmake(build: Build, job: Job, library: str, recipe: Library, work: Path) -> None:
    env, prefix, is_mac = tool_environment(build), build.layout.prefix, build.target.is_mac
    if build.target.is_cross and policy().is_accelerator(library):  # It has to run here.
        compilers = {name: env[f"{name}_FOR_BUILD"] for name in ("CC", "CXX")}
        env, is_mac = with_flags(build, "torch", compilers), machine.system() == "macos"
    env["SOURCE_DATE_EPOCH"] = "0"
    options = {**_ALWAYS, "CMAKE_INSTALL_PREFIX": str(prefix)}
    options["CMAKE_INSTALL_RPATH"] = f"{'@loader_path' if is_mac else '$ORIGIN'}/../lib"
    if probe(env, work, tuning=False).maps_paths:
        for name in ("CFLAGS", "CXXFLAGS"):
            env[name] = f'{env.get(name, "")} "-ffile-prefix-map={build.layout.root}=."'
    for name, text in (recipe.cmake or {}).items():
        options[name] = text.replace("{prefix}", str(prefix))
    source = work / (recipe.source_dir or recipe.archives[0].folder)
    defines = [f"-D{name}={text}" for name, text in options.items()]
    jobs = build.settings.jobs or machine.cores()
    job.run(["cmake", "-GNinja", "-S", source, "-B", work / "_build", *defines], env=env)
    job.run(["ninja", "-C", work / "_build", f"-j{jobs}", "install"], env=env)


def _checksums(prefix: Path) -> dict[str, str]:
    found = (path for path in prefix.rglob("*") if path.is_file())
    return {str(path.relative_to(prefix)): files.sha256(path) for path in found}
