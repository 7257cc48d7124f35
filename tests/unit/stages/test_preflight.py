import subprocess
import sys

from relight.stages.preflight import Preflight
from support import CHECKOUT


def test_what_decides_the_flags_is_an_input(make_build, monkeypatch):
    def inputs(variant):
        return Preflight().inputs(make_build(variant))

    cpu, cuda = inputs("linux-cpu"), inputs("linux-cuda")
    assert inputs("extends: linux-cuda\ncuda: {architectures: [6.1]}") != cuda
    monkeypatch.setenv("CUDA_HOME", "/another")
    assert inputs("linux-cuda") == {**cuda, "CUDA_HOME": "/another"}
    assert inputs("linux-cpu") == cpu
    system_clang = inputs("debian-cpu")
    monkeypatch.setenv("CXX", "another")
    assert inputs("linux-cpu")["CXX"] == "another"
    assert inputs("debian-cpu") == system_clang


def test_the_checks_stay_off_the_no_op_path():
    script = "import sys, dodo; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT).split()
    assert b"relight.stages.preflight" in loaded
    assert not {b"relight.preflight", b"psutil", b"packaging"} & set(loaded)
