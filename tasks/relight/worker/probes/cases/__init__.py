"""Every comparison with the float64 reference, by group. Importing this needs no torch."""

from __future__ import annotations

from ..case import Case
from . import algebra, companions, convolution, elementwise, indexing, reductions, sizes, training
from .axes import varied


def catalogue(device: str, installed: set[str], bfloat16: bool = True) -> dict[str, list[Case]]:
    """Every case by group: the likeliest faults first, and single ops before whole models."""
    groups = {
        "transfer": indexing.transfers(),
        "linear": algebra.products(),
        "matrix kernels": algebra.matrix_kernels(),
        "indices": indexing.orderings(),
        "integers": elementwise.whole_numbers(),
        "reductions": reductions.reductions(),
        "normalisation": reductions.normalisations(),
        "attention": reductions.attention(),
        "convolution": convolution.convolutions(),
        "resampling": convolution.resampling(),
        "elementwise": elementwise.functions(),
        "in place": elementwise.in_place(),
        "logic": elementwise.logic(),
        "factories": elementwise.factories(),
        "indexing": indexing.rearrangements(),
        "ranks": sizes.many_axes(),
        "long axes": sizes.long_axes(),
        "losses": training.losses(),
        "models": training.models(),
        "torchvision": companions.vision() if "torchvision" in installed else iter(()),
        "torchaudio": companions.audio() if "torchaudio" in installed else iter(()),
    }
    # Nobody trains in float16 on a CPU, and old releases have few kernels for it.
    absent = ["float16"] * (device == "cpu") + ["bfloat16"] * (not bfloat16)
    return {
        **{
            group: [case for case in varied(cases) if case.dtype not in absent]
            for group, cases in groups.items()
        },
        "lapack": list(algebra.factorisations()),
    }
