import functools
import hashlib
import http.server
import threading

import pytest

from relight.inputs.downloads import download
from relight.system.errors import RelightError
from relight.variant.settings import read_settings
from support import write_tree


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
