import functools
import hashlib
import http.server
import os
import subprocess
import sys
import threading

import pytest

from relight.inputs.downloads import download
from relight.system.errors import RelightError
from relight.system.paths import user_cache
from relight.variant.settings import read_settings
from support import CHECKOUT, write_tree


@pytest.fixture
def served(tmp_path):
    """The URL and checksum of a file that no other test has."""
    content = str(tmp_path).encode()
    write_tree(tmp_path / "site", {"source.tar": content})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield (
            f"http://127.0.0.1:{server.server_port}/source.tar",
            hashlib.sha256(content).hexdigest(),
        )
        server.shutdown()


def settings(tmp_path, **variables):
    return read_settings(variables, {}, tmp_path)


def test_a_download_is_kept_for_offline_use_and_replaced_when_damaged(job, tmp_path, served):
    path = download(job, settings(tmp_path), *served)
    assert download(job, settings(tmp_path, offline="1"), *served) == path
    path.write_text("damaged")
    with pytest.raises(RelightError, match="offline=1"):
        download(job, settings(tmp_path, offline="1"), *served)
    assert download(job, settings(tmp_path), *served).read_text() == str(tmp_path)


def test_a_wrong_checksum_is_an_error_that_gives_both(job, tmp_path, served):
    with pytest.raises(RelightError, match=f"{served[1]}, and {'0' * 64} is pinned"):
        download(job, settings(tmp_path), served[0], "0" * 64)


@pytest.mark.parametrize("url", ["https://example.invalid/source.tar", "debian:pkg/source.tar"])
def test_a_mirror_folder_stands_in_for_any_server(job, tmp_path, served, url):
    path = download(job, settings(tmp_path, mirror="site", offline="1"), url, served[1])
    assert path.read_text() == str(tmp_path)


def test_builds_that_share_the_cache_can_fetch_one_file_at_once(tmp_path, served):
    script = """
import sys
from pathlib import Path
from relight.inputs.downloads import download
from relight.pipeline.display import Display
from relight.system.job import Job
from relight.variant.settings import read_settings
job, settings = Job(Path("job.log"), Display()), read_settings({}, {}, Path.cwd())
print("ready", flush=True)
sys.stdin.read()
print(download(job, settings, *sys.argv[1:]).read_text(), end="")
"""
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(CHECKOUT / "tasks")}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", script, *served]
    runs = [subprocess.Popen(command, **options, **pipes) for _ in range(3)]
    assert [run.stdout.readline() for run in runs] == ["ready\n"] * 3
    for run in runs:
        run.stdin.close()
    assert [(run.stdout.read(), run.wait()) for run in runs] == [(str(tmp_path), 0)] * 3
    assert len(list(user_cache().glob(f"downloads/{served[1][:16]}/*"))) == 1


def test_a_file_that_a_mirror_folder_lacks_gets_advice_about_the_folder(job, tmp_path, served):
    with pytest.raises(RelightError, match="Put it there") as refusal:
        download(job, settings(tmp_path, mirror="site"), "https://example.invalid/a.tar", "0" * 64)
    assert "submodules" not in str(refusal.value)
