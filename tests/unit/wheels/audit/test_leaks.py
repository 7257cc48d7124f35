import ctypes
import zipfile

import pytest

from relight.wheels.binary.platform_tag import read_binaries
from support import git, write_tree
from wheel_support import VARIANT, elf, extract, needs_linux


@pytest.fixture(autouse=True)
def _home(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")


@needs_linux
def test_paths_in_a_binary_are_overwritten_and_it_still_works(shop, tmp_path):
    text = f"{shop.torch}/a.c and /home/ann/include/b.h"
    elf(shop.torch / "_C.so", f'char *where(void) {{ return "{text}"; }}')
    where = ctypes.CDLL(extract(shop.finish(), tmp_path / "site") / "light/_C.so").where
    where.restype = ctypes.c_char_p
    hidden = "/".ljust(len(str(shop.layout.root)), "x")
    assert where().decode() == f"{hidden}/src/torch/light/a.c and /xxxxxxxx/include/b.h"
    (warning,) = shop.job.screen.warnings
    assert f"overwritten in light/_C.so ({shop.torch}/a.c)" in warning


def test_a_home_that_upstream_wrote_and_a_likeness_are_no_leaks(shop):
    write_tree(shop.torch, {"doc.py": "# Such as /home/ann/data"})
    git(shop.torch.parent, "init", "--separate-git-dir", shop.layout.root / "git")
    git(shop.torch.parent, "add", ".")
    alike = f"\0/home/anna/data /mnt/home/ann/data /home/ann/\1 {shop.layout.root}-old/data"
    write_tree(shop.torch, {"alike.bin": alike})
    assert zipfile.ZipFile(shop.finish()).read("light/alike.bin").decode() == alike
    assert shop.job.screen.warnings == []


def test_a_home_in_a_text_file_stays_with_a_warning(shop):
    write_tree(shop.torch, {"blas.cmake": "/home/ann/lib/libblas.so"})
    assert zipfile.ZipFile(shop.finish()).read("light/blas.cmake") == b"/home/ann/lib/libblas.so"
    assert "named in light/blas.cmake (/home/ann/lib/libblas.so)" in shop.job.screen.warnings[0]


@needs_linux
def test_the_rpath_of_a_toolkit_in_the_home_stays(make_workshop, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "ann"))
    shop = make_workshop(VARIANT)
    runtime = elf(tmp_path / "ann/cuda/libcudart.so.12")
    elf(shop.torch / "gpu.so", "", runtime, f"-Wl,-rpath,{runtime.parent}")
    (gpu,) = read_binaries(extract(shop.finish(), tmp_path / "site") / "light/gpu.so")
    assert gpu.rpaths == (str(runtime.parent),)
    assert "Before you publish" in shop.job.screen.warnings[0]


def test_a_long_list_of_leaks_is_cut(shop):
    write_tree(shop.torch, {f"{n}.bin": f"\0{shop.layout.root}" for n in range(25)})
    shop.finish()
    assert "and 22 more" in shop.job.screen.warnings[0]
