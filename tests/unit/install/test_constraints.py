import configparser
import subprocess
import sys
import tarfile

import pytest
from packaging.version import Version

from install_support import write_wheel
from relight.install.constraints import constraints_text, with_constraint
from relight.install.stack import rules_for

LINUX = "manylinux_2_28_x86_64"


def lines(torch, earlier="", platform=LINUX):
    rules = rules_for(platform, Version(torch))
    return constraints_text([f"torch=={torch}", "six"], rules, earlier).splitlines()[2:]


def test_a_new_torch_replaces_our_lines_and_keeps_the_users():
    first = constraints_text(["torch==2.6.0+a"], rules_for(LINUX, Version("2.6.0+a")), "")
    assert "triton==3.2.*" in first
    mine = ["# Mine.", "scipy<2  # why", "a<1; python_version<'3.12'", "a<2"]
    assert lines("2.16.0", first + "\n".join(mine)) == ["torch==2.16.0", "triton==3.9.*", *mine]
    assert lines("2.13.0", first) == ["torch==2.13.0"]
    assert lines("2.6.0", "Triton==3.1.0") == ["torch==2.6.0", "Triton==3.1.0"]


@pytest.mark.parametrize(
    ("platform", "taken"), [("macosx_13_0_x86_64", "1.0-py3"), ("macosx_14_0_arm64", "2.0.tar.gz")]
)
def test_on_an_intel_mac_pip_takes_an_older_wheel_rather_than_compile(platform, taken, tmp_path):
    index = write_wheel(tmp_path / "index", "native", "1.0")
    tarfile.open(index / "native-2.0.tar.gz", "w:gz").close()
    (tmp_path / "pins.txt").write_text("\n".join(lines("2.7.1", platform=platform)))
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "--no-index", "-f", index]
    said = subprocess.run([*pip, "-c", tmp_path / "pins.txt", "native"], capture_output=True)
    assert f"native-{taken}" in said.stdout.decode()


@pytest.mark.parametrize(
    "config",
    [
        "",
        "# Mine.\n[global]\ntimeout = 5",
        "[install]\r\n; Mine.\r\nuser = no\r\n[list]\r\nformat = json\r\n",
        "[install]\n  find-links =\n    constraint: a\n  # Mine.\n[global]\nconstraint = b\n",
        "[install]\n  Constraint:\n    a\n  # Mine.\n    b\n  user = no\n",
    ],
)
def test_only_the_constraint_of_a_pip_conf_changes(config):
    def parsed(text):
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        return {(name, key): value for name in parser for key, value in parser[name].items()}

    changed = with_constraint(config, "ours")
    assert parsed(changed) == {**parsed(config), ("install", "constraint"): "ours"}
    assert ("Mine." in changed, "\r" in changed) == ("Mine." in config, "\r" in config)
    assert with_constraint(changed, "ours") == changed
