import pytest

from relight.variant.loading import load_variant, variant_files
from relight.verify import plan
from relight.verify.examine import expected_features
from relight.verify.installed import Installed


@pytest.mark.parametrize("name", variant_files())
def test_whatever_a_shipped_variant_expects_has_a_check_that_must_pass(name):
    variant = load_variant(name)
    features = frozenset() if variant.suite else expected_features(variant)
    checks = plan.other_checks(variant.device, set(variant.projects), features)
    assert features - {"torch:lapack"} <= {key for key, probe in checks.items() if probe.required}


@pytest.mark.parametrize("features", [frozenset(), frozenset({"torch:lapack"})])
def test_lapack_runs_on_the_cpu_and_is_required_only_of_a_build_that_asked_for_it(features):
    probes = [each for each in plan.comparisons("mps", set(), features) if each.group == "lapack"]
    assert {(each.step.arguments["device"], each.required) for each in probes} == {
        ("cpu", bool(features))
    }


@pytest.mark.parametrize(
    ("requires", "required"),
    [(["torch", "SoundFile>=0.12"], True), (["torch", "soundfile; extra == 'io'"], False)],
)
def test_only_a_torchaudio_that_brings_a_backend_must_load_files(requires, required):
    found = Installed("3.11", "", "", True, {}, {}, {"torchaudio": requires})
    checks = plan.other_checks("cuda", {"torchaudio"}, found.promised_features)
    assert checks["torchaudio:load"].required == required
