"""Any package that compiles against torch, and a torch that is not compiled."""

import os
import shutil
import tarfile

import pytest

from rehearsal import LAST_WHEEL
from relight.install.choosing import wheels_in
from relight.system import files
from support import git, write_tree

SETUP = """
import shutil
from pathlib import Path
import minitorch
from setuptools import Extension, setup

assert not shutil.which("nvcc"), "it would build for CUDA, which this torch lacks"
top = Path(minitorch.__file__).parent
setup(ext_modules=[Extension(
    "miniextra", ["extra.cpp"], include_dirs=[str(top / "include")], libraries=["minicore"],
    library_dirs=[str(top / "lib")], extra_compile_args=["-std=c++17", "-DUSE_CHECKS"])])
"""
PACKAGE = {
    "pyproject.toml": '[project]\nname = "mini-extra"\nversion = "1.5"\n',
    "setup.py": SETUP,
    "extra.cpp": """#include <Python.h>
#include "tensor.h"
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "miniextra", "unpatched"};
PyMODINIT_FUNC PyInit_miniextra() { return PyModule_Create(&definition); }
""",
}
PATCH = """--- a/extra.cpp
+++ b/extra.cpp
@@ -2,3 +2,3 @@
 #include "tensor.h"
-static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "miniextra", "unpatched"};
+static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "miniextra", "mine"};
 PyMODINIT_FUNC PyInit_miniextra() { return PyModule_Create(&definition); }
"""


@pytest.fixture
def sdist(demo):
    extra = {"PKG-INFO": "Version: 1.5\n", "mini_extra.egg-info/PKG-INFO": ""}
    folder = write_tree(demo.project / "mini_extra-1.5", PACKAGE | extra)
    (demo.project / "index").mkdir()
    with tarfile.open(path := demo.project / "index/mini_extra-1.5.tar.gz", "w:gz") as tar:
        tar.add(folder, folder.name)
    return path


def test_a_fourth_from_git_with_its_own_patch_and_probe(demo):
    folder = write_tree(demo.project / "extra", PACKAGE)
    for words in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "First"]):
        git(folder, *words)
    probe = "import miniextra; assert miniextra.__doc__ == 'mine'; print('it is patched')"
    write_tree(demo.project, {"mine.patch": PATCH, "probe.py": probe})
    demo.write_variant("""
        companions:
          mini-extra: {url: extra, ref: main, patches: [mine.patch], probes: [probe.py]}
        """)
    assert "build-mini-extra" in demo.run("list")
    toolkit = write_tree(demo.project / "toolkit", {"nvcc": "#!/bin/sh\n"})
    (toolkit / "nvcc").chmod(0o755)
    output = demo.run(env={"PATH": f"{toolkit}{os.pathsep}{os.environ['PATH']}"})
    assert "it is patched" in output
    assert "mini-extra: 1 libraries load" in output
    assert "mini-extra" in [wheel.name for wheel in wheels_in(demo.root / "wheels")]
    assert any(name.startswith("mini_extra-1.5+demo-") for name in demo.wheels())
    assert demo.clean_wheels.items() < demo.wheels().items()

    demo.write_variant()
    assert "`doit clean:build-mini-extra` removes it" in demo.run(LAST_WHEEL)
    demo.run("clean:build-mini-extra")
    assert demo.wheels() == demo.clean_wheels


def test_sdists_against_a_finished_wheel_compile_no_torch(demo, sdist):
    (wheel,) = demo.root.glob("wheels/minitorch-*")
    given = shutil.copy(wheel, demo.project)
    variant = f"torch: {{wheel: '{given}'}}\ncompanions:\n  mini-extra: {{sdist: %s}}"
    demo.write_variant(variant % "mini-extra==1.5", name="mine")
    output = demo.run("variant=mine.yaml", env={"PIP_FIND_LINKS": str(sdist.parent)})
    assert "configure-cmake" not in output
    assert "42 results agree" in output
    root = demo.root.with_name("mine")
    built = demo.wheels(root)
    assert built[wheel.name] == demo.clean_wheels[wheel.name]
    assert not (root / "src/torch").exists()
    assert "comes from a wheel" in demo.run("compile", "variant=mine.yaml", code=3)

    demo.write_variant(variant % f"index/{sdist.name}", name="mine")
    demo.run("variant=mine.yaml", "build-mini-extra")
    assert demo.wheels(root) == built


def test_an_sdist_that_is_missing_or_not_the_pinned_one_is_refused(demo, sdist):
    offered = {"PIP_FIND_LINKS": str(sdist.parent), "PIP_NO_INDEX": "1"}
    demo.write_variant("companions: {mini-extra: {sdist: mini-extra==1.6}}")
    assert "It finds 1.5." in demo.run("fetch-source", env=offered, code=1)
    demo.write_variant("companions: {torch-scatter: {sdist: torch-scatter==2.1.2}}")
    assert "torch-scatter 2.1.2 is at" in demo.run("fetch-source")
    demo.write_variant(f"companions: {{mini-extra: {{sdist: '{sdist}', sha256: {'ab' * 32}}}}}")
    assert files.sha256(sdist) in demo.run("fetch-source", code=1)
