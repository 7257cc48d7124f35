import functools
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from release_support import finished_build, make_wheel, pip, served, session_in, verify
from relight.commands import publish, release
from relight.system import files
from relight.system.errors import RelightError, UsageError
from support import write_tree


@pytest.fixture
def artifacts(tmp_path):
    return tmp_path / "artifacts"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def run(command, folder, **variables):
    command.run(session_in(folder, **{"to": "site", **variables}))


def snapshot(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


def test_pip_installs_the_newest_revision_over_loopback(tmp_path, artifacts, site):
    for version in ("1.0+box", "1.0+box.1"):
        shutil.rmtree(artifacts, ignore_errors=True)
        finished_build(artifacts, "box", version, body=f"print({version!r})")
        run(publish, tmp_path)
    with served(site) as (url, _):
        done = pip("install", "-i", f"{url}/box/simple", "-t", tmp_path / "env", "spark-vision")
    assert done.returncode == 0, done.stderr
    said = subprocess.check_output([sys.executable, "-c", "import spark"], cwd=tmp_path / "env")
    assert said == b"1.0+box.1\n"
    assert (site / "box/simple/spark/spark-1.0+box-py3-none-any.whl").exists()


def test_pip_notices_a_wheel_that_was_altered_on_the_server(tmp_path, artifacts, site):
    finished_build(artifacts, "box")
    run(publish, tmp_path)
    make_wheel(site / "box/simple/spark", "spark", "1.0+box", body="altered = True")
    with served(site) as (url, _):
        done = pip("download", "-i", f"{url}/box/simple", "-d", tmp_path / "got", "spark")
    assert "DO NOT MATCH THE HASHES" in done.stderr


def test_separate_jobs_merge_to_the_same_index_in_any_order(tmp_path, artifacts, site):
    builds = [
        finished_build(artifacts, "box", tag="cp310-none-any"),
        finished_build(artifacts, "box-py3.12", tag="cp312-none-any", python="3.12.1"),
        finished_build(artifacts, "crate", "1.0+crate"),
    ]
    run(publish, tmp_path)
    for layout in [*reversed(builds), builds[1]]:
        run(publish, tmp_path, to="one-by-one", wheels=layout.wheels)
    assert snapshot(tmp_path / "one-by-one") == snapshot(site)

    page = (site / "box/simple/spark/index.html").read_text()
    for wheel in artifacts.glob("box*/wheels/spark-*"):
        assert f"{wheel.name.replace('+', '%2B')}#sha256={files.sha256(wheel)}" in page
    assert page.count("<a ") == 2
    assert 'data-requires-python="&gt;=3.8"' in page
    listed = [line.split("  ") for line in (site / "box/SHA256SUMS").read_text().splitlines()]
    assert [files.sha256(site / "box" / name) == digest for digest, name in listed] == [True] * 4


def test_each_job_may_have_a_folder_of_its_own(tmp_path, artifacts, site):
    for python in ("3.10", "3.12"):
        tag = f"cp{python.replace('.', '')}-none-any"
        finished_build(artifacts / f"job-{python}", "box", tag=tag, python=python)
    unfinished = artifacts / "crate"
    (unfinished / "stamps").mkdir(parents=True)
    make_wheel(unfinished / "second-copy" / "wheels", "spark", "1.0+crate")
    run(publish, tmp_path)
    assert len(list(site.glob("*/simple/spark/*.whl"))) == 2


def test_a_later_verification_on_a_gpu_is_added(tmp_path, artifacts, site):
    layout = finished_build(artifacts, "box")
    run(publish, tmp_path)
    assert "not verified on the GPU" in (site / "box/index.html").read_text()
    verify(layout, device="mps", on_gpu=True, gpu="Radeon <b>Pro")
    run(publish, tmp_path)
    assert "verified on Radeon &lt;b&gt;Pro" in (site / "box/index.html").read_text()
    assert len(list(site.glob("box/builds/*/report.html"))) == 2


@pytest.mark.parametrize("command", [publish, release])
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda layout: verify(layout, "wrong"), "failed verification"),
        (lambda layout: layout.verify_json.unlink(), "has not been verified"),
        (lambda layout: verify(layout, subject="../elsewhere"), "has not been verified"),
        (lambda layout: make_wheel(layout.wheels, "spark", "1.0+box", body="#"), "not the file"),
        (lambda layout: make_wheel(layout.wheels, "stray", "1.0"), "not among the wheels"),
        (lambda layout: next(layout.wheels.iterdir()).unlink(), ".whl is missing"),
        (lambda layout: layout.manifest.unlink(), "manifest.json is missing"),
    ],
)
def test_only_what_passed_is_handed_out(tmp_path, artifacts, site, command, spoil, reason):
    finished_build(artifacts, "all-well", "1.0+all.well")
    spoil(finished_build(artifacts, "box"))
    with pytest.raises(RelightError, match=reason):
        run(command, tmp_path)
    assert not site.exists()


@pytest.mark.parametrize("command", [publish, release])
def test_a_published_file_is_never_replaced(tmp_path, artifacts, site, command):
    finished_build(artifacts, "box")
    run(command, tmp_path)
    before = snapshot(site)
    finished_build(artifacts, "another", "1.0+another")
    finished_build(artifacts, "box", body="fixed = True")
    with pytest.raises(RelightError, match="raise `revision:`"):
        run(command, tmp_path)
    assert snapshot(site) == before


def test_a_name_stays_taken_when_its_file_is_deleted(tmp_path, artifacts, site):
    finished_build(artifacts, "box")
    run(publish, tmp_path)
    next(site.glob("box/simple/spark/*.whl")).unlink()
    finished_build(artifacts, "box", body="fixed = True")
    with pytest.raises(RelightError, match="different bytes"):
        run(publish, tmp_path)


def test_two_jobs_cannot_give_one_name_different_bytes(tmp_path, artifacts, site):
    finished_build(artifacts, "box")
    finished_build(artifacts, "box-py3.12", body="other = True")
    with pytest.raises(RelightError, match="different bytes"):
        run(publish, tmp_path)
    assert not site.exists()


IN_THE_WAY = [
    (publish, "index.html"),
    (publish, "box/SHA256SUMS"),
    (publish, "box/simple/spark/index.html"),
    (publish, "box/simple/spark/spark-1.0+box-py3-none-any.whl.metadata"),
    (release, "SHA256SUMS"),
]


@pytest.mark.parametrize(("command", "name"), IN_THE_WAY)
def test_someone_elses_file_is_not_replaced(tmp_path, artifacts, site, command, name):
    finished_build(artifacts, "box")
    theirs = f"{'ab' * 32}  backup.tar\n"
    files.write(site / name, theirs)
    with pytest.raises(UsageError, match="not written by relight"):
        run(command, tmp_path)
    assert list(snapshot(site).values()) == [theirs.encode()]


def killed_before_rename(number, work):
    """Run `work` in a child that dies just before it puts its nth file in place."""
    child = os.fork()
    if not child:
        count, rename = itertools.count(1), Path.replace

        def replace(*paths):
            if next(count) == number:
                os.kill(os.getpid(), signal.SIGKILL)
            return rename(*paths)

        try:
            Path.replace = replace
            work()
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("command", [publish, release])
def test_a_kill_at_any_file_breaks_no_link_and_the_next_run_ends_the_same(tmp_path, command):
    finished_build(tmp_path / "old", "box", "0.9+box", python="3.9.1")
    finished_build(tmp_path / "artifacts", "box")
    files.write(tmp_path / "before/.notes.1.part", "mine")
    run(command, tmp_path, artifacts="old", to="before")
    run(command, tmp_path, to=shutil.copytree(tmp_path / "before", tmp_path / "whole"))
    assert (tmp_path / "whole/.notes.1.part").exists()
    for number in itertools.count(1):
        site = shutil.copytree(tmp_path / "before", tmp_path / f"killed-{number}")
        if not killed_before_rename(number, functools.partial(run, command, tmp_path, to=site)):
            break
        for page in site.rglob("index.html"):
            for link in re.findall(r'href="([^"#]+)', page.read_text()):
                assert (page.parent / unquote(link)).exists()
        run(command, tmp_path, to=site)
        assert snapshot(site) == snapshot(tmp_path / "whole")
    assert number > 5


def test_publishing_needs_a_destination_and_wheels(tmp_path):
    with pytest.raises(UsageError, match="to=DIR"):
        publish.run(session_in(tmp_path))
    with pytest.raises(UsageError, match="no finished wheels"):
        run(publish, tmp_path)


def test_a_release_has_checksums_and_says_what_was_verified(tmp_path, artifacts, site, capsys):
    finished_build(artifacts, "box")
    finished_build(artifacts, "crate", "1.0+crate", device="cuda", on_gpu=True, gpu="GTX|780")
    run(release, tmp_path)
    listed = dict(line.split("  ")[::-1] for line in (site / "SHA256SUMS").read_text().splitlines())
    assert listed == {p.name: files.sha256(p) for p in site.iterdir() if p.name != "SHA256SUMS"}
    assert {"box-py3.10-manifest.json", "spark-1.0+crate-py3-none-any.whl"} < set(listed)
    box, crate = capsys.readouterr().out.splitlines()[2:4]
    assert "not verified on the GPU" in box
    assert r"verified on GTX\|780" in crate


def test_an_index_in_the_released_format_is_added_to(tmp_path, artifacts, site):
    old = make_wheel(site / "box/simple/spark", "spark", "0.9+box")
    wheel = {"name": old.name, "project": "spark", "version": "0.9+box"}
    wheel |= {"sha256": files.sha256(old), "metadata_sha256": "ab" * 32, "requires_python": ""}
    entry = {"format": 1, "python": "3.9", "verification": "verified on a GTX 780"}
    entry |= {"wheels": [wheel], "reports": ["builds/py3.9-b55a/report.html"]}
    page = '<html lang="en"><head><meta charset="utf-8"><meta name="generator" content="relight">'
    pages = dict.fromkeys(("index.html", "box/index.html", "box/simple/index.html"), page)
    write_tree(site, {**pages, "box/builds/py3.9-b55a/entry.json": json.dumps(entry)})
    finished_build(artifacts, "box")
    run(publish, tmp_path)
    links = (site / "box/simple/spark/index.html").read_text()
    assert f'spark-0.9%2Bbox-py3-none-any.whl#sha256={files.sha256(old)}" data-core' in links
    assert "spark-1.0%2Bbox-py3-none-any.whl#sha256=" in links
    for_people = (site / "box/index.html").read_text()
    assert "URL spark==1.0+box spark-vision==1.0+box<" in for_people
    assert "verified on a GTX 780" in for_people
