"""The compiled ops of torchvision and torchaudio."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from ..case import Case, distinct, normal, weights

# Whole coordinates, and a threshold that no ratio of their areas comes close to.
_BOXES = "torch.cat([torch.randint(10, [65, 2]), torch.randint(12, 22, [65, 2])], 1)"
_REGIONS = {"boxes": "torch.tensor([[0, 1.25, 2.25, 9.25, 11.25], [1, 0.25, 3.25, 12.25, 8.25]])"}


def vision() -> Iterator[Case]:
    image = {"x": distinct(2, 4, 14, 15, scale=1 / 512)}
    cases = [
        Case(
            "nms",
            "65 boxes",
            "torchvision.ops.nms(boxes, scores, 0.50007)",
            {"boxes": _BOXES, "scores": distinct(65)},
            terms=0,
            without=("expanded",),
        ),
        Case(
            "deform_conv2d",
            "3x3",
            "torchvision.ops.deform_conv2d(x, offsets, w)",
            {**image, "offsets": normal(2, 18, 12, 13), "w": weights(6, 4, 3, 3)},
            terms=36,
            slack=2,
        ),
    ]
    for op, size in (("roi_align", 3), ("roi_pool", 2), ("ps_roi_align", 2)):
        code = f"torchvision.ops.{op}(x, boxes.to(x.dtype), {size})"
        cases.append(
            Case(
                op,
                "2 regions",
                code,
                image,
                _REGIONS,
                backward=True,
                terms=64,
                without=("expanded",),
            )
        )
        # On MPS a group of threads takes 512 outputs.
        code = f"torchvision.ops.{op}(x, boxes.to(x.dtype).repeat(70, 1), {size})"
        cases.append(
            replace(cases[-1], shape="140 regions", code=code, terms=2000, only_a_size=True)
        )
    return (replace(case, imports="torchvision") for case in cases)


def audio() -> Iterator[Case]:
    wave = {"x": normal(2, 1000, scale=0.1)}
    filters = {"a": "torch.tensor([1, -0.5, 0.25])", "b": "torch.tensor([0.5, 0.25, 0.125])"}
    for op, code, inputs in (
        ("lfilter", "lfilter(x, a, b)", {**wave, **filters}),
        ("resample", "resample(x, 3, 2)", wave),
        (
            "spectrogram",
            "spectrogram(x, 0, w, 64, 32, 64, 2, False)",
            {**wave, "w": "torch.rand(64)"},
        ),
    ):
        code = f"torchaudio.functional.{code}"
        yield Case(op, "2x1000", code, inputs, terms=64, slack=4, imports="torchaudio")
