import pytest

from relight.verify.faults import attempts, known_faults, recognise
from relight.worker.probes.cases import catalogue
from verify_support import outcome, record_of

FAULTS = known_faults()
CASES = {case.name: case for group in catalogue("mps", set()).values() for case in group}
LINEAR = "linear 1x320 to 1280 float32"


@pytest.mark.parametrize("name", FAULTS)
def test_each_known_fault_has_a_case_and_its_workarounds_apply_to_one(name):
    cases = [case for case in CASES.values() if FAULTS[name].cases.match(case.name)]
    assert cases
    for workaround in FAULTS[name].workarounds:
        changed = [changed for case in cases if (changed := workaround.applied_to(case))]
        compile(changed[0].program(), name, "exec")
        assert f"{workaround.replaces}(" not in changed[0].code


@pytest.mark.parametrize(
    ("fields", "name", "status", "cured_by", "fault"),
    [
        ({}, LINEAR, "wrong", set(), "linear"),
        ({}, "transformer block float32", "wrong", {"linear"}, "linear"),
        ({}, "transformer block float32", "wrong", set(), ""),
        ({}, LINEAR, "crashed", set(), ""),
        ({"gpu": "Apple M1"}, LINEAR, "wrong", set(), ""),
        ({"device": "cuda"}, LINEAR, "wrong", set(), ""),
    ],
)
def test_a_fault_is_known_only_as_it_was_reported(fields, name, status, cured_by, fault):
    failed = outcome(name, status)
    record = record_of(failed, **fields)
    recognise(record, failed, FAULTS, cured_by)
    assert (failed.fault, list(record.faults)) == (fault, [fault] if fault else [])
    assert not record.passed


def test_the_cheapest_workarounds_are_tried_first():
    case = CASES["linear 1x320 to 65 with bias float16 strided +backward"]
    tried = list(attempts(case, "mps", FAULTS))
    assert "torch.mm" in tried[0].case.prelude
    assert [(each.case.layout, each.case.dtype, each.device) for each in tried[1:]] == [
        ("contiguous", "float16", "mps"),
        ("strided", "float32", "mps"),
        ("strided", "float32", "cpu"),
    ]
