"""What each Mac variant runs on a simulated Mac, and in what environment."""

import os
import shlex
import sys

import pytest

from relight.inputs import downloads
from relight.inputs.libraries import build_libraries
from relight.preflight.examination import examine
from relight.stages.configure_cmake import ConfigureCMake
from relight.stages.packing import make_wheel
from relight.system.errors import CommandFailed
from relight.variant.loading import load_variant
from simulated_hosts import HOST_OF
from support import write_tree

MPS = {"USE_MPS": "1", "USE_CUDA": "0", "USE_OPENMP": "1", "MACOSX_DEPLOYMENT_TARGET": "11.0"}
CUDA = {"USE_CUDNN": "1", "TORCH_CUDA_ARCH_LIST": "6.1", "MACOSX_DEPLOYMENT_TARGET": "10.9"}
TORCH = {
    "amd-mps": {**MPS, "BLAS": "MKL", "PYTORCH_BUILD_VERSION": "2.6.0+amd.mps"},
    "amd-mps-2.8": {**MPS, "BLAS": "MKL", "PYTORCH_BUILD_VERSION": "2.8.0+amd.mps.2.8"},
    "apple-mps": {**MPS, "BLAS": None, "WITH_BLAS": "accelerate", "ARCHFLAGS": "-arch arm64"},
    "cuda-mac": {**CUDA, "CXXFLAGS": "-DBLAS_USE_CBLAS_DOT=", "ARCHFLAGS": "-arch x86_64"},
    "cuda-mac-1.13": {**CUDA, "CXXFLAGS": None, "CUDA_NVCC_EXECUTABLE": None},
}
FROM_THE_RECIPES = {
    "MPS_AMD_FORCE": "1",
    "USE_NNPACK": "1",
    "CMAKE_OSX_ARCHITECTURES": "x86_64",
    "CONDA_PREFIX": "/opt/conda",
    "DYLD_LIBRARY_PATH": "/usr/local/cuda/lib",
}
TRAITS = {
    "clang": True,
    "link_option": "",
    **dict.fromkeys(("maps_paths", "instantiates", "skips_openmp_pass"), False),
}


@pytest.fixture(params=TORCH)
def build(request, make_build, job, tmp_path, monkeypatch):
    """Past preflight, in a shell where a recipe was tried. Its Python only records the call."""
    mac = HOST_OF[request.param](tmp_path / "host", monkeypatch)
    for name, text in FROM_THE_RECIPES.items():
        monkeypatch.setenv(name, text)
    build = make_build(request.param, cache="off")
    build.stamps.write("preflight", {}, [], examine(build, job, mac.root), 0)
    monkeypatch.setattr(sys, "platform", "darwin")
    recorder = f'#!/bin/sh\n{{ echo "$*"; /usr/bin/env; }} > "{tmp_path}/call"\nexit 1\n'
    for program in ("python", "cmake"):
        write_tree(build.layout.env, {f"bin/{program}": recorder})
        (build.layout.env / "bin" / program).chmod(0o755)
    for folder in (build.layout.scratch, *map(build.layout.source, build.variant.projects)):
        folder.mkdir(parents=True, exist_ok=True)
    return build


@pytest.fixture
def recorded(tmp_path):
    def run(function, *arguments):
        with pytest.raises(CommandFailed):
            function(*arguments)
        command, *rows = (tmp_path / "call").read_text().splitlines()
        return command, dict(row.split("=", 1) for row in rows)

    return run


def test_configuring_torch(build, job, recorded):
    command, env = recorded(ConfigureCMake().run, build, job)
    assert command == "setup.py build --cmake --cmake-only"
    expected = {**dict.fromkeys(FROM_THE_RECIPES), "USE_NNPACK": "0", **TORCH[build.name]}
    assert {name: env.get(name) for name in expected} == expected
    assert "-fuse-ld" not in env["LDFLAGS"]
    assert not [text for text in env.values() if "{" in text]
    # Our libiomp5 must come before the one that pip installs with MKL.
    assert env["CMAKE_PREFIX_PATH"] == f"{build.layout.prefix}:{build.layout.env}"
    for name in {"CUDACXX", "CUDA_NVCC_EXECUTABLE"} & env.keys():
        assert os.access(env[name], os.X_OK)


def test_building_the_companions(build, job, recorded):
    build.stamps.write("configure-cmake", {}, [], {"traits": TRAITS}, 0)
    variant = build.variant
    fetched = {name: {"version": each.version} for name, each in variant.projects.items()}
    build.stamps.write("fetch-source", {}, [], fetched, 0)
    for project in list(variant.projects)[1:]:
        command, env = recorded(make_wheel, build, job, project)
        assert command.startswith("setup.py bdist_wheel")
        assert env["PYTORCH_VERSION"] == build.version("torch")
        assert env["BUILD_VERSION"] == build.version(project)
        assert env["ARCHFLAGS"] == f"-arch {build.target.arch}"
        assert "-Wl,-headerpad_max_install_names" in shlex.split(env["LDFLAGS"])
        if project == "torchvision":
            assert env[f"FORCE_{variant.device.upper()}"] == "1"
            assert env["TORCHVISION_INCLUDE"] == f"{build.layout.prefix}/include"
        if project == "torchaudio":
            assert env["BUILD_SOX"] == env["USE_FFMPEG"] == "0"


def test_libraries_are_built_for_the_wheels_macos(build, job, recorded, monkeypatch):
    monkeypatch.setattr(downloads, "download", lambda *_: None)
    monkeypatch.setattr(downloads, "unpack", lambda job, archive, folder, only: folder)
    command, env = recorded(build_libraries, build, job)
    assert "-DCMAKE_INSTALL_NAME_DIR=@rpath" in command.split()
    assert env["MACOSX_DEPLOYMENT_TARGET"] == TORCH[build.name]["MACOSX_DEPLOYMENT_TARGET"]
    assert env["SDKROOT"].endswith("MacOSX.sdk")


def test_debian_cpu_compiles_the_same_torch_distributed():
    def distributed(name):
        flags = load_variant(name).flags_of("torch")
        return [flags[f"USE_{part}"] for part in ("DISTRIBUTED", "GLOO", "MPI", "TENSORPIPE")]

    assert distributed("amd-mps") == distributed("apple-mps") == distributed("debian-cpu")
