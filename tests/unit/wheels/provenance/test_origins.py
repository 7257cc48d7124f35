import json
import shutil
import zipfile

import pytest

from support import write_tree
from wheel_support import VARIANT, Workshop, elf, run

INFO = "light-1.0+mine.dist-info"


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="asks dpkg")
def test_a_system_library_brings_its_package_and_licence(make_build, job):
    shop = Workshop(make_build(VARIANT), job)
    elf(shop.torch / "_C.so", "", "-l:libgomp.so.1", elf(shop.prefix_lib / "libown.so"))
    wheel = zipfile.ZipFile(shop.finish())
    gomp, own = json.loads(wheel.read(f"{INFO}/sboms/relight.cdx.json"))["components"]
    assert gomp["version"] == run("dpkg-query", "-Wf", "${Version}", "libgomp1")
    assert gomp["purl"].startswith("pkg:deb/")
    assert "/libgomp1@" in gomp["purl"]
    assert "purl" not in own
    assert b"Runtime Library" in wheel.read(f"{INFO}/licenses/bundled/libgomp1/copyright")


def test_the_licences_of_native_libraries_ship_but_not_the_caches(make_build, job):
    shop = Workshop(make_build(VARIANT), job)
    texts = ("doc/libjpeg-turbo/LICENSE.md", "doc/libjpeg-turbo/usage.txt", "doc/ccache/LICENSE")
    write_tree(shop.layout.prefix / "share", dict.fromkeys(texts, ""))
    names = [name for name in zipfile.ZipFile(shop.finish()).namelist() if "licenses" in name]
    assert names == [f"{INFO}/licenses/bundled/libjpeg-turbo/LICENSE.md"]


def test_a_static_library_among_the_requirements_brings_its_licence(make_build, job):
    shop = Workshop(make_build(VARIANT), job)
    texts = (f"{name}-2023.2.2.dist-info/LICENSE.txt" for name in ("mkl_static", "ninja"))
    write_tree(shop.layout.env / "lib/python3.12/site-packages", dict.fromkeys(texts, ""))
    names = [name for name in zipfile.ZipFile(shop.finish()).namelist() if "licenses" in name]
    assert names == [f"{INFO}/licenses/bundled/mkl-static/LICENSE.txt"]
