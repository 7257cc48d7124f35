import marshal
import shutil
import subprocess

import pytest

from relight.smoke import links, stub_files
from support import write_tree

SAMPLE = """
namespace c10 { extern thread_local int keys; __attribute__((visibility("hidden"))) int hidden(); }
extern "C" int stubbed_elsewhere();
template <int> int many();
template <int n> int all() { if constexpr (n > 0) return many<n>() + all<n - 1>(); else return 0; }
int sample() { return c10::keys + c10::hidden() + stubbed_elsewhere() + all<30>(); }
"""
FOR_MAC = ["clang++-19", "--target=x86_64-apple-macos11", "-nostdlib", "-fuse-ld=lld"]
STRICT = ["-shared", "-Wl,--no-undefined"]
LINKS = {
    "a library with GNU ld": (["g++"], STRICT),
    "a program with GNU ld": (["g++"], []),
    "a library with lld": (["clang++-19", "-fuse-ld=lld"], STRICT),
    "a Mac's bundle": (FOR_MAC, ["-bundle", "-undefined", "dynamic_lookup"]),
}


@pytest.fixture(params=LINKS)
def link(request, tmp_path, monkeypatch):
    """Link the sample, a stub for product.cpp, and a static library made of `library`."""
    compiler, options = LINKS[request.param]
    if not all(map(shutil.which, (compiler[0], "llvm-nm-19"))):
        pytest.skip("it needs g++ and LLVM 19")
    source = write_tree(tmp_path / "src", {"sample.cpp": SAMPLE, "product.cpp": "sgemm_(a, b);"})
    monkeypatch.chdir(source)
    (tmp_path / stub_files.SOURCES).write_bytes(
        marshal.dumps({"stub.o": (f"{source}/product.cpp",)})
    )
    for_mac = compiler is FOR_MAC
    compiler = [*compiler, "-w", "-fPIC"]
    plan = {"compiler": [*compiler, "-xc"], "nm": "llvm-nm-19", "for_mac": for_mac}

    def run(library):
        write_tree(source, {"stub.c": stub_files.STUB_SOURCE, "blas.c": library})
        subprocess.run([*compiler, "-std=c++17", "-c", "sample.cpp"], check=True)
        for name in ("stub.c", "blas.c"):
            subprocess.run([*plan["compiler"], "-c", name], check=True)
        subprocess.run(["llvm-ar-19", "rc", tmp_path / "libblas.a", "blas.o"], check=True)
        words = [*compiler, *options, "sample.o", "stub.o", f"{tmp_path}/libblas.a", "-o", "out"]
        full = {**plan, "source": str(source), "is_torch": True}
        return links.link(str(tmp_path), full, words, "out")

    return run


def test_what_the_sample_misses_is_supplied_and_entry_points_are_pulled_in(link, tmp_path):
    assert link('const char* sgemm_(void) { return "the real product"; }') == 0
    assert b"the real product" in (tmp_path / "src/out").read_bytes()


@pytest.mark.parametrize("link", list(LINKS)[:3], indirect=True)  # A bundle may miss anything.
def test_what_a_static_library_misses_is_not_supplied(link, capsys):
    hidden = '__attribute__((visibility("hidden")))'
    assert link(f"{hidden} int omp_fork(void); int sgemm_(void) {{ return omp_fork(); }}") != 0
    assert "omp_fork" in capsys.readouterr().out
