import simulated_hosts as hosts
from relight.hardware import detection


def test_the_driver_describes_its_cards(tmp_path, monkeypatch):
    hosts.cuda_mac(tmp_path, monkeypatch).cuda_driver(10020, 30, 61)
    cards = (detection.Card("GeForce 0", "3.0"), detection.Card("GeForce 1", "6.1"))
    assert detection.cuda_driver(tmp_path) == detection.CudaDriver("10.2", 0, cards)


def test_a_driver_that_crashes_is_no_driver(tmp_path, monkeypatch):
    hosts.cuda_mac(tmp_path, monkeypatch)
    monkeypatch.delenv("SIMULATED_CUDA")
    assert detection.cuda_driver(tmp_path) is None
