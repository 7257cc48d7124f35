import functools
import http.server
import io
import json
import os
import subprocess
import tarfile
import threading
import zipfile

import pytest

from relight.inputs import toolchain
from relight.inputs.registries import identify
from relight.system import files, machine
from relight.system.errors import RelightError, UsageError
from relight.workspace.environment import tool_environment
from simulated_hosts import debian
from support import write_tree

CONDA, WHEEL = "kit-1.2-h0_3.conda", "far_kit-2.0-cp39-cp39-macosx_10_9_x86_64.whl"
VARIANT = "extends: demo\ntoolchain: [kit]\n"


def conda_package(path, contents):
    def tar(names):
        with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
            for name in names:
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(contents[name]), 0o755
                archive.addfile(member, io.BytesIO(contents[name].encode()))
        return subprocess.check_output(["zstd"], input=stream.getvalue())

    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        package.writestr(f"info-{path.stem}.tar.zst", tar(n for n in contents if "info/" in n))
        package.writestr(f"pkg-{path.stem}.tar.zst", tar(n for n in contents if "info/" not in n))


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A conda channel and a pip index, which the user's settings name, and a recipe of both."""
    folder = tmp_path / "site"
    conda = folder / "conda-forge/noarch" / CONDA
    script = {"_path": "bin/kit", "prefix_placeholder": "/opt/placeholder", "file_mode": "text"}
    conda_package(
        conda,
        {
            "bin/kit": "#!/bin/sh\necho /opt/placeholder",
            "include/kit.h": "",
            "info/index.json": "{}",
            "info/paths.json": json.dumps({"paths": [script]}),
            "info/licenses/COPYING": "Free.",
        },
    )
    with zipfile.ZipFile(folder / WHEEL, "w") as wheel:
        wheel.writestr("far_kit-2.0.dist-info/METADATA", "Name: far-kit\nVersion: 2.0\n")
        wheel.writestr("far_kit-2.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        for name in ("include/far.h", "lib/libfar.a", "lib/libfar.dylib"):
            wheel.writestr(name, name)
    recipe = f"""
format: 1
packages:
- {{url: "conda-forge:noarch/{CONDA}", sha256: {files.sha256(conda)}, license: MIT, shipped: true}}
- url: pypi:far-kit/{WHEEL}
  sha256: {files.sha256(folder / WHEEL)}
  license: MIT
  take: {{include: include, "lib/*.a": lib}}
links: {{lib64: lib}}
flags: {{KIT: "{{toolchain}}/bin/kit", LDFLAGS: -lkit}}
"""
    write_tree(tmp_path, {"toolchains/kit.yaml": recipe})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        write_tree(tmp_path, {"condarc": f"channel_alias: {address}"})
        monkeypatch.setenv("CONDARC", str(tmp_path / "condarc"))
        monkeypatch.delenv("CONDA_CHANNEL_ALIAS", raising=False)
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", address)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield folder
        server.shutdown()


def listing(build):
    folder = build.layout.toolchain
    return {str(p.relative_to(folder)): p.stat().st_mtime for p in folder.rglob("*") if p.is_file()}


def test_packages_come_from_the_users_registries_into_one_folder(site, make_build, job):
    build = make_build(VARIANT + "flags: {LDFLAGS: -lmine}")
    toolchain.install(build, job)
    assert set(listing(build)) == {
        *("bin/kit", "include/kit.h", "include/far.h", "lib/libfar.a"),
        "shipped-licences/kit/COPYING",
    }
    assert (build.layout.toolchain / "lib64/libfar.a").is_file()
    env = tool_environment(build)
    assert subprocess.check_output(env["KIT"], text=True).strip() == str(build.layout.toolchain)
    assert env["LDFLAGS"] == "-lkit -lmine"


def test_damage_is_seen_and_repaired_offline_with_the_same_dates(site, make_build, job, tmp_path):
    with pytest.raises(RelightError, match="offline=1"):
        toolchain.install(make_build(VARIANT, offline="1"), job)
    (site / "conda-forge/noarch" / CONDA).rename(site / CONDA)
    toolchain.install(make_build(VARIANT, offline="1", mirror=str(site)), job)
    build = make_build(VARIANT, offline="1")
    before = listing(build)
    assert toolchain.is_intact(build)
    (build.layout.toolchain / "include/far.h").write_text("include/FAR.h")
    assert not toolchain.is_intact(build)
    toolchain.install(build, job)
    assert listing(build) == before
    assert (build.layout.toolchain / "include/far.h").read_text() == "include/far.h"
    saved = [path for path in build.layout.saved_edits.rglob("*") if path.is_file()]
    assert [path.read_text() for path in saved] == ["include/FAR.h"]


@pytest.mark.parametrize(
    "damage",
    [
        "rm lib64",
        "ln -sfn include lib64",
        "chmod -x bin/kit",
        "rm -r include",
        "truncate -s 3 lib/libfar.a",
        "touch include/stdio.h",
    ],
)
def test_each_kind_of_damage_is_seen(site, make_build, job, tmp_path, damage):
    (site / "conda-forge/noarch" / CONDA).rename(site / CONDA)
    build = make_build(VARIANT, mirror=str(site))
    toolchain.install(build, job)
    before = listing(build)
    subprocess.run(damage, shell=True, cwd=build.layout.toolchain, check=True)
    assert not toolchain.is_intact(build)
    toolchain.install(build, job)
    assert listing(build) == before
    assert os.readlink(build.layout.toolchain / "lib64") == "lib"


def test_a_mirror_can_stand_in_for_a_registry(site, make_build, job, monkeypatch):
    address = os.environ["PIP_FIND_LINKS"]
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", f"{address}/nothing")
    with pytest.raises(RelightError, match="404"):
        toolchain.install(make_build(VARIANT), job)
    build = make_build(VARIANT, mirror=f"conda-forge:={address}/conda-forge/")
    toolchain.install(build, job)
    assert "bin/kit" in listing(build)


def test_choices_go_by_host_and_python(make_build, tmp_path):
    other = "macos" if machine.system() == "linux" else "linux"
    recipes = {
        "toolchains/kit.yaml": f"""
            format: 1
            supports: {{python: [3.10, 3.11]}}
            choices:
            - {{when: {{python: [3.10], host: [{machine.system()}]}}, needs: [base, kit]}}
            - {{when: {{host: [{other}]}}, flags: {{A: other}}}}
        """,
        "toolchains/base.yaml": "format: 1\nflags: {A: base}",
    }
    write_tree(tmp_path, recipes)
    assert make_build(VARIANT, python="3.10").flags(None) == {"A": "base"}
    assert not make_build(VARIANT, python="3.11").toolchain
    with pytest.raises(UsageError, match=r"nothing for Python 3\.12"):
        make_build(VARIANT, python="3.12").flags(None)


@pytest.mark.parametrize(
    ("parent", "flags", "shell", "is_pinned"),
    [
        ("linux-cpu", "{}", None, True),
        ("linux-cpu", "{CC: gcc, CXX: g++}", None, False),
        ("linux-cpu", "{}", "CXX", False),
        ("linux-cpu", "{}", "CUDAHOSTCXX", True),
        ("linux-cuda", "{}", "CUDAHOSTCXX", False),
    ],
)
def test_a_named_compiler_replaces_only_the_pinned_one(
    make_build, tmp_path, monkeypatch, parent, flags, shell, is_pinned
):
    debian(tmp_path / "host", monkeypatch)
    if shell:
        monkeypatch.setenv(shell, "g++")
    build = make_build(f"extends: {parent}\nflags: {flags}")
    assert (build.flags("torch").get("CXX") == "clang++") == is_pinned
    assert ("AUDITWHEEL_PLAT" in build.flags("torch")) == is_pinned
    assert build.toolchain.has_python
    assert build.toolchain.has_program("ccache")


@pytest.mark.parametrize("place", ["../out", "/out", "a/../../out"])
def test_a_recipe_writes_only_inside_the_folder(make_build, tmp_path, place):
    write_tree(tmp_path, {"toolchains/kit.yaml": f"format: 1\nfiles: {{{place}: text}}"})
    with pytest.raises(UsageError, match="relative path"):
        make_build(VARIANT).flags(None)


@pytest.mark.parametrize(
    ("url", "purl"),
    [
        (
            "conda-forge:osx-64/libcxx-devel-19.1.7-h7_1.conda",
            "pkg:conda/libcxx-devel@19.1.7?build=h7_1&channel=conda-forge&subdir=osx-64",
        ),
        (f"pypi:far-kit/{WHEEL}", "pkg:pypi/far-kit@2.0"),
        ("debian:sleef/sleef_3.9.0.orig.tar.gz", "pkg:deb/debian/sleef@3.9.0?arch=source"),
    ],
)
def test_a_package_is_known_by_its_files_name(url, purl):
    assert identify(url).purl == purl
