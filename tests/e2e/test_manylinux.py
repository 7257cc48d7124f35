"""demo-cuda with the manylinux toolchain, on a machine whose own compilers do not work."""

import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from batch_proof import OPTIONS, Prover
from rehearsal import Demo
from relight.system import files, machine
from support import CHECKOUT, write_tree

pytestmark = pytest.mark.skipif(
    (machine.system(), machine.architecture()) != ("linux", "x86_64"),
    reason="needs Linux on x86_64",
)
TAG = "manylinux_2_28_x86_64"
VARIANT = "extends: demo-cuda\ntoolchain+: [manylinux]\ncuda: {architectures: [6.1]}\n"
HOST_TOOLS = ("cc", "c++", "gcc", "g++", "clang", "clang++", "ld", "as", "ar", "ccache")
NEWER_THAN_GCC_7 = """
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <sstream>
int main() {
  std::stringstream text;
  char number[9] = {};
  std::to_chars(number, number + 8, 1.5);
  text << std::filesystem::path("a/b").parent_path().string() << number;
  std::printf("%s ", text.str().c_str());
  std::set_terminate([] { std::puts("terminated"); std::exit(0); });
  std::exception_ptr error = std::make_exception_ptr(std::runtime_error("no"));
  std::rethrow_exception(error);
}
"""
# With no external definition, nvcc would name this namespace after the time and its process ID.
KERNEL = "namespace { __global__ void k() {} struct Run { Run() { k<<<1, 1>>>(); } } run; }\n"
# In one unit, the kernel for long would call the function for int. The host's code is the same.
OVERLOAD = """
static __device__ int size_of(KIND) { return sizeof(KIND); }
__global__ void measure(KIND* out) { *out = size_of(0); }
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("manylinux").resolve()
    for name in HOST_TOOLS:
        files.write(home / "bin" / name, "#!/bin/sh\nexit 1\n", executable=True)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CC", "CXX", "CUDA_HOME", "CUDAHOSTCXX"):
            patch.delenv(name, raising=False)
        patch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
        demo = Demo(home).restore()
        (demo.project / "demo.yaml").write_text(VARIANT)
        demo.run("build-torchvision", "smoke=off")
        yield demo


def test_the_wheels_are_manylinux_and_name_no_folder(demo):
    wheels = sorted(demo.root.glob("wheels/*.whl"))
    assert [wheel.stem.rpartition("-")[2] for wheel in wheels] == [TAG, TAG]
    with zipfile.ZipFile(wheels[0]) as archive:
        (listing,) = (name for name in archive.namelist() if name.endswith("/WHEEL"))
        assert f"-{TAG}\n" in archive.read(listing).decode()
    assert not demo.holds(str(demo.home))
    assert not demo.holds("xxxx/toolchain")


def test_auditwheel_agrees(demo, tmp_path):
    """It refuses a tag whose symbol versions a wheel exceeds, and copies in what is missing."""
    for wheel in demo.root.glob("wheels/*.whl"):
        others = ["--exclude=libcudart.so.12", "--exclude=libmini*"]
        command = ["auditwheel", "repair", "--only-plat", f"--plat={TAG}", "-w", tmp_path, *others]
        path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        subprocess.run([sys.executable, "-m", *command, wheel], env={"PATH": path}, check=True)
        with zipfile.ZipFile(tmp_path / wheel.name) as repaired:
            assert [name for name in repaired.namelist() if ".libs/" in name] == []


def test_new_library_features_run_on_the_oldest_runtime(demo, tmp_path):
    toolchain = demo.root / "toolchain"
    write_tree(tmp_path, {"new.cpp": NEWER_THAN_GCC_7})
    subprocess.run([toolchain / "bin/clang++", "new.cpp"], cwd=tmp_path, check=True)
    old = toolchain / "sysroot"
    loader = [old / "lib64/ld-linux-x86-64.so.2", "--library-path", f"{old}/lib64:{old}/usr/lib64"]
    for prefix in (loader, []):
        assert subprocess.check_output([*prefix, tmp_path / "a.out"]) == b"a1.5 terminated\n"


def test_nvcc_gives_the_same_bytes_in_another_folder(demo, tmp_path):
    toolchain, digests = demo.root / "toolchain", set()
    command = [toolchain / "cuda/bin/nvcc", "-ccbin", toolchain / "gcc/bin/g++", "-c", "k.cu"]
    for name in ("one", "another"):
        folder = write_tree(tmp_path / name, {"k.cu": KERNEL})
        subprocess.run([*command, "--objdir-as-tempdir", "-o", "k.o"], cwd=folder, check=True)
        digests.add(files.sha256(folder / "k.o"))
    assert len(digests) == 1
    assert not demo.holds("tmpxft")


def test_cuda_files_are_batched_only_while_their_kernels_stay_the_same(demo):
    benchmark = Demo(demo.home, program=(sys.executable, str(CHECKOUT / "benchmarks/speed")))
    prove = ("batches", "objects=*.cu.o", "to=batches.json")
    texts = {path: path.read_text() for path in demo.source.glob("cuda/*.cu")}
    for path, kind in zip(sorted(texts), ("int", "long"), strict=True):
        path.write_text(texts[path] + OVERLOAD.replace("KIND", kind))
    assert "with 0 of 2 files" in benchmark.run(*prove)
    for path, text in texts.items():
        path.write_text(text)
    assert "with 2 of 2 files" in benchmark.run(*prove)

    tuning = {"tuning.yaml": "batches: batches.json\n"}
    write_tree(demo.project, tuning | {"demo.yaml": VARIANT + "precompiled_headers: tuning.yaml"})
    demo.newly_made()
    demo.run("bdist_wheel", "smoke=off")
    made = {row["source"]: row["empty"] for row in demo.newly_made()}
    assert (made["cuda/elementwise.cu"], made["cuda/rows.cu"]) == (False, True)
    assert demo.holds("cuda_softmax")
    assert not demo.holds("tmpxft")


def test_only_one_user_of_a_header_without_a_guard_is_batched(demo, tmp_path):
    """nvcc's error names the header, and not the file that included it a second time."""
    sources = {
        "a.cu": '#include "unguarded.cuh"\n__global__ void a(Pair* out) { out->first = 1; }',
        "b.cu": '#include "unguarded.cuh"\n__global__ void b(Pair* out) { out->second = 2; }',
        "c.cu": "__global__ void c(int* out) { *out = 3; }",
    }
    header = "struct Pair { int first, second; };"
    write_tree(tmp_path, {**sources, "unguarded.cuh": header, "build/.keep": ""})
    toolchain = demo.root / "toolchain"
    command = [toolchain / "cuda/bin/nvcc", "-ccbin", toolchain / "bin/clang++"]
    command += ["-allow-unsupported-compiler", "-Xcompiler=-fPIC," + ",".join(OPTIONS)]
    with ThreadPoolExecutor(2) as pool:
        prover = Prover(tmp_path, command, tmp_path, pool)
        assert list(prover.choose(list(sources))) == [["a.cu", "c.cu"]]


def test_a_header_of_the_machine_is_refused_until_the_variant_names_it(demo, tmp_path):
    write_tree(tmp_path, {"local.h": "#define LOCAL 1\n"})
    with (demo.root / "src/torchvision/csrc/flip.cpp").open("a") as source:
        source.write(f'#include "{tmp_path}/local.h"\n')
    output = demo.run("build-torchvision", "smoke=off", code=1)
    assert f"files of this machine: {tmp_path}/local.h." in output
    flags = f"torchvision: {{flags: {{CPATH: {tmp_path}}}}}\n"
    (demo.project / "demo.yaml").write_text(VARIANT + flags)
    demo.run("build-torchvision", "smoke=off")


def test_smoke_finds_the_toolchains_python_from_its_copy_of_the_folder(demo):
    assert "torchvision compiles, links and packs" in demo.run("smoke")
