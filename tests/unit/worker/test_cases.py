import ast
import re
from itertools import combinations, product

import pytest

from relight.system.paths import PACKAGE
from relight.verify.plan import comparisons
from relight.worker.probes.case import tolerance
from relight.worker.probes.cases import catalogue
from relight.worker.probes.compare import reproduction


def cases_on(device, *installed):
    return [case for group in catalogue(device, set(installed)).values() for case in group]


ON_GPU = cases_on("mps", "torchvision", "torchaudio")
NAMES = [case.name for case in ON_GPU]


def test_every_case_has_a_name_of_its_own():
    assert len(set(NAMES)) == len(NAMES)


def test_the_cpu_gets_every_case_of_a_gpu_but_those_in_float16():
    on_gpu = {case.name for case in cases_on("mps") if case.dtype != "float16"}
    assert {case.name for case in cases_on("cpu")} == on_gpu
    assert len(on_gpu) > 8000


def test_a_companions_cases_run_only_where_it_is_installed():
    assert not [case for case in cases_on("mps") if re.search("torch(vision|audio)", case.code)]


@pytest.mark.parametrize(
    "op", ["avg_pool2d", "batch_norm", "conv2d", "gelu", "softmax", "sum", "interpolate", "cat"]
)
def test_every_pair_of_axes_is_tried_with_the_others_at_their_plainest(op):
    axes = [
        ("float16", "bfloat16"),
        ("transposed", "permuted", "channels-last"),
        ("offset", "strided"),
        ("expanded",),
        ("+backward",),
    ]
    values = {value for axis in axes for value in axis}
    tried = {frozenset(values & {*case.name.split()}) for case in ON_GPU if case.op == op}
    pairs = {frozenset(pair) for two in combinations(axes, 2) for pair in product(*two)}
    assert pairs - tried == set()


@pytest.mark.parametrize("op", ["linear", "bmm", "conv1d", "softmax", "layer_norm", "avg_pool2d"])
def test_a_long_axis_is_paired_with_types_and_layouts(op):
    tried = {word for name in NAMES if re.match(f"{op} .*65537", name) for word in name.split()}
    assert tried >= {"float16", "bfloat16", "transposed", "channels-last", "offset", "strided"}


def test_the_metal_kernels_that_amd_gpus_cannot_run_have_a_case_on_the_device():
    steps = [probe.step for probe in comparisons("mps", set(), frozenset())]
    assert {step.name for step in steps if step.arguments["device"] == "mps"} >= {
        "cholesky 97x97 float32",
        "_weight_int8pack_mm 64x64 to 96 float16",
        "cummax 31x65 along rows float32",
        "logcumsumexp 9x65 along columns float32",
        "rms_norm 3x8193 float32",
    }


@pytest.mark.parametrize("batch", [1, 2, 8, 64])
@pytest.mark.parametrize("features", [255, 256, 320, 1280])
def test_linear_is_tried_where_owners_saw_it_fail(batch, features):
    found = [name for name in NAMES if name.startswith(f"linear {batch}x{features} ")]
    assert {"with bias" in name for name in found} == {True, False}


@pytest.mark.parametrize("op", ["softmax", "layer_norm", "sum"])
@pytest.mark.parametrize("width", [31, 32, 33, 64, 65, 1024])
def test_reductions_are_tried_around_a_gpus_lanes(op, width):
    for form in ("float32", "float16", "float32 strided", "float16 strided"):
        assert f"{op} 9x{width} {form} +backward" in NAMES


def test_whatever_runs_with_gradients_runs_without():
    assert {name.removesuffix(" +backward") for name in NAMES} <= set(NAMES)


@pytest.mark.parametrize("op", ["conv2d", "batch_norm", "softmax", "addcmul_", "roi_align"])
def test_ops_on_images_are_tried_in_each_layout(op):
    layouts = {case.layout for case in ON_GPU if case.op == op}
    assert layouts >= {"transposed", "permuted", "offset", "channels-last"}


def test_bfloat16_is_tried_only_where_the_device_has_it():
    assert "linear 1x320 to 1280 bfloat16" in NAMES
    without = catalogue("mps", set(), bfloat16=False).values()
    assert "bfloat16" not in {case.dtype for group in without for case in group}


def test_no_tolerance_lets_a_result_of_zeros_pass():
    assert max(case.tolerance for case in ON_GPU) < 0.5


def test_indices_and_integers_must_be_equal():
    exact = [case for case in ON_GPU if case.op in ("argmax", "sort") or case.dtype == "int64"]
    assert {case.tolerance for case in exact} == {0}


def test_tolerance_grows_with_the_sum_and_with_a_coarser_type():
    assert tolerance("float32", 8) < tolerance("float32", 32769) < tolerance("float16", 8) < 0.02


def test_every_reproduction_script_parses_as_python_38():
    for case in {**{c.op: c for c in ON_GPU}, **{c.layout: c for c in ON_GPU}}.values():
        for against in ("float64", "slope", *["numpy"] * bool(case.numpy)):
            tree = ast.parse(reproduction(case, "mps", against), feature_version=(3, 8))
            assert any(isinstance(node, ast.Assert) for node in ast.walk(tree))


def test_the_probes_and_mends_import_nothing_of_relight_and_parse_as_python_38():
    for path in PACKAGE.glob("worker/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 8))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "relight" not in ast.unparse(node), path
