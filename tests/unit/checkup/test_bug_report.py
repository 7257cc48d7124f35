import pytest

from relight.checkup import find_mismatches
from relight.checkup.bug_report import bug_report
from relight.diagnose import Diagnosis


def test_it_has_the_facts_and_nothing_private(env, tmp_path):
    env.install_torch(code="raise OSError(__file__ + ' from https://jane:hunter2@example.com/x')")
    env.install("nvidia-cublas-cu12", "12.8.4")
    env.install("acme-internal", "1.0")
    facts = env.facts(LD_LIBRARY_PATH=f"{tmp_path}/Jane Doe/lib", HF_TOKEN="hunter2")
    report = bug_report(facts, find_mismatches(facts), None)
    for fact in ("2.9.1+cu128, fails to import", "nvidia-cublas-cu12 12.8.4", "LD_LIBRARY_PATH"):
        assert fact in report
    assert "OSError: site-packages/torch/__init__.py" in report
    for private in ("Jane", "Doe", "hunter2", str(tmp_path), "acme"):
        assert private not in report


@pytest.mark.parametrize(
    "error",
    [
        "OSError: /Users/Jane Doe/env/lib/site-packages/torch/x.so: bad",
        "error: dlopen('/home/jane/x.so'): bad",
        "C:\\Users\\Jane Doe\\x.cu(3): error: bad",
        "error: `/scratch/jane/x` [/data/jane] </mnt/jane> is bad",
        "error: bad HF_TOKEN=jane123",
        "error: bad {'api_key': 'jane123'}, Authorization: Bearer jane123",
        "error: bad --password=jane123 or hf_janejanejanejanejanejanejane",
    ],
)
def test_a_line_from_any_log_is_made_public(env, error):
    report = bug_report(env.facts(), [], Diagnosis("", 1, error))
    assert "bad" in report
    assert "jane" not in report.lower()
    assert "Doe" not in report
