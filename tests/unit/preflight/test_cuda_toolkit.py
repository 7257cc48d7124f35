"""What is fetched, for which card, and what a folder keeps."""

import shutil
import sys
from dataclasses import asdict

import pytest

from relight.checks.source import source_problems
from relight.hardware import detection
from relight.variant.toolchain import Toolchain
from relight.workspace import cuda
from relight.workspace.state import BeganWith, NamedGpu
from simulated_hosts import OWN_CUDA, Fails, gcc
from support import write_tree

FOR_PASCAL = ["cuda-12.6-libraries", "cudnn-9.10"]
WITH_NCCL = "extends: linux-cuda\ntorch: {flags: {USE_NCCL: 1}}\n"


@pytest.fixture
def host(host_for, monkeypatch):
    """With no card, and a toolkit that is too new for an old one."""
    host = host_for("linux-cuda")
    shutil.rmtree(host.root / "usr/local/cuda-11.8")
    shutil.rmtree(host.root / "sys")
    host.toolkit("usr/local/cuda", "13.0")
    host.cuda_driver(13000, error=100)
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc", "2.36"))
    return host


def begin(build, outcome):
    build.stamps.write("preflight", {}, [], asdict(outcome.facts), 0)
    build.layout.state.began_with.write(BeganWith(cuda=cuda.toolkit_in_use(build)))


@pytest.mark.parametrize(("gpu", "listed"), [("gtx1080", "6.1"), ("Tesla V100", "7.0")])
def test_a_named_card_gets_a_toolkit_and_a_cudnn(host, preflight, gpu, listed):
    outcome = preflight(OWN_CUDA, gpu=gpu)
    assert outcome.facts.recipes == FOR_PASCAL
    assert outcome.flags["TORCH_CUDA_ARCH_LIST"] == listed
    assert outcome.flags["CUDAHOSTCXX"] == str(host.bin / "c++")
    assert "verified on the CPU" in outcome.notes


def test_a_fork_of_unknown_version_gets_the_libraries_and_a_miniature_does_not(host, preflight):
    fork = "extends: linux-cuda-2.16\ntorch: {url: https://example.invalid/fork, ref: main}"
    assert "cuda-12.6-libraries" in preflight(fork, gpu="P40").facts.recipes
    miniature = fork.replace("ref: main", "ref: v0.1.0")
    assert "cuda-12.6" in preflight(miniature, gpu="P40").facts.recipes


def test_an_installed_toolkit_that_suits_is_preferred(host, preflight):
    home = host.toolkit("usr/local/cuda-12.4", "12.4")
    outcome = preflight(OWN_CUDA, gpu="GTX 1080")
    assert (outcome.flags["CUDA_HOME"], outcome.facts.recipes) == (str(home), [])


def test_manylinux_fetches_everything_although_a_toolkit_suits(host, preflight):
    host.toolkit("usr/local/cuda-12.4", "12.4")
    host.remove("cc", "c++", "gcc", "g++", "clang", "clang++", "ccache", "python3.10")
    outcome = preflight("linux-cuda", gpu="GTX 1080")
    assert set(outcome.facts.recipes) == {*FOR_PASCAL, "cuda-repeatable", "manylinux-gcc"}
    assert outcome.flags["CUDAHOSTCXX"] == "{toolchain}/gcc/bin/g++"
    assert "ccache" not in outcome.notes


def test_manylinux_takes_only_the_toolkit_from_a_kepler_machine(host, preflight):
    home = host.toolkit("usr/local/cuda-11.8", "11.8")
    outcome = preflight(WITH_NCCL, gpu="K80")
    assert outcome.flags["CUDA_HOME"] == str(home)
    assert sorted(outcome.facts.recipes) == ["cudnn-8.5", "manylinux-gcc", "nccl-cu11"]


@pytest.mark.parametrize(("folder", "version"), [("usr", "11.8"), ("usr/local/cuda", "11.2")])
def test_a_toolkit_that_manylinux_cannot_use_is_refused(
    host, preflight, monkeypatch, folder, version
):
    monkeypatch.setenv("CUDA_HOME", str(host.toolkit(folder, version)))
    assert "set CC and CXX to a gcc" in preflight("linux-cuda", gpu="K80").refusal
    monkeypatch.setenv("CC", "gcc")
    monkeypatch.setenv("CXX", "g++")
    assert preflight("linux-cuda", gpu="K80").flags["CUDAHOSTCXX"] == str(host.bin / "g++")


def test_a_named_compiler_too_new_for_nvcc_gets_its_gcc_in_the_same_fetch(
    host, preflight, monkeypatch
):
    host.compilers(gcc("14.2.0"))
    monkeypatch.setenv("CXX", "g++")
    assert preflight("linux-cuda", gpu="GTX 1080").facts.recipes == [*FOR_PASCAL, "gcc-11"]


def test_nccl_is_fetched_when_asked_for(host, preflight, make_build):
    outcome = preflight(WITH_NCCL, gpu="Tesla P40")
    assert "nccl-cu12" in outcome.facts.recipes
    build = make_build(WITH_NCCL)
    begin(build, outcome)
    assert build.flags("torch")["USE_SYSTEM_NCCL"] == "1"
    too_old = WITH_NCCL + "cuda: {architectures: [3.0, 6.1]}"
    assert "no NCCL for CUDA 13 with kernels for 3.0" in preflight(too_old).refusal


def test_a_release_passes_over_the_toolkit_that_it_refuses(host, preflight):
    host.toolkit("usr/local/cuda-11.8", "11.8")
    newer = OWN_CUDA + "torch: {ref: v2.9.0}\ntorchvision: null\nrequires+: [six]"
    assert "needs CUDA" not in preflight(newer, gpu="GTX 1080").refusal


def test_kepler_needs_an_installed_cuda_11(host, preflight):
    shutil.rmtree(host.root / "usr/local/cuda")
    assert "Install CUDA 11 or older" in preflight(OWN_CUDA, gpu="K80").refusal


def test_a_cuda_home_that_cannot_serve_the_card_is_named(host, preflight, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(host.root / "usr/local/cuda"))
    refusal = preflight(OWN_CUDA, gpu="GTX 1080").refusal
    assert "Unset CUDA_HOME, and CUDA 12.6 is fetched" in refusal


def test_condas_layout(host, preflight, monkeypatch):
    home = host.toolkit("conda/targets/x86_64-linux", "12.6")
    shutil.copytree(home / "bin", host.root / "conda/bin")
    host.cudnn("conda", "9.8.0")
    write_tree(host.root / "conda", {"conda-meta/history": ""})
    monkeypatch.setenv("CUDA_HOME", str(host.root / "conda"))
    flags = preflight(OWN_CUDA, gpu="GTX 1080").flags
    assert (flags["PATH"], flags["CUDNN_LIBRARY"]) == (f"{home}/bin", f"{host.root}/conda/lib")
    assert flags["CUDACXX"] == f"{host.root}/conda/bin/nvcc"


@pytest.mark.parametrize(("version", "glibc"), [("14.2.0", "2.39"), ("13.3.0", "2.41")])
def test_a_machine_too_new_for_nvcc_gets_a_gcc(host, preflight, monkeypatch, version, glibc):
    host.compilers(gcc(version))
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc", glibc))
    assert preflight(OWN_CUDA, gpu="GTX 1080").facts.recipes == [*FOR_PASCAL, "gcc-11"]


def test_an_older_gcc_that_is_installed_serves_nvcc_alone(host, preflight):
    host.program("g++-11", {"--version": gcc("11.4.0")})
    host.toolkit("usr/local/cuda", "12.4", **{"*g++-11*": "", "*kernel.cu": Fails("unsupported")})
    flags = preflight(OWN_CUDA, gpu="GTX 1080").flags
    assert (flags["CXX"], flags["CUDAHOSTCXX"]) == ("c++", str(host.bin / "g++-11"))


def test_a_folder_keeps_its_fetched_toolkit(host, preflight, make_build):
    first = preflight(OWN_CUDA, gpu="GTX 1080")
    begin(make_build(OWN_CUDA), first)
    host.toolkit("usr/local/cuda-11.8", "11.8")
    assert preflight(OWN_CUDA, gpu="GTX 1080").facts == first.facts


def test_a_folder_keeps_its_installed_toolkit(host, preflight, make_build):
    home = host.toolkit("usr/local/cuda-12.4", "12.4")
    begin(make_build(OWN_CUDA), preflight(OWN_CUDA, gpu="GTX 1080"))
    host.toolkit("usr/local/cuda-11.8", "11.8")
    assert preflight(OWN_CUDA, gpu="GTX 1080").flags["CUDA_HOME"] == str(home)
    shutil.rmtree(home)
    assert f"{home}, which is gone" in preflight(OWN_CUDA, gpu="GTX 1080").refusal


def test_a_named_card_outlasts_its_command_and_the_card_present(host, preflight, make_build):
    host.cuda_driver(13000, 89)
    make_build(OWN_CUDA).layout.state.gpu.write(NamedGpu("GTX 1080", []))
    outcome = preflight(OWN_CUDA)
    assert outcome.flags["TORCH_CUDA_ARCH_LIST"] == "6.1"
    begin(make_build(OWN_CUDA), outcome)
    assert make_build(OWN_CUDA).device == "cpu"
    host.cuda_driver(12060, 61)
    assert make_build(OWN_CUDA).device == "cuda"


def test_a_card_without_its_driver_is_still_the_device(host, make_build, monkeypatch):
    monkeypatch.setattr(detection, "has_nvidia_card", lambda: True)
    assert make_build(OWN_CUDA).device == "cuda"


def test_a_card_that_is_not_nvidias(host, preflight):
    assert "RX 580 is not NVIDIA's" in preflight(OWN_CUDA, gpu="rx580").refusal


def test_ptx_as_people_type_it(host, preflight):
    variant = OWN_CUDA + "cuda: {architectures: [7.0 + ptx, 5.2]}"
    assert preflight(variant).flags["TORCH_CUDA_ARCH_LIST"] == "5.2;7.0+PTX"


@pytest.mark.parametrize(("pin", "version"), [("2.11.0", "13.0"), ("2.11.0+cu126", "12.6")])
def test_a_given_torch_decides_the_toolkit(host, preflight, pin, version):
    shutil.rmtree(host.root / "usr/local/cuda")
    variant = f"python: 3.10\ndevice: cuda\ntorch: {{wheel: torch=={pin}}}"
    assert preflight(variant, gpu="H100").facts.recipes == [f"cuda-{version}-libraries"]


def test_all_that_is_on_offer_has_a_recipe(host, make_build):
    offer = cuda.catalogue()
    names = {f"cuda-{version}{part}" for version in offer.toolkits for part in ("", "-libraries")}
    names |= {offer.host_compiler.recipe, *(f"cudnn-{each}" for each in offer.cudnns.values())}
    names |= {offer.host_compiler.for_manylinux, *(f"nccl-cu{major}" for major in offer.nccls)}
    assert Toolchain.of(make_build(OWN_CUDA).variant, names, "3.12").parts.keys() >= names


@pytest.mark.parametrize(("flag", "refused"), [("CUDAFLAGS", True), ("TORCH_NVCC_FLAGS", False)])
def test_nvccs_options_must_be_given_where_torch_reads_them(make_build, tmp_path, flag, refused):
    variant = make_build(
        f"device: cuda\ntorch: {{url: ., ref: v1, flags: {{{flag}: -O1}}}}"
    ).variant
    tree = write_tree(tmp_path / "torch", {"cmake/Dependencies.cmake": "$ENV{TORCH_NVCC_FLAGS}"})
    assert any(source_problems(variant, {"torch": tree})) == refused


def test_a_gcc_for_nvcc_finds_the_linker_of_clang(host, preflight, small):
    llvm = host.root / "usr/lib/llvm-19/bin"
    for name in ("clang++", "ld.lld"):
        host.program(llvm / name, {"--version": "Debian clang version 19.1.7"})
    host.python("{}.{}".format(*sys.version_info))
    (host.bin / "clang++-19").symlink_to(llvm / "clang++")
    flags = preflight(small("device: cuda\nflags: {CXX: clang++-19}"), gpu="GTX 1080").flags
    assert flags["CUDAHOSTCXX"] == str(host.bin / "g++")
    assert flags["PATH"] == f"{{toolchain}}/cuda/bin:{llvm}"
