import pytest

from simulated_hosts import OWN_CPU
from support import write_tree


def test_a_missing_python_says_where_to_get_it(host_for, preflight):
    host_for("cuda-mac")
    refusal = preflight("cuda-mac", python="3.6").refusal
    assert "Python 3.6 is not on PATH" in refusal
    assert "python.org" in refusal


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("MACOSX_DEPLOYMENT_TARGET: 15.0", "macosx_15_0_x86_64, which pip refuses on this macOS"),
        ("MACOSX_DEPLOYMENT_TARGET: 14.8", "which pip refuses"),
        ("MACOSX_DEPLOYMENT_TARGET: newest", "Set the flag MACOSX_DEPLOYMENT_TARGET to 14.0"),
        ("_PYTHON_HOST_PLATFORM: macosx-10.9-universal2", "macosx_11_0_universal2, but hold only"),
    ],
)
def test_a_tag_that_would_mislead_is_refused(flags, words, host_for, preflight):
    host_for("amd-mps")
    assert words in preflight(f"extends: amd-mps\nflags: {{{flags}}}").refusal


def test_without_a_target_the_wheel_is_for_this_macos(host_for, preflight, small):
    host_for("apple-mps")
    outcome = preflight(small("python: 3.10"))
    assert outcome.flags["MACOSX_DEPLOYMENT_TARGET"] == "15.0"
    assert outcome.facts.platform_tag == "macosx_15_0_arm64"


def test_a_python_that_takes_every_macos_for_10_16(host_for, preflight):
    host_for("amd-mps").python("3.10", "True - 10.16")
    assert "SYSTEM_VERSION_COMPAT=0" in preflight("amd-mps").warnings


def test_a_32_bit_python_is_refused(host_for, preflight):
    host_for("linux-cpu").python("3.10", "False - -")
    assert "32-bit" in preflight(OWN_CPU).refusal


@pytest.mark.parametrize(("loaded", "refused"), [(9, True), (30, False)])
def test_the_libstdcxx_that_python_loads_must_be_as_new_as_the_compilers(
    loaded, refused, host_for, preflight
):
    host = host_for("linux-cpu")
    libraries = {"gcc.so": "GLIBCXX_3.4.9\0GLIBCXX_3.4.30", "conda.so": f"GLIBCXX_3.4.{loaded}"}
    write_tree(host.root, libraries)
    for program, pattern, library in (("g++", "-print*", "gcc"), ("python3.10", "*CDLL*", "conda")):
        script = host.bin / program
        answer = f"{pattern}) echo {host.root}/{library}.so;;\nesac"
        script.write_text(script.read_text().replace("esac", answer))
    assert ("conda.so, which ends at GLIBCXX_3.4.9" in preflight(OWN_CPU).refusal) == refused
