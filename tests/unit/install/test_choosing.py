import json

import pytest
from packaging.tags import cpython_tags, mac_platforms

import simulated_hosts as hosts
from install_support import write_wheel
from relight.install.choosing import dropped_companions, matching, of_one_variant, wheels_in
from relight.system.errors import UsageError
from support import write_tree

MONTEREY = list(cpython_tags((3, 10), ["cp310"], list(mac_platforms((12, 0), "x86_64"))))
TORCH = "torch-2.6.0+amd.mps-cp310-cp310-macosx_11_0_x86_64.whl"


def chosen(folder, *names):
    wheels = wheels_in(write_tree(folder, dict.fromkeys(names, "")))
    return [wheel.path.name for wheel in matching(wheels, MONTEREY)]


def test_the_best_fitting_wheel_of_each_project_is_chosen(tmp_path):
    vision = TORCH.replace("torch-2.6.0", "torchvision-0.21.0")
    others = [TORCH.replace("310", "312"), TORCH.replace("11_0", "10_13"), f"._{TORCH}"]
    assert chosen(tmp_path, TORCH, vision, *others, "six-1.0-py3-none-any.whl") == [TORCH, vision]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ([TORCH.replace("310", "312")], "is for cp312-cp312, and this is cp310"),
        ([TORCH.replace("11_0", "14_0")], "is for macosx_14_0_x86_64, .* on macosx_12_0_x86_64"),
        ([TORCH.replace("x86_64", "arm64")], "is for macosx_11_0_arm64"),
        ([TORCH, TORCH.replace("2.6.0", "2.2.2")], "several versions of torch"),
        ([TORCH.replace(".whl", " (1).whl")], "not a valid name"),
        (["torch.whl"], "not a valid name"),
        (["README"], "holds no .whl"),
    ],
)
def test_wheels_that_cannot_be_installed_are_refused(tmp_path, names, words):
    with pytest.raises(UsageError, match=words):
        chosen(tmp_path, *names)


@pytest.fixture
def release(tmp_path):
    """A folder as `release` writes it, with several variants and platforms."""
    folder = tmp_path / "release"
    for variant, torch, companion, platform in [
        ("amd-mps", "2.6.0+amd.mps", "torchvision", "11_0_x86_64"),
        ("amd-mps", "2.6.0+amd.mps.2", "torchvision", "11_0_x86_64"),
        ("amd-mps-2.7", "2.7.1+amd.mps.2.7", "torchvision", "11_0_x86_64"),
        ("cuda-mac", "1.9.1+cuda.mac", "torchtext", "10_9_x86_64"),
        ("apple-mps", "2.6.0+apple.mps", "torchvision", "11_0_arm64"),
    ]:
        more = {"tag": f"cp310-cp310-macosx_{platform}", "variant": variant}
        write_wheel(folder, "torch", torch, **more)
        write_wheel(folder, companion, f"1+{torch.partition('+')[2]}", against=torch, **more)
    more |= {"variant": "mine", "against": "2.6.0+apple.mps"}
    return write_wheel(folder, "scatter", "1+mine", **more)


def variant_chosen(folder, named=None):
    wheels = matching(of_one_variant(wheels_in(folder), MONTEREY, named), MONTEREY)
    return [f"{wheel.name}+{wheel.version.local}" for wheel in wheels]


def test_variant_chooses_its_last_revision_from_a_release(release):
    assert variant_chosen(release, "amd-mps") == ["torch+amd.mps.2", "torchvision+amd.mps.2"]
    assert variant_chosen(release, "cuda-mac") == ["torch+cuda.mac", "torchtext+cuda.mac"]
    with pytest.raises(UsageError, match="is for macosx_11_0_arm64"):
        variant_chosen(release, "apple-mps")
    with pytest.raises(UsageError, match="no wheels of linux-cpu, but those of amd-mps, "):
        variant_chosen(release, "linux-cpu")


def test_without_variant_the_best_for_this_machine_is_chosen(release, tmp_path, monkeypatch):
    hosts.intel_mac(tmp_path / "host", monkeypatch)
    assert variant_chosen(release) == ["torch+amd.mps.2.7", "torchvision+amd.mps.2.7"]
    for wheel in release.glob("*amd.mps.2.7*"):
        wheel.unlink()
    with pytest.raises(UsageError, match=r"several variants: amd-mps, cuda-mac\."):
        variant_chosen(release)
    for wheel in release.glob("*amd.mps*"):
        wheel.unlink()
    assert variant_chosen(release) == ["torch+cuda.mac", "torchtext+cuda.mac"]


def test_a_companion_that_the_builds_manifest_lacks_has_been_dropped(tmp_path):
    folder = tmp_path / "wheels"
    for name, version in [("torch", "2+a"), ("torchaudio", "2+a"), ("torchvision", "1+other")]:
        write_wheel(folder, name, version)
    assert dropped_companions(wheels_in(folder)) == []
    listed = {"torch": {"file": "torch-2+a-py3-none-any.whl"}}
    write_tree(tmp_path, {"manifest.json": json.dumps({"format": 1, "wheels": listed})})
    assert [wheel.name for wheel in dropped_companions(wheels_in(folder))] == ["torchaudio"]
