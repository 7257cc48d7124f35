import shutil

import pytest

from simulated_hosts import OWN_CPU


def test_no_ccache_is_a_note_unless_the_cache_is_off_or_built(host_for, preflight):
    host_for("linux-cpu").remove("ccache")
    assert "There is no ccache" in preflight(OWN_CPU).notes
    assert "ccache" not in preflight(OWN_CPU, cache="off").notes
    assert "ccache" not in preflight(OWN_CPU + "libraries: [zstd, ccache]").notes


def test_hosts_need_distcc(host_for, preflight):
    mac = host_for("amd-mps")
    assert "hosts= needs distcc" in preflight("amd-mps", hosts="other").refusal
    mac.program("distcc", {})
    assert not preflight("amd-mps", hosts="other").refusal


def test_a_remote_cache_needs_its_kind_of_storage(host_for, preflight):
    host = host_for("linux-cpu")
    assert not preflight(OWN_CPU, remote_cache="http://localhost").refusal
    refusal = preflight(OWN_CPU, remote_cache="redis://me:secret@localhost").refusal
    assert "no redis storage for remote_cache=.\nFix: Give a URL for file or http." in refusal
    assert "secret" not in refusal
    host.program("ccache", {"*": "ccache version 3.7.7"})
    assert "ccache 4.4 or newer" in preflight(OWN_CPU, remote_cache="http://localhost").refusal


def test_the_ccache_that_a_variant_builds_is_judged_by_its_recipe(host_for, preflight):
    host_for("amd-mps")
    assert not preflight("amd-mps", remote_cache="http://localhost").refusal
    assert "has no redis storage" in preflight("amd-mps", remote_cache="redis://localhost").refusal


def test_a_remote_cache_contradicts_cache_off(host_for, preflight):
    host_for("linux-cpu")
    assert "cache=off" in preflight(OWN_CPU, cache="off", remote_cache="file:/x").refusal


@pytest.mark.skipif(not shutil.which("ccache"), reason="needs ccache")
def test_the_real_ccache_lists_its_storage(preflight, small):
    assert "Give a URL for file or " in preflight(small(), remote_cache="ftp://localhost").refusal
