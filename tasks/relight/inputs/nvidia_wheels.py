"""NVIDIA's own wheels, which give ours the CUDA libraries wherever they are installed."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import filter as matching
from pathlib import Path

from relight.hardware import toolkits
from relight.inputs.downloads import Offline, download
from relight.inputs.pip import Pip, only_from
from relight.inputs.registries import identify
from relight.system import versions
from relight.system.job import Job
from relight.variant.projects import project_version
from relight.workspace.build import Build
from relight.workspace.cuda import catalogue, may_be_pytorch
from relight.workspace.environment import build_environment, fetch_environment

_CUDNN = "libcudnn.*"
_NCCL = "libnccl.*"
_OF_PYTORCH = (
    *("cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse"),
    *("nccl", "nvjpeg", "nvrtc"),
)


@dataclass(frozen=True)
class NvidiaWheels:
    """The wheels that match a build's toolkit, cuDNN and NCCL."""

    cuda: str
    cudnn: str = ""
    nccl: str = ""
    """The requirement for the NCCL wheel in the toolchain, if it has one."""

    @classmethod
    def of(cls, build: Build) -> NvidiaWheels | None:
        """Return None where NVIDIA has no wheels, so ours must load the toolkit's own files."""
        env = build_environment(build, "torch")
        if build.variant.device != "cuda" or build.target.is_mac or "CUDA_HOME" not in env:
            return None
        toolkit = toolkits.toolkit_at(Path(env["CUDA_HOME"]), env)
        if not toolkit or not versions.at_least(toolkit.version, catalogue().first_with_wheels):
            return None
        places = [Path(env[name]) for name in ("CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY") if name in env]
        cudnn = toolkits.find_cudnn([path.parent if path.is_file() else path for path in places])
        fetched = [identify(each.url) for each in build.toolchain.packages]
        nccl = (f"{e.name}=={e.version}" for e in fetched if e.name.startswith("nvidia-nccl-"))
        return cls(toolkit.version, cudnn.version if cudnn else "", next(nccl, ""))

    def folders(self, libraries: Collection[str]) -> list[str]:
        """Return the folders in site-packages that hold libraries such as libcudart.so.12."""
        names = [catalogue().extras[name].folder for name in self._extras(libraries)]
        if names and versions.at_least(self.cuda, "13"):
            names = [f"cu{self._major}"]
        names += ["cudnn"] * self._has_cudnn(libraries) + ["nccl"] * self._has_nccl(libraries)
        return [f"nvidia/{name}/lib" for name in names]

    def requirements(self, libraries: Collection[str], *, of_companion: bool = False) -> list[str]:
        """Return the requirements that supply these libraries.

        A companion does not require what torch already loads, since a second pin could only clash.
        """
        extras = self._extras(libraries)
        if of_companion:
            extras = [name for name in extras if catalogue().extras[name].for_companions]
        lines = [f"cuda-toolkit[{','.join(extras)}]=={self.cuda}.*"] if extras else []
        if self._has_cudnn(libraries) and not of_companion:
            series = ".".join(self.cudnn.split(".")[:2])
            lines.append(f"nvidia-cudnn-cu{self._major}=={series}.*")
        if self._has_nccl(libraries) and not of_companion:
            lines.append(self.nccl)
        return lines

    @property
    def _major(self) -> str:
        return self.cuda.partition(".")[0]

    def _extras(self, libraries: Collection[str]) -> list[str]:
        return sorted(
            name
            for name, extra in catalogue().extras.items()
            if matching(libraries, extra.library) and versions.at_least(self.cuda, extra.since)
        )

    def _has_cudnn(self, libraries: Collection[str]) -> bool:
        return bool(self.cudnn and matching(libraries, _CUDNN))

    def _has_nccl(self, libraries: Collection[str]) -> bool:
        return bool(self.nccl and matching(libraries, _NCCL))


def prefetch(build: Build, job: Job) -> None:
    """Download what the wheels are likely to require, so that a gap shows before the compile."""
    if (wheels := NvidiaWheels.of(build)) and "torch" in build.projects:
        is_pytorch = may_be_pytorch(project_version(build.variant.torch))
        libraries = [f"lib{name}.so" for name in ("cudart", *_OF_PYTORCH * is_pytorch)]
        add_to_wheelhouse(build, job, wheels.requirements(libraries))


def add_to_wheelhouse(build: Build, job: Job, requirements: Sequence[str]) -> None:
    """Put these requirements in the wheelhouse, from the toolchain's downloads if possible."""
    if not requirements:
        return
    wheelhouse = build.layout.wheelhouse
    for package in build.toolchain.packages:
        copy = wheelhouse / package.url.rpartition("/")[2]
        if copy.match("*.whl") and copy.name.startswith(("nvidia", "cuda")) and not copy.exists():
            original = download(job, build.settings, package.url, package.sha256)
            try:
                os.link(original, copy)
            except OSError:  # Another disk, or a file system without hard links.
                shutil.copyfile(original, part := build.layout.scratch / copy.name)
                part.replace(copy)
    pip = Pip(build.layout.python, fetch_environment(build.settings))
    words = ["download", "--only-binary=:all:", "--dest", str(wheelhouse), *requirements]
    if replace(pip, isolated=True).succeeds(job, *words, *only_from(wheelhouse)):
        return
    wanted = " and ".join(requirements)
    failure = f"pip could not get {wanted}, which the wheels need in order to run."
    fix = "Check the network and pip's settings. If NVIDIA has no such wheel, use another version."
    if build.settings.offline:
        failure, fix = Offline(wanted).what, Offline(wanted).fix
    pip.run(job, *words, failure=failure, fix=fix)
