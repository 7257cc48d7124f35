"""With real uv, offline."""

import os
import subprocess
import sys

import pytest
from packaging.version import Version

from install_support import VARIANT, run_install, versions, write_wheel
from relight.install.choosing import wheels_in
from relight.install.stack import rules_for
from relight.install.uv_project import UvProject
from relight.system.errors import UsageError
from relight.variant.document import read_toml
from support import write_tree

PROJECT = '# Mine.\n[project]\nname = "app"\nversion = "1"\ndependencies = []  # None yet.\n'


def uv(project, *words):
    environment = {name: text for name, text in os.environ.items() if not name.startswith("UV_")}
    options = ["--offline", "--no-python-downloads", "--no-cache", "--python", sys.executable]
    command = [pytest.importorskip("uv").find_uv_bin(), *words, *options]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_wheels_outlast_uv_sync_and_a_rebuilt_one_replaces_them(tmp_path):
    write_tree(tmp_path, VARIANT)
    project = write_tree(tmp_path / "my app", {"pyproject.toml": PROJECT})
    (project / "pyproject.toml").chmod(0o640)
    uv(project, "sync")
    for word in ("first", "second"):
        wheels = write_wheel(tmp_path / word, "tiny", "1.0+mine", word)
        run_install(tmp_path, project, wheels)
        next(wheels.iterdir()).unlink()
        uv(project, "sync", "--no-dev")
        assert versions(project / ".venv") == ["tiny-1.0+mine"]
        assert word in next(project.glob(".venv/lib/*/site-packages/tiny.py")).read_text()
    assert len(list(project.glob(".relight-wheels/*/"))) == 1
    assert (project / "pyproject.toml").read_text().startswith(PROJECT)
    assert (project / "pyproject.toml").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "more",
    [
        '[tool.uv]\ndefault-groups = "all"\nsources = {torch = {index = "cpu"}}\n',
        '[[tool.uv.sources.Torch]]\nindex = "cpu"\n[tool.ruff]\nfix = true\n[tool.uv.pip]\n',
        '[dependency-groups]\ndev = []\n[tool]\nuv.sources.torch = {index = "cpu"}\n',
        '[tool]\nuv = {sources = {torch = {index = "cpu"}}}\n',
        '[[tool.uv.index]]\nurl = "http://localhost"\n[tool.uv.sources]\ntorch = {index = "cpu"}\n',
    ],
)
def test_any_layout_of_the_file_is_edited_and_a_replaced_source_is_saved(more, tmp_path, job):
    text = (PROJECT + more).replace("\n", "\r\n")
    (path := tmp_path / "pyproject.toml").write_bytes(text.encode())
    wheels = wheels_in(write_wheel(tmp_path / "ours", "torch", "2.7.1+mine"))
    rules = rules_for("macosx_13_0_x86_64", Version("2.7.1"))
    for _ in range(2):
        UvProject(path).record(wheels, [], rules, job)
    settings = read_toml(path)["tool"]["uv"]
    assert list(settings["sources"]) == ["torch"]
    assert "llvmlite" in settings["no-build-package"]
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    assert [each.read_bytes() for each in tmp_path.glob(".relight-wheels/*.toml")] == [
        text.encode()
    ]
    uv(tmp_path, "lock")
    assert 'version = "2.7.1+mine"' in (tmp_path / "uv.lock").read_text()


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"pyproject.toml": PROJECT.replace("[]", '["Torch>=2.8"]')}, "rules out Torch 2.7.1"),
        ({"pyproject.toml": PROJECT, ".python-version": "cpython@3.13.1\n"}, "pin 3.12"),
        ({"pyproject.toml": "[project"}, "Fix its TOML"),
    ],
)
def test_wheels_that_uv_would_reject_are_refused(files, words, tmp_path):
    wheels = wheels_in(write_wheel(tmp_path / "ours", "torch", "2.7.1+mine"))
    with pytest.raises(UsageError, match=words):
        UvProject(write_tree(tmp_path, files) / "pyproject.toml").check(wheels, "3.12")


@pytest.mark.parametrize(
    ("files", "is_uvs"),
    [
        ({}, False),
        ({"uv.lock": ""}, True),
        ({".python-version": "3.12"}, True),
        ({".python-version": "3.12", "poetry.lock": ""}, False),
        ({".venv/pyvenv.cfg": "home = /\nuv = 0.13\n"}, True),
        ({".venv/pyvenv.cfg": "home = /\nuv = 0.13\n", "pyproject.toml": "[project]"}, False),
    ],
)
def test_only_a_project_that_uv_manages_is_edited(files, is_uvs, tmp_path):
    write_tree(tmp_path, {"pyproject.toml": PROJECT, **files})
    assert bool(UvProject.owning(tmp_path / ".venv")) == is_uvs
    assert UvProject.owning(tmp_path / "other") is None
