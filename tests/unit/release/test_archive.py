import os
import shutil
import tarfile
from pathlib import Path

import pytest

from release_support import session_in
from relight.commands import pack as pack_command
from relight.commands import unpack as unpack_command
from relight.release.archive import pack, unpack
from relight.system.errors import RelightError, UsageError
from relight.workspace.layout import Layout
from support import write_tree


def described(root):
    return {
        path.relative_to(root): (
            path.lstat().st_mtime_ns,
            path.lstat().st_mode,
            path.is_symlink() and os.readlink(path),
            path.is_file() and (path.read_bytes(), path.lstat().st_nlink),
        )
        for path in root.rglob("*")
    }


@pytest.fixture
def layout(tmp_path):
    root = tmp_path / "artifacts" / "box"
    write_tree(root, {"src/a.o": os.urandom(50_000), f"src/{'é' * 90}/b c.h": "x", "env/run": ""})
    (root / "env/run").chmod(0o555)
    (root / "env/python").symlink_to("/no/such/python3")
    (root / "env/lib64").symlink_to("../src")
    (root / "empty").mkdir()
    os.link(root / "src/a.o", root / "src/same.o")
    for index, path in enumerate(root.rglob("*")):
        # A float would round these.
        os.utime(path, ns=(0, 1_798_000_000_123_456_789 + index), follow_symlinks=False)
    return Layout(root)


@pytest.fixture
def archive(layout, tmp_path):
    pack(layout, tmp_path / "box.tar.gz")
    return tmp_path / "box.tar.gz"


def test_times_modes_and_links_come_back_exactly(layout, tmp_path):
    before = described(layout.root)
    write_tree(layout.scratch, {"left-over": "x"})
    pack(layout, tmp_path / "box.tar.gz")
    shutil.rmtree(layout.root.parent)
    unpack(tmp_path / "box.tar.gz", layout)
    assert described(layout.root) == before


def test_it_must_return_to_the_same_path(layout, archive, tmp_path):
    with pytest.raises(UsageError, match=f"artifacts={layout.root.parent}"):
        unpack(archive, Layout(tmp_path / "elsewhere" / "box"))


def test_it_replaces_only_an_earlier_pack(layout, archive, tmp_path):
    write_tree(layout.root, {"stamps/new": ""})
    before = archive.read_bytes()
    pack(layout, archive)
    assert archive.read_bytes() != before
    theirs = Path(shutil.make_archive(tmp_path / "backup", "gztar", layout.root))
    before = theirs.read_bytes()
    with pytest.raises(UsageError, match="not written by relight"):
        pack(layout, theirs)
    assert theirs.read_bytes() == before


def test_it_never_replaces_a_build(layout, archive):
    with pytest.raises(UsageError, match="not empty"):
        unpack(archive, layout)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:20_000] + bytes([data[20_000] ^ 1]) + data[20_001:],
        lambda data: b"<html>Not found</html>",
        lambda data: b"",
    ],
)
def test_a_damaged_archive_leaves_nothing(layout, archive, spoil):
    archive.write_bytes(spoil(archive.read_bytes()))
    shutil.rmtree(layout.root)
    with pytest.raises(RelightError, match="damaged"):
        unpack(archive, layout)
    assert list(layout.root.parent.iterdir()) == []


@pytest.mark.parametrize("name", ["../outside", "link/outside"])
def test_nothing_is_unpacked_outside_the_folder(tmp_path, name):
    layout = Layout(tmp_path / "box")
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    headers = {"RELIGHT.format": "1", "RELIGHT.root": str(layout.root), "RELIGHT.mtime_ns": "1"}
    with tarfile.open(tmp_path / "odd.tar.gz", "w:gz", pax_headers=headers) as tar:
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo(name))
    with pytest.raises(RelightError, match="does not belong"):
        unpack(tmp_path / "odd.tar.gz", layout)
    assert os.listdir(tmp_path) == ["odd.tar.gz"]


@pytest.mark.parametrize(
    ("command", "variables", "said"),
    [
        (pack_command, {}, "to=FILE"),
        (pack_command, {"to": "x.tar.gz", "variant": "demo"}, "no build to pack"),
        (unpack_command, {"data": "x.tar.gz"}, "There is no file"),
    ],
)
def test_wrong_usage_says_what_to_give(tmp_path, command, variables, said):
    with pytest.raises(UsageError, match=said):
        command.run(session_in(tmp_path, **variables))
    assert os.listdir(tmp_path) == []
