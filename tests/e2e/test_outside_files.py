"""A wheel follows every file that its build read, and only a current one leaves the folder."""

import os
import shutil
import subprocess

import pytest

from rehearsal import COMPILED_WHILE_PACKING, LAST_WHEEL
from support import write_tree

LONG_AGO = (10**9, 10**9)


def compile_c(code, output, *options):
    subprocess.run(
        ["cc", "-fPIC", "-xc", "-", "-o", output, *options], input=code.encode(), check=True
    )
    os.utime(output, LONG_AGO)  # As a package manager dates its files.


class Vendor:
    """Somebody else's headers and libraries, each of which says its own version."""

    def __init__(self, folder):
        self.folder = write_tree(folder, {"linked/linked.h": ""})
        for part in ("header", "linked", "static", "shared", "indirect"):
            getattr(self, part)("OLD")

    def header(self, version):
        write_tree(self.folder, {"vendor.h": f'#define VENDOR "HEADER_{version}"\n'})
        os.utime(self.folder / "vendor.h", LONG_AGO)

    def linked(self, version):
        write_tree(self.folder, {"linked/linked.h": f'#define LINKED "LINKED_{version}"\n'})
        os.utime(self.folder / "linked/linked.h", LONG_AGO)

    def static(self, version):
        compile_c(f'const char* in_archive = "STATIC_{version}";', self.folder / "a.o", "-c")
        subprocess.run(["ar", "rcs", "libarchive.a", "a.o"], cwd=self.folder, check=True)
        os.utime(self.folder / "libarchive.a", LONG_AGO)

    def indirect(self, version):
        self._library("indirect", version)

    def shared(self, version):
        if not (self.folder / "libindirect.so").exists():
            self.indirect("OLD")
        self._library("shared", version, f"-L{self.folder}", "-Wl,--no-as-needed", "-lindirect")

    def _library(self, name, version, *options):
        code, file = f'const char* {name} = "{name.upper()}_{version}";', f"lib{name}.so"
        compile_c(code, self.folder / file, "-shared", f"-Wl,-soname,{file}", *options)


def test_a_changed_header_or_library_reaches_the_wheel_wherever_it_lies(demo, tmp_path):
    vendor = Vendor(tmp_path / "vendor")
    whole = "-Wl,--whole-archive -larchive -Wl,--no-whole-archive"
    demo.write_variant(f"""
        torch:
          flags:
            CXXFLAGS: -I{vendor.folder}
            LIBRARY_PATH: {vendor.folder}
            LDFLAGS: "-L{vendor.folder} -Wl,--no-as-needed -lshared {whole}"
        torchvision: null
    """)
    (demo.source / "core/elsewhere").symlink_to(vendor.folder / "linked")
    demo.append("ops/add.cpp", '#include <vendor.h>\n#include "core/elsewhere/linked.h"')
    demo.append("ops/add.cpp", 'extern "C" const char* vendor() { return VENDOR LINKED; }')
    demo.run("bdist_wheel")
    demo.newly_made()
    os.utime(vendor.folder / "libshared.so")
    assert "up to date" in demo.run("bdist_wheel")
    for part in ("header", "linked", "static", "shared", "indirect"):
        getattr(vendor, part)("NEW")
        demo.run("bdist_wheel")
        assert demo.holds(f"{part.upper()}_NEW")
        assert not demo.holds(f"{part.upper()}_OLD")
        again = ["ops/add.cpp"] * (part in ("header", "linked"))
        assert demo.newly_made_sources() == again + COMPILED_WHILE_PACKING


def test_a_companion_follows_its_outside_header_too(demo, tmp_path):
    vendor = Vendor(tmp_path / "vendor")
    code = f'#include "{vendor.folder}/vendor.h"\nextern "C" const char* v() {{ return VENDOR; }}'
    demo.append("../torchvision/csrc/flip.cpp", code)
    demo.run(LAST_WHEEL)
    vendor.header("NEW")
    assert "vendor.h changed" in demo.run(LAST_WHEEL)
    assert demo.holds("HEADER_NEW", "minivision")


def test_another_compiler_with_the_same_banner_gets_none_of_the_old_objects(demo, tmp_path):
    def install(name):
        words = f'a[0] = "c++"; a[1] = "-DWHO=\\"{name}\\"";'
        body = f"char* a[n + 2]; {words} for (int i = 1; i <= n; i++) a[i + 1] = v[i];"
        code = f'#include <unistd.h>\nint main(int n, char** v) {{ {body} execvp("c++", a); }}'
        compile_c(code, tmp_path / "my++")

    env = {"CXX": str(tmp_path / "my++")}
    demo.append("ops/add.cpp", 'extern "C" const char* who() { return WHO; }')
    for name in ("COMPILER_OLD", "COMPILER_NEW"):
        install(name)
        demo.run("compile", env=env)
    assert b"COMPILER_NEW" in next(demo.source.glob("minitorch/lib/libminitorch.*")).read_bytes()


def test_a_new_linker_links_again_and_compiles_nothing(demo, tmp_path):
    def install(option):
        script = f'#!/bin/sh\nexec {shutil.which("ld")} "$@" {option}\n'
        write_tree(tmp_path, {"ld.bfd": script})
        (tmp_path / "ld.bfd").chmod(0o755)

    demo.write_variant(f"torch: {{flags: {{LDFLAGS: -B{tmp_path} -fuse-ld=bfd}}}}")
    install("")
    demo.run("compile")
    demo.newly_made()
    install("--defsym=by_the_new_linker=0")
    assert "ld.bfd changed" in demo.run("compile")
    assert not demo.newly_made()
    library = next(demo.source.glob("minitorch/lib/libminitorch.*"))
    assert b"by_the_new_linker" in library.read_bytes()


@pytest.mark.parametrize("change", ["a failed compile", "a flag"])
def test_stale_wheels_leave_only_on_purpose(demo, change):
    demo.restore("verify")
    if change == "a flag":
        demo.write_variant("torch: {flags: {USE_EXTRAS: 1}}")
    else:
        demo.append("ops/add.cpp", "a typo")
        demo.run(code=1)
    for words in (["publish", "to=out"], ["release", "to=out"], ["install", "into=out"]):
        said = demo.run(*words, code=1)
        assert all(part in said for part in ("are stale", "stale=1"))
        assert ("USE_EXTRAS" if change == "a flag" else "compile") in said
        assert not (demo.project / "out").exists()
    assert "are stale" in demo.run("publish", "to=out", "stale=1")
    assert list(demo.project.glob("out/**/*.whl"))
