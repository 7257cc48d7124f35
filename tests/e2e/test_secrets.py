"""A marker is planted wherever a secret can enter, and then sought in all that relight leaves."""

import http.server
import os
import re
import shutil
import threading
import zipfile
from functools import partial
from pathlib import Path

import pytest

from relight.system import files
from support import CHECKOUT, write_tree

MARKER = re.compile(rb"s3cret-[a-z]+")
# CMake, ninja and the compiler need the options, and keep them in files of their own.
NOT_WRITTEN_BY_RELIGHT = re.compile(
    r"artifacts/demo/(tools/precompiled/|src/torch/(build/|core/settings.h|minitorch/lib/))"
)
THE_USERS_OWN = ("demo.yaml", "artifacts/demo/src/torch/.env")


class NeedsItsQuery(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith("?x=s3cret-query"):
            super().do_GET()
        else:
            self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    folder = tmp_path / "served"
    shutil.make_archive(folder / "vision", "gztar", CHECKOUT / "config/sources/demo", "minivision")
    with http.server.HTTPServer(("127.0.0.1", 0), partial(NeedsItsQuery, directory=folder)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{web.server_port}", files.sha256(folder / "vision.tar.gz")
        web.shutdown()


def markers_in(folder, skip=lambda name: False):
    found = set()
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        found |= {(name, each) for each in MARKER.findall(os.fsencode(name))}
        if path.is_file() and not skip(name):
            contents = [path.read_bytes()]
            if path.suffix == ".whl":
                with zipfile.ZipFile(path) as wheel:
                    contents += map(wheel.read, wheel.namelist())
            found |= {(name, each) for content in contents for each in MARKER.findall(content)}
    return found


def test_no_secret_reaches_the_screen_a_file_or_a_wheel(demo, server):
    address, sha256 = server
    variant = f"""
        torch:
          flags:
            GITHUB_PAT: s3cret-pat
            BUILD_NOTE: s3cret-old
            CXXFLAGS: -O1 -DLICENSE_KEY=s3cret-define -Wp,-DOTHER=s3cret-wrapped
            INDEX: https://me:s3cret-password@example.org/?sig=s3cret-signature
          vouch: [GITHUB_PAT, BUILD_NOTE, INDEX]
        torchvision:
          url: null
          ref: null
          sdist: http://me:s3cret-user@{address}/vision.tar.gz?x=s3cret-query
          sha256: {sha256}
    """
    env = {"HF_TOKEN": "s3cret-shell", "no_proxy": "127.0.0.1"}
    settings = [
        f"mirror=https://nowhere.example/=http://me:s3cret-mirror@{address}/",
        f"remote_cache=http://me:s3cret-cache@{address}/c|bearer-token=s3cret-bearer",
    ]
    said = []

    def run(*words, code=0):
        said.append(demo.run(*words, env=env, code=code))

    demo.write_variant(variant)
    run("verify", *settings)
    for words in ("lock", "show", "summary", "publish to=site", "release to=page"):
        run(*words.split())
    write_tree(demo.source, {".env": "s3cret-dotfile"})
    demo.append("ops/sum.cpp", "// For the patch.")
    run("refresh-patches")
    demo.append("ops/add.cpp", "a typo")
    demo.write_variant(variant.replace("s3cret-old", "s3cret-new"))
    run("status")
    run("compile", code=1)
    run("diagnose", "log=artifacts/demo/logs/compile.log", code=(0, 1))
    run("summary")
    demo.write_variant(variant.replace("s3cret-query", "s3cret-expired").replace(sha256, "0" * 64))
    run("fetch-source", code=1)
    for mistake in ('{KEY: "s3cret-two\\nlines"}', "{KEY=s3cret-typo}"):
        demo.write_variant(f"flags: {mistake}")
        run(code=3)

    def is_not_ours(name):
        return name in THE_USERS_OWN or NOT_WRITTEN_BY_RELIGHT.match(name)

    assert "BUILD_NOTE changed" in "".join(said)
    assert MARKER.findall("".join(said).encode()) == []
    assert markers_in(demo.project, is_not_ours) == set()
    cache = Path(os.environ["XDG_CACHE_HOME"]) / "relight"
    assert markers_in(cache / "downloads", lambda name: "vision" not in name) == set()
    flags = demo.manifest()["projects"]["torch"]["flags_asked_for"]
    assert re.fullmatch(
        r"-O1 -DLICENSE_KEY=<hidden \w+> -Wp,-DOTHER=<hidden \w+>", flags["CXXFLAGS"]
    )
