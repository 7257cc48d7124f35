"""Run by .ci/official-wheels. The wheels are read, and never installed."""

import email
import functools
import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from relight.compiler.tuning import tuning_of
from relight.inputs.locks import lockfile
from relight.inputs.source.patches import APPLIED, apply_series
from relight.system.paths import PACKAGE
from relight.variant.loading import load_variant
from relight.variant.policy import policy

NAMES = ("amd-mps-2.7", "amd-mps-2.11", "intel-mac-cpu-2.16", "linux-cuda-2.16")
VARIANTS = {name: load_variant(name) for name in NAMES}
RELEASES = {variant.torch.version: variant for variant in VARIANTS.values()}
# What CMake and the companions' setup.py give a family's files.
OPTIONS = {
    "aten-core": "-DTORCH_ASSERT_ONLY_METHOD_OPERATORS",
    "kernels": "-DCPU_CAPABILITY=AVX2 -DCPU_CAPABILITY_AVX2 -mavx2 -mfma -mf16c",
}
STABLE_ABI = "-DTORCH_TARGET_VERSION=0x020b000000000000"
NOT_IN_A_WHEEL = ("onednn", "onnx", "protoc")  # Submodules' own headers.
USES = {
    "c10/": "auto used(const c10::TensorImpl& t) { return t.numel(); }",
    "algorithm": "auto used(std::vector<int> v) { return std::max_element(v.begin(), v.end()); }",
    "torch/csrc/stable/": "auto used(const torch::stable::Tensor& t) { return t.numel(); }",
    "": "auto used(const at::Tensor& t) { return t.add(t).sum(); }",
}
EXTENSION = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension
one = CppExtension("one", ["one.cpp"], extra_link_args=["-###"])  # Prints the link, and no more.
setup(name="one", py_modules=[], ext_modules=[one], cmdclass={"build_ext": BuildExtension})
"""


@functools.cache
def official(project, version):
    (path,) = Path(os.environ["WHEELS"]).glob(f"{project}-{version}-*macosx*.whl")
    return zipfile.ZipFile(path)


def record(wheel, name):
    (path,) = (each for each in wheel.namelist() if each.endswith(f".dist-info/{name}"))
    return email.message_from_bytes(wheel.read(path))


def locked(variant, python, key):
    (platform,) = lockfile.platforms_of(variant)
    lock = lockfile.read_lock(lockfile.lock_path(variant.path), fix="")
    wheels = lock.pins[lockfile.target_name(platform, python)][key]
    return dict(parse_wheel_filename(wheel)[:2] for wheel in wheels)


@pytest.fixture(scope="module")
def headers(tmp_path_factory):
    @functools.cache
    def unpacked(version):
        wheel, folder = official("torch", version), tmp_path_factory.mktemp(version)
        wheel.extractall(folder, [n for n in wheel.namelist() if n.startswith("torch/include/")])
        # No Mac wheel is for x86_64 any more, and this one header differs by processor.
        for_intel = zipfile.ZipFile(next(Path(os.environ["WHEELS"]).glob("torch-*x86_64.whl")))
        for_intel.extract("torch/include/sleef.h", folder)
        return folder / "torch/include"

    return unpacked


@pytest.mark.parametrize("name", NAMES)
def test_each_commit_is_the_official_wheels(name):
    for project, source in VARIANTS[name].projects.items():
        assert source.commit.encode() in official(project, source.version).read(
            f"{project}/version.py"
        )


@pytest.mark.parametrize("name", NAMES)
def test_the_lock_has_what_the_wheels_ask_for(name):
    variant = VARIANTS[name]
    built = {project: source.version for project, source in variant.projects.items()}
    for python in lockfile.pythons_of(variant):
        present = locked(variant, python, "runtime_requires") | built
        # NVIDIA's packages, which the Linux wheel asks for, are bundled or the toolkit's here.
        markers = {"python_version": python, "platform_system": "Darwin", "extra": ""}
        for project, version in built.items():
            metadata = record(official(project, version), "METADATA")
            assert python in SpecifierSet(metadata.get("Requires-Python", ""))
            for wanted in map(Requirement, metadata.get_all("Requires-Dist", [])):
                if not wanted.marker or wanted.marker.evaluate(markers):
                    assert present[canonicalize_name(wanted.name)] in wanted.specifier
            backend = record(official(project, version), "WHEEL")["Generator"].split()[0]
            assert backend in locked(variant, python, "requires")


@pytest.mark.parametrize("name", NAMES)
def test_the_expected_features_can_be_recognised(name):
    vision = VARIANTS[name].companions["torchvision"]
    wheel = official("torchvision", vision.version)
    code = b"".join(wheel.read(each) for each in wheel.namelist() if each.endswith(".so"))
    for feature in set(vision.expect) - {"cuda"}:
        assert any(symbol.encode() in code for symbol in policy().features[feature].symbols)


@pytest.mark.parametrize("name", ["amd-mps-2.7", "amd-mps-2.11"])
def test_the_routes_for_amd_gpus_apply_and_name_real_operators(name, tmp_path):
    torch = VARIANTS[name].torch
    wheel = official("torch", torch.version)
    wheel.extract("torch/__init__.py", tmp_path)
    patches = [each for each in torch.patches if each.name == "routes-for-amd-gpus.patch"]
    assert [patch["state"] for patch in apply_series(patches, tmp_path)] == [APPLIED]
    routes = (tmp_path / "torch/backends/mps/_amd_routes.py").read_text().partition("def register")
    declared = wheel.read("torchgen/packaged/ATen/native/native_functions.yaml").decode()
    operators = re.findall(r'"([\w.]*(?:cholesky|cum|pack|norm)[\w.]*)"', routes[2])
    assert len(operators) == 10
    assert [each for each in operators if f"- func: {each}(" not in declared] == []


@pytest.mark.parametrize("version", RELEASES)
def test_a_header_is_patched_exactly_while_it_needs_it(version, tmp_path):
    name = "c10/util/strong_type.h"
    text = official("torch", version).read(f"torch/include/{name}")
    patches = [each for each in RELEASES[version].torch.patches if name in each.read_text()]
    assert len(patches) == (b"struct is_arithmetic<" in text)
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_bytes(text)
    assert {patch["state"] for patch in apply_series(patches, tmp_path)} <= {APPLIED}


@pytest.mark.parametrize("version", RELEASES)
def test_the_extension_builder_works_with_the_stand_in_for_torch(version, tmp_path):
    wheel = official("torch", version)
    left_out = ("torch/include/ATen/ops/", "torch/lib/", "torch/bin/")
    wheel.extractall(
        tmp_path / "staged", [n for n in wheel.namelist() if not n.startswith(left_out)]
    )
    (tmp_path / "one.cpp").write_text("int one() { return 1; }")
    (tmp_path / "setup.py").write_text(EXTENSION)
    env = {
        "PATH": os.pathsep.join([str(tmp_path / "env/bin"), os.environ["PATH"]]),
        "PYTHONPATH": str(tmp_path / "staged"),
        "_PYTHON_HOST_PLATFORM": "macosx-11.0-x86_64",
        "MACOSX_DEPLOYMENT_TARGET": "11.0",
        "TARGET_PYTHON_HEADERS": sysconfig.get_path("include"),
        "CXX": os.environ.get("CXX", "clang++"),
    }
    # With the variant's build requirements, and nothing else.
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python, requires = tmp_path / "env/bin/python", RELEASES[version].requires
    wanted = [each for each in requires if not each.startswith(("cmake", "mkl", "numpy"))]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
    command = [python, PACKAGE / "compiler/as_target.py", "setup.py", "build_ext"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert list(tmp_path.glob("build/**/one.o"))


def test_cuda_is_one_that_the_cmake_package_accepts():
    variant = VARIANTS["linux-cuda-2.16"]
    code = official("torch", variant.torch.version).read(
        "torch/share/cmake/Caffe2/public/cuda.cmake"
    )
    oldest = re.search(rb'"PyTorch requires CUDA ([\d.]+) or above', code)[1].decode()
    assert variant.cuda.versions[0] == oldest


def families():
    """Those with the same headers and options are tried once."""
    for version, variant in RELEASES.items():
        tried = {}
        for name, family in tuning_of(variant).families.items():
            if family.headers and not name.startswith(NOT_IN_A_WHEEL):
                tried.setdefault((family.headers, OPTIONS.get(name)), (version, name))
        yield from tried.values()


@pytest.mark.parametrize(("version", "name"), list(families()))
def test_a_file_compiles_with_each_familys_precompiled_header(version, name, headers, tmp_path):
    family, include = tuning_of(RELEASES[version]).families[name], headers(version)
    folders = (include, include / "torch/csrc/api/include")
    present = [h for h in family.headers if "." not in h or any((f / h).exists() for f in folders)]
    assert len(present) >= len(family.headers) - 1
    standard = re.search(rb"C\+\+(\d\d) or later", (include / "ATen/ATen.h").read_bytes())[1]
    compiler = [
        *(os.environ.get("CXX", "clang++"), f"-std=c++{standard.decode()}", "-w"),
        *("-DAT_PER_OPERATOR_HEADERS", "-DUSE_DISTRIBUTED", "-DUSE_RPC", "-DFMT_HEADER_ONLY=1"),
        *OPTIONS.get(name, STABLE_ABI if "/stable/" in present[0] else "").split(),
        *(f"-I{folder}" for folder in (*folders, sysconfig.get_path("include"))),
    ]
    use = next(code for start, code in USES.items() if present[0].startswith(start))
    (tmp_path / "family.h").write_text(family.header_text())
    (tmp_path / "file.cpp").write_text(f"#include <{present[0]}>\n{use}\n")
    for words in (
        ["-x", "c++-header", "family.h", "-o", "family.pch"],
        ["-include-pch", "family.pch", "-fsyntax-only", "file.cpp"],
    ):
        done = subprocess.run([*compiler, *words], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[:3000]
    (tmp_path / "family.pch").unlink()
