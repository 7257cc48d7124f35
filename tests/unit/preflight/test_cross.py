"""Building for an Intel Mac elsewhere. Apple Silicon is simulated."""

import pytest

from relight.inputs.locks.pins import pins_for
from relight.system import machine
from relight.system.errors import UsageError

on_linux = pytest.mark.skipif(machine.system() != "linux", reason="needs Linux")


def test_an_intel_mac_fetches_nothing_for_itself(host_for, make_build):
    host_for("amd-mps")
    for name in ("amd-mps", "intel-mac-cpu", "demo-intel-mac"):
        build = make_build(name)
        assert not build.target.is_cross
        assert not build.toolchain
    assert any("mkl-static" in line for line in pins_for(make_build("amd-mps")).build_requirements)


def test_apple_silicon_builds_amd_mps_with_its_own_sdk(host_for, preflight, make_build):
    host = host_for("apple-mps")
    outcome, build = preflight("amd-mps"), make_build("amd-mps")
    assert outcome.facts.platform_tag == "macosx_11_0_x86_64"
    flags = build.flags("torch", outcome.flags)
    assert (flags["ARCHFLAGS"], flags["CMAKE_OSX_ARCHITECTURES"]) == ("-arch x86_64", "x86_64")
    assert build.flags("torchvision", outcome.flags)["CPPFLAGS"] == "-arch x86_64"
    assert flags["SDKROOT"] == str(host.sdk)
    assert "open-macos-sdk" not in build.toolchain.parts

    pins = pins_for(build)
    assert not pins.notice
    assert not pins.runtime_requirements
    assert all("--hash=" in line and "mkl" not in line for line in pins.build_requirements)
    assert any("mkl_static" in package.url for package in build.toolchain.packages)


@on_linux
@pytest.mark.parametrize(
    "variant",
    [
        "amd-mps",
        "extends: intel-mac-cpu\ndevice: mps\n",
        "extends: intel-mac-cpu\ntorch: {flags: {USE_MPS: 1}}\n",
    ],
)
def test_metal_is_refused_on_linux(preflight, variant):
    assert "Metal can only be built with Apple's SDK" in preflight(variant).refusal


@on_linux
def test_min_os_decides_the_tag_over_an_inherited_flag(preflight):
    variant = "extends: demo-intel-mac\nflags: {MACOSX_DEPLOYMENT_TARGET: 12.0}\ntarget:\n  min_os:"
    assert preflight(f"{variant} 10.13").facts.platform_tag == "macosx_10_13_x86_64"
    assert preflight(f"{variant} null").facts.platform_tag == "macosx_12_0_x86_64"


@on_linux
def test_a_target_without_a_recipe_is_refused(make_build):
    with pytest.raises(UsageError, match="macos-arm64"):
        make_build("extends: demo\ntarget: {os: macos, arch: arm64}\n").flags(None)
