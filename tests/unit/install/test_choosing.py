from pathlib import Path

import pytest
from packaging.tags import cpython_tags, mac_platforms

from relight.install.choosing import matching, wheels_in
from relight.system.errors import UsageError
from support import write_tree

MONTEREY = list(cpython_tags((3, 10), ["cp310"], list(mac_platforms((12, 0), "x86_64"))))
TORCH = "torch-2.6.0+amd.mps-cp310-cp310-macosx_11_0_x86_64.whl"


def chosen(folder, *names):
    wheels = wheels_in(write_tree(folder, dict.fromkeys(names, "")))
    return [wheel.path.name for wheel in matching(wheels, MONTEREY, Path("python"))]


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
        ([TORCH.replace(".whl", " (1).whl")], "not named as a wheel"),
        (["torch.whl"], "not named as a wheel"),
        (["README"], "holds no .whl"),
    ],
)
def test_wheels_that_cannot_be_installed_are_refused(tmp_path, names, words):
    with pytest.raises(UsageError, match=words):
        chosen(tmp_path, *names)
