"""On Linux, LLVM's tools stand in for Apple's, and codesign is simulated."""

import os
import sys
import zipfile

import pytest

from relight.system import files
from relight.system.errors import RelightError
from relight.wheels.audit.inspection import inspect
from relight.wheels.binary.platform_tag import read_binaries
from relight.wheels.tree import WheelTree
from wheel_support import VARIANT, extract, llvm_tool, macho, needs_llvm, run, zip_wheel

pytestmark = needs_llvm
INTEL = "macosx_11_0_x86_64"


@pytest.fixture
def signed(tmp_path, monkeypatch):
    """Put the Mac's tools on PATH, and return the file that lists what was signed."""
    tools, record = tmp_path / "tools", tmp_path / "signed"
    sign = '/usr/bin/codesign "$@"' if sys.platform == "darwin" else ""
    files.write(
        tools / "codesign", f'#!/bin/sh\necho "$4" >> "{record}"\n{sign}\n', executable=True
    )
    if sys.platform != "darwin":
        # LLVM's otool lacks -m, which only affects file names that hold brackets.
        without_m = 'for word; do shift; [ "$word" = -m ] || set -- "$@" "$word"; done'
        files.write(
            tools / "otool",
            f'#!/bin/sh\n{without_m}\nexec {llvm_tool("llvm-otool")} "$@"\n',
            executable=True,
        )
        (tools / "install_name_tool").symlink_to(llvm_tool("llvm-install-name-tool"))
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    return record


def outside_the_system(binary):
    return tuple(name for name in binary.needs if not name.startswith("/usr/lib/"))


def problems(shop, tag=INTEL):
    wheel = zip_wheel(shop.torch.parent, "light", tag)
    tree = WheelTree.unpack(wheel, shop.layout.scratch)
    return [problem.what for problem in inspect(tree, [], shop.layout.root)]


def with_rpath_twice(path):
    """Newer linkers merge equal rpaths, so the second is renamed afterwards, as setup.py does."""
    macho(path, "-rpath", "@loader_path", "-rpath", "@loader_pat2")
    path.write_bytes(path.read_bytes().replace(b"@loader_pat2", b"@loader_path"))


@pytest.mark.parametrize(("arch", "min_os"), [("x86_64", "10.9"), ("arm64", "12.3")])
def test_load_commands_are_read(tmp_path, arch, min_os):
    plain, weak = (macho(tmp_path / f"{name}.dylib", arch=arch, min_os=min_os) for name in "ab")
    flags = (plain, "-weak_library", weak, "-rpath", "@loader_path/../lib")
    (binary,) = read_binaries(macho(tmp_path / "c.dylib", *flags, arch=arch, min_os=min_os))
    assert (binary.system, binary.architecture, binary.own_name) == (
        "macos",
        arch,
        "@rpath/c.dylib",
    )
    assert binary.min_os == tuple(map(int, min_os.split(".")))
    assert outside_the_system(binary) == ("@rpath/a.dylib", "@rpath/b.dylib")
    assert binary.rpaths == ("@loader_path/../lib",)


def test_only_the_tagged_half_of_a_universal_file_is_judged(shop, tmp_path):
    halves = (
        macho(tmp_path / "x", min_os="10.9"),
        macho(tmp_path / "a", arch="arm64", min_os="14.0"),
    )
    run(llvm_tool("llvm-lipo") or "lipo", "-create", *halves, "-output", shop.torch / "fat.dylib")
    assert problems(shop, "macosx_10_9_x86_64") == []


def test_a_cut_file_is_called_damaged_and_a_java_class_is_not(tmp_path):
    path = macho(tmp_path / "a.dylib")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(RelightError, match="damaged binary"):
        read_binaries(path)
    path.write_bytes(b"\xca\xfe\xba\xbe\0\0\0\x34")
    assert read_binaries(path) == []


def test_each_fault_is_named(shop, tmp_path):
    brew = macho(tmp_path / "libomp.dylib", name="/usr/local/opt/libomp/lib/libomp.dylib")
    built = macho(tmp_path / "libjpeg.dylib", name=f"{shop.prefix_lib}/libjpeg.dylib")
    system = macho(tmp_path / "libc++.dylib", name="/usr/lib/libc++.1.dylib")
    macho(shop.torch / "arm.dylib", arch="arm64")
    macho(shop.torch / "links.dylib", brew, built, system, "-rpath", shop.prefix_lib)
    macho(shop.torch / "minor.dylib", min_os="11.3")
    macho(shop.torch / "new.dylib", min_os="14.0")
    with_rpath_twice(shop.torch / "twice.dylib")
    assert problems(shop) == [
        f"light/arm.dylib is for macos on arm64, but the tag is {INTEL}.",
        f"light/links.dylib has an rpath into the build folder: {shop.prefix_lib}",
        "light/links.dylib needs /usr/local/opt/libomp/lib/libomp.dylib, which is not bundled, "
        "the system's or a vendor's.",
        f"light/links.dylib loads a library from the build folder: {shop.prefix_lib}/libjpeg.dylib",
        f"light/new.dylib needs macOS 14.0, but the tag is {INTEL}.",
        "light/twice.dylib has the rpath @loader_path more than once.",
    ]


@pytest.mark.parametrize(
    ("tag", "fault"),
    [
        ("macosx_10_9_x86_64", "needs macOS 10.13"),
        ("macosx_10_13_universal2", "is for macos on x86_64"),
        ("linux_x86_64", "is for macos on x86_64"),
        ("any", "is for macos on x86_64"),
    ],
)
def test_the_tag_must_fit(shop, tag, fault):
    macho(shop.torch / "a.dylib", min_os="10.13")
    assert problems(shop, tag) == [f"light/a.dylib {fault}, but the tag is {tag}."]


def test_libraries_are_bundled_relinked_and_signed(shop, signed, tmp_path):
    openmp = macho(shop.prefix_lib / "libomp.dylib")
    zlib = macho(shop.prefix_lib / "libz.1.dylib", name=f"{shop.prefix_lib}/libz.1.dylib")
    png = macho(shop.prefix_lib / "libpng.dylib", zlib, name=f"{shop.prefix_lib}/libpng.dylib")
    core = macho(shop.torch / "lib/libcore.dylib", openmp, "-rpath", "@loader_path")
    with_rpath_twice(shop.torch / "lib/libtwice.dylib")
    macho(shop.vision / "image.so", core, openmp, png, "-rpath", "/Library/Python/lib")

    site = extract(shop.finish(tag=INTEL), tmp_path / "site")
    extract(shop.finish("torchvision", INTEL), site)
    found = {str(p.relative_to(site)): read_binaries(p)[0] for p in site.glob("*ight/**/*.[ds]*")}
    assert {name: (outside_the_system(each), each.rpaths) for name, each in found.items()} == {
        "light/lib/libcore.dylib": (("@rpath/libomp.dylib",), ("@loader_path",)),
        "light/lib/libomp.dylib": ((), ()),
        "light/lib/libtwice.dylib": ((), ("@loader_path",)),
        "sight/image.so": (
            ("@rpath/libcore.dylib", "@rpath/libomp.dylib", "@rpath/libpng.dylib"),
            ("@loader_path/../light/lib", "@loader_path/lib"),
        ),
        "sight/lib/libpng.dylib": (("@rpath/libz.1.dylib",), ("@loader_path",)),
        "sight/lib/libz.1.dylib": ((), ()),
    }
    assert found["sight/lib/libpng.dylib"].own_name == "@rpath/libpng.dylib"
    changed = sorted(map(os.path.basename, signed.read_text().splitlines()))
    assert changed == ["image.so", "libpng.dylib", "libtwice.dylib", "libz.1.dylib"]


def test_a_binary_is_signed_again_once_a_path_in_it_is_hidden(shop, signed, tmp_path):
    (tmp_path / "text").write_text(f"{shop.torch}/a.cpp")
    macho(shop.torch / "a.dylib", "-sectcreate", "__TEXT", "__file", tmp_path / "text")
    content = zipfile.ZipFile(shop.finish(tag=INTEL)).read("light/a.dylib")
    assert b"xx/src/torch/light/a.cpp" in content
    assert signed.read_text().endswith("light/a.dylib\n")


@pytest.mark.usefixtures("signed")
def test_the_cuda_toolkit_and_driver_stay_as_rpaths(make_workshop, tmp_path):
    shop = make_workshop(f"{VARIANT}    flags: {{CUDA_HOME: {tmp_path}/CUDA-10.1}}\n")
    runtime = macho(tmp_path / "CUDA-10.1/lib/libcudart.10.1.dylib")
    macho(shop.torch / "lib/libgpu.dylib", runtime, "-rpath", "/opt/other")
    wheel = shop.finish(tag=INTEL)
    assert not any("cudart" in name for name in zipfile.ZipFile(wheel).namelist())
    (gpu,) = read_binaries(extract(wheel, tmp_path / "site") / "light/lib/libgpu.dylib")
    assert gpu.rpaths == (str(runtime.parent), "/usr/local/cuda/lib")


@pytest.mark.usefixtures("signed")
def test_a_bundled_library_for_a_newer_macos_is_refused(shop):
    openmp = macho(shop.prefix_lib / "libomp.dylib")
    macho(shop.torch / "lib/libcore.dylib", openmp)
    macho(openmp, min_os="14.0")
    with pytest.raises(RelightError, match=r"light/lib/libomp.dylib needs macOS 14.0"):
        shop.finish(tag=INTEL)
