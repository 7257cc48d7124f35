"""config/release-limits.yaml against upstream's own lists of what fails on MPS.

TORCH_SOURCES names checkouts or unpacked wheels of torch, separated as in PATH.
"""

import ast
import os
import re
from pathlib import Path

import pytest

from relight.verify.limits import Limits
from relight.worker.probes.cases import catalogue

SOURCES = [Path(each) for each in os.environ.get("TORCH_SOURCES", "").split(os.pathsep) if each]
CASES = [
    case for name, cases in catalogue("mps", set()).items() if name != "lapack" for case in cases
]
OUR_NAMES = {"__getitem__": ("index", "masked_select"), "grid_sampler_2d": ("grid_sample",)}
# These lists hold refusals, random results and ties, and macOS 12, on which MPS does not start.
OTHER_LISTS = re.compile(r"UNDEFINED_XFAILLIST|EMPTY_OPS_SKIPLIST|MACOS_12.*|.*SPARSE.*")
NOT_ABOUT_OUR_CASES = {
    "sort": "its samples have ties",
    "topk": "its samples have ties",
    "nn.functional.mse_loss": "the CPU lacks the gradient in float16, and we use float64",
    "grid_sampler_2d": "border padding is refused, and we pad with zeros",
    "nn.functional.grid_sample": "the same",
    "eye": "it has no gradient",
}

pytestmark = pytest.mark.skipif(not SOURCES, reason="TORCH_SOURCES names no source of torch")


@pytest.fixture(params=SOURCES, ids=lambda path: path.name)
def release(request):
    """Its version, and each entry of its lists: the list's name, the op, and the dtypes or None."""
    root = request.param
    texts = ("torch/testing/_internal/common_mps.py", "test/test_mps.py")
    tree = ast.parse(next(root / each for each in texts if (root / each).exists()).read_text())
    stated = root / "version.txt" if (root / "version.txt").exists() else root / "torch/version.py"
    entries = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Dict):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            for key, value in zip(node.value.keys, node.value.values, strict=True):
                if re.search("(XFAIL|SKIP)LIST", name) and not OTHER_LISTS.fullmatch(name):
                    dtypes = re.findall(r"torch\.(\w+)", ast.unparse(value)) or None
                    entries.append((name, key.value, dtypes))
    assert len(entries) > 100
    return re.search(r"\d+\.\d+\.\d+", stated.read_text())[0], entries


def test_each_case_that_upstream_expects_to_fail_has_a_limit(release):
    version, entries = release
    unexplained = set()
    for name, op, dtypes in entries:
        refused = "UNIMPLEMENTED" in name and dtypes is None
        if refused or op in NOT_ABOUT_OUR_CASES or name == "XFAILLIST":  # That one is of errors.
            continue
        limits = Limits.of("mps", version, "macOS 13.2" if "BEFORE" in name else "macOS 15.7")
        for case in CASES:
            if (
                case.op in OUR_NAMES.get(op, (op.removeprefix("nn.functional."),))
                and case.dtype in (dtypes or [case.dtype])
                and (case.backward or "GRAD" not in name)
                and not any(op in limit.upstream for limit in limits.about(case))
            ):
                unexplained.add((name, op, case.dtype))
    assert unexplained == set()


def test_no_limit_outlives_its_entry_upstream(release):
    version, entries = release
    limits = Limits.of("mps", version, "macOS 15.7").by_name.values()
    assert {op for limit in limits for op in limit.upstream} <= {op for _, op, _ in entries}
