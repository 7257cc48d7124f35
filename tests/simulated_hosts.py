"""Machines that we lack, as folders of scripts whose output is modelled on public examples."""

import functools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

from relight.system import machine
from support import write_tree

DATA = Path(__file__).with_name("hosts")
GB = 10**9
CLANG_16 = "Apple clang version 16.0.0 (clang-1600.0.26.6)\nThread model: posix"
CLANG_17 = "Apple clang version 17.0.0 (clang-1700.0.13.3)\nThread model: posix"
XCODE_10_CLANG = "Apple LLVM version 10.0.0 (clang-1000.11.45.5)\nThread model: posix"
WEB_DRIVER = "  120  2 0xffffff7f82d19000 0x636000 0x636000 com.nvidia.web.NVDAResmanWeb (10.3.3)"
CUDA_LIBRARIES = ("cublas", "cufft", "curand", "cusolver", "cusparse", "nvrtc", "nvToolsExt")
# Variants that build with the machine's own compilers and Python.
OWN_CPU = """\
extends: linux-cpu
toolchain: []
system_packages: [g++, libopenblas-dev, libjpeg-dev, libpng-dev]
flags: {CC: gcc, CXX: g++}
"""
OWN_CUDA = "extends: linux-cuda\ntoolchain: []\n"
_REAL_PATH = os.environ["PATH"]
_USERS_CHOICES = ("CC", "CXX", "CUDA", "CUDNN", "DEVELOPER_DIR", "PYENV", "CONDA", "MAMBA", "UV_")


class Fails(str):
    """What a program prints on stderr before it exits with an error."""


def gcc(version):
    return f"gcc (GCC) {version}\nCopyright (C) 2024 Free Software Foundation, Inc."


@functools.cache
def _libcuda():
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", "-shared", "-fPIC", DATA / "libcuda.c", "-o", "libcuda"]
        subprocess.run(command, cwd=folder, env={"PATH": _REAL_PATH}, check=True)
        return Path(folder, "libcuda").read_bytes()


class Host:
    """Makes this process believe that it runs there."""

    def __init__(self, root, monkeypatch, system, processor):
        self.root, self.patch, self.system, self.processor = root, monkeypatch, system, processor
        self.bin = root / "usr/bin"
        self.bin.mkdir(parents=True)
        self.free_disk, self.memory, self.free_memory = 500 * GB, 32 * GB, 24 * GB
        for name in list(os.environ):
            if name.startswith(_USERS_CHOICES) or name.lower().endswith("_proxy"):
                monkeypatch.delenv(name)
        monkeypatch.setenv("PATH", str(self.bin))
        monkeypatch.setenv("HOME", str(root))
        monkeypatch.setattr(machine, "system", lambda: system)
        uname = os.uname_result((*os.uname()[:4], processor))
        monkeypatch.setattr(os, "uname", lambda: uname)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=self.free_disk))
        monkeypatch.setattr(machine, "total_memory", lambda *_: self.memory)
        monkeypatch.setattr(machine, "available_memory", lambda *_: self.free_memory)

    def program(self, name, answers):
        """The first shell pattern that matches the arguments decides the answer."""
        lines = ["#!/bin/sh", f'echo "${{0##*/}} $*" >> {shlex.quote(str(self.root / "calls"))}']
        lines.append('case "$*" in')
        for pattern, text in answers.items():
            ending = ">&2; exit 1" if isinstance(text, Fails) else ""
            lines.append(f"  {pattern}) printf '%s\\n' {shlex.quote(text)} {ending};;")
        path = self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([*lines, "esac\n"]))
        path.chmod(0o755)

    def remove(self, *names):
        for name in names:
            (self.bin / name).unlink()

    def calls(self, name):
        record = self.root / "calls"
        lines = record.read_text().splitlines() if record.exists() else []
        return [line for line in lines if line.startswith(f"{name} ")]

    def compilers(self, banner, **answers):
        for name in ("cc", "c++", "gcc", "g++", "clang", "clang++"):
            self.program(name, {"--version": banner, **answers})

    def python(self, version, description="True - -"):
        found = f"{version} CPython {self.processor}\n{self.bin}/python{version}\nTrue"
        self.program(f"python{version}", {"*ensurepip*": found, "*maxsize*": description})

    def cuda_driver(self, version, *cards, error=0):
        """For example cuda_driver(10010, 61), for CUDA 10.1 and a card of capability 6.1."""
        name = "usr/local/cuda/lib/libcuda.dylib" if self.system == "macos" else "lib/libcuda.so.1"
        write_tree(self.root, {name: _libcuda()})
        self.patch.setenv("LD_LIBRARY_PATH", str(self.root / "lib"))
        self.patch.setenv("SIMULATED_CUDA", " ".join(map(str, [version, error, *cards])))

    def toolkit(self, folder, version, libraries=CUDA_LIBRARIES, **answers):
        home, suffix = self.root / folder, ".dylib" if self.system == "macos" else ".so"
        write_tree(home, {"include/cuda.h": "", **{f"lib/lib{n}{suffix}": "" for n in libraries}})
        banner = (
            "nvcc: NVIDIA (R) Cuda compiler driver\nCopyright (c) 2005-2019 NVIDIA Corporation\n"
            f"Cuda compilation tools, release {version}, V{version}.105"
        )
        self.program(home / "bin/nvcc", {"--version": banner, **answers})
        return home

    def cudnn(self, folder, version):
        parts = zip(("MAJOR", "MINOR", "PATCHLEVEL"), version.split("."), strict=True)
        header = "include/cudnn.h" if version < "8" else "include/cudnn_version.h"
        library = "lib/libcudnn.dylib" if self.system == "macos" else "lib/libcudnn.so"
        text = "".join(f"#define CUDNN_{part} {number}\n" for part, number in parts)
        write_tree(self.root / folder, {"include/cudnn.h": "", header: text, library: ""})


class Mac(Host):
    """With the Command Line Tools and python.org's Python, and nothing else."""

    def __init__(self, root, monkeypatch, processor, release, *displays):
        super().__init__(root, monkeypatch, "macos", processor)
        self.tools = root / "Library/Developer/CommandLineTools"
        self.sdk = self.tools / "SDKs/MacOSX.sdk"
        self.sdk.mkdir(parents=True)
        self.release(release)
        self.sysctl()
        self.displays(*displays)
        self.program("xcode-select", {"*": str(self.tools)})
        self.xcrun("15.2")
        self.compilers(CLANG_16)
        self.program("git", {"*": "git version 2.39.5 (Apple Git-154)"})
        self.python("3.10")
        self.python("3.12")

    def release(self, version):
        self.program("sw_vers", {"-productVersion": version})

    def sysctl(self, rosetta=False, virtual=False):
        unknown = Fails("sysctl: unknown oid 'sysctl.proc_translated'")
        answers = {"*proc_translated": "1" if rosetta else unknown, "*vmm*": str(int(virtual))}
        self.program("sysctl", answers)

    def displays(self, *names):
        blocks = [(DATA / "displays" / f"{name}.txt").read_text() for name in names]
        self.program("system_profiler", {"*": "Graphics/Displays:\n\n" + "".join(blocks)})

    def xcrun(self, sdk, metal=False):
        missing = 'xcrun: error: unable to find utility "metal", not a developer tool or in PATH'
        answers = {"*sdk-path": str(self.sdk), "*sdk-version": sdk}
        self.program("xcrun", {**answers, "metal*": "Apple metal" if metal else Fails(missing)})


def intel_mac(root, monkeypatch):
    return Mac(root, monkeypatch, "x86_64", "14.7.4", "intel-uhd", "radeon-5500m")


def apple_mac(root, monkeypatch):
    return Mac(root, monkeypatch, "arm64", "15.3.1", "apple-m2")


def cuda_mac(root, monkeypatch):
    mac = Mac(root, monkeypatch, "x86_64", "10.13.6", "geforce-1070")
    mac.xcrun("10.14")
    mac.compilers(XCODE_10_CLANG)
    mac.program("git", {"*": "git version 2.17.2 (Apple Git-113)"})
    mac.program("kextstat", {"*": WEB_DRIVER})
    mac.python("3.9")
    mac.toolkit("Developer/NVIDIA/CUDA-10.1", "10.1")
    mac.cudnn("usr/local/cuda", "7.6.5")
    mac.cuda_driver(10010, 61)
    return mac


def debian(root, monkeypatch):
    host = Host(root, monkeypatch, "linux", "x86_64")
    host.compilers(gcc("11.4.0"))
    host.program("git", {"*": "git version 2.39.5"})
    host.program("apt-get", {})
    host.program("ccache", {"*": "ccache version 4.7.5\nFeatures: file-storage http-storage"})
    packages = ("g++", "libopenblas-dev", "libjpeg-dev", "libpng-dev")
    host.program("dpkg-query", {"*": "\n".join(f"{name} installed" for name in packages)})
    host.python("3.10")
    host.cuda_driver(11040, error=100)  # Hides a real driver.
    return host


def cuda_debian(root, monkeypatch):
    host = debian(root, monkeypatch)
    write_tree(
        root / "sys/bus/pci/devices/0000:01:00.0", {"vendor": "0x10de\n", "class": "0x030000"}
    )
    host.toolkit("usr/local/cuda-11.8", "11.8")
    host.cudnn("usr", "8.9.7")
    host.cuda_driver(11040, 35)
    return host


HOST_OF = {
    "amd-mps": intel_mac,
    "amd-mps-2.8": intel_mac,
    "amd-mps-2.7": intel_mac,
    "amd-mps-2.11": intel_mac,
    "intel-mac-cpu": intel_mac,
    "intel-mac-cpu-2.16": intel_mac,
    "apple-mps": apple_mac,
    "cuda-mac": cuda_mac,
    "cuda-mac-1.13": cuda_mac,
    "linux-cpu": debian,
    "linux-cuda": cuda_debian,
}
