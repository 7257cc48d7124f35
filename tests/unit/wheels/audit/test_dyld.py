"""Faults planted in real Mach-O files, with each of the two kinds of table that dyld binds by."""

import random
import re
import sys
import zipfile
from pathlib import Path

import pytest

from relight.system import machine
from relight.system.errors import RelightError
from relight.wheels.audit.dyld import judge, read_images
from relight.wheels.binary.linkedit import is_in_trie
from relight.wheels.binary.platform_tag import PlatformTag
from wheel_support import llvm_tool, run

pytestmark = pytest.mark.skipif(
    not all(map(llvm_tool, ("clang", "ld64.lld", "llvm-nm"))), reason="needs clang, lld and llvm"
)
INTEL = "macosx_11_0_x86_64"
FLAT = ("-undefined", "dynamic_lookup")
SYSTEM = "/usr/lib/libSystem.B.dylib"
either_table = pytest.mark.parametrize("table", ["-no_fixup_chains", "-fixup_chains"])


@pytest.fixture(autouse=True)
def _not_on_a_mac(monkeypatch):
    monkeypatch.setattr(machine, "system", lambda: "linux")


def library(path, *flags, has=(), uses=(), weak=(), name=None, arch="x86_64", min_os="11.0"):
    """Symbols are named as the linker names them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [".data", ".p2align 3", *(f'.weak_reference "{each}"' for each in weak)]
    lines += [f'.quad "{each}"' for each in (*uses, *weak)]
    lines += [f'.globl "{each}"\n"{each}": .quad 0' for each in has]
    code, target = path.with_suffix(".o"), f"--target={arch}-apple-macos{min_os}"
    run(llvm_tool("clang"), target, "-c", "-xassembler", "-", "-o", code, stdin="\n".join(lines))
    options = ["-dylib", "-arch", arch, "-platform_version", "macos", min_os, min_os]
    options += ["-install_name", name or f"@rpath/{path.name}", "-rpath", "@loader_path"]
    run(llvm_tool("ld64.lld"), *options, code, *flags, "-o", path)
    code.unlink()
    return path


def verdict(*paths, tag=INTEL, python=Path(sys.executable)):
    own = {f"light/{path.name}": path for path in paths}
    return judge(own, {}, PlatformTag.of(f"a-1-py3-none-{tag}.whl"), python)


def faults(*paths, **options):
    return [fault.what for fault in verdict(*paths, **options).faults]


@either_table
def test_the_tables_are_read_as_llvm_reads_the_symbols(tmp_path, table):
    chance = random.Random(0)
    names = sorted(
        {"_" + "".join(chance.choices("ab$", k=chance.randint(1, 9))) for _ in range(600)}
    )
    exported, others = names[::2], names[1::2]
    # Past the 15th, a library's number is written another way.
    needed = [tmp_path / f"{n}.tbd" for n in range(17)]
    for n, stub in enumerate(needed):
        stub.write_text(
            "--- !tapi-tbd\ntbd-version: 4\ntargets: [x86_64-macos]\n"
            f"install-name: /lib{n}.dylib\n"
            f"exports: [{{targets: [x86_64-macos], symbols: {others[n::18]}}}]\n...\n"
        )
    flags = (table, *needed, *FLAT)
    path = library(tmp_path / "a.dylib", *flags, has=exported, uses=others[9:], weak=others[:9])
    (image,) = read_images({"a": path}, "x86_64").values()
    listed = re.findall(
        r"(weak )?external (\S+) \((?:from lib(\d+))?", run(llvm_tool("llvm-nm"), "-mu", path)
    )
    assert len(listed) == len(others)
    assert set(image.imports) == {(name, int(n) + 1 if n else -2, bool(w)) for w, name, n in listed}
    assert [name for name in ["_", *names] if image.exports(name)] == exported


@either_table
def test_a_symbol_must_be_in_the_library_that_it_is_bound_to(tmp_path, table):
    core = library(tmp_path / "core.dylib", table, has=["_kept", "_moved", "_optional"])
    user = library(tmp_path / "user.so", table, core, uses=["_kept", "_moved"], weak=["_optional"])
    assert faults(core, user) == []
    other = library(tmp_path / "other.dylib", table, has=["_moved"])
    library(core, table, other, has=["_kept"])
    assert faults(core, other, user) == [
        "light/user.so needs _moved from light/core.dylib, which lacks it."
    ]
    library(core, table, "-reexport_library", other, has=["_kept"])
    run(llvm_tool("llvm-strip"), other)
    assert faults(core, other, user) == []


def test_a_name_may_end_in_an_empty_label_as_apple_s_linker_writes_it():
    root, fork, leaf = b"\0\1_a\0\6", b"\0\2\0\15s\0\15", b"\2\0\0\0"
    names = [b"_", b"_a", b"_as", b"_at"]
    assert [name for name in names if is_in_trie(root + fork + leaf, name)] == [b"_a", b"_as"]


def test_a_lazily_bound_call_counts_too(tmp_path):
    code = "void gone(void); void call(void) { gone(); }"
    target = "--target=x86_64-apple-macos11"
    run(llvm_tool("clang"), target, "-c", "-xc", "-", "-o", tmp_path / "call.o", stdin=code)
    user = library(tmp_path / "user.so", "-no_fixup_chains", tmp_path / "call.o", *FLAT)
    assert faults(user) == ["light/user.so needs _gone, which nothing exports."]


@either_table
def test_a_flat_symbol_comes_from_python_or_any_library(tmp_path, table):
    core = library(tmp_path / "core.dylib", has=["_in_the_wheel"])
    fine = ["_in_the_wheel", "_PyList_New", "__Py_NoneStruct", "_malloc", "_CFRetain"]
    wrong = ["_PyList_Gone", "__ZN3c104goneEv", "_jpeg_std_error"]
    user = library(tmp_path / "user.so", table, *FLAT, uses=fine + wrong)
    assert faults(core, user) == [
        "light/user.so needs _PyList_Gone from Python, which lacks it.",
        "light/user.so needs __ZN3c104goneEv, _jpeg_std_error, which nothing exports.",
    ]
    assert verdict(core, user, python=None).unchecked == {
        "Python": {"_PyList_Gone", "_PyList_New", "__Py_NoneStruct"},
        "whatever is loaded": {"_CFRetain"},
    }


@pytest.mark.parametrize(
    "unseen", ["/System/Library/Frameworks/Metal.framework/Metal", "@rpath/libcudart.10.1.dylib"]
)
def test_what_an_unseen_library_may_export_is_no_fault(tmp_path, unseen):
    core = library(tmp_path / "core.dylib", library(tmp_path / "unseen.dylib", name=unseen))
    found = verdict(core, library(tmp_path / "user.so", core, *FLAT, uses=["_perhaps"]))
    assert (found.faults, found.unchecked) == ([], {"whatever is loaded": {"_perhaps"}})


def test_the_system_is_judged_for_the_tag_s_macos(tmp_path, monkeypatch):
    names = ["_malloc", "_preadv", "_unheard_of"]
    system = library(tmp_path / "system.dylib", has=[*names, "_mkfifoat"], name=SYSTEM)
    graph = "/System/Library/Frameworks/MetalPerformanceShadersGraph.framework/Graph"
    flags = [system, library(tmp_path / "graph.dylib", name=graph)]
    flags += ["-weak_library", library(tmp_path / "weak.dylib", name="/usr/lib/libweak.dylib")]
    flags += [library(tmp_path / "jpeg.dylib", name="/usr/lib/libjpeg.dylib")]
    user = library(tmp_path / "user.so", *flags, uses=names, weak=["_mkfifoat"], min_os="10.13")
    found = verdict(user)
    assert (found.faults, found.checked, found.unchecked) == ([], 2, {SYSTEM: {"_unheard_of"}})
    assert found.doubts == [
        "light/user.so needs /usr/lib/libjpeg.dylib, which is not known to be part of macOS."
    ]
    old = "macosx_10_13_x86_64"
    assert faults(user, tag=old) == [
        f"light/user.so needs {each} of macOS 11.0, but the tag is {old}."
        for each in (graph, "_preadv")
    ]
    monkeypatch.setattr(machine, "system", lambda: "macos")
    monkeypatch.setattr(machine, "macos_version", lambda: "13.6.1")
    assert faults(user, tag=old) == []
    assert "loads on this Mac" in verdict(user, tag=old).doubts[0]


def test_an_old_macos_has_no_chained_fixups(tmp_path):
    user = library(tmp_path / "user.so", "-fixup_chains", min_os="10.13")
    assert "needs chained fixups" in faults(user, tag="macosx_10_13_x86_64")[0]


def test_a_second_openmp_is_found_under_any_name(tmp_path):
    both = [library(tmp_path / n, has=["___kmpc_fork_call"]) for n in ("libomp.dylib", "a.so")]
    assert faults(both[1]) == []
    assert faults(*both) == [
        "There is an OpenMP runtime in each of light/libomp.dylib and light/a.so."
    ]


@pytest.mark.parametrize("arch", ["x86_64", "arm64"])
def test_a_signature_must_fit_and_apple_silicon_needs_one(tmp_path, arch):
    tag = f"macosx_11_0_{arch}"
    signed = library(tmp_path / "a.so", "-adhoc_codesign", has=["_abc"], arch=arch)
    assert faults(signed, tag=tag) == []
    signed.write_bytes(signed.read_bytes().replace(b"_abc", b"_abd"))
    assert faults(signed, tag=tag) == ["light/a.so has changed since it was signed."]
    unsigned = library(tmp_path / "b.so", "-no_adhoc_codesign", arch=arch)
    assert len(faults(unsigned, tag=tag)) == (arch == "arm64")


def test_each_half_of_a_universal_file_is_read_from_its_own_place(tmp_path):
    halves = [
        library(tmp_path / arch, "-adhoc_codesign", *FLAT, uses=[f"_no_{arch}"], arch=arch)
        for arch in ("x86_64", "arm64")
    ]
    run(llvm_tool("llvm-lipo"), "-create", *halves, "-output", tmp_path / "fat.so")
    assert faults(tmp_path / "fat.so", tag="macosx_11_0_universal2") == [
        f"light/fat.so needs _no_{arch}, which nothing exports." for arch in ("x86_64", "arm64")
    ]


def test_a_cut_file_is_a_fault_and_a_table_of_a_new_kind_is_only_a_doubt(tmp_path):
    path = library(tmp_path / "a.so", "-no_fixup_chains", *FLAT, uses=["_gone"])
    whole = path.read_bytes()
    path.write_bytes(whole[:-8])
    assert faults(path) == ["light/a.so is cut short."]
    path.write_bytes(whole.replace(b"\x40_gone", b"\xf0_gone"))
    assert (faults(path), len(verdict(path).doubts)) == ([], 1)


def test_finishing_binds_a_companion_to_torch_s_wheel(shop, tmp_path):
    system = library(tmp_path / "system.dylib", has=["_unheard_of"], name=SYSTEM)
    library(shop.torch / "lib/core.dylib", system, has=["_old"], uses=["_unheard_of"])
    assert "light/lib/core.dylib" in zipfile.ZipFile(shop.finish(tag=INTEL)).namelist()
    assert f"Unchecked, from {SYSTEM}: _unheard_of" in shop.job.log_path.read_text()
    newer = library(tmp_path / "core.dylib", has=["_old", "_new"])
    flags = (newer, "-rpath", "@loader_path/../light/lib")
    library(shop.vision / "image.so", *flags, uses=["_old", "_new"])
    with pytest.raises(RelightError, match=r"image.so needs _new from light/lib/core.dylib, which"):
        shop.finish("torchvision", INTEL)
