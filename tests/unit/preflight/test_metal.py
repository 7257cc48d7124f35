import pytest


@pytest.mark.parametrize(
    ("displays", "reason"),
    [
        (["intel-uhd"], "Intel UHD Graphics 630 is a low-power GPU"),
        (["intel-uhd", "geforce-750m"], "GT 750M is older than Metal's Mac 2 family"),
        (["radeon-without-driver", "intel-uhd"], "RX 7900 XT has no Metal driver"),
        ([], "macOS lists none"),
    ],
)
def test_no_gpu_for_mps_is_a_warning_with_the_reason(displays, reason, host_for, preflight):
    host_for("amd-mps").displays(*displays)
    outcome = preflight("amd-mps")
    assert not outcome.refusal
    assert reason in outcome.warnings


def test_a_hosted_runner_is_not_believed(host_for, preflight):
    host_for("apple-mps").sysctl(virtual=True)
    outcome = preflight("apple-mps")
    assert not outcome.refusal
    assert "virtual Mac" in outcome.warnings
