import shutil

from relight.inputs.source.fetching import Fetcher
from relight.inputs.source.submodules import Submodule, sync
from relight.inputs.source.worktree import Worktree
from relight.release.second_folder import second_settings, share_downloads
from relight.workspace.build import Build
from support import git, write_tree


def repository(folder, *submodules):
    git(write_tree(folder, {"file": "old"}), "init")
    for text in ("old", folder.name):
        git(write_tree(folder, {"file": text}), "add", ".")
        git(folder, "commit", "-m", text)
    for other in submodules:
        git(folder, "-c", "protocol.file.allow=always", "submodule", "add", f"file://{other}")
        git(folder, "commit", "-m", other.name)
    git(folder, "tag", "v1")
    return folder


def fetch(build, job, commit):
    tree, url = Worktree(build.layout, "torch"), build.variant.torch.url
    tree.open_or_create()
    tree.check_out(job, Fetcher(tree, url, build.settings, job).fetch(commit, "v1"))
    sync(Submodule(tree, url, commit), {}, build.settings, job)


def test_it_gets_the_downloads_and_nothing_that_was_built(make_build, job, tmp_path):
    top = repository(tmp_path / "server/top", repository(tmp_path / "server/inner"))
    commit = git(top, "rev-parse", "HEAD")
    first = make_build(f'torch: {{url: "file://{top}", ref: v1}}\n')
    fetch(first, job, commit)
    write_tree(first.layout.root, {"src/torch/build/a.o": ""})
    shutil.rmtree(tmp_path / "server")

    second = Build(first.variant, second_settings(first))
    for _ in ("the first run", "a resumed one"):
        share_downloads(first, second)
        fetch(second, job, commit)
    assert (second.layout.source("torch") / "inner/file").read_text() == "inner"
    assert not second.layout.build.exists()
    assert job.screen.warnings == []
    git(second.layout.source("torch"), "fsck")


def test_work_done_with_the_cache_is_kept_apart(make_build):
    builds = [make_build("torch: {url: /t, ref: v1}\n", cache=cache) for cache in ("on", "off")]
    cached, afresh = (second_settings(build).artifacts for build in builds)
    assert cached != afresh
    assert cached.is_relative_to(builds[0].settings.artifacts)
