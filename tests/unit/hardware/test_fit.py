import simulated_hosts as hosts
from relight.hardware import fit
from relight.variant.loading import load_variant


def test_obstacles_in_a_few_words(tmp_path, monkeypatch):
    hosts.intel_mac(tmp_path, monkeypatch)
    names = ("amd-mps", "apple-mps", "cuda-mac", "linux-cpu")
    assert [fit.obstacle(load_variant(name)) for name in names] == [
        "",
        "needs Apple Silicon",
        "needs macOS 10.13 or older",
        "needs Linux",
    ]
