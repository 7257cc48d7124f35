"""Getting relight itself: `./doit` in a checkout, or installed from a wheel or a git URL."""

import os
import shutil
import subprocess
import sys

import pytest

from relight.system import files
from support import CHECKOUT, git

SHIPPED = ("config", "patches", "requirements", "tasks", "doit", "dodo.py", "pyproject.toml")


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    folder.mkdir()
    for name in (*SHIPPED, "README.md", "LICENSE", ".gitignore"):
        (shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy)(
            CHECKOUT / name, folder / name
        )
    return folder


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_script_looks_past_an_old_python_and_installs_no_test_tools(clone, tmp_path):
    files.write(tmp_path / "old/python3", "#!/bin/sh\nexit 1\n", executable=True)
    path = os.pathsep.join([str(tmp_path / "old"), f"{sys.base_prefix}/bin", os.environ["PATH"]])
    assert "demo" in run(clone / "doit", "variants", env={**os.environ, "PATH": path})
    assert not (clone / ".venv/bin/pytest").exists()


def test_installed_from_git_or_a_wheel_it_builds_the_same_wheels(clone, demo, tmp_path):
    git(clone, "init", "-q")
    git(clone, "add", ".")
    git(clone, "commit", "-qm", "All of it")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=clone)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    install = [sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python", "install"]
    relight, elsewhere = tmp_path / "env/bin/relight", files.empty_folder(tmp_path / "elsewhere")

    run(*install, "--no-compile", f"git+file://{clone}")
    shutil.rmtree(clone)
    run(relight, "variant=demo", "apply-patches", cwd=elsewhere)
    run(*install, "--force-reinstall", "--no-deps", *tmp_path.glob("relight-*.whl"))
    assert "42 results agree" in run(relight, "variant=demo", cwd=elsewhere)
    assert demo.wheels(elsewhere / "artifacts/demo") == demo.clean_wheels
