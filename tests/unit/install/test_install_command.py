"""With real pip and real environments, and wheels of one module."""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from relight.commands import install, verify
from relight.system.errors import RelightError, UsageError
from support import write_tree
from verify_support import outcome, record_of, session_in

VARIANT = {
    "mine.yaml": "suite: suite.py\ntorch: {url: /nowhere, ref: v1}\n",
    "suite.py": "import tiny; print('tiny says', tiny.WORD)",
}


def write_wheel(folder, name, version, word="", requires="", tag="py3-none-any"):
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"WORD = {word!r}")
        wheel.writestr(
            f"{info}/METADATA", metadata + f"Requires-Dist: {requires}\n" * bool(requires)
        )
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        wheel.writestr(f"{info}/RECORD", "")
    return folder


@pytest.fixture
def env(tmp_path, monkeypatch):
    for name in ("PIP_CONSTRAINT", "PIP_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    write_tree(tmp_path, VARIANT)
    venv.create(tmp_path / "my env", symlinks=True)
    return tmp_path / "my env"


def run(env, wheels, **variables):
    variables = {"variant": "mine.yaml", "offline": 1, **variables}
    install.run(session_in(env.parent, into=env, wheels=wheels, **variables))


def versions(env):
    return sorted(path.stem for path in env.glob("lib/*/site-packages/*.dist-info"))


def test_the_wheels_are_verified_there_and_outlast_a_later_pip_install(env, tmp_path, capsys):
    run(env, write_wheel(tmp_path / "ours", "tiny", "1.0+mine", "first"))
    assert "tiny says first" in capsys.readouterr().out

    index = write_wheel(tmp_path / "index", "tiny", "2.0")
    write_wheel(index, "trainer", "1.0", requires="tiny")
    pip = [sys.executable, "-m", "pip", "--python", env / "bin/python", "install", "--no-index"]
    subprocess.run([*pip, "-q", "-f", index, "--upgrade", "tiny", "trainer"], check=True)
    assert versions(env) == ["tiny-1.0+mine", "trainer-1.0"]

    run(env, write_wheel(tmp_path / "rebuilt", "tiny", "1.0+mine", "second"))
    assert "tiny says second" in capsys.readouterr().out


def test_new_wheels_replace_the_pins_only_once_they_are_in(env, tmp_path):
    pins = (
        write_tree(env, {"relight-constraints.txt": "tiny==0.5\nother==3\n"})
        / "relight-constraints.txt"
    )
    with pytest.raises(RelightError, match="absent"):
        run(env, write_wheel(tmp_path / "broken", "tiny", "1.0", requires="absent"))
    assert (versions(env), pins.read_text()) == ([], "tiny==0.5\nother==3\n")

    run(env, write_wheel(tmp_path / "whole", "tiny", "1.0"))
    assert pins.read_text().splitlines()[2:] == ["tiny==1.0", "other==3"]


def test_a_wrong_tag_changes_nothing(env, tmp_path):
    before = sorted(env.rglob("*"))
    with pytest.raises(UsageError, match="is for cp27"):
        run(env, write_wheel(tmp_path / "old", "tiny", "1.0", tag="cp27-cp27m-linux_x86_64"))
    assert sorted(env.rglob("*")) == before


def test_a_torch_that_conda_manages_is_left_alone(env, tmp_path):
    write_tree(env, {"conda-meta/pytorch-2.2.2-cpu_0.json": "{}"})
    with pytest.raises(UsageError, match=r"conda remove .* pytorch`"):
        run(env, tmp_path)


@pytest.mark.skipif(
    os.path.isdir(f"{sys.base_prefix}/conda-meta"), reason="the base is a conda env"
)
def test_a_system_python_is_refused(tmp_path):
    base = Path(sys.executable).resolve()
    with pytest.raises(UsageError, match="not in a venv"):
        install.run(session_in(tmp_path, into=base, wheels=tmp_path))


def test_a_variant_that_is_not_built_for_that_python_says_how_to_build_it(env, tmp_path):
    write_tree(tmp_path, {"mine.yaml": VARIANT["mine.yaml"] + "python: '3.8'\n"})
    with pytest.raises(UsageError, match=rf"mine.yaml python=3\.{sys.version_info.minor}`"):
        install.run(session_in(tmp_path, into=env, variant="mine.yaml"))


def test_a_known_fault_is_a_warning_and_any_other_is_a_failure(tmp_path, monkeypatch, capsys):
    results = [outcome("linear 1x320", "wrong", fault="linear")]
    radeon = {"linear": {"summary": "Wrong.", "reported_on": "a Radeon", "links": []}}
    monkeypatch.setattr(verify, "examine", lambda *_: record_of(*results, faults=radeon))
    arguments = (session_in(tmp_path), Path(sys.executable), "mps", None)
    verify.verify_install(*arguments, forgive_known_faults=True)
    assert "Warning: Every failure is a known fault" in capsys.readouterr().out
    with pytest.raises(RelightError):
        verify.verify_install(*arguments)

    results.append(outcome("conv2d", "wrong"))
    with pytest.raises(RelightError):
        verify.verify_install(*arguments, forgive_known_faults=True)
