"""The variations of a written case: every pair of its size, type, layouts and gradient.

Each pair is tried with the other axes at their plainest, since a third change can hide a fault: a
kernel for channels-last inputs is not reached by inputs that are strided too.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import Iterable, Iterator

from ..case import ORDERS, PLACES, Case

_LEAST_RANK = {
    "offset": 1,
    "strided": 1,
    "transposed": 2,
    "expanded": 2,
    "permuted": 3,
    "channels-last": 3,
}
_PAIRS = (*product(ORDERS, (*PLACES, "expanded")), *product(PLACES, ("expanded",)))
_KERNELS_OF_THEIR_OWN = ("permuted", "channels-last")
"""A GPU has kernels for these layouts in float16 alone, so their gradients are tried too."""


def varied(cases: Iterable[Case]) -> list[Case]:
    """The cases, each followed by its variations."""
    by_name: dict[str, Case] = {}
    for written in cases:
        for case in (written, *_variations(written)):
            by_name.setdefault(case.name, case)
            if case.backward:  # Inference takes other kernels.
                forward = replace(case, backward=False)
                by_name.setdefault(forward.name, forward)
    return list(by_name.values())


def _variations(case: Case) -> Iterator[Case]:
    if case.layout != "contiguous":
        return
    case, size = replace(case, required=False), case.size
    layouts = [
        layout
        for layout, rank in _LEAST_RANK.items()
        if len(size) >= rank
        and layout not in case.without
        and not (layout == "expanded" and size[0] == 1)
    ]
    if case.dtype == "float16":
        yield from _in_half_types(case, [] if case.only_a_size else layouts)
        return
    for layout in layouts:
        yield _laid_out(case, layout, backward=not case.only_a_size)
    for pair in [] if case.only_a_size else _PAIRS:
        if all(each in layouts for each in pair):
            yield _laid_out(case, " ".join(pair), backward=False)


def _in_half_types(case: Case, layouts: list[str]) -> Iterator[Case]:
    for layout in layouts:
        yield _laid_out(case, layout, backward=layout in _KERNELS_OF_THEIR_OWN)
    if "bfloat16" not in case.without:
        case = replace(case, dtype="bfloat16")
        yield case
        yield from (_laid_out(case, layout, backward=False) for layout in layouts)


def _laid_out(case: Case, layout: str, *, backward: bool) -> Case:
    inputs = case.inputs
    if "expanded" in layout:
        name, made = next(iter(inputs.items()))
        inputs = {**inputs, name: f"({made})[:1].repeat_interleave({case.size[0]}, 0)"}
    return replace(case, layout=layout, inputs=inputs, backward=case.backward and backward)
