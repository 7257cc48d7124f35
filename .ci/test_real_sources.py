"""Run by .ci/real-sources. 2.6 comes from debian-cpu's mirror, and 1.13 from Debian 12."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from relight.checks.flags import names_read, nearest_name
from relight.checks.source import source_problems
from relight.inputs.downloads import download
from relight.inputs.libraries import build_libraries
from relight.inputs.source.patches import ALREADY_THERE, APPLIED, apply_series
from relight.system.job import Job
from relight.system.paths import PATCHES
from relight.variant.loading import load_variant, variant_files
from relight.variant.settings import read_settings
from relight.workspace.build import Build
from relight.workspace.environment import build_environment
from support import RecordingScreen, git

DEBIAN_12 = {
    "torch": (
        "debian:pytorch/pytorch_1.13.1+dfsg.orig.tar.xz",
        "d0355588b8528566d477e6ebf1b4d9d036a6fd75711339f66b27472ce5879dc7",
    ),
    "torchvision": (
        "debian:pytorch-vision/pytorch-vision_0.14.1.orig.tar.gz",
        "ced67e1cf1f97e168cdf271851a4d0b6d382ab7936e7bcbb39aaa87239c324b6",
    ),
}
# Byte for byte the archive that config/libraries/libjpeg-turbo.yaml pins.
LIBJPEG = (
    "debian:libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz",
    "254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c",
)
# Nobody packages 1.9 or 2.8, so they are held to the nearest source that there is.
SOURCE_FOR = {"1.9.1": "1.13.1", "1.13.1": "1.13.1", "2.6.0": "2.6.0", "2.8.0": "2.6.0"}
SHIPPED = {name: load_variant(name) for name in variant_files()}
VARIANTS = {name: each for name, each in SHIPPED.items() if each.torch.version in SOURCE_FOR}
NOT_THE_BUILD = ("android", "benchmarks", "docs", "examples", "gallery", "test")
UNREAD_IN_2_6 = [
    "PYTORCH_ENABLE_MPS",
    "PYTORCH_ENABLE_MPS_AMD",
    "MPS_AMD_FORCE",
    "METAL_LIBRARY_PATH",
    "METAL_SDK_PATH",
    "USE_METAL",
    "USE_QNNPACK",
    "CMAKE_ARGS",
]
NAN_AND_OVERFLOW = """\
#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>
#include <c10/util/ArrayRef.h>
#define __APPLE__ 1
#include <c10/util/safe_numerics.h>

template <class T> bool finds_exactly_the_nans(unsigned infinity) {
  bool (*isnan)(T) = std::isnan;  // Xcode 10 converts nothing, so the overload must be exact.
  for (unsigned bits = 0; bits < 0x10000; bits++)
    if (isnan(T(bits, T::from_bits())) != ((bits & 0x7fff) > infinity)) return false;
  return true;
}

int main() {
  if (!finds_exactly_the_nans<c10::BFloat16>(0x7f80)) return 1;
  if (!finds_exactly_the_nans<c10::Half>(0x7c00)) return 2;
  for (int i = 0; i < 64 * 3; i++)
    for (int j = 0; j < 64 * 3; j++) {
      uint64_t a = (1ull << i / 3) + i % 3 - 1, b = (~0ull >> j / 3) + j % 3 - 1, ours, right;
      if (c10::mul_overflows(a, b, &ours) != __builtin_mul_overflow(a, b, &right)) return 3;
      if (ours != right) return 4;
      if (c10::add_overflows(a, b, &ours) != __builtin_add_overflow(a, b, &right)) return 5;
      if (ours != right) return 6;
    }
}
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Unpatched trees, by torch's version and project."""
    folder = tmp_path_factory.mktemp("sources")
    found = {"2.6.0": {}, "1.13.1": {}}
    for project in VARIANTS["debian-cpu"].projects:
        fetched = Path(os.environ["ARTIFACTS"], "debian-cpu", "src", project)
        output = f"--output={folder / 'head.tar'}"
        git(fetched, "--no-replace-objects", "archive", "--prefix=top/", output, "HEAD")
        found["2.6.0"][project] = unpack(folder / "head.tar", folder / f"{project}-2.6")
    job, settings = Job(folder / "log", RecordingScreen()), read_settings({}, os.environ, folder)
    for project, (url, sha256) in DEBIAN_12.items():
        archive = download(job, settings, url, sha256)
        found["1.13.1"][project] = unpack(archive, folder / f"{project}-1.13")
    return found


def unpack(archive, folder):
    with tarfile.open(archive) as tar:
        top = tar.next().name.partition("/")[0]
    folder.mkdir()
    unwanted = [f"--exclude={top}/{name}" for name in NOT_THE_BUILD]
    command = ["tar", "-xf", archive, "--strip-components=1", "-C", folder, *unwanted]
    subprocess.run(command, check=True)
    return folder


def patched(variant, sources, folder):
    """Copies made of hard links, which git apply replaces and never writes through."""
    trees = {}
    for project, tree in sources[SOURCE_FOR[variant.torch.version]].items():
        if project in variant.projects:
            trees[project] = folder / project
            shutil.copytree(tree, trees[project], symlinks=True, copy_function=os.link)
            report = apply_series(variant.projects[project].patches, trees[project])
            assert {patch["state"] for patch in report} <= {APPLIED}
    return trees


def test_every_patch_belongs_to_a_variant():
    projects = [project for each in SHIPPED.values() for project in each.projects.values()]
    unused = set(PATCHES.rglob("*.patch")).difference(*(each.patches for each in projects))
    assert [patch.name for patch in unused] == ["single-loader-rpath.patch"]  # For users' files.


@pytest.mark.parametrize("name", ["2.6/single-loader-rpath", "2.11/licences-in-order"])
def test_a_patch_of_no_variant_here_applies_to_2_6(name, sources, tmp_path):
    shutil.copytree(sources["2.6.0"]["torch"], tmp_path / "torch", True, copy_function=os.link)
    report = apply_series([PATCHES / "torch" / f"{name}.patch"], tmp_path / "torch")
    assert [patch["state"] for patch in report] == [APPLIED]


@pytest.mark.parametrize("name", VARIANTS)
def test_the_patches_apply_and_every_flag_is_read(name, sources, tmp_path):
    variant = VARIANTS[name]
    assert list(source_problems(variant, patched(variant, sources, tmp_path))) == []


def test_a_patch_that_the_source_contains_is_reported(sources, tmp_path):
    variant = VARIANTS["amd-mps"]
    report = apply_series(variant.torch.patches, patched(variant, sources, tmp_path)["torch"])
    assert {patch["state"] for patch in report} == {ALREADY_THERE}


def test_the_popular_recipes_variables_are_not_read(sources):
    read = names_read(sources["2.6.0"]["torch"])
    assert read.isdisjoint(UNREAD_IN_2_6)
    assert nearest_name("USE_MSP", read) == nearest_name("MPS_AMD_FORCE", read) == "USE_MPS"
    assert {"USE_METAL", "USE_QNNPACK"} <= names_read(sources["1.13.1"]["torch"])


def test_cuda_on_a_mac_is_refused_without_its_patch(sources):
    problems = source_problems(VARIANTS["cuda-mac-1.13"], sources["1.13.1"])
    assert ["by its Linux name" in problem.what for problem in problems] == [True]


def test_distributed_without_tensorpipe_is_refused_without_its_patch(sources):
    problems = source_problems(VARIANTS["amd-mps"], sources["2.6.0"])
    assert ["Without TensorPipe" in problem.what for problem in problems] == [True]


def test_torchaudio_is_refused_while_it_would_download(sources):
    variant = VARIANTS["linux-cpu"]
    audio = variant.companions["torchaudio"].model_copy(update={"flags": {}})
    problems = source_problems(
        variant.model_copy(update={"companions": {**variant.companions, "torchaudio": audio}}),
        sources["2.6.0"],
    )
    assert ["would download" in problem.what for problem in problems] == [True, True]


def test_the_patches_for_1_13_keep_nan_and_overflow_right(sources, tmp_path):
    tree = patched(VARIANTS["cuda-mac-1.13"], sources, tmp_path)["torch"]
    (tmp_path / "main.cpp").write_text(NAN_AND_OVERFLOW)
    options = ["-std=c++14", "-w", "-DC10_USING_CUSTOM_GENERATED_MACROS", f"-I{tree}"]
    subprocess.run(["c++", *options, "main.cpp", "-o", "main"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "main"]).returncode == 0


def test_a_shipped_library_builds_and_torchvision_would_find_it(tmp_path):
    job = Job(tmp_path / "log", RecordingScreen())
    archive = download(job, read_settings({}, os.environ, tmp_path), *LIBJPEG)
    shutil.copy(archive, tmp_path / "2.1.5.tar.gz")
    variant = "extends: linux-cpu\ntoolchain: []\nlibraries: [libjpeg-turbo]\n"
    variant += "flags: {CC: cc, CXX: c++}\n"
    (tmp_path / "mine.yaml").write_text(variant)
    settings = read_settings({"artifacts": "artifacts", "mirror": "."}, {}, tmp_path)
    build = Build(load_variant(tmp_path / "mine.yaml"), settings)
    assert build_libraries(build, job) == {"libjpeg-turbo": "2.1.5"}

    env = build_environment(build, "torchvision")
    assert (Path(env["TORCHVISION_INCLUDE"]) / "jpeglib.h").is_file()
    assert (Path(env["TORCHVISION_LIBRARY"]) / "libjpeg.so").is_file()
