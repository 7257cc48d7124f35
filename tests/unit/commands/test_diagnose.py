import venv

import pytest

from relight.commands import diagnose
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.variant.settings import read_settings


@pytest.fixture
def output_for(tmp_path, capsys):
    def run(text, **variables):
        (tmp_path / "build.log").write_text(text)
        diagnose.run(Session(read_settings({"log": "build.log", **variables}, {}, tmp_path)))
        return capsys.readouterr().out

    return run


def test_a_known_failure(output_for):
    shown = output_for("building\nvirtual memory exhausted: Cannot allocate memory\n")
    parts = ["build.log:2", "virtual memory exhausted", "Cause: ", "Fix: ", "MAX_JOBS=1"]
    assert sorted(parts, key=shown.index) == parts


def test_an_unknown_failure_stays_text_and_gets_no_cause(output_for):
    shown = output_for("a.cc:1:1: error: [bold]expected[/] \x1bc\x07expression\n")
    assert "[bold]expected[/]" in shown
    assert not {"\x1b", "\x07"} & set(shown)
    assert "Cause" not in shown


def test_a_successful_log(output_for):
    assert output_for("a.cc:1:1: warning: unused variable\n").startswith("No failure found")


def test_a_log_and_an_environment(output_for, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    shown = output_for("ModuleNotFoundError: No module named 'torch'\n", using="env")
    parts = ["build.log:1", "Problem: This Python has no torch", "```text", "Log: ModuleNotFound"]
    assert sorted(parts, key=shown.index) == parts
    assert shown.endswith("```\n")


def test_with_neither(tmp_path):
    with pytest.raises(UsageError, match="log=FILE"):
        diagnose.run(Session(read_settings({}, {}, tmp_path)))
