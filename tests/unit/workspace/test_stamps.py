import os

import pytest

from relight.system import files
from relight.system.errors import UsageError
from relight.workspace.layout import Layout
from relight.workspace.stamps import Stamps, changed_inputs


@pytest.fixture
def stamps(tmp_path):
    files.write(tmp_path / "output", "made")
    stamps = Stamps(Layout(tmp_path))
    stamps.write("stage", {"FLAG": "1"}, [tmp_path / "output"], {"fact": 1}, 0)
    return stamps


def test_a_touched_output_is_current_and_an_altered_one_is_not(stamps, tmp_path):
    os.utime(tmp_path / "output", (0, 0))
    assert stamps.altered_outputs(stamps.read("stage")) == []
    (tmp_path / "output").write_text("mode")
    assert stamps.altered_outputs(stamps.read("stage")) == ["output was altered"]


def test_a_touched_output_is_read_only_once(stamps, tmp_path):
    recorded = (tmp_path / "output").stat().st_mtime_ns
    os.utime(tmp_path / "output", (0, 0))
    stamps.altered_outputs(stamps.read("stage"))
    assert (tmp_path / "output").stat().st_mtime_ns == recorded


def test_damage_that_still_parses_counts_as_no_stamp(stamps, tmp_path):
    path = tmp_path / "stamps/stage.json"
    path.write_text(path.read_text().replace('"fact": 1', '"fact": 2'))
    assert stamps.read("stage") is None


def test_a_newer_format_is_refused_and_not_overwritten(stamps, tmp_path):
    (tmp_path / "stamps/stage.json").write_text('{"format": 99}')
    with pytest.raises(UsageError, match="newer relight"):
        stamps.read("stage")


def test_changes_are_told_by_name():
    old, new = {"USE_MKLDNN": "1", "source": "a" * 16}, {"USE_MKLDNN": "0", "source": "b" * 16}
    assert changed_inputs(old, new) == {
        "USE_MKLDNN": "USE_MKLDNN changed: 1 → 0",
        "source": "source changed",
    }
