import re

import pytest

import simulated_hosts as hosts
from relight.hardware.advice import all_recommendations, for_this_machine, recommendation
from relight.system.versions import at_least
from relight.variant.loading import load_variant


def best(host):
    return next((each.variant for each in for_this_machine(host.root)), None)


@pytest.fixture
def debian(tmp_path, monkeypatch):
    return hosts.debian(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("make_host", "name"),
    [
        (hosts.intel_mac, "amd-mps-2.11"),
        (hosts.apple_mac, "apple-mps"),
        (hosts.cuda_mac, "cuda-mac"),
        (hosts.debian, "linux-cpu"),
        (hosts.cuda_debian, "linux-cuda"),
    ],
)
def test_each_host_gets_its_variant(make_host, name, tmp_path, monkeypatch):
    assert best(make_host(tmp_path, monkeypatch)) == name


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ((61,), "linux-cuda-2.16"),
        ((86, 35), "linux-cuda"),
        ((30,), "linux-cpu"),
        ((), "linux-cuda"),
    ],
)
def test_the_oldest_nvidia_card_decides(cards, name, tmp_path, monkeypatch):
    host = hosts.cuda_debian(tmp_path, monkeypatch)
    host.cuda_driver(12060, *cards, error=0 if cards else 100)
    assert best(host) == name


@pytest.mark.parametrize(
    ("release", "displays", "name"),
    [
        ("13.7", ["radeon-5500m"], "amd-mps-2.7"),
        ("14.7", ["intel-uhd", "geforce-750m"], "intel-mac-cpu-2.16"),
        ("15.3", ["radeon-without-driver"], "intel-mac-cpu-2.16"),
        ("13.7", ["intel-uhd"], "amd-mps-2.7"),
        ("12.7", ["radeon-5500m"], "intel-mac-cpu"),
        ("10.15", ["radeon-5500m"], None),
    ],
)
def test_an_intel_macs_card_and_macos_decide(release, displays, name, tmp_path, monkeypatch):
    assert best(hosts.Mac(tmp_path, monkeypatch, "x86_64", release, *displays)) == name


def test_rosetta_gets_none(tmp_path, monkeypatch):
    mac = hosts.intel_mac(tmp_path, monkeypatch)
    mac.sysctl(rosetta=True)
    assert best(mac) is None


@pytest.mark.parametrize(
    ("gpu", "in_order"),
    [
        ("GTX 1080", ["pip install torch==2.14.1 .*=cu126\n", "is linux-cuda-2.16", "cuda-mac:"]),
        ("RTX 3060", ["pip install torch torchvision\n", "verify using=", "buys nothing"]),
        ("K80", ["pip install torch==2.6.0 .*=cu118\n", "buys nothing"]),
        ("K40", ["on Linux:\nThe best variant is linux-cuda:", "linux-cuda python=3.12`"]),
        ("GTX 660 Ti", ["^No variant .* on Linux: .*CUDA 11", "macOS 10.13", "is cuda-mac"]),
        ("GTX 770M", ["^No variant .* on Linux: .*CUDA 11", "CPU"]),
        ("RX 580", ["^RX 580 .* macOS 13", "2.2.2, is too old", "is amd-mps-2.7"]),
        ("RX 6800", ["macOS 14", "is amd-mps-2.11", "macOS 13", "is amd-mps-2.7"]),
        ("RX 6700 XT", ["^No variant can drive", "ROCm", "CPU"]),
        ("GeForce GTX 670M", ["^No variant can drive the GTX 670M .Fermi", "CPU"]),
        ("Nvidia 820m", ["No variant can drive the GeForce 820M .Fermi"]),
        ("GT 730", ["^NVIDIA sold .* for GF108, give gpu=2.1", "is linux-cuda:"]),
    ],
)
def test_the_advice_for_a_named_card(gpu, in_order, debian):
    assert re.search(".*".join(in_order), recommendation(gpu), re.DOTALL)


@pytest.mark.parametrize("gpu", ["Tesla P40", "K80", "P106-100", "GTX 960M", "MX150", "Titan V"])
def test_macos_is_not_offered_for_a_card_that_no_mac_can_use(gpu, debian):
    assert "macOS" not in recommendation(gpu)


def test_no_official_wheel_is_offered_for_an_intel_mac(tmp_path, monkeypatch):
    text = recommendation(root=hosts.intel_mac(tmp_path, monkeypatch).root)
    assert "doit variant=amd-mps-2.11" in text
    assert "pip install" not in text


def test_a_card_here_that_cannot_be_driven_is_named_before_the_cpu(debian):
    debian.cuda_driver(10020, 30)
    text = recommendation(root=debian.root)
    assert re.match(r"No variant can drive .*Kepler.*\n\nThis machine's CPU", text)


@pytest.mark.parametrize("entry", [each for each in all_recommendations() if each.because])
def test_a_recommended_torch_2_is_built_for_a_python_that_transformers_accepts(entry):
    variant = load_variant(entry.variant)
    python = entry.python or variant.python
    assert python in (variant.python, *variant.pythons)
    assert at_least(python, "3.11") or "too old for today's transformers" in entry.because
