"""The torchaudio patch, applied to the official wheel's Python files and run on a real torch."""

import subprocess
import sys

import pytest

from support import CHECKOUT
from torch_support import PYTHON, REAL_TORCH, need, output_of

pytestmark = REAL_TORCH
PATCH = CHECKOUT / "patches/torchaudio/2.11/soundfile-without-torchcodec.patch"
ROUND_TRIPS = CHECKOUT / "tests/e2e/audio_round_trips.py"


@pytest.fixture
def patched(tmp_path):
    need("torch", "2.11")
    source = tmp_path / "src"
    pip = [sys.executable, "-m", "pip", "--python", PYTHON, "install", "-q", "--no-compile"]
    packages = ["torchaudio==2.11.1", "soundfile", "cffi", "pycparser"]
    subprocess.run([*pip, "--no-deps", "--target", source, *packages], check=True)
    for library in source.glob("torchaudio/lib/*.so"):  # They need CUDA, and read no audio.
        library.unlink()
    subprocess.run(["git", "apply", PATCH], cwd=tmp_path, check=True)
    return source


def test_audio_is_saved_and_loaded_without_a_usable_torchcodec(patched, tmp_path):
    # What PyPI's torchcodec does beside a torch for another CUDA.
    (patched / "torchcodec.py").write_text("raise RuntimeError('Could not load libtorchcodec.')")
    said = output_of(PYTHON, ROUND_TRIPS, tmp_path, PYTHONPATH=str(patched))
    assert said == "Passed."
