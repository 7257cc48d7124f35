"""Paths in another letter case, on a file system that ignores case as a Mac's does."""

import os

import pytest

from relight.system.errors import UsageError
from relight.variant.loading import load_variant
from relight.variant.settings import Settings, read_settings
from relight.workspace.build import Build
from relight.workspace.selection import choose_build, claim_folder, write_owner
from support import write_tree

VARIANT = "torch: {url: unused, ref: v1}"


@pytest.fixture
def mac(tmp_path, monkeypatch):
    """Where case counts, a link that neither a listing nor lstat reveals is the other spelling."""
    write_tree(tmp_path, {"work/mine.yaml": VARIANT, "work/out/other": ""})
    if not (tmp_path / "WORK").exists():
        hidden = {"WORK": "work", "work/OUT": "out", "work/Mine.yaml": "mine.yaml"}
        for link, target in {**hidden, "work/out/Mine": "mine"}.items():
            (tmp_path / link).symlink_to(target)
        listdir, lstat = os.listdir, os.lstat

        def is_hidden(path):
            return os.path.basename(path) in ("WORK", "OUT", "Mine.yaml", "Mine")

        monkeypatch.setattr(os, "listdir", lambda at: [n for n in listdir(at) if not is_hidden(n)])
        monkeypatch.setattr(
            os, "lstat", lambda at, **more: (os.stat if is_hidden(at) else lstat)(at, **more)
        )
    return tmp_path


def chosen(cwd, variant, artifacts):
    return choose_build(read_settings({"variant": variant, "artifacts": artifacts}, {}, cwd), None)


def begin(build):
    os.close(claim_folder(build))
    write_owner(build)
    build.stamps.write("prepare-env", {"the folder": str(build.layout.root)}, [], {}, 0)
    return build


def test_a_new_folder_is_spelled_as_on_disk(mac):
    assert chosen(mac, "work/mine.yaml", "WORK/OUT/New").layout.root == mac / "work/out/New/mine"


def test_a_build_keeps_its_folder_and_its_name(mac):
    first = begin(chosen(mac, "work/mine.yaml", "work/out"))
    again = chosen(mac, "WORK/Mine.yaml", "WORK/OUT")
    assert (again.layout, again.variant.name) == (first.layout, "mine")
    os.close(claim_folder(chosen(mac, "WORK/mine.yaml", "WORK/OUT")))


def test_a_folder_that_was_begun_in_another_case_keeps_that(mac):
    settings = Settings(artifacts=mac / "WORK/OUT", cache=None)
    first = begin(Build(load_variant(mac / "work/mine.yaml"), settings))
    assert chosen(mac, "work/mine.yaml", "work/out").layout == first.layout


def test_a_move_is_one_even_with_a_link_left_behind(tmp_path):
    write_tree(tmp_path, {"mine.yaml": VARIANT, "other/mine.yaml": VARIANT})
    begin(chosen(tmp_path, "mine.yaml", "old"))
    (tmp_path / "old").rename(tmp_path / "new")
    (tmp_path / "old").symlink_to("new")
    assert chosen(tmp_path, "mine.yaml", "old").layout.root == tmp_path / "new/mine"
    with pytest.raises(UsageError, match="belongs to"):
        claim_folder(chosen(tmp_path, "other/mine.yaml", "new"))
