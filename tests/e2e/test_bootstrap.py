"""./doit makes its own environment, and touches no other."""

import os
import shutil
import subprocess

import pytest

from relight.system import files
from support import CHECKOUT, write_tree


@pytest.fixture
def checkout(tmp_path):
    """With nothing to install, and a dodo.py that says which environment runs it."""
    folder = tmp_path / "checkout"
    write_tree(folder, {"requirements/run.txt": "", "dodo.py": "import sys; print(sys.prefix)"})
    shutil.copy(CHECKOUT / "doit", folder)
    return folder


def start(script, cache):
    env = {**os.environ, "XDG_CACHE_HOME": str(cache)}
    return subprocess.Popen([script], env=env, stdout=subprocess.PIPE, text=True)


def test_two_first_runs_share_the_checkouts_environment_even_through_a_link(checkout, tmp_path):
    write_tree(tmp_path, {"project/.venv/mine.py": "mine"})
    (tmp_path / "project/doit").symlink_to("../checkout/doit")
    runs = [start(tmp_path / folder / "doit", tmp_path) for folder in ("project", "checkout")]
    assert [run.communicate()[0].strip() for run in runs] == [str(checkout / ".venv")] * 2
    assert os.listdir(tmp_path / "project/.venv") == ["mine.py"]


def test_the_mark_of_another_first_run_is_not_taken_for_the_users_file(
    checkout, tmp_path, monkeypatch
):
    """The other run makes its mark just as this one lists the folder."""
    script = f'#!/bin/sh\ntouch "$2/made-by-relight"\nexec {shutil.which("ls")} "$@"\n'
    files.write(tmp_path / "bin/ls", script, executable=True)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    prefix = start(checkout / "doit", tmp_path / "cache").communicate()[0]
    assert prefix.strip() == str(checkout / ".venv")


def test_the_users_own_environment_is_left_alone(checkout, tmp_path):
    write_tree(checkout, {".venv/lib/mine.py": "mine"})
    prefix = start(checkout / "doit", tmp_path / "cache").communicate()[0]
    assert prefix.startswith(str(tmp_path / "cache"))
    assert [path.name for path in checkout.glob(".venv/**/*")] == ["lib", "mine.py"]


def test_a_read_only_checkout_gets_an_environment_in_the_cache(checkout, tmp_path):
    checkout.chmod(0o555)
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    prefix = subprocess.check_output([*powerless, checkout / "doit"], env=env, text=True)
    assert prefix.startswith(str(tmp_path / "cache"))
