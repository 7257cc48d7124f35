"""verify and bench on the real torch in TORCH_PYTHON, on its CPU."""

import json
import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from relight.commands import bench
from relight.commands.verify import verify_existing
from relight.system.errors import RelightError
from relight.verify import faults, plan, timing
from relight.verify.bench.plan import Sampling, load_plan
from relight.verify.bench.results import read_bench
from relight.verify.interpreter import results_folder
from relight.verify.record import read_record
from support import CHECKOUT
from torch_support import IN_TORCH, PYTHON, REAL_TORCH, need, output_of
from verify_support import session_in, write_images

PLANTED = str(Path(__file__).with_name("planted"))
LINEAR = "linear 8x255 to 96 float32"

SDPA = "scaled_dot_product_attention"
REPORTED = [
    f"{SDPA} 4 by 33, heads of 64 float32 permuted",
    "batch_norm not affine float32 offset",
    "batch_norm evaluation float32 channels-last offset",
    "avg_pool2d 3x3 stride 2 float32 channels-last offset",
    "conv1d 65537 outputs float32",
    "sum 1x2x1x1x1 along each dim float32",
    "softplus 31x33 float32 transposed",
    "linear 2x7x320 to 65 with bias float32 expanded",
    "linear 65537x2x2 with bias float32",
]

pytestmark = REAL_TORCH


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The record of one run with every fault of planted/sitecustomize.py."""
    case_step = plan.case_step

    def impatient_with_the_hang(name, *arguments):
        step = case_step(name, *arguments)
        return replace(step, timeout=1) if name == "erf 31x33 float32 +backward" else step

    on_this_cpu = {"device": "cpu", "gpu": re.compile("")}
    known = {"linear": faults.known_faults()["linear"].model_copy(update=on_this_cpu)}
    session = session_in(tmp_path_factory.mktemp("planted"), using=PYTHON, device="cpu")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", PLANTED)
        patch.setattr(plan, "case_step", impatient_with_the_hang)
        patch.setattr(faults, "known_faults", lambda: known)
        with pytest.raises(RelightError) as failure:
            verify_existing(session)
    assert failure.value.exit_code == 1
    return read_record(results_folder(session.settings, PYTHON))


def result(record, name):
    return next(outcome for outcome in record.results if outcome.name == name)


def test_each_planted_fault_is_named_and_no_other_op(planted):
    statuses = {outcome.name: outcome.status for outcome in planted.failures}
    assert (
        statuses.items()
        >= {
            LINEAR: "wrong",
            "linear 8x255 to 96 with bias float32": "wrong",
            "layer_norm 9x65 float32 +backward": "wrong",
            "hardswish 31x33 float32 +backward": "crashed",
            "erf 31x33 float32 +backward": "timed out",
            "rsqrt 31x33 float32 +backward": "crashed",
            "argmin 3x3 float32": "wrong",
            "argmin 3x3 int64": "wrong",
            "elu 31x33 float32 strided +backward": "wrong",
        }.items()
    )
    others = {"layer_norm", "hardswish", "erf", "rsqrt", "argmin", "elu", "activations"}
    assert {outcome.op for outcome in planted.failures} <= others | {
        name.split()[0] for name in REPORTED
    }
    assert planted.counts["passed"] > 5000


@pytest.mark.parametrize("name", REPORTED)
def test_the_kinds_of_fault_in_public_reports_are_caught(planted, name):
    if name.startswith(SDPA):
        need("torch", "2.0")
    assert result(planted, name).status == "wrong"


def test_every_op_of_six_models_is_noticed_when_it_is_spoiled():
    for package in ("torchvision", "transformers", "diffusers"):
        need(package)
    said = output_of(PYTHON, IN_TORCH / "measure_coverage.py", PYTHONPATH=str(CHECKOUT / "tasks"))
    found = json.loads(said.splitlines()[-1])
    assert found["missed"] == []
    assert found["ops"] > 130


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("layer_norm 9x65 float32 +backward", "the gradient of x"),
        ("hardswish 31x33 float32 +backward", "SIGABRT"),
        ("rsqrt 31x33 float32 +backward", "command buffer"),
        ("argmin 3x3 float32", "against NumPy"),
        ("elu 31x33 float32 +backward", "slope"),
    ],
)
def test_a_failure_says_what_went_wrong(planted, name, words):
    assert words in result(planted, name).detail


def test_a_fallback_to_the_cpu_is_not_a_pass(planted):
    assert result(planted, "cos 31x33 float32 +backward").status == "unsupported"


def test_a_known_fault_is_recognised_and_its_workaround_is_tried(planted):
    linear = result(planted, LINEAR)
    assert linear.fault == "linear"
    assert [(each.status, "torch.mm" in each.code) for each in linear.workarounds] == [
        ("passed", True)
    ]
    assert not result(planted, "layer_norm 9x65 float32 +backward").fault


@pytest.mark.parametrize("name", [LINEAR, "argmin 3x3 int32", "elu 31x33 float32 +backward"])
def test_a_reproduction_script_fails_with_the_fault_and_passes_without(planted, name):
    def run(**more):
        command = [PYTHON, "-c", result(planted, name).script]
        return subprocess.run(command, env={**os.environ, **more}, capture_output=True, text=True)

    assert "AssertionError" in run(PYTHONPATH=PLANTED).stderr
    assert run().returncode == 0


def test_a_missing_device_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(RelightError, match=r"(?s)built with(out)? CUDA.*device=cpu"):
        verify_existing(session_in(tmp_path, using=PYTHON, device="cuda"))


@pytest.mark.parametrize("has_data", [True, False])
def test_bench_trains_on_given_data_or_says_that_it_has_none(
    tmp_path, monkeypatch, capsys, has_data
):
    full = load_plan()
    small = {
        "sampling": Sampling(least_runs=3, seconds=0),
        "matmul_sizes": (64,),
        "linear_batches": (4, 16),
        "mnist": full.mnist.model_copy(update={"synthetic_images": 130}),
    }
    monkeypatch.setattr(timing, "load_plan", lambda: full.model_copy(update=small))
    data = {"data": write_images(tmp_path / "bands", [0, 4, 9] * 200)} if has_data else {}
    session = session_in(tmp_path, using=PYTHON, device="cpu", offline=1, **data)
    bench.run(session)

    folder = results_folder(session.settings, PYTHON)
    *_, network = timings = read_bench(folder).timings
    assert [len(each.samples) for each in timings] == [3, 3, 3, 10]
    assert network.accuracy > 0.9 if has_data else network.accuracy is None
    assert ("synthetic" in capsys.readouterr().out) != has_data
    assert "TFLOP/s" in (folder / "report.html").read_text()
