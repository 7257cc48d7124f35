"""Convolutions, pooling, padding and resizing."""

from __future__ import annotations

import math
from typing import Iterator

from ..case import BOTH_LAYOUTS, LAYOUTS, Case, distinct, normal, weights

_WINOGRAD = 6


def convolutions() -> Iterator[Case]:
    for op, shape, image, kernel, options in (
        ("conv2d", "3x3", (2, 8, 15, 17), (16, 8, 3, 3), "padding=1"),
        ("conv2d", "1x1", (2, 65, 7, 9), (33, 65, 1, 1), "padding=0"),
        ("conv2d", "7x7 stride 2", (1, 3, 33, 31), (8, 3, 7, 7), "stride=2, padding=3"),
        ("conv2d", "dilated", (2, 4, 15, 17), (6, 4, 3, 3), "dilation=2"),
        ("conv2d", "grouped", (2, 8, 9, 9), (12, 2, 3, 3), "groups=4"),
        ("conv2d", "depthwise", (2, 32, 9, 9), (32, 1, 3, 3), "groups=32, padding=1"),
        ("conv2d", "320 channels", (1, 320, 8, 8), (32, 320, 3, 3), "padding=1"),
        ("conv2d", "patches", (1, 3, 32, 48), (33, 3, 16, 16), "stride=16"),
        ("conv1d", "kernel 5", (2, 8, 65), (16, 8, 5), "padding=2"),
        ("conv3d", "3x3x3", (1, 4, 5, 7, 9), (6, 4, 3, 3, 3), "padding=1"),
        ("conv_transpose2d", "4x4 stride 2", (2, 8, 7, 9), (8, 8, 4, 4), "stride=2, padding=1"),
        ("conv_transpose1d", "stride 4", (2, 8, 33), (8, 8, 8), "stride=4"),
    ):
        yield from Case(
            op,
            shape,
            f"F.{op}(x, w, b, {options})",
            {"x": normal(*image), "w": weights(*kernel), "b": normal(kernel[0])},
            backward=True,
            terms=max(math.prod(kernel[1:]), math.prod(image) // image[1]),
            slack=_WINOGRAD,
        ).across(layouts=BOTH_LAYOUTS)
    yield from Case(
        "conv2d",
        "channels last",
        "F.conv2d(x.contiguous(memory_format=torch.channels_last), w, padding=1)",
        {"x": normal(2, 8, 15, 17), "w": weights(16, 8, 3, 3)},
        backward=True,
        terms=510,
        slack=_WINOGRAD,
    ).across()
    yield from Case(
        "conv2d",
        "summed",
        "F.conv2d(x, w).sum(0)",
        {"x": normal(3, 8, 7, 9), "w": weights(16, 8, 3, 3)},
        backward=True,
        terms=216,
        slack=_WINOGRAD,
        only_a_size=True,
    ).across()
    yield Case(
        "conv1d",
        "1024 by kernel 499, 100 times",
        "F.conv1d(x, w)",
        {"x": normal(1, 1, 1024), "w": normal(1, 1, 499)},
        terms=499,
        slack=_WINOGRAD,
        numpy="np.correlate(x[0, 0], w[0, 0])[None, None]",
        repeat=100,
        without=LAYOUTS,
    )


def resampling() -> Iterator[Case]:
    image = {"x": distinct(2, 4, 14, 18, scale=1 / 512)}
    for op, shape, code in (
        ("interpolate", "nearest", "F.interpolate(x, scale_factor=2)"),
        ("interpolate", "nearest down", "F.interpolate(x, size=(7, 9))"),
        ("interpolate", "bilinear", "F.interpolate(x, (31, 33), None, 'bilinear', False)"),
        ("interpolate", "bicubic", "F.interpolate(x, (31, 33), None, 'bicubic', True)"),
        ("max_pool2d", "2x2", "F.max_pool2d(x, 2)"),
        ("max_pool2d", "3x3 stride 2", "F.max_pool2d(x, 3, 2, 1)"),
        ("avg_pool2d", "3x3 stride 2", "F.avg_pool2d(x, 3, 2, 1)"),
        ("adaptive_avg_pool2d", "to 1x1", "F.adaptive_avg_pool2d(x + 1, 1)"),
        ("adaptive_avg_pool2d", "to 7x6", "F.adaptive_avg_pool2d(x, (7, 6))"),
        ("pad", "constant", "F.pad(x, (0, 1, 2, 3), value=1)"),
        ("pad", "reflect", "F.pad(x, (1, 2, 3, 1), 'reflect')"),
        ("pad", "replicate", "F.pad(x, (1, 2, 3, 1), 'replicate')"),
        ("pixel_shuffle", "by 2", "F.pixel_shuffle(x, 2)"),
        ("unfold", "3x3", "F.unfold(x, 3)"),
    ):
        ties = ("bfloat16",) if op == "max_pool2d" else ()
        case = Case(op, shape, code, image, backward=True, terms=252, without=ties)
        yield from case.across(layouts=BOTH_LAYOUTS)
    few = {"x": distinct(2, 2, 7, 9)}
    yield from Case("max_pool2d", "7x9", "F.max_pool2d(x, 3, 2, 1)", few, backward=True).across()
    yield Case(
        "grid_sample",
        "bilinear",
        "F.grid_sample(x, grid, align_corners=False)",
        {**image, "grid": "torch.rand(2, 5, 7, 2) * 2 - 1"},
        terms=4,
        slack=2,
    )
