import pytest

from relight.verify.faults import known_faults, recognise
from relight.verify.routes import by_hand
from relight.worker.probes.cases import catalogue
from verify_support import outcome, record_of

FAULTS = known_faults()
CASES = {case.name: case for group in catalogue("mps", set()).values() for case in group}
LINEAR = "linear 1x320 to 1280 float32"


@pytest.mark.parametrize("name", FAULTS)
def test_each_known_fault_has_a_case_and_each_of_its_ops_an_equivalent(name):
    cases = [case for case in CASES.values() if FAULTS[name].cases.match(case.name)]
    assert cases
    assert set(FAULTS[name].ops) <= {way.replaces for case in cases for way in by_hand(case, "mps")}


@pytest.mark.parametrize(
    ("fields", "name", "status", "replaced", "fault"),
    [
        ({}, LINEAR, "wrong", set(), "linear"),
        ({}, "transformer block float32", "wrong", {"linear"}, "linear"),
        ({}, "transformer block float32", "wrong", set(), ""),
        ({}, LINEAR, "crashed", set(), ""),
        ({"gpu": "Apple M1"}, LINEAR, "wrong", set(), ""),
        ({"device": "cuda"}, LINEAR, "wrong", set(), ""),
    ],
)
def test_a_fault_is_known_only_as_it_was_reported(fields, name, status, replaced, fault):
    failed = outcome(name, status)
    record = record_of(failed, **fields)
    recognise(record, failed, FAULTS, replaced)
    assert (failed.fault, list(record.faults)) == (fault, [fault] if fault else [])
    assert not record.passed


def test_the_cheapest_workarounds_are_tried_first():
    case = CASES["linear 1x320 to 65 with bias float16 strided +backward"]
    tried = [(way.route, way.replaces) for way in by_hand(case, "mps")]
    assert tried == [("contiguous", ""), ("", "linear"), ("float32", ""), ("cpu", "")]


def test_an_equivalent_is_shown_with_its_helpers_and_replaces_the_call():
    (way,) = by_hand(CASES[LINEAR], "cpu")
    assert way.case.code == "linear(x, w)"
    defined = {}
    exec(way.case.prelude, defined)
    assert defined.keys() >= {"linear", "_rows", "math"}
