"""Each tree is configured by real CMake, and tried with a real compiler and linker."""

import shutil

import pytest

from relight.checks.configured import check_configuration
from relight.system.errors import RelightError

OPENMP = """
    find_package(OpenMP REQUIRED)
    target_link_libraries(torch_cpu PRIVATE OpenMP::OpenMP_CXX)
"""
needs_clang = pytest.mark.skipif(not shutil.which("clang++-19"), reason="needs clang 19")


def test_a_sound_tree_passes(configure):
    cmake = """
        add_library(c10 SHARED cpu.cpp)
        add_library(onnx STATIC cpu.cpp)
        target_link_libraries(torch_cpu PRIVATE c10 m "-Wl,--whole-archive,$<TARGET_FILE:onnx>"
                              -Wl,--no-whole-archive -Wl,--exclude-libs,libmkl_core.a)
    """
    flags = "{USE_OPENMP: 1, USE_CUDA: 0, CXX: g++}"
    assert configure(cmake + OPENMP, "openmp: gnu", flags) == ""


def test_features_that_went_off_are_reported_together_with_cmakes_reasons(configure, tmp_path):
    cmake = """
        message(STATUS "MPSGraph framework not found")
        cmake_dependent_option(USE_MPS "Use MPS" ON "MPS_FOUND" OFF)
        message(WARNING "Not compiling with CUDA. Suppress this warning with -DUSE_CUDA=OFF.")
        set(USE_CUDA OFF)
    """
    said = configure(cmake, flags="{USE_MPS: 1, USE_CUDA: 1, USE_CUDNN: 1}")
    assert "3 problems" in said
    assert 'CMake said: "MPSGraph framework not found"' in said
    assert "allows it only if: MPS_FOUND" in said
    assert 'CMake said: "Not compiling with CUDA.' in said
    assert "USE_CUDNN=1 was asked for" in said
    # Which is why the cache cannot be trusted.
    cache = next(tmp_path.rglob("CMakeCache.txt")).read_text()
    assert "USE_MPS:INTERNAL=1" in cache


def test_a_library_that_links_and_does_not_load(configure, make_library):
    library = make_library("moved", "", "-Wl,-soname,libmoved.so.9")
    said = configure(f"target_link_libraries(torch_cpu PRIVATE {library})")
    assert "would link, but not load" in said
    assert "libmoved.so.9" in said


def test_a_library_that_links_only_with_the_variants_ldflags_is_tried_too(configure, make_library):
    code = "int elsewhere(void); int call(void) { return elsewhere(); }"
    library = make_library("moved", code, "-Wl,-soname,libmoved.so.9")
    flags = '{LDFLAGS: "-Wl,--allow-shlib-undefined"}'
    said = configure(f"target_link_libraries(torch_cpu PRIVATE {library})", flags=flags)
    assert "would link, but not load" in said


@needs_clang
def test_clangs_openmp_with_gccs_runtime(configure):
    cmake = """
        set(OpenMP_CXX_FLAGS -fopenmp=libomp CACHE STRING "")
        execute_process(COMMAND gcc -print-file-name=libgomp.so
                        OUTPUT_VARIABLE gomp OUTPUT_STRIP_TRAILING_WHITESPACE)
        target_link_libraries(torch_cpu PRIVATE ${gomp})
    """
    said = configure(cmake, "openmp: llvm", "{USE_OPENMP: 1, CXX: clang++-19}")
    assert "__kmpc_" in said
    assert "`import torch` would fail" in said
    assert "`openmp: llvm`, but torch would load another runtime" in said


@needs_clang
def test_a_blas_that_brings_a_second_openmp_runtime(configure, make_library):
    blas = make_library("threaded", "", "-Wl,--no-as-needed", "-lgomp")
    cmake = OPENMP + f"    target_link_libraries(torch_cpu PRIVATE {blas})"
    said = configure(cmake, flags="{USE_OPENMP: 1, CXX: clang++-19}")
    assert "more than one OpenMP runtime" in said


def test_a_configure_without_a_summary(make_build, job):
    with pytest.raises(RelightError, match="no summary"):
        check_configuration(make_build("amd-mps"), job, {})
