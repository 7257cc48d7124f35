import shutil

import pytest

from relight.inputs.nvidia_wheels import NvidiaWheels
from relight.wheels.binary.gpu_code import GpuCode, gpu_code, missing_kernels, shortfalls
from wheel_support import run

OF_TORCH = ["libcudart.so", "libcusparse.so", "libcublasLt.so", "libcudnn.so.9", "libcuda.so.1"]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs a CUDA toolkit")
def test_what_a_real_nvcc_embeds(tmp_path):
    (tmp_path / "a.cu").write_text("__global__ void kernel(float* x) { *x += 1; }")
    codes = ["-arch=compute_75", "-code=sm_75,sm_86,compute_75", "-Xfatbin=-compress-all"]
    run("nvcc", *codes, "-c", tmp_path / "a.cu", "-o", tmp_path / "a.o")
    assert gpu_code(tmp_path / "a.o") == GpuCode(("7.5", "8.6"), ("7.5",))


def test_the_magic_number_alone_is_no_code(tmp_path):
    (tmp_path / "a.so").write_bytes(bytes.fromhex("50ed55ba01001000") + b"\x02" * 100)
    assert gpu_code(tmp_path / "a.so") is None


@pytest.mark.parametrize(
    ("machine_code", "ptx", "listed", "said"),
    [
        (["6.1"], [], "6.1", ""),
        (["6.0"], [], "6.1", ""),
        (["6.1"], [], "6.0;6.1;7.0", "has no kernels for 6.0, 7.0, only machine code for 6.1."),
        (["7.5"], ["7.5"], "6.1", "has no kernels for 6.1"),
        (["5.2"], ["5.2"], "6.1", "has only PTX for 6.1"),
        (["6.1"], [], "6.1+PTX", "has no PTX"),
    ],
)
def test_against_what_was_asked_for(machine_code, ptx, listed, said):
    found = {"a.so": GpuCode(machine_code, ptx)}
    texts = [each.what for each in missing_kernels(found, listed)] or [*shortfalls(found, listed)]
    assert said in texts[0] if said else not texts


@pytest.mark.parametrize(
    ("cuda", "extras", "folders"),
    [
        ("11.8", "cublas,cudart,cusparse", "cublas cuda_runtime cusparse"),
        ("12.6", "cublas,cudart,cusparse,nvjitlink", "cublas cuda_runtime cusparse nvjitlink"),
        ("13.0", "cublas,cudart,cusparse,nvjitlink", "cu13"),
    ],
)
def test_nvidias_wheels_for_each_toolkit(cuda, extras, folders):
    wheels = NvidiaWheels(cuda, "9.10.2")
    assert wheels.folders(OF_TORCH) == [f"nvidia/{n}/lib" for n in (*folders.split(), "cudnn")]
    assert wheels.requirements(OF_TORCH) == [
        f"cuda-toolkit[{extras}]=={cuda}.*",
        f"nvidia-cudnn-cu{cuda[:2]}==9.10.*",
    ]
    assert wheels.requirements([*OF_TORCH, "libnvjpeg.so.12"], of_companion=True) == [
        f"cuda-toolkit[nvjpeg]=={cuda}.*"
    ]
