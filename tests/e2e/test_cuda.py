"""demo-cuda for a card that is not here, with the toolkit that relight fetches."""

import json
import zipfile

import pytest
from elftools.elf.elffile import ELFFile

from rehearsal import Demo
from relight.hardware import detection
from relight.system import machine
from relight.wheels.binary.elf import read_elf

pytestmark = [
    pytest.mark.skipif(
        (machine.system(), machine.architecture()) != ("linux", "x86_64")
        or bool(detection.cuda_driver()),
        reason="needs Linux on x86_64, without a card",
    ),
]
LIBRARY = "minitorch/lib/libminitorch_cuda.so"
VARIANT = "extends: demo-cuda\ncuda: {versions: [12.6]}\n"


def test_a_wheel_for_a_gtx_1080(tmp_path, monkeypatch):
    for name in ("CUDA_HOME", "CUDAHOSTCXX", "LD_LIBRARY_PATH"):
        monkeypatch.delenv(name, raising=False)
    demo = Demo(tmp_path.resolve()).restore()
    (demo.project / "demo.yaml").write_text(VARIANT)

    output = demo.run("gpu=GTX 1080")
    assert f"{LIBRARY} has machine code for 6.1." in output
    assert "not verified on the GPU" in output
    assert "with the GTX 1080" in output
    assert json.loads((demo.root / "verify.json").read_text())["device"] == "cpu"
    (wheel,) = demo.root.glob("wheels/minitorch-*.whl")
    with zipfile.ZipFile(wheel) as archive, archive.open(LIBRARY) as library:
        assert read_elf(library)[0].rpaths == ("$ORIGIN", "$ORIGIN/../../nvidia/cuda_runtime/lib")
        assert any(ELFFile(library).get_section_by_name(".dynamic").iter_tags("DT_RPATH"))
    assert demo.holds("Requires-Dist: cuda-toolkit[cudart]==12.6.*")
    assert not demo.holds(str(tmp_path))

    assert "is up to date" in demo.run()  # gpu= need not be said again.

    demo.newly_made()
    demo.run("clean:compile")
    demo.run("compile")
    kernels = [row for row in demo.newly_made() if row["source"].endswith(".cu")]
    assert [row["cached"] for row in kernels] == [True, True]

    demo.append("cuda/Kernels.cmake", 'set(CMAKE_CUDA_FLAGS "-gencode arch=compute_70,code=sm_70")')
    assert "no kernels for 6.1, only machine code for 7.0" in demo.run("bdist_wheel", code=1)
