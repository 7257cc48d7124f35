from relight.release.reproduction import Reproduction, WheelVerdict, differing_inputs
from relight.wheels.provenance.comparison import Difference

SAME = WheelVerdict("torch.whl", "f" * 64, [])


def test_equal_wheels_prove_nothing_when_the_cache_hid_a_difference():
    result = Reproduction([SAME], 1600, 1590, {"a.o": True, "b.o": False}, [])
    assert not result.succeeded
    _, cache, *sample = result.lines()
    assert "used for 1,590 of torch's 1,600 objects" in cache
    assert sample == ["Of a sample of 2 objects compiled afresh, 1 came out different:", "  b.o"]


def test_different_inputs_are_told_only_when_they_mattered():
    first = {"projects": {"torch": {"commit": "a", "ref": "main"}}, "compile": {"cache": 1}}
    second = {"projects": {"torch": {"commit": "b", "ref": "main"}}, "compile": {"cache": 2}}
    inputs = list(differing_inputs(first, second))
    assert inputs == ["projects.torch.commit: a against b"]
    other = WheelVerdict("torch.whl", "f" * 64, [Difference("version.py", "line 1")])
    assert f"  {inputs[0]}" in Reproduction([other], 1, 0, {}, inputs).lines()
    assert f"  {inputs[0]}" not in Reproduction([SAME], 1, 0, {}, inputs).lines()


def test_a_long_list_is_cut():
    wheel = WheelVerdict("torch.whl", "", [Difference(f"{n}.py", "mode") for n in range(60)])
    assert "  and 10 more, all in reproduce.json" in Reproduction([wheel], 1, 0, {}, []).lines()
