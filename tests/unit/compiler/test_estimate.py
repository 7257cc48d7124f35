import pytest

from relight.compiler import estimate
from relight.compiler.sampling import Unit, choose
from relight.compiler.tuning import tuning_digest, tuning_of


def test_the_time_left_follows_the_objects_costs_and_not_their_number(monkeypatch):
    now = [0]
    monkeypatch.setattr(estimate.time, "monotonic", lambda: now[0])
    costs = {"done earlier": 5, "light": 100, "heavy": 900}
    watched = estimate.Estimate(3, ["light", "heavy"], costs, lambda name: 1, jobs=1)
    now[0] = 100
    watched.finish("light")
    progress = watched.progress()
    assert (progress.done, progress.total, progress.rough) == (2, 3, False)
    assert progress.seconds_left == pytest.approx(900)


def test_a_slow_object_has_its_own_weight_and_naming_it_recompiles_nothing(make_build, tmp_path):
    def variant_with(name, text):
        (tmp_path / name).write_text("families: {all: {objects: ['*'], seconds: 2}}\n" + text)
        return make_build(f"precompiled_headers: {name}\ntorch: {{url: unused, ref: v1}}").variant

    plain, named = variant_with("a.yaml", ""), variant_with("b.yaml", "slow: {'*/big.o': 90}")
    assert list(map(tuning_of(named).typical_seconds, ("x/big.o", "x/other.o"))) == [90, 2]
    assert tuning_digest(named) == tuning_digest(plain)


def test_a_sample_is_seeded_and_holds_every_family_by_its_size():
    sizes = {"large": 90, "small": 9, "single": 1}
    units = [Unit(f"{name}{n}", name, ()) for name, size in sizes.items() for n in range(size)]
    sample = choose(units, 13)
    assert sample == choose(units, 13)
    assert [sum(unit.family == name for unit in sample) for name in sizes] in (
        [11, 1, 1],
        [10, 2, 1],
    )
