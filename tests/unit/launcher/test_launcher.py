"""The launcher with real compilers and ccache, on one file."""

import os
import shutil
import subprocess
from dataclasses import asdict

import pytest

from relight.compiler import object_log
from relight.compiler.environment import compile_environment
from relight.inputs.traits import probe
from relight.launcher.command import read_depfile
from relight.launcher.memory import lock
from relight.system import files
from relight.workspace.environment import build_environment
from servers import distcc_host, free_port
from support import write_tree
from wheel_support import stamp

COMPILERS = [name for name in ("g++", "clang++-19", "clang++") if shutil.which(name)][:2]
SOURCES = {
    "shared.h": "#pragma once\ninline const char* where() { return __FILE__; }\n#define N 1\n",
    "a.cpp": '#include "shared.h"\nconst char* a() { return N ? where() : __FILE__; }\n',
}
PARALLEL = {
    **SOURCES,
    "a.cpp": SOURCES["a.cpp"] + "void f();\nvoid g() {\n#pragma omp parallel\nf();\n}\n",
}
APPLE_OPENMP = ("--target=x86_64-apple-macos11", "-Xpreprocessor", "-fopenmp")
CLANG = next((name for name in COMPILERS if "clang" in name), "")
needs_clang = pytest.mark.skipif(not CLANG, reason="clang is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")


@pytest.fixture
def project(tmp_path, make_build, job):
    (tmp_path / "pch.yaml").write_text("families: {all: {objects: ['*'], headers: [shared.h]}}")

    def make(compiler, folder, sources=SOURCES, cache="cache", flags="", **variables):
        variant = f"""
            precompiled_headers: pch.yaml
            flags: {{CC: {compiler}, CXX: {compiler}, {flags}}}
            torch: {{url: unused, ref: v1}}
        """
        build = make_build(variant, artifacts=folder, cache=cache, **variables)
        layout, source = build.layout, write_tree(build.layout.source("torch"), sources)
        layout.build.mkdir()
        traits = probe(build_environment(build, "torch"), layout.scratch, tuning=True)
        stamp(build, "configure-cmake", traits=asdict(traits))
        env = compile_environment(build, job, "torch")

        def compile_file(name="a.cpp", *options, program=compiler):
            words = [program, f"-I{source}", *options, "-MD", "-MF", "a.d", "-o", "a.o"]
            command = [layout.tools / "launch", *words, "-c", source / name]
            subprocess.run(command, cwd=layout.build, env=env, check=True)
            return list(object_log.rows(layout))[-1], (layout.build / "a.o").read_bytes()

        return source, compile_file

    return make


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_object_is_the_same_in_any_folder_and_from_the_cache(project, compiler, tmp_path):
    first, made = project(compiler, "one")[1]()
    source, compile_file = project(compiler, "another folder")
    second, cached = compile_file()
    afresh = project(compiler, "third", cache="off")[1]()[1]
    assert (first["tuned"], first["cached"], second["cached"]) == (True, False, True)
    assert made == cached == afresh
    assert str(tmp_path).encode() not in made
    assert str(source / "shared.h") in read_depfile(str(source / "build/a.d"))[1]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_edit_to_a_precompiled_header_is_noticed(project, compiler):
    source, compile_file = project(compiler, "one")
    before = compile_file()[1]
    (source / "shared.h").write_text(SOURCES["shared.h"].replace("N 1", "N 0"))
    row, after = compile_file()
    assert (row["tuned"], row["cached"], after == before) == (True, False, False)


def test_a_file_that_sets_a_macro_before_its_includes_gets_no_header(project):
    sources = {**SOURCES, "a.cpp": "#define FIRST\n" + SOURCES["a.cpp"]}
    row, _ = project(COMPILERS[0], "one", sources)[1]()
    assert (row["tuned"], row["fell_back"]) == (False, False)


def test_a_header_that_the_compiler_rejects_breaks_nothing(project):
    row, _ = project(COMPILERS[0], "one", {"shared.h": "#error no", "a.cpp": "int a;"})[1]()
    assert row["fell_back"]


@pytest.mark.parametrize(("program", "name"), [("clang++-19", "a.mm"), ("nvcc", "a.cu")])
def test_objective_cpp_and_cuda_are_cached_across_folders(project, program, name):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    sources = {**SOURCES, name: SOURCES["a.cpp"]}
    rows = [project(COMPILERS[0], folder, sources)[1](name, program=program)[0] for folder in "ab"]
    assert [row["cached"] for row in rows] == [False, True]


@needs_clang
def test_apple_s_way_to_ask_for_openmp_is_cached(project):
    (first, made), (second, cached) = (
        project(CLANG, folder, PARALLEL)[1]("a.cpp", *APPLE_OPENMP) for folder in "ab"
    )
    assert (first["tuned"], first["cached"], second["cached"]) == (True, False, True)
    assert b"___kmpc_fork_call" in made
    assert made == cached


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "options",
    ["-isystem {conda}", "-I{conda}", "-I{ours} -isystem {conda}", "-isystem{conda} -I {brew}"],
)
def test_our_headers_win_over_those_of_conda(project, tmp_path, compiler, options):
    sources = {**SOURCES, "a.cpp": "#include <jpeglib.h>\nconst char* whose = WHOSE;"}
    source, compile_file = project(compiler, "one", sources)
    folders = {name: tmp_path / name for name in ("conda", "brew")}
    folders["ours"] = source.parents[1] / "prefix/include"
    for name, folder in folders.items():
        write_tree(folder, {"jpeglib.h": f'#define WHOSE "from {name}"'})
    assert b"from ours" in compile_file("a.cpp", *options.format(**folders).split())[1]


def test_an_outside_folder_with_other_headers_changes_no_key(project, tmp_path):
    """The cache that an earlier release filled has our folder last."""
    source, compile_file = project(COMPILERS[0], "one")
    write_tree(source.parents[1] / "prefix/include", {"jpeglib.h": "", "sys/a.h": ""})
    python = write_tree(tmp_path / "python", {"Python.h": "", "sys/b.h": ""})
    echo = tmp_path / "echo"
    files.write(echo, f'#!/bin/sh\necho "$@" > words; exec {COMPILERS[0]} "$@"', executable=True)
    compile_file("a.cpp", "-isystem", python, program=echo)
    words = (source / "build/words").read_text()
    assert words.index(str(python)) < words.index("-isystem ../../../prefix/include")


# Whatever could tell a host's compile from this machine's: places, dates, counters and macros.
TELLING = {
    "shared.h": SOURCES["shared.h"]
    + """
template <class F> const char* name_of(F) { return __PRETTY_FUNCTION__; }
template <class T> const char* late() { return T(1) ? name_of([] {}) : __builtin_FILE(); }
template <class T> const char* later() { return __builtin_FILE(); }
const int first = __COUNTER__;
#define NAMED(x) name_of([] { return x; })
""",
    "other.h": "inline const char* other() { return __FILE__; }",
    "a.cpp": PARALLEL["a.cpp"]
    + """
#include "other.h"
const char* all[] = {late<int>(), later<int>(), other(),   NAMED(1), __DATE__, __FILE__, WORD};
int count = first + __COUNTER__;
""",
}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_host_gives_the_same_bytes_until_it_dies_and_after(project, compiler, tmp_path):
    options = ("a.cpp", "-O2", "-fopenmp", "-D", 'WORD="a b"', "-DGONE", "-UGONE")
    here = project(compiler, "here", TELLING, cache="off")[1](*options)[1]
    with distcc_host(port := free_port()) as kill:
        source, compile_file = project(compiler, "far away", TELLING, hosts=f"127.0.0.1:{port}/64")
        row, there = compile_file(*options)
        assert (row["tuned"], row["sent"], there == here) == (True, True, True)
        assert str(source / "shared.h") in read_depfile(str(source / "build/a.d"))[1]
        assert project(compiler, "cached", TELLING)[1](*options)[0]["cached"]

        (source / "shared.h").write_text(TELLING["shared.h"].replace("N 1", "N 0"))
        row, edited = compile_file(*options)
        assert (row["sent"], edited == here) == (True, False)
        kill()
        row, after = compile_file(*options, "-DNEW")
    assert (row["tuned"], row["sent"], row["host_failed"]) == (True, False, True)
    assert after == edited


@needs_clang
def test_an_llvm_option_that_begins_like_an_output_reaches_the_compiler(project):
    options = ("-mllvm", "-openmp-opt-disable")
    source, compile_file = project(CLANG, "here")
    compile_file()
    row, here = compile_file("a.cpp", *options)
    assert (row["tuned"], row["cached"]) == (True, False)
    assert len(list(source.parents[1].glob("tools/precompiled/*.pch"))) == 1
    assert project(CLANG, "again")[1]("a.cpp", *options)[0]["cached"]
    with distcc_host(port := free_port()):
        compile_there = project(CLANG, "there", cache="off", hosts=f"127.0.0.1:{port}/64")[1]
        row, there = compile_there("a.cpp", *options)
    assert (row["sent"], there) == (True, here)


@needs_clang
@pytest.mark.parametrize("first_line", ["", "#define NO_HEADER\n"])
def test_a_host_keeps_apple_s_openmp_and_the_deployment_target(project, first_line):
    sources = {**PARALLEL, "a.cpp": first_line + PARALLEL["a.cpp"]}
    target = "--target=x86_64-apple-darwin"

    def compiled(folder, **more):
        flags = "MACOSX_DEPLOYMENT_TARGET: '11.0'"
        compile_file = project(f"{CLANG} {target}", folder, sources, "off", flags, **more)[1]
        return compile_file("a.cpp", target, "-Xpreprocessor", "-fopenmp", program=CLANG)

    with distcc_host(port := free_port()):
        row, there = compiled("there", hosts=f"127.0.0.1:{port}/64")
    assert (row["sent"], row["tuned"]) == (True, not first_line)
    assert b"___kmpc_fork_call" in there
    assert there == compiled("here")[1]


@pytest.mark.parametrize(("hosts", "jobs"), [("localhost,{}/1", "1"), ("{}/1", "2")])
def test_this_machine_compiles_beside_full_hosts_if_listed_or_larger(project, hosts, jobs):
    with distcc_host(port := free_port()):
        hosts = hosts.format(f"127.0.0.1:{port}")
        source, compile_file = project(COMPILERS[0], "one", cache="off", hosts=hosts, jobs=jobs)
        taken = lock(str(source.parents[1] / "tools/slots/host-0"))
        beside = compile_file()[0]
        os.close(taken)
        assert (beside["sent"], beside["host_failed"]) == (False, False)
        assert compile_file()[0]["sent"]
