"""Mends every op of the cases at once, by each route in turn, on a sound torch.

Nothing may change: in the cases, in unusual calls, or under torch.compile.
"""

import os
import sys

import torch
import torch.nn.functional as F
from torch._dynamo.testing import CompileCounterWithBackend

from relight.worker.mends import router, routes
from relight.worker.probes import protocol
from relight.worker.probes.calls.watcher import Watcher
from relight.worker.probes.cases import catalogue
from relight.worker.probes.compare import compare
from relight.worker.probes.protocol import classify

DEVICE = os.environ["TORCH_DEVICE"]
CASES = list(
    {
        (case.op, case.dtype == "bfloat16"): case
        for group, cases in catalogue(DEVICE, set()).items()
        for case in sorted(cases, key=lambda case: case.backward)
        if case.layout == ("contiguous" if case.dtype == "bfloat16" else "transposed")
        and case.repeat == 1
        and group != "long axes"
    }.values()
)


def corners():
    """What no case does, and a careless route would get wrong."""
    torch.manual_seed(0)
    x, w = (torch.randn(shape).to(DEVICE) for shape in ((6, 4), (4, 4)))
    whole = torch.arange(6, dtype=torch.int32, device=DEVICE)
    out, norm = x.new_empty(0), torch.nn.BatchNorm1d(4).to(DEVICE)
    assert torch.addmm(w[0], x, w, beta=0.5, out=out) is out
    view = x.clone().T
    assert view.add_(2) is view
    yield from (out, view, F.gelu(x.T).T.view(-1), torch.addmm(w[0] / 0, x, w, beta=0))
    yield from (whole + 0.5, whole % 4, whole & 3, whole.bfloat16() * 0.1, 2 - x, x[0, 0] * 2)
    yield from (x.bfloat16().sum(dtype=torch.float32), x.bfloat16() + x, x[x > 0], x[:0] @ w)
    yield from (x.argmax(keepdim=True), x.bfloat16().max(1)[1], norm(x), norm.running_mean)
    yield (x.to_sparse() + x.to_sparse()).to_dense()
    yield (x.cpu().to_mkldnn() + x.cpu().to_mkldnn()).to_dense()
    yield torch.quantize_per_tensor(x.cpu(), 0.1, 0, torch.qint8).relu().dequantize()
    yield torch.nested.nested_tensor([x, x[:2]]).relu().unbind()[1]
    yield torch.tensor(torch.mm(x.to("meta"), w.to("meta")).shape)
    yield torch.func.vmap(torch.func.grad(lambda row: F.layer_norm(row, [4]).sin().sum()))(x)
    with torch.autocast(DEVICE, torch.bfloat16):
        yield from (F.linear(x, w, w[0]), torch.addmm(w[0], x, w))
    with torch.inference_mode():
        yield from (F.layer_norm(x, [4]), F.linear(x, w), F.group_norm(x, 2))
        yield F.scaled_dot_product_attention(x[None], w[None], w[None], is_causal=True)
    yield from (x.new_tensor([0.7, 0.9]) >= 0.7, x.new_tensor([0.7]).bfloat16() == 0.7)
    bag = torch.nn.EmbeddingBag.from_pretrained(x.T, freeze=False, sparse=True)
    bag(whole[:3], whole[:2]).sum().backward()
    assert bag.weight.grad.is_sparse
    yield bag.weight.grad.to_dense()
    yield from compiled_twice(x, w)


def block(x, w):
    x = F.layer_norm(F.gelu(F.linear(x, w.T, w[0])), [4])
    torch._dynamo.graph_break()
    eagerly(x)
    return F.softmax(x @ w, -1).mean(0) * 2 + F.pad(x, (0, 0, 1, 1)).sum(0)


@torch.compiler.disable(recursive=False)
def eagerly(x):
    return F.gelu(x.T)


def compiled_twice(x, w):
    """The second size must need no new graph, and no mend's code may become one."""
    torch._dynamo.reset()
    backend = CompileCounterWithBackend("aot_eager")
    function, w = torch.compile(block, backend=backend, dynamic=True), w.clone().requires_grad_()
    for rows in (x, x[1:].clone()):
        out = function(rows, w)
        yield from (out, *torch.autograd.grad(out.square().sum(), w))
    yield torch.tensor(backend.frame_count)


protocol.send = lambda **_: None  # Its messages would bury a failure.
with Watcher(DEVICE) as watcher:
    for case in list(CASES):
        try:
            compare(vars(case), DEVICE)
        except (RuntimeError, AttributeError) as error:
            if classify(error) != "unsupported":
                raise
            CASES.remove(case)
wrong = [each.op for each in watcher.findings if each.status != "unsupported"]
assert not wrong, wrong
ops = [
    op
    for op in (*watcher.dispatched, "aten::embedding_bag")
    if routes.exists(op, "contiguous", DEVICE)
]
expected, problems = list(corners()), []
for route in routes.NAMES:
    router.in_force.clear()
    taking = [op for op in ops if routes.exists(op, route, DEVICE)]
    for op in taking:
        if routes.is_faithful(op, route, DEVICE):
            router.add({"op": op, "device": DEVICE, "route": route})
    if not taking:  # The other device's last route: its mends must leave this one alone.
        for op in ops:
            router.add({"op": op, "device": "cuda" if DEVICE == "cpu" else "cpu", "route": route})
    for case in CASES if taking else []:
        try:
            assert "wrong" not in (answer := compare(vars(case), DEVICE)), answer
        except Exception as error:
            problems.append(f"{route}: {case.name}: {error!r:.300}")
    for number, (got, want) in enumerate(zip(list(corners()), expected, strict=True)):
        try:
            close = {"rtol": 0.02, "atol": 0.03} if want.is_floating_point() else {}
            torch.testing.assert_close(got, want, **close)
        except AssertionError as error:
            problems.append(f"{route}: corner {number}: {error}")
print(f"{len(ops)} ops, {len(CASES)} cases")
sys.exit("\n".join(problems) or None)
