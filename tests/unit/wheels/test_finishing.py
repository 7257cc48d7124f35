import base64
import csv
import email
import hashlib
import os
import shutil
import sys
import time
import zipfile

import pytest

from relight.system import files
from relight.system.errors import DeadlineReached, RelightError
from relight.wheels.finishing import finish_wheel
from support import write_tree
from wheel_support import TIMESTAMP, VARIANT, elf, extract, needs_linux, run, stamp


def expecting(*features):
    return VARIANT.replace('vision", ref: v1', f'vision", ref: v1, expect: [{", ".join(features)}]')


@needs_linux
def test_folder_umask_and_time_zone_do_not_change_the_bytes(make_workshop, tmp_path, monkeypatch):
    def checksum(folder, umask, zone):
        previous = os.umask(umask)
        try:
            with monkeypatch.context() as patch:
                patch.setenv("TZ", zone)
                time.tzset()
                shop = make_workshop(artifacts=str(tmp_path / folder))
                deep = elf(shop.prefix_lib / "libdeep.so")
                elf(shop.torch / "_C.so", "", elf(shop.prefix_lib / "libblas.so", "", deep))
                write_tree(shop.torch, {"a.cmake": f'set(X "{shop.torch}/include")', "é.py": ""})
                write_tree(shop.torch, {"__pycache__/a.pyc": folder})
                os.utime(shop.torch / "é.py", (TIMESTAMP + umask * 60,) * 2)
                return files.sha256(shop.finish())
        finally:
            os.umask(previous)
            time.tzset()

    assert checksum("a", 0o022, "UTC") == checksum("a much/longer 路径", 0o077, "JST-9")


def test_pip_installs_it_and_record_is_right(shop, tmp_path):
    write_tree(shop.torch, {"bin/tool": "#!/bin/sh\n", "odd, name.txt": "text"})
    (shop.torch / "bin/tool").chmod(0o700)
    wheel = shop.finish(tag="any")
    members = zipfile.ZipFile(wheel).infolist()
    assert {each.date_time for each in members} == {time.gmtime(TIMESTAMP)[:6]}
    assert members[-1].filename == "light-1.0+mine.dist-info/RECORD"
    modes = {each.filename: each.external_attr >> 16 & 0o777 for each in members}
    assert (modes["light/bin/tool"], modes["light/odd, name.txt"]) == (0o755, 0o644)
    archive = zipfile.ZipFile(wheel)
    *rows, _ = csv.reader(archive.read(members[-1]).decode().splitlines())
    for member, row in zip(members[:-1], rows, strict=True):
        digest = base64.urlsafe_b64encode(hashlib.sha256(archive.read(member)).digest())
        assert row == [member.filename, f"sha256={digest.decode()[:-1]}", str(member.file_size)]
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path / "site", wheel)
    assert (tmp_path / "site/light-1.0+mine.dist-info/sboms/relight.cdx.json").is_file()


@pytest.mark.parametrize(
    ("numpy", "flags", "requirements"),
    [("1.26.4", "", ["numpy<2"]), ("2.2.6", "", None), ("1.26.4", "USE_NUMPY: off", None)],
)
def test_numpy_1_is_declared(make_workshop, numpy, flags, requirements):
    shop = make_workshop(f"{VARIANT}    flags: {{{flags}}}\n")
    stamp(shop.build, "prepare-env", packages={"numpy": numpy})
    text = zipfile.ZipFile(shop.finish()).read("light-1.0+mine.dist-info/METADATA")
    metadata = email.message_from_bytes(text)
    assert metadata.get_all("Requires-Dist") == requirements
    assert metadata.get_payload() == "About.\n\nMore.\n"


@needs_linux
def test_cmake_files_still_work_where_the_wheel_is_installed(make_workshop, tmp_path):
    cmake = shutil.which("cmake", path=f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    if not cmake:
        pytest.skip("needs cmake")
    shop = make_workshop(artifacts=str(tmp_path / "with space"))
    prefix = write_tree(shop.layout.prefix, {"include/x.h": "", "lib/libstatic.a": ""})
    (prefix / "lib/libblas.so").symlink_to(elf(prefix / "lib/libblas.so.0"))
    elf(shop.torch / "lib/libcore.so", "", prefix / "lib/libblas.so")
    paths = (
        f"{shop.torch}/include;{prefix}/include;{prefix}/lib/libstatic.a;{prefix}/lib/libblas.so"
    )
    show = (
        'foreach(p ${PATHS})\nget_filename_component(p "${p}" ABSOLUTE)\nmessage(STATUS "${p}")\n'
    )
    config = f'set(PATHS "{paths}")\n{show}endforeach()\n'
    generated = f"// @generated from {shop.layout.source('torch')}/tools/a.yaml\n"
    write_tree(shop.torch, {"share/cmake/ATen/ATenConfig.cmake": config, "include/g.h": generated})

    light = extract(shop.finish(), tmp_path / "site") / "light"
    assert run(cmake, "-P", light / "share/cmake/ATen/ATenConfig.cmake").splitlines() == [
        f"-- {light}/{path}" for path in ("include", "include", "lib/libblas.so.0")
    ]
    assert (light / "include/g.h").read_text() == "// @generated from src/torch/tools/a.yaml\n"


def test_outside_headers_that_torch_includes_are_shipped(shop, tmp_path):
    includes = (
        '#include <sleef.h>\n#  include "pybind11/a.h"\n#include <own/b.h>\n#include <stdio.h>'
    )
    write_tree(shop.torch, {"include/vec.h": includes, "include/own/b.h": ""})
    outside = {"sleef.h": "#include <inner.h>", "inner.h": "", "png.h": "", "own/b.h": "#error"}
    write_tree(shop.layout.prefix / "include", outside)
    pybind11 = shop.layout.env / "lib/python3.10/site-packages/pybind11/include/pybind11"
    write_tree(pybind11, {"a.h": "", "detail/eigen.h": ""})

    include = extract(shop.finish(), tmp_path / "site") / "light/include"
    run("cc", "-fsyntax-only", f"-I{include}", include / "vec.h")
    assert (include / "pybind11/detail/eigen.h").exists()
    assert not (include / "png.h").exists()


@needs_linux
def test_a_feature_that_was_dropped_is_reported(make_workshop):
    shop = make_workshop(expecting("jpeg", "png", "mps"))
    codecs = elf(shop.prefix_lib / "libcodecs.so", "void jpeg_std_error() {} void png_sig_cmp() {}")
    elf(shop.vision / "image.so", "void jpeg_std_error(); void f() { jpeg_std_error(); }", codecs)
    shop.finish()
    with pytest.raises(RelightError, match=r"(?s)2 problems.*without png.*without mps.*FORCE_MPS"):
        shop.finish("torchvision")


def test_the_deadline_leaves_no_half_wheel(shop):
    shop.job.stop_at = 0
    with pytest.raises(DeadlineReached):
        shop.finish()
    assert not list(shop.layout.scratch.glob("finished/*"))


def test_a_broken_raw_wheel_is_explained(shop, tmp_path):
    raw = tmp_path / "light-1-py3-none-any.whl"
    raw.write_bytes(b"PK cut short")
    with pytest.raises(RelightError, match="not a valid wheel"):
        finish_wheel(shop.build, shop.job, "torch", raw)


def test_a_companion_needs_torchs_wheel(shop):
    with pytest.raises(RelightError, match="doit bdist_wheel"):
        shop.finish("torchvision")


def test_a_companion_declares_its_own_runtime_requirements(make_workshop):
    listed = "runtime_requires: [soundfile, 'mine @ https://me:secret@example.org/mine.whl']"
    shop = make_workshop(VARIANT.replace('vision", ref: v1', f'vision", ref: v1, {listed}'))
    shop.finish()
    with zipfile.ZipFile(shop.finish("torchvision")) as wheel:
        text = wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))
    assert email.message_from_bytes(text).get_all("Requires-Dist") == ["soundfile"]
