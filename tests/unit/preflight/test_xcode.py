import shutil

import pytest

from simulated_hosts import Fails

NO_TOOLS = "xcode-select: error: unable to get active developer directory"
LICENCE = "You have not agreed to the Xcode license agreements."
NO_SDK = 'xcrun: error: SDK "macosx" cannot be located'


@pytest.mark.parametrize(
    ("program", "output", "fix"),
    [
        ("xcode-select", NO_TOOLS, "xcode-select --install"),
        ("xcrun", LICENCE, "sudo xcodebuild -license"),
        ("xcrun", NO_SDK, "xcode-select --install"),
    ],
)
def test_broken_tools_are_one_problem_and_their_stubs_are_left_alone(
    program, output, fix, host_for, preflight
):
    mac = host_for("amd-mps")
    mac.program(program, {"*": Fails(output)})
    refusal = preflight("amd-mps").refusal
    assert refusal.count("Fix:") == 1
    assert fix in refusal
    assert not mac.calls("cc") + mac.calls("git")


def test_a_deleted_xcode_is_noticed(host_for, preflight):
    shutil.rmtree(host_for("amd-mps").tools)
    assert "sudo xcode-select --reset" in preflight("amd-mps").refusal


def test_the_users_developer_dir_reaches_the_build(host_for, preflight, monkeypatch):
    mac = host_for("amd-mps")
    monkeypatch.setenv("DEVELOPER_DIR", str(mac.tools))
    assert preflight("amd-mps").flags["DEVELOPER_DIR"] == str(mac.tools)
    monkeypatch.setenv("DEVELOPER_DIR", "/Applications/Gone.app")
    assert "Unset DEVELOPER_DIR" in preflight("amd-mps").refusal


def test_an_sdk_without_mps_is_refused(host_for, preflight):
    host_for("apple-mps").xcrun("12.1")
    assert "needs macOS SDK >=12.3, not macOS SDK 12.1" in preflight("apple-mps").refusal


def test_a_missing_metal_compiler_is_only_a_note(host_for, preflight):
    mac = host_for("amd-mps")
    assert "no Metal compiler" in preflight("amd-mps").notes
    mac.xcrun("15.2", metal=True)
    assert "Metal" not in preflight("amd-mps").notes
