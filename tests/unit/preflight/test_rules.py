import pytest

from relight.variant.compatibility import compatibility
from relight.variant.conditions import satisfies
from simulated_hosts import CLANG_17, OWN_CPU, Fails, gcc
from support import write_tree

NEEDED = "pyyaml, typing-extensions"


def variant(torch="2.6.0", more="", requires=NEEDED, flags="USE_FBGEMM: 0", python="3.10"):
    return (
        f"python: {python}\nrequires: ['cmake<4', ninja, 'setuptools<70']\n"
        f"requires+: [{requires}]\n"
        f"torch: {{url: 'https://localhost/torch', ref: v{torch}, flags: {{{flags}}}}}\n{more}"
    )


def companion(name, version, flags=""):
    return f"{name}: {{url: /nowhere, ref: v{version}, flags: {{{flags}}}}}"


def test_every_specifier_in_the_data_parses_and_every_rule_has_a_subject():
    data = compatibility()
    for rule in data.rules:
        assert rule.when.versions
        for specifier in [*rule.when.versions.values(), *rule.needs.values()]:
            assert not satisfies("0", specifier) or specifier.startswith(("<", "!="))
    assert all(not satisfies("2.7", release.python) for release in data.releases.values())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            variant(more=companion("torchvision", "0.23.0")),
            "goes with torchvision 0.21, not 0.23.0",
        ),
        (variant(more=companion("torchaudio", "2.5.1")), "goes with torchaudio 2.6, not 2.5.1"),
        (variant(more=companion("torchtext", "0.18.0")), "No torchtext goes with torch 2.6.0"),
        (variant("1.10.2"), "needs Python >=3.6,<3.10, not 3.10"),
        (variant("2.14.0"), "lacks scikit-build-core"),
        (variant(requires="PyYAML"), "lacks typing-extensions"),
        (variant(requires=f"{NEEDED}, cmake>3"), "needs cmake <4, not the newest cmake"),
        (variant(requires=f"{NEEDED}, cmake<3.18"), "needs cmake >=3.18, not cmake 3.17.x"),
        (variant("2.2.2", requires=f"{NEEDED}, numpy==2.0.1"), "needs numpy <2, not numpy 2.0.1"),
        (
            variant(more=companion("torchvision", "0.21.0"), requires=f"{NEEDED}, setuptools>=70"),
            "torchvision 0.21.0 needs setuptools <82",
        ),
        (variant("1.11.0", "device: mps"), "MPS came with torch 1.12"),
    ],
)
def test_versions_that_do_not_go_together(text, words, host_for, preflight):
    host_for("linux-cpu")
    refusal = preflight(text).refusal
    assert words in refusal
    assert refusal.count("Fix:") == 1


def test_a_flag_lifts_a_rule(host_for, preflight):
    host_for("linux-cpu")
    flags = "CMAKE_POLICY_VERSION_MINIMUM: 3.5"
    assert not preflight(variant(requires=f"{NEEDED}, cmake>3", flags=flags)).refusal


def test_a_patch_lifts_a_rule(host_for, preflight):
    host_for("cuda-mac-1.13")
    refusal = preflight("extends: cuda-mac-1.13\ntorch: {patches: []}").refusal
    assert "needs CUDA >=10.2, not CUDA 10.1" in refusal


def test_a_branch_cannot_be_judged_and_says_so(host_for, preflight):
    host_for("linux-cpu")
    outcome = preflight(OWN_CPU + "torch: {ref: main}")
    assert not outcome.refusal
    assert "`torch.version`" in outcome.notes


@pytest.mark.parametrize(
    ("banner", "torch", "words", "lifted_by"),
    [
        (gcc("15.1.1"), "2.6.0", "<cstdint>", "USE_GLOO: 0"),
        ("clang version 19.1.7", "2.6.0", "libnop", "USE_TENSORPIPE: 0"),
        ("clang version 18.1.8", "2.6.0", "variable-length", "USE_FBGEMM: 0"),
        (gcc("12.2.0"), "2.6.0", "AVX-512", "CXXFLAGS: -O2 -Wno-error=maybe-uninitialized"),
        ("Apple clang version 14.0.3", "2.0.0", "inline assembly", "USE_FBGEMM: 0"),
        ("Apple clang version 13.1.6", "1.11.0", "NNPACK", "USE_NNPACK: 0"),
    ],
)
def test_compilers_that_reject_a_submodule(banner, torch, words, lifted_by, host_for, preflight):
    host_for("linux-cpu").compilers(banner)
    before, after = (preflight(variant(torch, flags=flags)) for flags in ("", lifted_by))
    assert words in before.refusal + before.warnings
    assert words not in after.refusal + after.warnings


def test_an_old_gcc(host_for, preflight):
    host_for("linux-cpu").compilers(gcc("8.5.0"))
    assert "needs gcc >=9.3, not gcc 8.5.0" in preflight(OWN_CPU).refusal


def test_the_mac_variants_suit_the_newest_xcode_until_tensorpipe_is_on(host_for, preflight):
    host_for("amd-mps").compilers(CLANG_17)
    outcome = preflight("amd-mps")
    assert not outcome.refusal + outcome.warnings
    assert "libnop" in preflight("extends: amd-mps\ntorch: {flags: {USE_TENSORPIPE: 1}}").refusal


def test_ffmpeg_is_asked_only_when_it_matters(host_for, preflight):
    host = host_for("linux-cpu")
    host.program("ffmpeg", {"-version": "ffmpeg version n6.0 Copyright", "*": Fails("usage")})
    off = companion("torchvision", "0.15.2", "TORCHVISION_USE_FFMPEG: 0")
    assert not preflight(variant("2.0.1", off)).refusal
    assert not host.calls("ffmpeg")
    refusal = preflight(variant("2.0.1", companion("torchvision", "0.15.2"))).refusal
    assert "needs ffmpeg <6, not ffmpeg 6.0" in refusal


def test_homebrews_protobuf(host_for, preflight):
    write_tree(host_for("amd-mps").root, {"usr/local/include/google/protobuf/any.h": ""})
    assert "brew unlink protobuf" in preflight("amd-mps").warnings


def test_what_a_firewall_would_stop(host_for, preflight):
    host_for("linux-cpu")
    some = "https://localhost/=/mirror/"
    assert "Eigen" in preflight(variant(), mirror=some).warnings
    assert not preflight(variant(), mirror=f"{some},https://gitlab.com/=/mirror/").warnings
    assert "NNPACK" in preflight(variant(), offline="1").warnings


def test_a_finished_torch_needs_nothing_that_only_its_compile_does(preflight, small):
    variant = small().replace("url: /nowhere, ref: v0.1.0", "%s") + "requires: [cmake>=4]\n"
    assert "CMake 4 rejects" in preflight(variant % "url: /nowhere, ref: v2.6.0").refusal
    assert preflight(variant % "wheel: torch==2.6.0").refusal == ""
    vision = "torchvision: {sdist: torchvision==0.20.1}"
    assert (
        "goes with torchvision 0.21" in preflight(variant % "wheel: torch==2.6.0" + vision).refusal
    )


def test_dropped_patches_are_told_of(preflight):
    assert (
        "drops mean-of-each-row.patch" in preflight("extends: demo\ntorch: {patches: []}").warnings
    )


@pytest.mark.parametrize(
    ("parent", "change", "missing"),
    [
        (
            "linux-cpu",
            "requires: [six]",
            "cmake, ninja, setuptools, pyyaml, typing-extensions, numpy",
        ),
        ("linux-cuda-2.16", "requires-: [scikit_build_core]", "scikit-build-core"),
        ("demo", "requires-: [ninja, setuptools]", "ninja, setuptools"),
    ],
)
def test_a_missing_build_requirement_is_refused(preflight, host_for, parent, change, missing):
    host_for("linux-cpu")
    assert f"Add `requires+: [{missing}]`" in preflight(f"extends: {parent}\n{change}").refusal


def test_what_python_3_10_rules_out(preflight, host_for):
    host_for("linux-cpu").python("3.12")
    assert "Python 3.10 rules out today's transformers" in preflight(OWN_CPU).notes
    newer = preflight(OWN_CPU, python="3.12")
    assert (newer.refusal, "rules out" in newer.notes) == ("", False)


def test_the_newest_torch_passes_with_a_pascal_card(preflight, host_for):
    host = host_for("linux-cuda")
    host.python("3.12")
    host.cuda_driver(12060, 61)
    assert "CUDA 12.6 is fetched" in preflight("linux-cuda-2.16").notes
    host.toolkit("usr/local/cuda-12.6", "12.6")
    host.cudnn("usr", "9.10.2")
    outcome = preflight("linux-cuda-2.16")
    assert (outcome.refusal, outcome.warnings) == ("", "")
