"""A library from clang 19, through the launcher, and its user from g++."""

import shutil
import subprocess
import sys

import pytest

from relight.compiler import mangling
from relight.compiler.environment import compile_environment
from relight.release.second_folder import share_downloads
from relight.system.paths import CONFIG
from relight.workspace.facts import Traits
from relight.workspace.state import BeganWith
from support import write_tree

pytestmark = pytest.mark.skipif(not shutil.which("clang++-19"), reason="needs clang 19")
DECLARED = """
#include <type_traits>
struct Tensor {
  template <class T, std::enable_if_t<!std::is_const<T>::value, int> = 0>
  const T* const_data_ptr() const;
};
"""
SOURCES = {
    "library.cpp": DECLARED
    + "template <> const float* Tensor::const_data_ptr() const { return 0; }",
    "user.cpp": DECLARED + "int main() { return !!Tensor().const_data_ptr<float>(); }",
}


@pytest.fixture
def folder(make_build):
    def make(torch="{url: unused, ref: v1}", **variables):
        variant = f"flags: {{CC: clang-19, CXX: clang++-19}}\ntorch: {torch}"
        build = make_build(variant, cache="off", **variables)
        build.stamps.write("preflight", {}, [], {"compiler": "Debian clang version 19.1.7"}, 0)
        write_tree(build.layout.build, SOURCES)
        return build

    return make


def links_with_gcc(build, job):
    env, cwd = compile_environment(build, job, "torch", Traits()), build.layout.build
    words = [build.layout.tools / "launch", "clang++-19", "-c", "library.cpp", "-o", "library.o"]
    subprocess.run(words, cwd=cwd, env=env, check=True)
    return not subprocess.run(["g++", "user.cpp", "library.o"], cwd=cwd, check=False).returncode


def test_a_new_folder_has_gccs_names_to_the_end(folder, job):
    build = folder()
    assert links_with_gcc(build, job)
    (build.layout.build / ".ninja_log").touch()
    assert links_with_gcc(build, job)
    assert not mangling.warnings(build)


def test_a_folder_that_began_with_clangs_names_keeps_them_and_so_does_its_repeat(folder, job):
    first, second = folder(), folder(artifacts="second")
    first.layout.state.began_with.write(BeganWith(gcc_symbol_names=False))
    assert "begun without -fclang-abi-compat=17" in mangling.warnings(first)[0]
    assert not links_with_gcc(first, job)
    share_downloads(first, second)
    assert not links_with_gcc(second, job)


@pytest.mark.parametrize(("maker", "options"), [("g++", 1), ("clang++-19", 0)])
def test_a_companion_takes_the_names_of_a_given_torch(folder, maker, options):
    build = folder("{wheel: torch==2.6.0}")
    library = build.layout.staged / "torch/lib/libtorch_cpu.so"
    library.parent.mkdir(parents=True)
    subprocess.run(
        [maker, "-shared", build.layout.build / "library.cpp", "-o", library], check=True
    )
    assert len(mangling.options_for(build, mangling.own_compiler(build))) == options


@pytest.mark.parametrize(("options", "code"), [([], 1), (["-fclang-abi-compat=17"], 0)])
def test_the_probe_tells_whether_an_extension_loads(tmp_path, options, code):
    header = DECLARED.replace("struct Tensor {", "namespace at { struct TensorBase {").replace(
        "};", "template <class T> T* mutable_data_ptr() const { return 0; } }; }"
    )
    library = "template <> const float* at::TensorBase::const_data_ptr() const { return 0; }"
    package = """
import ctypes
ctypes.CDLL(__path__[0] + "/lib/libtorch_cpu.so", ctypes.RTLD_GLOBAL)
__version__, compiled_with_cxx11_abi = "2.6.0", lambda: True
"""
    tree = {"include/ATen/core/TensorBase.h": header, "lib/a.cpp": header + library}
    torch = write_tree(tmp_path / "torch", {**tree, "__init__.py": package, "lib/libc10.so": ""})
    command = ["clang++-19", *options, "-shared", "a.cpp", "-Wl,-soname,libtorch_cpu.so"]
    subprocess.run([*command, "-o", "libtorch_cpu.so"], cwd=torch / "lib", check=True)
    probe = [sys.executable, CONFIG / "probes/system_compiler.py"]
    env = {"PYTHONPATH": str(tmp_path), "PATH": "/usr/bin:/bin"}
    ran = subprocess.run(probe, env=env, capture_output=True, text=True, check=False)
    assert (ran.returncode, "undefined symbol" in ran.stderr) == (code, bool(code)), ran.stderr
