import pytest

import simulated_hosts as hosts
from relight.hardware import fit
from relight.variant.loading import load_variant, variant_files

SHIPPED = [load_variant(name) for name in variant_files()]


def best(host):
    variant = fit.best_fit(SHIPPED, host.root)
    return variant and variant.name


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
        ("12.7", ["radeon-5500m"], None),
    ],
)
def test_an_intel_macs_card_and_macos_decide(release, displays, name, tmp_path, monkeypatch):
    assert best(hosts.Mac(tmp_path, monkeypatch, "x86_64", release, *displays)) == name


def test_rosetta_gets_none(tmp_path, monkeypatch):
    mac = hosts.intel_mac(tmp_path, monkeypatch)
    mac.sysctl(rosetta=True)
    assert best(mac) is None


def test_obstacles_in_a_few_words(tmp_path, monkeypatch):
    hosts.intel_mac(tmp_path, monkeypatch)
    names = ("amd-mps", "apple-mps", "cuda-mac", "linux-cpu")
    assert [fit.obstacle(load_variant(name)) for name in names] == [
        "",
        "needs Apple Silicon",
        "needs macOS 10.13 or older",
        "needs Linux",
    ]
