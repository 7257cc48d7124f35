import pytest

from relight.variant.loading import load_variant, variant_files
from relight.workspace.environment import build_environment
from simulated_hosts import GB, HOST_OF

MAC_VARIANTS = [name for name in variant_files() if load_variant(name).host.os == "macos"]
TAGS = {
    "amd-mps": "cp310-cp310-macosx_11_0_x86_64",
    "amd-mps-2.8": "cp310-cp310-macosx_11_0_x86_64",
    "amd-mps-2.7": "cp312-cp312-macosx_11_0_x86_64",
    "amd-mps-2.11": "cp312-cp312-macosx_14_0_x86_64",
    "intel-mac-cpu-2.16": "cp312-cp312-macosx_14_0_x86_64",
    "apple-mps": "cp310-cp310-macosx_11_0_arm64",
    "intel-mac-cpu": "cp310-cp310-macosx_11_0_x86_64",
    "cuda-mac": "cp39-cp39-macosx_10_9_x86_64",
    "cuda-mac-1.13": "cp39-cp39-macosx_10_9_x86_64",
    "linux-cpu": "cp310-cp310-manylinux_2_28_x86_64",
    "linux-cuda": "cp310-cp310-manylinux_2_28_x86_64",
}


@pytest.mark.parametrize("name", HOST_OF)
def test_a_variant_passes_on_its_own_host_without_a_warning(name, host_for, preflight):
    host_for(name)
    outcome = preflight(name)
    assert (outcome.refusal, outcome.warnings) == ("", "")
    assert f"tagged {TAGS[name]}." in outcome.notes
    assert TAGS[name].endswith("-" + outcome.facts.platform_tag)


@pytest.mark.parametrize("name", MAC_VARIANTS)
def test_a_mac_variant_is_refused_on_linux_before_anything_runs(
    name, host_for, preflight, tmp_path
):
    host = host_for("linux-cpu")
    assert preflight(name).refusal.startswith(f"{name} needs macOS, and this is Linux.")
    assert not (host.root / "calls").exists()
    assert not (tmp_path / "artifacts").exists()


@pytest.mark.parametrize("name", MAC_VARIANTS)
def test_every_project_of_a_mac_variant_builds_for_one_processor(
    name, host_for, preflight, make_build, monkeypatch
):
    mac = host_for(name)
    monkeypatch.setenv("SDKROOT", "/a/stale/sdk")
    monkeypatch.setenv("ARCHFLAGS", "-arch arm64 -arch x86_64")
    build = make_build(name)
    build.stamps.write("preflight", {}, [], preflight(name).facts, 0)
    for project in build.variant.projects:
        env = build_environment(build, project)
        target = env["MACOSX_DEPLOYMENT_TARGET"]
        assert env["SDKROOT"] == str(mac.sdk)
        assert env["ARCHFLAGS"] == f"-arch {mac.processor}"
        assert env["_PYTHON_HOST_PLATFORM"] == f"macosx-{target}-{mac.processor}"
        assert (mac.bin / env["CXX"]).exists()


@pytest.mark.parametrize("name", ["amd-mps", "cuda-mac", "linux-cuda"])
def test_the_facts_do_not_depend_on_the_artifact_folder(name, host_for, preflight, tmp_path):
    host_for(name)
    here, there = preflight(name), preflight(name, artifacts=str(tmp_path / "elsewhere"))
    assert here.flags
    assert here.facts == there.facts


def test_every_problem_comes_at_once_each_with_its_fix(host_for, preflight):
    mac = host_for("cuda-mac")
    mac.release("10.14.6")
    mac.program("git", {"*": "git version 2.15.2 (Apple Git-101.1)"})
    mac.cudnn("usr/local/cuda", "7.4.1")
    (mac.root / "Developer/NVIDIA/CUDA-10.1/lib/libnvToolsExt.dylib").unlink()
    mac.free_disk = 5 * GB
    refusal = preflight("cuda-mac", python="3.6", hosts="other/4").refusal
    assert refusal.startswith("7 problems keep this machine from building cuda-mac-py3.6:")
    assert refusal.count("\n   Fix: ") == 7
    for words in (
        "10.13 or older",
        "git 2.15.2",
        "Python 3.6",
        "7.4.1",
        "ToolsExt",
        "5.0 GB",
        "distcc",
    ):
        assert words in refusal
