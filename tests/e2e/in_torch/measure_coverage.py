"""Which ops of six models the cases fail to notice when they are spoiled. Prints JSON."""

import json
from dataclasses import asdict

import torch
from six_models import MODELS
from torch.utils._python_dispatch import TorchDispatchMode

from relight.worker.mends.copies import tensors
from relight.worker.probes.cases import catalogue
from relight.worker.probes.checks import random_numbers
from relight.worker.probes.compare import compare, excess, forget_references

# What these give is not defined, or reaches the user only through other ops.
NO_VALUES = {"empty", "empty_like", "new_empty_strided", "new_empty", "empty_strided", "set_"}
NO_VALUES |= {"_local_scalar_dense"}


class Spy(TorchDispatchMode):
    """Notes each op, and whether it had bfloat16. The op to `spoil` gives zeros."""

    def __init__(self, spoil=None):
        super().__init__()
        self.spoil, self.seen = spoil, set()

    def __torch_dispatch__(self, op, _, args=(), kwargs=None):
        result = op(*args, **(kwargs or {}))
        name = op._schema.name.partition("::")[2]
        if not op.is_view and name not in NO_VALUES and list(tensors([args, result])):
            half = any(t.dtype == torch.bfloat16 for t in tensors([args, result]))
            self.seen.add((name, half))
        if name == self.spoil:
            for tensor in tensors(args[0] if result is None else result):
                tensor.fill_(not tensor.any())  # Zeros become ones.
        return result


def loaded(case):
    program = {}
    exec(case.program(), program)
    return lambda dtype=case.dtype: program["run"]("cpu", getattr(torch, dtype))


def notices(case, op):
    """As on a GPU, where the reference is sound."""
    run = loaded(case)
    want = run("float64")
    try:
        with Spy(op):
            got = run()
    except (RuntimeError, IndexError):
        return True
    return any(excess(*pair, case.tolerance) > 1 for pair in zip(got, want, strict=True))


def random_numbers_notice(op):
    try:
        with Spy(op):
            random_numbers("cpu")
    except AssertionError:
        return True
    return False


def notices_on_the_cpu(case, op):
    """Where the reference is spoiled as well."""
    forget_references()
    with Spy(op):
        return "wrong" in compare(asdict(case), "cpu")


with Spy() as models:
    for model in MODELS:
        model(torch.float32)
        model(torch.bfloat16)

cases_of = {}
for group in catalogue("cpu", {"torchvision"}).values():
    for case in group:
        if case.layout == "contiguous" and case.repeat == 1 and case.terms < 2000:
            run = loaded(case)
            with Spy() as spy:
                run()
            for key in spy.seen:
                cases_of.setdefault(key, []).append(case)

missed = [
    op + " in bfloat16" * half
    for op, half in sorted(models.seen)
    if not any(notices(case, op) for case in cases_of.get((op, half), []))
    and not random_numbers_notice(op)
]
EIGHT = ("arange", "any", "le", "ne", "isin", "scatter", "maximum", "bitwise_and")
missed += [
    f"{op} on the CPU"
    for op in EIGHT
    if not any(notices_on_the_cpu(case, op) for case in cases_of[op, False] if case.op == op)
]
print(json.dumps({"ops": len({op for op, _ in models.seen}), "missed": missed}))
