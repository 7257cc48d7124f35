import pytest

from relight.verify import plan
from relight.verify.limits import Limits, known_limits
from relight.worker.probes.cases import catalogue
from verify_support import outcome, record_of

CASES = {case.name: case for group in catalogue("mps", set()).values() for case in group}
ABORT = "killed by SIGABRT: failed assertion `original module failed verification'"
REFUSAL = (
    "RuntimeError: Expected scalar_type == ScalarType::Float || ... to be true, but got false."
)
SMOOTH = "smooth_l1_loss 9x33 float16 +backward"
CLAMP = "clamp_ on a column float32"
POOL = "avg_pool2d 3x3 stride 2 float32 channels-last +backward"


@pytest.mark.parametrize("name", known_limits())
def test_each_limit_is_about_a_case(name):
    assert any(map(known_limits()[name].cases.match, CASES))


@pytest.mark.parametrize(
    ("where", "name", "status", "detail", "expected"),
    [
        ("mps 2.6.0+amd 15.7", SMOOTH, "crashed", ABORT, "crashed known passes"),
        ("mps 2.13.0 15.7", SMOOTH, "crashed", ABORT, "crashed new fails"),
        ("cuda 2.6.0 10.13", SMOOTH, "crashed", ABORT, "crashed new fails"),
        ("mps 2.6.0 15.7", SMOOTH, "wrong", "", "wrong new fails"),
        ("mps 2.6.0 15.7", SMOOTH, "crashed", "killed by SIGSEGV", "crashed new fails"),
        ("mps 2.6.0 15.7", SMOOTH.replace("16", "32"), "crashed", ABORT, "crashed new fails"),
        (
            "mps 2.6.0 13.7",
            "index 33x65 float16 +backward",
            "crashed",
            REFUSAL,
            "unsupported known passes",
        ),
        ("mps 2.6.0 13.7", "index 33x65 float16 +backward", "crashed", ABORT, "crashed new fails"),
        ("mps 2.6.0 14.7.1", CLAMP, "wrong", "", "wrong known fails"),
        ("mps 2.6.0 15.0", CLAMP, "wrong", "", "wrong new fails"),
        ("cuda 2.6.0 6.1", POOL, "wrong", "", "wrong known fails"),
        ("cuda 1.13.1 10.13", POOL, "wrong", "", "wrong known passes"),
    ],
)
def test_a_limit_covers_only_its_release_system_and_symptom(where, name, status, detail, expected):
    device, torch, system = where.split()
    assert name in CASES
    found = outcome(name, status, detail=detail)
    record = record_of(found, versions={"torch": torch})
    Limits.of(device, torch, f"macOS {system} (24G100)").recognise(record, found)
    words = (
        found.status,
        "known" if record.limits else "new",
        "passes" if record.passed else "fails",
    )
    assert " ".join(words) == expected


def test_interpolate_gets_upstreams_tolerance_on_mps_alone():
    case = CASES["interpolate bilinear float32"]
    assert Limits.of("mps", "2.6.0", "macOS 15").loosened(case).tolerance >= 0.00099
    assert Limits.of("cuda", "2.6.0", "Debian 12").loosened(case) == case


def test_a_known_abort_is_met_once_for_each_op():
    probes = plan.comparisons("mps", set(), frozenset(), Limits.of("mps", "2.6.0", "macOS 13.7"))
    steps = {each.step.name: each.step for each in probes}
    half, single = (steps[f"conv2d 3x3 float{bits} +backward"] for bits in (16, 32))
    assert (half.max_crashes, half.series != single.series) == (1, True)
