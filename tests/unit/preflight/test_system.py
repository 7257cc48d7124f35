import shutil

import pytest

from simulated_hosts import OWN_CPU


def test_the_wrong_mac_is_named(host_for, preflight):
    host_for("apple-mps")
    assert "needs an Intel Mac, and this machine is arm64" in preflight("cuda-mac").refusal


def test_rosetta_does_not_pass_for_either_mac(host_for, preflight, small):
    host_for("amd-mps").sysctl(rosetta=True)
    assert "needs an Intel Mac, and this is Apple Silicon" in preflight("cuda-mac").refusal
    assert "needs an arm64 Python" in preflight("amd-mps").refusal
    refusal = preflight("apple-mps").refusal
    assert "needs an arm64 Python" in refusal
    assert "arch -arm64" in refusal
    anywhere = preflight(small("python: 3.10"))
    assert not anywhere.refusal
    assert "under Rosetta" in anywhere.warnings


def test_an_old_macos_is_refused(host_for, preflight):
    host_for("amd-mps").release("12.7.6")
    assert "needs macOS 13.0 or newer, and this is macOS 12.7.6" in preflight("amd-mps").refusal


def test_all_that_apt_can_fix_is_one_line(host_for, preflight):
    host = host_for("linux-cpu")
    host.program("dpkg-query", {"*": "libpng-dev installed\nlibjpeg-dev config-files"})
    host.remove("git", "gcc", "g++", "ccache")
    refusal = preflight(OWN_CPU, hosts="other", remote_cache="http://localhost").refusal
    assert refusal.count("apt-get") == 1
    assert refusal.endswith(
        "Fix: sudo apt-get install g++ libopenblas-dev libjpeg-dev git ccache distcc"
    )


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="needs dpkg")
def test_the_real_dpkg_tells_installed_from_unknown(preflight, small):
    refusal = preflight(small("system_packages: [dpkg, no-such-package]")).refusal
    assert refusal.endswith("sudo apt-get install no-such-package")


def test_without_apt_nothing_speaks_of_it(host_for, preflight):
    host = host_for("linux-cpu")
    host.remove("apt-get", "dpkg-query")
    assert "equivalents of Debian's g++, libopenblas-dev" in preflight(OWN_CPU).notes
    host.remove("git")
    assert preflight(OWN_CPU).refusal.endswith("Fix: Install git 2.17 or newer.")


@pytest.mark.parametrize(("version", "refused"), [("2.9.5", True), ("2.17.0", False)])
def test_git_is_compared_by_number(version, refused, host_for, preflight):
    host_for("linux-cpu").program("git", {"*": f"git version {version}"})
    assert ("too old" in preflight(OWN_CPU).refusal) == refused


def test_a_socks_proxy_gets_a_warning_that_keeps_its_password(host_for, preflight, monkeypatch):
    host_for("linux-cpu")
    monkeypatch.setenv("ALL_PROXY", "socks5://me:secret@localhost:1")
    warnings = preflight(OWN_CPU).warnings
    assert "ALL_PROXY is a SOCKS proxy" in warnings
    assert "secret" not in warnings
    assert not preflight(OWN_CPU, offline="1").warnings
