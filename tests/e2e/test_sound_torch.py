"""On a sound torch, no route changes any result, and verify raises no alarm.

ROUTES_SLICE=0/1 compares every entry of OpInfo, and takes about ten minutes.
"""

import json
import os
from pathlib import Path

import expecttest
import pytest

from relight.variant.program import Program
from relight.verify.interpreter import existing_interpreter
from relight.verify.supervisor import StepRunner
from relight.verify.watched import check_program
from support import CHECKOUT
from torch_support import DEVICE, IN_TORCH, PYTHON, REAL_TORCH, need, output_of

pytestmark = REAL_TORCH
OUR_CODE = {"PYTHONPATH": str(CHECKOUT / "tasks")}
ONCE_WRONG = ("ge", "nn.functional.gelu", "nn.functional.embedding_bag", "div.trunc_rounding")


@pytest.fixture(autouse=True)
def _has_the_dispatcher(monkeypatch):
    need("torch", "2.2")
    monkeypatch.setenv("TORCH_DEVICE", DEVICE)


def test_no_route_changes_a_case_an_unusual_call_or_a_compiled_function():
    said = output_of(PYTHON, IN_TORCH / "every_route.py", **OUR_CODE)
    assert int(said.splitlines()[-1].split()[0]) > 120


def test_no_route_can_be_told_from_the_plain_op_on_opinfos_samples(tmp_path):
    (tmp_path / "expecttest").symlink_to(Path(expecttest.__file__).parent)
    chosen = ["--calls=2", f"--slice={os.environ.get('ROUTES_SLICE', '7/40')}", *ONCE_WRONG]
    said = output_of(
        PYTHON, IN_TORCH / "compare_routes.py", *chosen, LENT=str(tmp_path), **OUR_CODE
    )
    entries = [json.loads(line) for line in said.splitlines() if line.startswith("{")]
    assert [each["differs"] for each in entries if each["differs"]] == []
    assert sum(count for each in entries for count in each["compared"].values()) > 3000


def test_any_valid_answer_passes_and_no_invalid_one_does():
    assert output_of(PYTHON, IN_TORCH / "other_answers.py", **OUR_CODE) == "[]"


@pytest.mark.parametrize("script", ["several_answers.py", "twenty_models.py"])
def test_a_program_raises_no_alarm(script, job, tmp_path):
    for package in ("transformers", "timm") if "models" in script else ():
        need(package)
    runner, program = StepRunner(existing_interpreter(PYTHON), job), Program.parse(script, IN_TORCH)
    (whole,) = check_program(runner, program, DEVICE, tmp_path)
    assert whole.detail.count("it ran to its end") == 1
