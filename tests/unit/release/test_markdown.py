import pytest

from release_support import make_wheel, verify
from relight.release.markdown import job_summary
from relight.system import files

STAGES = ("preflight", "compile", "bdist_wheel", "verify")


@pytest.fixture
def build(make_build):
    build = make_build("python: 3.10\ntorch: {url: 'assembled:torch', ref: v1}")
    build.stamps.write("preflight", {}, [], {}, 2)
    return build


@pytest.fixture
def wheel(build):
    path = make_wheel(build.layout.wheels, "spark", "1.0+mine")
    build.stamps.write("compile", {}, [], {"cache": {"hits": 1200, "misses": 3}}, 7260)
    build.stamps.write("bdist_wheel", {}, [path], {"wheel": path.name}, 5)
    return path


def test_an_unfinished_build_says_how_far_it_got(build):
    summary = job_summary(build, STAGES)
    assert summary.startswith("## mine, Python 3.10: stopped before the end of compile")
    assert "| preflight | 2.0s |" in summary


def test_a_failed_stage_shows_its_first_error(build):
    error = "a.cpp:1:10: fatal error: 'omp.h' file not found"
    files.write(build.layout.log("compile"), f"FAILED: a.o\n{error}\nninja: build stopped.\n")
    summary = job_summary(build, STAGES)
    assert f"\n    {error}" in summary
    assert "**Fix:**" in summary


def test_wheels_checked_on_the_cpu_are_marked(build, wheel):
    verify(build.layout)
    summary = job_summary(build, STAGES)
    assert "not verified on the GPU" in summary.splitlines()[0]
    for text in (files.sha256(wheel), "| compile | 2h01m |", "hits: 1,200; misses: 3"):
        assert text in summary


def test_a_failure_is_listed_as_plain_text(build, wheel):
    verify(build.layout, "wrong", detail="a|b\n<img src=x>")
    summary = job_summary(build, STAGES)
    assert "failed verification on cpu" in summary
    assert r"| matmul | wrong | a\|b \<img src=x\> |" in summary


def test_a_verdict_on_earlier_wheels_is_not_repeated(build, wheel):
    verify(build.layout)
    make_wheel(build.layout.wheels, "spark", "1.0+mine", body="rebuilt = True")
    assert "stopped before the end of verify" in job_summary(build, STAGES)
