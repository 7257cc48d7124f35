"""Losses, blocks of real models, and optimisers.

The blocks use smooth activations: behind a ReLU, one rounding can flip a whole gradient.
"""

from __future__ import annotations

from typing import Iterator

from ..case import BOTH_LAYOUTS, Case, integers, normal, positive, weights

_CNN = """
x = F.avg_pool2d(F.silu(F.batch_norm(F.conv2d(x, w1, padding=1), None, None, training=True)), 2)
F.linear(F.silu(F.conv2d(x, w2, padding=1)).flatten(1), w3)
"""
_TRANSFORMER = """
q, k, v = F.linear(F.layer_norm(x, [64]), qkv).reshape(2, 33, 3, 4, 16).permute(2, 0, 3, 1, 4)
scores = (q @ k.transpose(-1, -2) / 4).masked_fill(future, float('-inf'))
x = x + (F.softmax(scores, -1) @ v).transpose(1, 2).reshape(2, 33, 64)
x + F.linear(F.gelu(F.linear(F.layer_norm(x, [64]), up)), down)
"""
_UNET = """
h = F.conv2d(F.silu(F.group_norm(x, 8)), w1, padding=1)
h = h + F.linear(F.silu(torch.cat([time.sin(), time.cos()], 1)), embed)[:, :, None, None]
h = F.conv2d(F.silu(F.group_norm(h, 8)), w2, stride=2, padding=1)
torch.cat([x, F.interpolate(h, scale_factor=2)], 1)
"""
_LSTM = """
state = x.new_zeros(1, 3, 33)
torch.lstm(x, (state, state), [wi, wh, bi, bh], True, 1, 0.0, True, False, False)[0]
"""
_STEPS = """
start, w = w, w.clone().requires_grad_()
optimiser = torch.optim.{}
for _ in range(5):
    optimiser.zero_grad()
    F.cross_entropy(F.linear(x, w), labels).backward()
    torch.nn.utils.clip_grad_norm_([w], 1.0)
    optimiser.step()
w - start
"""


def losses() -> Iterator[Case]:
    for classes in (10, 1000):
        yield from Case(
            "cross_entropy",
            f"{classes} classes",
            "F.cross_entropy(x, labels, ignore_index=3, reduction='sum')",
            {"x": normal(33, classes)},
            {"labels": integers(classes, 33)},
            backward=True,
            terms=classes,
        ).across(layouts=BOTH_LAYOUTS)
    pair = {"x": normal(9, 33), "y": "torch.rand(9, 33)"}
    for op in ("mse_loss", "l1_loss", "smooth_l1_loss", "binary_cross_entropy_with_logits"):
        code = f"F.{op}(x, y, reduction='sum')"
        yield from Case(op, "9x33", code, pair, backward=True, terms=297).across()


def models() -> Iterator[Case]:
    cnn = {"w1": weights(8, 3, 3, 3), "w2": weights(16, 8, 3, 3), "w3": weights(10, 784)}
    block = {"qkv": weights(192, 64), "up": weights(256, 64), "down": weights(64, 256)}
    unet = {"w1": weights(32, 32, 3, 3), "w2": weights(32, 32, 3, 3), "embed": weights(32, 320)}
    lstm = {"wi": weights(132, 16), "wh": weights(132, 33), "bi": normal(132), "bh": normal(132)}
    future = {"future": "torch.ones(33, 33).triu(1) > 0"}
    for op, code, inputs, fixed in (
        ("cnn", _CNN, {"x": normal(4, 3, 14, 14), **cnn}, {}),
        ("transformer", _TRANSFORMER, {"x": normal(2, 33, 64), **block}, future),
        ("unet", _UNET, {"x": normal(2, 32, 8, 8), "time": positive(2, 160), **unet}, {}),
        ("lstm", _LSTM, {"x": normal(7, 3, 16), **lstm}, {}),
    ):
        yield from Case(
            op,
            "block",
            code,
            inputs,
            fixed,
            backward=True,
            terms=784,
            slack=8,
            without=("transposed",) * (op == "lstm"),  # cuDNN refuses such weights.
        ).across()
    # Adam's usual eps would turn the rounding of a gradient near zero into a whole step.
    for op, options in (
        ("SGD", "lr=0.1, momentum=0.9"),
        ("Adam", "lr=0.01, eps=1e-3"),
        ("AdamW", "lr=0.01, eps=1e-3, weight_decay=0.1"),
    ):
        yield Case(
            op,
            "5 steps",
            _STEPS.format(f"{op}([w], {options})"),
            {"x": normal(32, 65), "w": weights(10, 65)},
            {"labels": integers(10, 32)},
            terms=65,
            slack=8,
            imports="torch.optim",
        )
