"""Batches, cold code and unlinked objects, through real CMake, ninja and compilers."""

import ctypes
import json
import shutil
import subprocess
import sys
from dataclasses import asdict

import pytest

from relight.compiler import batches, ninja, object_log
from relight.compiler.environment import compile_environment
from relight.inputs.traits import probe
from relight.system.errors import CommandFailed
from relight.workspace.build import Build
from relight.workspace.environment import build_environment
from support import write_tree
from wheel_support import stamp

pytestmark = pytest.mark.skipif(
    not (shutil.which("cmake") and shutil.which("ninja") and sys.platform == "linux"),
    reason="it needs cmake, ninja and ELF",
)

CMAKE = """
cmake_minimum_required(VERSION 3.21)
project(small CXX)
include_directories(.)
add_library(spare STATIC spare.cpp)
add_library(mixed STATIC cold_member.cpp light_member.cpp hot_member.cpp)
add_library(main SHARED wide.cpp cold.cpp a.cpp b.cpp c.cpp hot.cpp)
set_source_files_properties(wide.cpp PROPERTIES COMPILE_OPTIONS -DCPU_CAPABILITY=AVX2)
target_link_libraries(main mixed)
"""
# Each copy of these functions says how the object that it came from was compiled.
SHARED = """
#pragma once
#if defined(CPU_CAPABILITY)
#define KIND 2
#elif defined(__OPTIMIZE__)
#define KIND 1
#else
#define KIND 0
#endif
template <int> __attribute__((weak, noinline)) int kind() { return KIND; }
#define EXPORT(name, value) extern "C" int name() { return value; }
"""
SOURCES = {
    "CMakeLists.txt": CMAKE,
    "shared.h": SHARED,
    "spare.cpp": "#error Nothing links this.",
    **{
        f"{name}.cpp": f'#include "shared.h"\n{text}\n'
        for name, text in {
            "wide": "EXPORT(wide, kind<3>())",
            "cold": 'extern "C" int cold_member(), light_member(), hot_member();\n'
            "EXPORT(cold, KIND) EXPORT(portable, kind<3>())\n"
            "EXPORT(others, kind<1>() + kind<2>() + cold_member() + light_member() + hot_member())",
            "hot": "EXPORT(hot, kind<1>())\n#if !defined(USE_ROCM)\nEXPORT(kernels, 1)\n#endif",
            "cold_member": "EXPORT(cold_member, kind<2>() + kind<4>())",
            "light_member": "EXPORT(light_member, kind<4>())",
            "hot_member": "EXPORT(hot_member, kind<2>())",
            "a": "#define WORD 1\nEXPORT(a, WORD)",
            "b": "enum { WORD = 2 };\nEXPORT(b, WORD)\nconst char* file = __FILE__;",
            "c": "EXPORT(c, 3)",
        }.items()
    },
}
BATCH = ["a.cpp", "b.cpp", "c.cpp"]
TUNING = """
families:
  light: {objects: ["*/light*"], headers: [stddef.h], options: [-O1]}
  all: {objects: ["*"], headers: [stddef.h]}
cold: ["*/cold*", "*/hot.*"]
hot: ["*/hot.*"]
batches: batches.json
skip_unlinked: true
newer_cards: {"*/hot.cpp.o": 8.0}
"""


class Project:
    def __init__(self, build, job):
        self.build, self.job, self.source = build, job, build.layout.source("torch")
        self.library = build.layout.build / "libmain.so"
        self.loaded = 0

    def configure(self):
        layout = self.build.layout
        traits = probe(build_environment(self.build, "torch"), layout.scratch, tuning=True)
        stamp(self.build, "configure-cmake", traits=asdict(traits))
        env = compile_environment(self.build, self.job, "torch", traits)
        words = ["cmake", "-B", "build", "-DCMAKE_CXX_FLAGS=-O2 -fPIC"]
        words.append(f"-DCMAKE_PROJECT_INCLUDE={env['CMAKE_PROJECT_INCLUDE']}")
        subprocess.run(words, cwd=self.source, env=env, check=True, capture_output=True)
        return self

    def compile(self):
        """Return the sources for which the compiler ran."""
        since = object_log.end(self.build.layout)
        ninja.make(self.build, self.job, compile_environment(self.build, self.job, "torch"), [])
        rows = object_log.rows(self.build.layout, since)
        return sorted(row["source"] for row in rows if row.get("empty") is False)

    def call(self, *names):
        self.loaded += 1  # The loader remembers a library by its path.
        copy = shutil.copy(self.library, self.source.parent / f"{self.loaded}.so")
        return [getattr(ctypes.CDLL(copy), name)() for name in names]

    def edit(self, name, old, new):
        (self.source / name).write_text((self.source / name).read_text().replace(old, new))


@pytest.fixture
def project(tmp_path, make_build, job):
    def make(changed=(), folder="one", cards="6.1;8.0"):
        variant = f"""
            precompiled_headers: tuning.yaml
            flags: {{CC: cc, CXX: c++, TORCH_CUDA_ARCH_LIST: "{cards}"}}
            torch: {{url: unused, ref: v1}}
        """
        (tmp_path / "tuning.yaml").write_text(TUNING)
        build = make_build(variant, artifacts=folder, cache="off", jobs="1")
        source = write_tree(build.layout.source("torch"), SOURCES | dict(changed))
        listed = {
            "format": 1,
            "batches": [{name: batches.checksum(source / name) for name in BATCH}],
        }
        (tmp_path / "batches.json").write_text(json.dumps(listed))
        return Project(build, job).configure()

    return make


def test_each_function_gets_the_best_copy_that_runs_on_any_cpu(project):
    made = project()
    made.compile()
    assert made.call("cold", "hot", "hot_member", "light_member") == [0, 1, 1, 1]
    assert made.call("portable") == [0]


def test_an_edited_file_leaves_its_batch_and_undoing_it_gives_the_same_library(project):
    made = project()
    assert {"a.cpp", "b.cpp", "c.cpp"} & set(made.compile()) == {"a.cpp"}
    assert made.call("a", "b", "c") == [1, 2, 3]
    batched = made.library.read_bytes()
    assert b"./b.cpp" in batched
    assert b"../b.cpp" not in batched
    assert made.compile() == []

    made.edit("c.cpp", "3", "4")
    assert (made.compile(), made.call("a", "b", "c")) == (["a.cpp", "c.cpp"], [1, 2, 4])
    made.edit("c.cpp", "4", "5")
    assert made.compile() == ["c.cpp"]
    made.edit("c.cpp", "5", "3")
    assert made.compile() == ["a.cpp"]
    assert made.library.read_bytes() == batched

    elsewhere = project(folder="another folder")
    elsewhere.compile()
    assert elsewhere.library.read_bytes() == batched


def test_the_next_file_holds_a_batch_that_its_first_has_left(project):
    made = project()
    made.compile()
    made.edit("a.cpp", "WORD 1", "WORD 6")
    assert (made.compile(), made.call("a", "b", "c")) == (["a.cpp", "b.cpp"], [6, 2, 3])
    made.edit("c.cpp", "3", "4")
    assert (made.compile(), made.call("a", "b", "c")) == (BATCH, [6, 2, 4])
    made.edit("a.cpp", "WORD 6", "WORD 1")
    assert (made.compile(), made.call("a", "b", "c")) == (["a.cpp", "c.cpp"], [1, 2, 4])


def test_a_batch_that_the_compiler_rejects_is_compiled_as_single_files(project):
    made = project({"c.cpp": SOURCES["c.cpp"] + "static int WORD;"})
    assert set(BATCH) <= set(made.compile())
    assert made.call("a", "b", "c") == [1, 2, 3]
    assert made.compile() == []
    made.edit("c.cpp", "3", "4")
    assert made.compile() == ["a.cpp", "c.cpp"]


def test_a_mistake_in_a_header_does_not_split_a_batch_for_good(project):
    made = project({"b.cpp": SOURCES["b.cpp"] + '#include "b.h"', "b.h": "mistake"})
    with pytest.raises(CommandFailed):
        made.compile()
    assert "b.h:1" in made.job.log_path.read_text()
    made.edit("b.h", "mistake", "")
    assert "c.cpp" not in made.compile()
    assert made.call("c") == [3]


def test_a_batch_goes_without_a_file_that_the_build_lacks(project):
    made = project({"CMakeLists.txt": CMAKE.replace(" a.cpp", "")})
    assert set(BATCH) & set(made.compile()) == {"b.cpp"}
    assert made.call("b", "c") == [2, 3]
    assert not hasattr(ctypes.CDLL(made.library), "a")


def test_kernels_are_left_out_only_while_no_card_can_run_them(project):
    made = project(cards="5.0 7.0+PTX")
    made.compile()
    assert b"kernels" not in made.library.read_bytes()
    made.build = Build(project(folder="other", cards="8.6").build.variant, made.build.settings)
    assert made.compile() == ["hot.cpp"]
    assert made.call("kernels") == [1]


def test_an_archive_is_compiled_only_once_something_links_it(project):
    made = project()
    assert "spare.cpp" not in made.compile()
    made.edit("spare.cpp", SOURCES["spare.cpp"], 'extern "C" int spare() { return 7; }')
    assert made.compile() == []
    whole = '"-Wl,--whole-archive,$<TARGET_FILE:spare>,--no-whole-archive"'
    made.edit("CMakeLists.txt", "main mixed)", f"main mixed {whole})\nadd_dependencies(main spare)")
    assert made.configure().compile() == ["spare.cpp"]
    assert made.call("spare") == [7]
