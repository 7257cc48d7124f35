"""What every case is also tried with: no gradients, bfloat16, and each layout of its inputs."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterable, Iterator

from ..case import Case

_LEAST_RANK = {"offset": 1, "transposed": 2, "expanded": 2, "permuted": 3, "channels-last": 3}
_OF_HALVES = ("permuted", "channels-last")
"""The layouts for which a GPU has kernels in float16 alone."""


def varied(cases: Iterable[Case]) -> list[Case]:
    by_name: dict[str, Case] = {}
    for written in cases:
        for case in (written, *_twins(written)):
            by_name.setdefault(case.name, case)
            if case.backward:  # Inference takes other kernels.
                forward = replace(case, backward=False)
                by_name.setdefault(forward.name, forward)
    return list(by_name.values())


def _twins(case: Case) -> Iterator[Case]:
    if case.layout != "contiguous":
        return
    case = replace(case, required=False)
    half = case.dtype == "float16"
    if half and "bfloat16" not in case.without:
        yield replace(case, dtype="bfloat16")
    for layout in _OF_HALVES if half else _LEAST_RANK:
        if layout in case.without or len(case.size) < _LEAST_RANK[layout]:
            continue
        if layout != "expanded":
            yield replace(case, layout=layout)
        elif case.size[0] > 1:
            name, made = next(iter(case.inputs.items()))
            repeated = f"({made})[:1].repeat_interleave({case.size[0]}, 0)"
            yield replace(case, layout=layout, inputs={**case.inputs, name: repeated})
