"""The patch that routes around Metal kernels, applied to an official wheel's Python files."""

import shutil
import subprocess
from pathlib import Path

from support import CHECKOUT
from torch_support import PYTHON, REAL_TORCH, installed, need, output_of

pytestmark = REAL_TORCH
PATCH = CHECKOUT / "patches/torch/2.7/routes-for-amd-gpus.patch"


def test_it_applies_and_each_route_agrees_with_torchs_own_kernel(tmp_path):
    need("torch", "2.7")
    (tmp_path / "torch").mkdir()
    shutil.copy(Path(installed("torch")[1], "torch/__init__.py"), tmp_path / "torch")
    subprocess.run(["git", "apply", PATCH], cwd=tmp_path, check=True)
    routes = tmp_path / "torch/backends/mps/_amd_routes.py"
    assert output_of(PYTHON, CHECKOUT / "tests/e2e/amd_routes_on_cpu.py", routes) == "Passed."
