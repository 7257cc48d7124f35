import pytest

from relight.system.errors import UsageError
from relight.system.paths import user_cache
from relight.variant.settings import read_settings


@pytest.fixture
def read(tmp_path):
    return lambda environ=(), **variables: read_settings(variables, dict(environ), tmp_path)


def test_the_command_line_wins_over_the_environment(read):
    settings = read({"RELIGHT_JOBS": "4", "RELIGHT_PYTHON": "3.10"}, jobs="2")
    assert (settings.jobs, settings.python) == (2, "3.10")


def test_paths_are_taken_from_where_they_were_typed(read, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    settings = read(variant="mine.yml", artifacts="构建 dir", cache="~/c", using="env/bin/python")
    assert settings.variant == str(tmp_path / "mine.yml")
    assert settings.artifacts == tmp_path / "构建 dir"
    assert settings.cache == tmp_path / "home/c"
    assert settings.using == str(tmp_path / "env/bin/python")


def test_names_stay_names(read):
    settings = read(variant="amd-mps", using="python3")
    assert (settings.variant, settings.using) == ("amd-mps", "python3")


def test_switches(read):
    assert read(cache="OFF").cache is None
    assert read(cache="on").cache == read().cache == user_cache() / "ccache"
    assert [read(offline=word).offline for word in ("1", "Yes", "off")] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "seconds"), [("5h30m", 19800), ("5h 30min", 19800), ("1.5H", 5400), ("90s", 90)]
)
def test_deadlines(read, text, seconds):
    assert read(deadline=text).deadline == seconds


@pytest.mark.parametrize(
    ("name", "text", "fix"),
    [
        ("varient", "demo", "Did you mean variant?"),
        ("variant", " ", "leave it out"),
        ("jobs", "0", "whole number"),
        ("jobs", "²", "whole number"),
        ("deadline", "90", "with units"),
        ("python", "312", "3.12"),
        ("device", "gpu", "cpu, mps or cuda"),
        ("offline", "maybe", "1 or 0"),
        ("mirror", "no-such-folder", "a folder that exists"),
        ("remote_cache", "host", "a URL"),
    ],
)
def test_mistakes(read, name, text, fix):
    with pytest.raises(UsageError) as caught:
        read(**{name: text})
    assert name in caught.value.what
    assert fix in caught.value.fix


def test_a_misspelt_environment_variable(read):
    with pytest.raises(UsageError, match="Did you mean RELIGHT_JOBS"):
        read({"RELIGHT_JOB": "2"})


def test_credentials_are_never_shown(read):
    url = "https://me:hunter2@example.com/"
    with pytest.raises(UsageError) as caught:
        read(mirror=url)
    settings = read(mirror=f"https://example.org/={url}", remote_cache=url)
    assert "hunter2" not in f"{caught.value}{settings}"
