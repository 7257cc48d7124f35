import os
import re
import shutil
import string
import subprocess
import sys

import pytest

from relight.variant.compatibility import compatibility
from support import CHECKOUT, write_tree

# What PyTorch's CMake code does with its own path.
HABITS = r"""
cmake_minimum_required(VERSION 3.18)
project(habits C)
file(GLOB kernel "${CMAKE_SOURCE_DIR}/k*.c")
file(WRITE ${CMAKE_BINARY_DIR}/wrapper.c "#include \"${kernel}\"\n")
add_custom_command(OUTPUT made.c COMMAND cp ${CMAKE_BINARY_DIR}/wrapper.c made.c)
add_library(inner STATIC made.c)
add_library(outer SHARED empty.c)
add_dependencies(outer inner)
target_link_libraries(outer "-Wl,\"$<TARGET_FILE:inner>\"")
"""


def test_spaces_and_chinese_are_fine_on_linux(host_for, preflight, tmp_path):
    host_for("linux-cuda")
    for name in ("linux-cpu", "linux-cuda"):
        assert not preflight(name, artifacts=str(tmp_path / "my 构建")).refusal


def test_pytorch_with_openmp_on_a_mac_cannot_have_a_space(host_for, preflight, small, tmp_path):
    host_for("amd-mps")
    spaced = str(tmp_path / "my 构建")
    refusal = preflight("amd-mps", artifacts=spaced).refusal
    assert "cannot hold a space" in refusal
    assert "artifacts=DIR" in refusal
    assert not preflight("amd-mps", artifacts=str(tmp_path / "构建")).refusal
    assert not preflight(small("python: 3.10"), artifacts=spaced).refusal


def test_a_flag_that_would_be_split_is_named(host_for, preflight, small, tmp_path):
    host_for("linux-cpu")
    flags = """{CFLAGS: "-I{prefix}/a", LDFLAGS: "-L'{prefix}/lib'", CPATH: "{prefix}"}"""
    text = small(f"python: 3.10\nflags: {flags}")
    assert "where CFLAGS would be split" in preflight(text, artifacts=str(tmp_path / "a b")).refusal


@pytest.mark.parametrize(
    "name", ["a:b", "a;b", "a,b", "a{b}", "a\nb", "Dropbox (Personal)", "a[1]"]
)
def test_characters_that_break_pytorchs_build(name, host_for, preflight, tmp_path):
    host_for("linux-cpu")
    refusal = preflight("linux-cpu", artifacts=str(tmp_path / name)).refusal
    assert "cannot hold" in refusal
    assert len(refusal.splitlines()) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no such names")
def test_a_name_that_is_not_utf_8(host_for, preflight, tmp_path):
    host_for("linux-cpu")
    refusal = preflight("linux-cpu", artifacts=str(tmp_path / os.fsdecode(b"caf\xe9"))).refusal
    assert "a byte that is not UTF-8" in refusal
    assert refusal.encode()


def test_a_c_locale_does_not_make_chinese_a_problem(small, tmp_path):
    write_tree(tmp_path, {"mine.yaml": small()})
    script = """
import sys, pathlib, support
from relight.preflight.examination import examine
from relight.variant import settings
from relight.workspace import build
from relight.variant.loading import load_variant
from relight.system import job
assert sys.getfilesystemencoding() != "utf-8" or sys.platform == "darwin"
chosen = settings.read_settings({"artifacts": sys.argv[1]}, {}, pathlib.Path.cwd())
work = job.Job(chosen.artifacts / "log", support.RecordingScreen())
print(examine(build.Build(load_variant("./mine.yaml"), chosen), work).compiler)
"""
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env["PYTHONPATH"] = f"{CHECKOUT}/tasks:{CHECKOUT}/tests"
    command = [sys.executable, "-c", script, "my 构建"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.strip(), done.stderr


@pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("ninja")), reason="needs CMake")
def test_real_cmake_builds_with_every_character_that_is_let_through(tmp_path):
    refused = [rule.holds for rule in compatibility().folders if rule.holds != " "]
    allowed = [c for c in string.punctuation if c != "/" and not re.search("|".join(refused), c)]
    folder = tmp_path / f"a 构建 {''.join(allowed)}"
    write_tree(folder, {"CMakeLists.txt": HABITS, "kernel.c": "int k;", "empty.c": "int e;"})
    for command in (["cmake", "-GNinja", "-Bbuild"], ["ninja", "-Cbuild"]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
