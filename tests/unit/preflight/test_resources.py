import os
import shutil
from types import SimpleNamespace

from simulated_hosts import GB
from support import write_tree


def test_the_real_disk_and_memory_are_measured(preflight):
    variant = "resources: {disk_gb: 1e9, memory_gb: 1e9}\nextends: demo"
    outcome = preflight(variant)
    assert "build on another disk" in outcome.refusal
    assert "The heaviest file needs" in outcome.refusal + outcome.warnings


def test_what_the_folder_already_holds_counts(host_for, preflight, tmp_path):
    host_for("linux-cpu").free_disk = 1_000_000
    variant = "extends: linux-cpu\nresources: {disk_gb: 0.003}"
    assert "needs 3 MB more, and its disk has 1 MB free" in preflight(variant).refusal
    write_tree(tmp_path / "artifacts/mine", {"src/torch/build/a.o": os.urandom(1_000_000)})
    assert "needs 2 MB more" in preflight(variant).refusal
    write_tree(tmp_path / "artifacts/mine", {"env/b": os.urandom(1_100_000)})
    assert not preflight(variant).refusal


def test_the_temporary_folder_is_checked_too(host_for, preflight, monkeypatch, tmp_path):
    host_for("linux-cpu")
    temporary = tmp_path / "temporary"
    monkeypatch.setenv("TMPDIR", str(temporary))
    assert "is missing or read-only" in preflight("linux-cpu").refusal
    temporary.mkdir()
    monkeypatch.setattr(
        shutil,
        "disk_usage",
        lambda at: SimpleNamespace(free=GB / 5 if at == temporary else 99 * GB),
    )
    assert f"{temporary}, which has 0.2 GB free.\nFix: Set TMPDIR" in preflight("linux-cpu").refusal


def test_too_little_memory_for_one_job_is_refused(host_for, preflight):
    host_for("linux-cpu").memory = 2 * GB
    assert "even with jobs=1, and there is 2.0 GB with swap" in preflight("linux-cpu").refusal


def test_a_small_mac_can_swap(host_for, preflight):
    mac = host_for("amd-mps")
    mac.memory = mac.free_memory = 2 * GB
    outcome = preflight("amd-mps")
    assert not outcome.refusal
    assert "Close other programs" in outcome.warnings


def test_too_many_jobs_get_the_number_that_fits(host_for, preflight):
    host_for("linux-cpu").free_memory = 6 * GB
    assert "jobs=4 would fit" in preflight("linux-cpu", jobs="16").warnings
    assert not preflight("linux-cpu", jobs="4").warnings
