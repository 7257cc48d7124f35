import shutil
import textwrap

import pytest

from relight.checks.configured import check_configuration
from relight.checks.trial import Trials
from relight.compiler.cmake import read_summary
from relight.system.errors import RelightError
from relight.workspace.environment import build_environment
from support import write_tree

OPENING = """\
cmake_minimum_required(VERSION 3.18)
project(torch CXX)
include(CMakeDependentOption)
add_library(torch_cpu SHARED cpu.cpp)
"""
CLOSING = "\ninclude(cmake/Summary.cmake)\n"
SUMMARY = """\
message(STATUS "General:")
message(STATUS "  USE_MPS    : ${USE_MPS}")
message(STATUS "  USE_CUDA   : ${USE_CUDA}")
if(USE_CUDA)
  message(STATUS "    USE_CUDNN : ${USE_CUDNN}")
endif()
message(STATUS "  USE_OPENMP : ${USE_OPENMP}")
"""


@pytest.fixture
def configure(make_build, job):
    """Configure a small torch with real CMake. Returns what the checks say against it."""

    def run(cmake, variant="", flags="{}", files=()):
        text = f"torch: {{url: ., ref: v1, version: 1.0, flags: {flags}}}\n"
        build = make_build(text + textwrap.dedent(variant))
        layout, env = build.layout, build_environment(build, "torch")
        contents = {
            "CMakeLists.txt": OPENING + textwrap.dedent(cmake) + CLOSING,
            "cmake/Summary.cmake": SUMMARY,
            "cpu.cpp": "",
            **dict(files),
        }
        tree = write_tree(layout.source("torch"), contents)
        defines = [f"-D{name}={text}" for name, text in env.items() if name.startswith("USE_")]
        job.run(["cmake", "-GNinja", "-S", tree, "-B", layout.build, *defines], env=env)
        try:
            check_configuration(build, job, read_summary(job.log_path))
        except RelightError as error:
            return str(error)
        return ""

    return run


@pytest.fixture
def trials(tmp_path, job, make_build):
    compiler = shutil.which("c++")
    env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin"}
    return Trials(
        {"CMAKE_CXX_COMPILER": compiler}, env, tmp_path, tmp_path, job, make_build("demo").target
    )


@pytest.fixture
def make_library(tmp_path, job):
    def make(name, code, *options):
        source = write_tree(tmp_path, {f"lib/{name}.c": code}) / f"lib/{name}.c"
        library = source.with_name(f"lib{name}.so")
        job.run(["cc", "-shared", "-fPIC", source, "-o", library, *options])
        return library

    return make
