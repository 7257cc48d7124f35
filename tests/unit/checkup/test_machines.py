"""Cards, drivers, toolkits and Macs that are not here, put into the facts of a real venv."""

from dataclasses import replace
from pathlib import Path

import pytest

from relight.checkup import find_mismatches
from relight.hardware import detection
from relight.hardware.toolkits import Toolkit

TOOLKIT = Toolkit(Path("/usr/local/cuda"), "12.6")


def driver(version="12.8", capability="8.6", error=0):
    text = {"version": version, "error": error}
    return detection.CudaDriver(**text, cards=(detection.Card("Card", capability),))


def verdicts(facts, kind_in_log="", python=(), **changes):
    facts = replace(facts, python=replace(facts.python, **dict(python)), **changes)
    found = find_mismatches(facts, kind_in_log)
    return {each.kind: "problem" if each.is_problem else "note" for each in found}


def test_cuda(env):
    env.install_torch()
    facts = replace(env.facts(), toolkit=TOOLKIT, driver=driver(), has_nvidia_card=True)
    assert verdicts(facts) == {}
    assert verdicts(facts, driver=driver("12.2", "12.0")) == {}  # By minor version, and by PTX.
    assert verdicts(facts, driver=driver("11.4")) == {"driver-too-old": "problem"}
    assert verdicts(facts, driver=driver(error=803)) == {"driver-broken": "problem"}
    assert verdicts(facts, driver=None) == {"driver-missing": "problem"}
    assert verdicts(facts, driver=None, has_nvidia_card=False) == {"driver-missing": "note"}
    assert verdicts(facts, driver=driver(capability="6.1")) == {"no-kernel-image": "problem"}
    assert verdicts(facts, toolkit=None) == {"cuda-toolkit-not-found": "note"}
    kind, newer = "toolkit-differs-from-torch", replace(TOOLKIT, version="13.0")
    assert verdicts(facts, toolkit=newer) == {kind: "note"}
    assert verdicts(facts, kind, toolkit=newer) == {kind: "problem"}


@pytest.mark.parametrize(
    ("cuda", "kind"), [("13.0", "no-kernel-image"), ("12.6", "cudnn-drops-card")]
)
def test_a_pascal_card_is_judged_even_when_torch_does_not_import(env, cuda, kind):
    env.install_torch(cuda=cuda, code="1 / 0")
    env.install("nvidia-cudnn-cu12", "9.13.0.50")
    assert verdicts(env.facts(), driver=driver("13.0", "6.1"))[kind] == "problem"


def test_a_cpu_torch_beside_a_card(env):
    env.install_torch("2.9.1+cpu", cuda=None)
    facts = env.facts()
    assert verdicts(facts) == {}
    assert verdicts(facts, driver=driver()) == {"torch-without-cuda": "note"}


def test_python(env):
    env.install_torch("2.9.1", cuda=None)
    facts = env.facts()
    assert verdicts(facts, python={"has_headers": False}) == {"python-headers-missing": "note"}
    assert verdicts(facts, python={"version": "3.13.8"}) == {"python-3-13-8": "note"}
    assert verdicts(facts, python={"version": "3.13.9"}) == {}


def test_an_intel_mac_with_the_last_official_wheel(env):
    env.install_torch("2.2.2", cuda=None)
    env.install("numpy", "2.1.0")
    facts = replace(env.facts(), macos="13.6")
    intel = {"machine": "x86_64", "torch": {"numpy_error": "Numpy is not available"}}
    assert verdicts(facts, python=intel) == {
        "numpy-abi-mismatch": "problem",
        "no-intel-mac-wheel": "note",
    }


def test_macs(env):
    env.install_torch("2.11.0", cuda=None)
    facts, intel = replace(env.facts(), macos="14.5"), {"machine": "x86_64"}
    assert verdicts(facts, python=intel) == {}
    assert verdicts(facts, python=intel, is_apple_silicon=True) == {"no-intel-mac-wheel": "note"}
    assert verdicts(facts, macos="13.6") == {"macos-too-old": "note"}
    empty = {**intel, "origins": {}}
    assert verdicts(facts, python=empty, packages=[])["no-intel-mac-wheel"] == "problem"


def test_a_mac_whose_toolkit_is_older_than_the_wheels(env):
    env.install_torch("1.9.1", cuda="10.2")
    old = {"toolkit": replace(TOOLKIT, version="10.1"), "driver": driver("10.2"), "macos": "10.13"}
    assert verdicts(env.facts(), **old)["mac-cuda-older-than-wheel"] == "problem"
