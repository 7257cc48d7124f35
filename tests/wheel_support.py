"""Real binaries and wheels, small enough to make in each test."""

import os
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass

import pytest

from relight.system import files
from relight.wheels.finishing import finish_wheel
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage
from support import write_tree

LINUX = f"linux_{os.uname().machine}"
TIMESTAMP = 1_737_000_000
VARIANT = """
    torch: {url: "https://example.org/torch", ref: v1}
    torchvision: {url: "https://example.org/vision", ref: v1}
"""


def llvm_tool(name):
    return shutil.which(f"{name}-19") or shutil.which(name)


needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="links and loads ELF files")
needs_llvm = pytest.mark.skipif(
    sys.platform != "darwin"
    and not all(map(llvm_tool, ("clang", "ld64.lld", "llvm-otool", "llvm-install-name-tool"))),
    reason="needs clang, lld and llvm to make Mach-O files",
)


def run(*command, stdin="", **options):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def elf(path, code="", *flags, soname=True):
    path.parent.mkdir(parents=True, exist_ok=True)
    named = [f"-Wl,-soname,{path.name}"] if soname else []
    options = ["-shared", "-fPIC", "-Wl,--no-as-needed", *named]
    run("cc", *options, "-xc", "-", "-xnone", *flags, "-o", path, stdin=code)
    return path


def macho(path, *flags, arch="x86_64", min_os="11.0", name=None):
    """A library with no code of its own; `flags` go to the linker."""
    path.parent.mkdir(parents=True, exist_ok=True)
    empty = path.with_suffix(".o")
    run(llvm_tool("clang"), f"--target={arch}-apple-macos{min_os}", "-c", "-xc", "-", "-o", empty)
    linker = ["ld"] if sys.platform == "darwin" else [llvm_tool("ld64.lld")]
    if sys.platform == "darwin":
        linker += ["-lSystem", "-syslibroot", run("xcrun", "--show-sdk-path").strip()]
    options = ["-dylib", "-arch", arch, "-platform_version", "macos", min_os, min_os]
    named = ["-install_name", name or f"@rpath/{path.name}", "-headerpad_max_install_names"]
    run(*linker, *options, *named, empty, *flags, "-o", path)
    empty.unlink()
    return path


def zip_wheel(folder, distribution, tag=LINUX):
    """Pack `folder` as setup.py would: with the dates, modes and order of the file system."""
    metadata = (
        f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0+mine\n\nAbout.\n\nMore.\n"
    )
    info = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-{tag}\n"
    dist_info = folder / f"{distribution}-1.0+mine.dist-info"
    write_tree(dist_info, {"METADATA": metadata, "WHEEL": info, "RECORD": "stale"})
    wheel = folder.parent / f"{distribution}-1.0+mine-py3-none-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    return wheel


def extract(wheel, folder):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def stamp(build, stage, **facts):
    build.stamps.write(stage, {}, [], facts, 0)


@dataclass
class Workshop:
    """An artifact folder as it stands when setup.py has made a wheel."""

    build: Build
    job: object

    def __post_init__(self):
        self.layout = self.build.layout
        self.torch = self.layout.source("torch") / "light"
        self.vision = self.layout.source("torchvision") / "sight"
        self.prefix_lib = self.layout.prefix / "lib"
        for package in (self.torch, self.vision):
            write_tree(package, {"__init__.py": ""})
        fetched = {"commit": "a" * 40, "version": "1.0", "timestamp": TIMESTAMP}
        stamp(self.build, "fetch-source", torch=fetched, torchvision=fetched)

    def finish(self, project="torch", tag=LINUX):
        distribution = {"torch": "light", "torchvision": "sight"}[project]
        raw = zip_wheel(self.layout.source(project), distribution, tag)
        finished, _ = finish_wheel(self.build, self.job, project, raw)
        self.layout.wheels.mkdir(exist_ok=True)
        wheel = finished.replace(self.layout.wheels / finished.name)
        stamp(self.build, wheel_stage(project), wheel=wheel.name, sha256=files.sha256(wheel))
        return wheel
