"""With real pip and real environments, and wheels of one module."""

import os
import shutil
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import psutil
import pytest

from install_support import VARIANT, run_install, versions, write_wheel
from relight.commands import install, verify
from relight.hardware import cpu
from relight.system.errors import RelightError, UsageError
from support import CHECKOUT, write_tree
from verify_support import outcome, record_of, session_in


@pytest.fixture
def env(tmp_path, monkeypatch):
    for name in ("PIP_CONSTRAINT", "PIP_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    write_tree(tmp_path, VARIANT)
    venv.create(tmp_path / "my env", symlinks=True)
    return tmp_path / "my env"


def run(env, wheels, **variables):
    run_install(env.parent, env, wheels, **variables)


def in_a_process(env, wheels):
    variables = [f"into={env}", f"wheels={wheels}", f"artifacts={env.parent}/artifacts"]
    variant = f"variant={env.parent}/mine.yaml"
    return [sys.executable, CHECKOUT / "dodo.py", "install", variant, "offline=1", *variables]


def test_the_wheels_are_verified_there_and_outlast_a_later_pip_install(
    env, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(cpu, "this_machine", lambda: cpu.BASELINE)
    run(env, write_wheel(tmp_path / "ours", "tiny", "1.0+mine", "first", variant="a", cpu="avx2"))
    said = capsys.readouterr().out
    assert "tiny says first" in said
    assert "built with cpu=avx2, and this CPU has no AVX2" in said

    index = write_wheel(tmp_path / "index", "tiny", "2.0")
    write_wheel(index, "trainer", "1.0", requires="tiny")
    pip = [sys.executable, "-m", "pip", "--python", env / "bin/python", "install", "--no-index"]
    subprocess.run([*pip, "-q", "-f", index, "--upgrade", "tiny", "trainer"], check=True)
    assert versions(env) == ["tiny-1.0+mine", "trainer-1.0"]

    run(env, write_wheel(tmp_path / "rebuilt", "tiny", "1.0+mine", "second"))
    said = capsys.readouterr().out
    assert "tiny says second" in said
    assert "AVX2" not in said


def test_new_wheels_replace_the_pins_only_once_they_are_in(env, tmp_path):
    pins = (
        write_tree(env, {"relight-constraints.txt": "tiny==0.5\nother==3\n"})
        / "relight-constraints.txt"
    )
    with pytest.raises(RelightError, match="absent"):
        run(env, write_wheel(tmp_path / "broken", "tiny", "1.0", requires="absent"))
    assert (versions(env), pins.read_text()) == ([], "tiny==0.5\nother==3\n")

    config = write_tree(env, {"pip.conf": "# Mine.\n[global]\nretries = 1\n"}) / "pip.conf"
    config.chmod(0o600)
    run(env, write_wheel(tmp_path / "whole", "tiny", "1.0"))
    assert [line for line in pins.read_text().splitlines() if "==" in line] == [
        "tiny==1.0",
        "other==3",
    ]
    assert config.read_text().startswith("# Mine.\n[global]\nretries = 1\n[install]\n")
    assert config.stat().st_mode & 0o777 == 0o600


def test_a_missing_venv_is_made_only_for_wheels_that_fit(env, tmp_path, capsys):
    new = tmp_path / "envs/new"
    with pytest.raises(UsageError, match="is for cp27"):
        run_install(tmp_path, new, write_wheel(tmp_path / "old", "tiny", "1", tag="cp27-none-any"))
    assert not new.parent.exists()

    tag = f"cp3{sys.version_info.minor}-none-any"
    run_install(tmp_path, new, write_wheel(tmp_path / "ours", "tiny", "1.0", "hello", tag=tag))
    assert "tiny says hello" in capsys.readouterr().out
    assert (new / "bin/pip").exists()
    assert (new / f"lib/python3.{sys.version_info.minor}").is_dir()


def test_a_folder_that_holds_other_files_does_not_become_a_venv(env, tmp_path):
    papers = write_tree(tmp_path / "papers", {"thesis.tex": ""})
    with pytest.raises(UsageError, match="is not a Python"):
        run_install(tmp_path, papers, write_wheel(tmp_path / "ours", "tiny", "1.0"))
    assert os.listdir(papers) == ["thesis.tex"]


def test_a_requirement_that_a_kill_left_half_installed_is_installed_again(env, tmp_path):
    wheels = write_wheel(tmp_path / "ours", "tiny", "1.0", requires="big", variant="mine")
    write_wheel(wheels, "big", "1.0", files={f"data/{number}": "" for number in range(2000)})
    site = next(env.glob("lib/*/site-packages"))
    write_tree(site, {"~mine/notes": "From before the install."})
    with subprocess.Popen(in_a_process(env, wheels), stdout=subprocess.DEVNULL) as running:
        while not (site / "data").exists():
            assert running.poll() is None
            time.sleep(0.002)
        for each in [*psutil.Process(running.pid).children(recursive=True), running]:
            each.send_signal(signal.SIGKILL)
    assert versions(env) == ["big-1.0"]
    assert not (site / "big.py").exists()

    run(env, wheels)
    assert versions(env) == ["big-1.0", "tiny-1.0"]
    assert (site / "big.py").exists()
    assert (site / "~mine/notes").exists()


def test_a_read_only_environment_is_refused_before_pip_runs(env, tmp_path):
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_a_user and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    next(env.glob("lib/*/site-packages")).chmod(0o555)
    command = in_a_process(env, write_wheel(tmp_path / "ours", "tiny", "1.0"))
    done = subprocess.run([*as_a_user, *command], capture_output=True, text=True)
    assert done.returncode == UsageError.exit_code
    assert "site-packages is not a folder that you can write to" in done.stderr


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
    monkeypatch.setattr(
        "relight.verify.existing.examine", lambda *_: record_of(*results, faults=radeon)
    )
    arguments = (session_in(tmp_path), Path(sys.executable), "mps", None)
    verify.verify_install(*arguments, forgive_known_faults=True)
    assert "Warning: Every failure is a known fault" in capsys.readouterr().out
    with pytest.raises(RelightError):
        verify.verify_install(*arguments)

    results.append(outcome("conv2d", "wrong"))
    with pytest.raises(RelightError):
        verify.verify_install(*arguments, forgive_known_faults=True)
