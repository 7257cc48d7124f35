"""Run in a real torch: each route of routes-for-amd-gpus.patch agrees with torch's kernel."""

import runpy
import sys
import warnings

import torch
from torch.testing import assert_close

routes = runpy.run_path(sys.argv[1])
aten = torch.ops.aten
torch.manual_seed(0)
rows = torch.randn(6, 64)
square = rows @ rows.T + torch.eye(6)
warnings.simplefilter("ignore")  # torch.cholesky is deprecated.


def on_cpu(name, *arguments, **options):
    return routes["_on_cpu"](name)(*arguments, **options)


assert_close(on_cpu("linalg_cholesky_ex", square, upper=True)[0], torch.linalg.cholesky(square).mH)
factor, info = torch.empty(0), torch.empty(0, dtype=torch.int32)
assert on_cpu("linalg_cholesky_ex.L", -square, L=factor, info=info)[1] is info
assert info.item() == 1
assert_close(on_cpu("cholesky.out", square, out=factor), on_cpu("cholesky", square))
for name in ("cummax", "cummin"):
    values, places = torch.empty_like(rows), torch.empty_like(rows, dtype=torch.long)
    assert on_cpu(f"_{name}_helper", rows, values, places, 1) is None
    assert_close((values, places), tuple(getattr(torch, name)(rows, 1)))
assert_close(on_cpu("_logcumsumexp", rows, 1), rows.logcumsumexp(1))

weights, scales = torch.randint(-128, 128, (8, 64), dtype=torch.int8), torch.rand(8)
expected = aten._weight_int8pack_mm(rows, weights, scales)
assert_close(routes["_int8_product"](rows, weights, scales), expected, rtol=1e-4, atol=1e-3)
for x in (rows, (rows * 300).half()):
    gain = torch.rand(64).to(x.dtype)
    assert_close(routes["_rms_norm"](x, [64], gain, 1e-6), torch.rms_norm(x, [64], gain, 1e-6))

library = routes["register"](version=(2, 7))
for name in ("linalg_cholesky_ex", "_cummax_helper", "_weight_int8pack_mm", "rms_norm"):
    assert torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{name}", "MPS")
print("Passed.")
