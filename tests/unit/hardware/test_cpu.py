import pytest

from relight.compiler.cpu_target import cmake_lines, cpu_target, warnings
from relight.hardware import cpu
from relight.system import machine
from relight.workspace import kept_config
from relight.workspace.state import BeganWith


@pytest.mark.parametrize(
    ("features", "level"),
    [
        ("sse4_2 avx", "baseline"),
        ("avx avx2", "baseline"),
        ("avx2 fma", "avx2"),
        ("avx2 fma avx512f", "avx2"),
        ("avx2 fma avx512f avx512vl avx512bw avx512dq", "avx512"),
    ],
)
def test_a_level_needs_what_torch_s_dispatcher_asks_for(features, level):
    assert cpu.level_of(set(features.split())) == level


def test_only_a_wheel_that_would_be_slow_here_is_warned_about():
    levels = ("baseline", "avx2", "avx512")
    slow = {(a, b) for a in (*levels, "all") for b in (*levels, None) if cpu.slow_here(a, b)}
    newer = {("baseline", "avx2"), ("baseline", "avx512")}
    assert slow == newer | {(b, a) for a, b in newer}


@pytest.fixture
def on_avx2(monkeypatch):
    monkeypatch.setattr(cpu, "this_machine", lambda: "avx2")
    monkeypatch.setattr(machine, "system", lambda: "linux")
    monkeypatch.setattr(machine, "architecture", lambda: "x86_64")
    monkeypatch.delenv("CI", raising=False)


@pytest.mark.usefixtures("on_avx2")
@pytest.mark.parametrize(
    ("variant", "variables", "level"),
    [
        ("debian-cpu", {}, "avx2"),
        ("debian-cpu", {"cpu": "AVX-512"}, "avx512"),
        ("debian-cuda", {"gpu": "GTX 1080"}, "all"),
        ("debian-cuda", {"gpu": "GTX 1080", "cpu": "native"}, "avx2"),
        ("debian-intel-mac", {}, "all"),
        ("debian-intel-mac", {"cpu": "baseline"}, "baseline"),
        ("apple-mps", {"cpu": "avx2"}, "all"),
        ("demo", {}, "all"),
    ],
)
def test_the_target_is_this_cpu_unless_the_build_is_for_another(
    make_build, variant, variables, level
):
    assert cpu_target(make_build(variant, **variables)) == level


@pytest.mark.usefixtures("on_avx2")
def test_ci_keeps_every_level(make_build, monkeypatch):
    assert "CXX_HAS_AVX512_2" in cmake_lines(make_build("debian-cpu"))
    monkeypatch.setenv("CI", "true")
    assert cmake_lines(make_build("debian-cpu")) == ""


@pytest.mark.usefixtures("on_avx2")
def test_a_folder_keeps_a_named_target_and_the_one_that_its_compile_began_with(make_build):
    layout = make_build("debian-cuda").layout
    layout.state.began_with.write(BeganWith(cpu="baseline", cpu_was_named=True))
    assert cpu_target(make_build("debian-cuda")) == "baseline"
    layout.state.began_with.write(BeganWith(cpu="avx512"))
    assert cpu_target(make_build("debian-cuda", gpu="6.1")) == "all"
    kept_config.keep(layout)
    begun = make_build("debian-cuda", gpu="6.1")
    assert cpu_target(begun) == "avx512"
    assert "began for cpu=avx512" in warnings(begun)[0]


def test_a_target_that_has_no_effect_is_reported(make_build):
    assert "no effect" in warnings(make_build("demo", cpu="avx2"))[0]
