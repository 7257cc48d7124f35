import shutil
import sys

import pytest

from relight.workspace.facts import HostFacts
from simulated_hosts import CLANG_16, OWN_CPU, Fails, gcc
from support import write_tree

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Apple's compiler has no OpenMP")
GCC = "flags: {CC: gcc, CXX: g++%s}\n"


def test_the_real_compilers_pass(preflight, small, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("CXX", "c++ -O1")
    outcome = preflight(small())
    assert (outcome.flags["CC"], outcome.flags["CXX"]) == ("cc", "c++ -O1")
    assert outcome.facts.compiler


def test_a_variant_that_names_its_compilers_gets_no_flags(host_for, preflight, monkeypatch):
    host_for("linux-cpu")
    monkeypatch.setenv("CXX", "another")
    facts = {"flags": {}, "compiler": "gcc (GCC) 11.4.0", "platform_tag": "linux_x86_64"}
    assert preflight(OWN_CPU).facts == HostFacts(**facts)


@pytest.mark.parametrize("command", ["no-such-compiler", "c++ 'unclosed", "false"])
def test_a_compiler_that_does_not_run_is_traced_to_the_shell(
    command, preflight, small, monkeypatch
):
    monkeypatch.setenv("CXX", command)
    refusal = preflight(small()).refusal
    assert f"CXX is {command}, which does not run" in refusal
    assert "unset the variable CXX" in refusal


def test_a_missing_linker_is_found_by_linking(preflight, small):
    refusal = preflight(small("flags: {LDFLAGS: -fuse-ld=nothing}")).refusal
    assert "cannot build a program" in refusal
    assert "It works without -fuse-ld=nothing." in refusal


def test_libraries_that_are_still_to_be_built_are_not_linked(preflight, small):
    assert not preflight(small("flags: {LDFLAGS: '-L{prefix}/lib -lnot-yet'}")).refusal


def test_mixed_compilers_get_a_warning(host_for, preflight):
    host_for("amd-mps").program("cc", {"--version": gcc("14.2.0")})
    assert "CC is gcc and CXX is apple-clang" in preflight("amd-mps").warnings


@on_linux
def test_real_openmp_links(preflight, small):
    assert not preflight(small(GCC % "" + "openmp: gnu")).refusal


@on_linux
def test_a_real_runtime_that_does_not_link_is_refused(preflight, small, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libgomp.a").write_bytes(b"!<arch>\n")
    refusal = preflight(small(GCC % f", CMAKE_PREFIX_PATH: {tmp_path}" + "openmp: gnu")).refusal
    assert "An OpenMP program does not build" in refusal


@on_linux
def test_a_runtime_of_another_compiler_is_refused(preflight, small):
    refusal = preflight(small(GCC % "" + "openmp: llvm")).refusal
    assert "runtime is llvm, which gcc does not link" in refusal


@pytest.mark.skipif(not shutil.which("clang++-19"), reason="needs clang 19")
def test_a_real_clang_takes_the_options_meant_for_apples(request, preflight):
    clang = shutil.which("clang++-19")
    mac = request.getfixturevalue("host_for")("amd-mps")
    script = mac.bin / "c++"
    script.write_text(script.read_text().replace("esac", f'*openmp*) exec {clang} "$@";;\nesac'))
    assert not preflight("amd-mps").refusal
    assert sum("-x objective-c++" in call for call in mac.calls("c++")) == 1


def test_a_bare_mac_needs_openmp_among_the_libraries(host_for, preflight):
    no_header = Fails("openmp.cpp:1:10: fatal error: 'omp.h' file not found")
    host_for("amd-mps").compilers(CLANG_16, **{"*-lomp*": no_header})
    assert not preflight("amd-mps").refusal
    refusal = preflight("extends: amd-mps\nlibraries: []\n").refusal
    assert "'omp.h' file not found" in refusal
    assert "`libraries`" in refusal


def test_a_named_clang_brings_its_own_openmp(host_for, preflight, make_build, monkeypatch):
    host = host_for("linux-cuda")
    llvm = write_tree(host.root / "usr/lib/llvm-19", {"lib/libiomp5.so": ""})
    host.program(llvm / "bin/clang++", {"--version": "Debian clang version 19.1.7"})
    monkeypatch.setenv("CXX", str(llvm / "bin/clang++"))
    assert preflight("linux-cuda").flags["CMAKE_LIBRARY_PATH"] == str(llvm / "lib")
    assert not any("openmp" in each.url for each in make_build("linux-cuda").toolchain.packages)
