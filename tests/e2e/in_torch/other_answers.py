"""Gives the judge answers that another device might give. Prints those that it misjudges."""

import torch

from relight.worker.mends.operators import operator_of
from relight.worker.probes.calls.call import Call, copied
from relight.worker.probes.calls.judge import judge

aten, misjudged = torch.ops.aten, []
torch.manual_seed(0)


def expect(overload, args, valid, invalid, **kwargs):
    op = operator_of(overload)
    call = Call(op, copied(op.bind(args, kwargs)))
    for results, is_right in [(each, True) for each in valid] + [(each, False) for each in invalid]:
        results = [torch.as_tensor(each) for each in results]
        if (judge(call, results, "cuda") is None) != is_right:
            misjudged.append((str(overload), is_right, results))


tied = torch.tensor([2, 1, 2, 1])
ordered = [1, 1, 2, 2]
twice, elsewhere, outside = ([ordered, each] for each in ([1, 1, 0, 2], [0, 1, 2, 3], [1, 3, 0, 9]))
expect(aten.sort.default, [tied], [[ordered, [3, 1, 2, 0]]], [twice, elsewhere, outside])
stable = [[ordered, [1, 3, 0, 2]]]
expect(aten.sort.stable, [tied], stable, [[ordered, [3, 1, 2, 0]]], stable=True)
unsorted = [tied, 3, -1, True, False]
expect(aten.topk.default, unsorted, [[[1, 2, 2], [3, 2, 0]]], [[[1, 1, 2], [1, 3, 0]]])
expect(aten.argmax.default, [tied], [[0], [2]], [[1], [-(2**63)]])
expect(aten.mode.default, [torch.tensor([2, 1, 2, 1, 3])], [[2, 0], [1, 3]], [[3, 4], [2, 1]])
asked = [tied, False, True, True]
expect(
    aten._unique2.default, asked, [[[2, 1], [0, 1, 0, 1], [2, 2]]], [[[2, 1], [1, 0, 1, 0], [2, 2]]]
)

zeros, places, values = torch.zeros(3), torch.tensor([0, 0, 1]), torch.tensor([5.0, 6, 7])
winners, others = [[[5.0, 7, 0]], [[6.0, 7, 0]]], [[[11.0, 7, 0]], [[5.0, 6, 0]], [[5.0, 7, 1]]]
expect(aten.scatter.src, [zeros, 0, places, values], winners, others)
expect(aten.index_put.default, [zeros, [places], values], winners, others)
expect(aten.index_copy.default, [zeros, 0, places, values], winners, others)

matrix = torch.randn(40, 30)
u, singular, vh = torch.linalg.svd(matrix, full_matrices=False)
skewed = [u * 2, singular, vh / 2]
expect(
    aten._linalg_svd.default, [matrix, False], [[-u, singular, -vh]], [[-u, singular, vh], skewed]
)
q, r = torch.linalg.qr(matrix)
expect(aten.linalg_qr.default, [matrix], [[-q, -r]], [[-q, r]])
eigenvalues, vectors = torch.linalg.eigh(square := matrix.T @ matrix)
expect(aten._linalg_eigh.default, [square], [[eigenvalues, -vectors]], [[eigenvalues, vectors.T]])

# The same product summed in another order loses as much as the CPU does, in other places.
backwards = aten._euclidean_dist(matrix.flip(1), matrix.flip(1))
expect(aten._euclidean_dist.default, [matrix, matrix], [[backwards]], [[backwards + 0.05]])
# The CPU adds these one at a time in bfloat16, and gets 256 where 2,000 is right. So may a GPU.
put = [torch.zeros(1).bfloat16(), [torch.zeros(4000).long()], torch.rand(4000).bfloat16(), True]
on_the_cpu = aten.index_put(*put)
expect(aten.index_put.default, put, [[on_the_cpu + 64]], [[on_the_cpu * 1e3]])
print(misjudged)
