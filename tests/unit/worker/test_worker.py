import pytest

from relight.worker.probes.protocol import classify


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (TypeError("BFloat16 is not supported on MPS"), "unsupported"),
        (RuntimeError("\"upsample_nearest2d\" not implemented for 'Half'"), "unsupported"),
        (RuntimeError("Complex types are supported starting from MacOS 14.0+"), "unsupported"),
        (RuntimeError("isin_Tensor_Tensor_out only works on floating types on MPS"), "unsupported"),
        (RuntimeError("Only float, bfloat and half are supported"), "unsupported"),
        (RuntimeError("MPS complex tensors conjugation needs MacOS14+"), "unsupported"),
        (RuntimeError("Trying to convert BFloat16, but it does not have support"), "unsupported"),
        (NotImplementedError("anything"), "unsupported"),
        (UserWarning("The operator 'aten::roll' will fall back to run on the CPU."), "unsupported"),
        (RuntimeError("CUDA error: operation not supported"), "crashed"),
        (RuntimeError("CUDA error: no kernel image is available"), "crashed"),
        (RuntimeError("operator torchvision::nms does not exist"), "crashed"),
        (AssertionError("the copy is wrong"), "wrong"),
    ],
)
def test_an_open_refusal_is_kept_apart_from_a_failure(error, status):
    assert classify(error) == status
