import os
import subprocess

import pytest

from relight.inputs import downloads
from relight.inputs.source.fetching import Fetcher
from relight.inputs.source.submodules import resolve_url
from relight.inputs.source.worktree import Worktree
from relight.system.errors import RelightError
from relight.variant.settings import read_settings
from relight.workspace.layout import Layout
from servers import git_server
from support import git, write_tree


@pytest.fixture
def commits(tmp_path):
    """Three commits of upstream.git, the second tagged v1."""
    folder, made = tmp_path / "upstream.git", []
    git(tmp_path, "init", "-q", folder)
    git(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    for number in range(3):
        write_tree(folder, {"file": f"version {number}\n"})
        git(folder, "add", ".")
        git(folder, "commit", "-qm", str(number))
        made.append(git(folder, "rev-parse", "HEAD"))
    git(folder, "tag", "-am", "release", "v1", made[1])
    return made


@pytest.fixture
def tree(tmp_path):
    tree = Worktree(Layout(tmp_path / "artifacts"), "torch")
    tree.open_or_create()
    return tree


@pytest.fixture
def fetch(tree, job, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "PAUSES", (0, 0))

    def fetch(url, commit, ref=None, **variables):
        return Fetcher(tree, url, read_settings(variables, {}, tmp_path), job).fetch(commit, ref)

    return fetch


def test_a_tag_is_fetched_without_its_history(tmp_path, commits, fetch, tree):
    assert fetch(f"file://{tmp_path}/upstream.git", None, "v1") == commits[1]
    assert tree.git("rev-list", commits[1]).split() == [commits[1]]


def test_a_tag_that_has_moved_is_an_error(tmp_path, commits, fetch):
    with pytest.raises(RelightError, match="has moved"):
        fetch(f"file://{tmp_path}/upstream.git", commits[0], "v1")


def test_a_server_that_refuses_a_commit_by_hash_gives_its_history(tmp_path, commits, fetch, job):
    with git_server(tmp_path, old_protocol=True) as server:
        assert fetch(f"{server.url}/upstream.git", commits[0]) == commits[0]
    assert "fetching its history" in job.screen.notes[0]


def test_retries_end_in_an_error_that_names_the_url(tmp_path, commits, fetch):
    with git_server(tmp_path, drops=4) as server:
        with pytest.raises(RelightError, match=r"upstream\.git could not be fetched"):
            fetch(f"{server.url}/upstream.git", commits[2])
        assert fetch(f"{server.url}/upstream.git", commits[2]) == commits[2]


def test_a_server_that_wants_a_password_gets_no_prompt(tmp_path, commits, fetch, job):
    with git_server(tmp_path, wants_password=True) as server, pytest.raises(RelightError) as caught:
        fetch(server.url.replace("//", "//me:s3cret@") + "/upstream.git", commits[2])
    assert "access" in caught.value.fix
    assert "s3cret" not in job.log_path.read_text()


def test_the_user_s_git_settings_and_proxy_are_honoured(tmp_path, job, monkeypatch):
    settings = '[url "http://127.0.0.1:1/new/"]\ninsteadOf = http://127.0.0.1:1/old/\n'
    monkeypatch.setenv("HOME", str(write_tree(tmp_path / "home", {".gitconfig": settings})))
    for name in ("GIT_CONFIG_GLOBAL", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with git_server(tmp_path, wants_password=True) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        tree = Worktree(Layout(tmp_path), "torch")
        tree.open_or_create()
        fetcher = Fetcher(
            tree, "http://127.0.0.1:1/old/a.git", read_settings({}, {}, tmp_path), job
        )
        with pytest.raises(RelightError):
            fetcher.fetch(None, "v1")
    assert proxy.requests[0].startswith("http://127.0.0.1:1/new/a.git")


def test_offline_asks_no_server(tmp_path, commits, fetch):
    with git_server(tmp_path) as server, pytest.raises(RelightError, match="offline=1"):
        fetch(f"{server.url}/upstream.git", commits[2], offline="1")
    assert server.requests == []


@pytest.mark.parametrize("damage", ["HEAD", "config", "index", "shallow.lock"])
def test_a_half_made_checkout_is_repaired_and_the_enclosing_one_left_alone(
    tmp_path, commits, fetch, tree, job, damage, monkeypatch
):
    git(tmp_path, "init", "-q")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / ".git/index"))
    outer = {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")}
    url = f"file://{tmp_path}/upstream.git"
    tree.check_out(job, fetch(url, commits[1], "v1"))
    (tree.git_dir / damage).write_text("[cut short")
    tree.open_or_create()
    tree.check_out(job, fetch(url, commits[2], "main"))
    assert (tree.folder / "file").read_text() == "version 2\n"
    assert outer == {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")}


@pytest.mark.parametrize(
    ("parent", "url", "expected"),
    [
        ("https://host/a/b.git", "../c.git", "https://host/a/c.git"),
        ("https://host/a/b", "../../x/c", "https://host/x/c"),
        ("git@host:a/b.git", "../../c.git", "git@host:c.git"),
        ("https://host/a/b", "https://other/c", "https://other/c"),
    ],
)
def test_a_relative_submodule_url_starts_from_its_parent(parent, url, expected):
    assert resolve_url(parent, url) == expected


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_gits_distrust_of_another_users_repository_is_passed_on(tmp_path, commits, fetch):
    subprocess.check_call(["chown", "-R", "65534", tmp_path / "upstream.git"])
    with pytest.raises(RelightError, match=r"(?s)dubious ownership.*safe\.directory.*trust"):
        fetch(str(tmp_path / "upstream.git"), None, "v1")
