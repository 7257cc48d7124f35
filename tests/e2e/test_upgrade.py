"""What each release built and stored carries on with this tree."""

import json
import os
import re
import subprocess
import sys

import pytest

from rehearsal import OBJECTS, RELIGHT, Demo
from support import CHECKOUT, git, write_tree

RELEASES = ("605e50dda69fefb5e7fa0adc72b71f3bfcbbaf18", "eb609c1626a2857ef9656125f8652da3ed00fd37")
VARIANT = "torch: {flags: {USE_CHECKS: yes}, patches: [demo/mean-of-each-row.patch]}"


def unpacked(commit, folder):
    git(CHECKOUT, "archive", f"--output={folder}/release.tar", commit)
    subprocess.check_call(["tar", "-xf", "release.tar"], cwd=folder)
    return folder


@pytest.fixture(scope="module", params=RELEASES, ids=lambda commit: commit[:7])
def released(request, tmp_path_factory):
    folder = unpacked(request.param, tmp_path_factory.mktemp("released").resolve())
    return (sys.executable, str(folder / "dodo.py"))


@pytest.fixture(scope="module")
def old(released, tmp_path_factory):
    """Stopped halfway, packed, and then finished and published, all by the release."""
    demo = Demo(tmp_path_factory.mktemp("upgrade").resolve(), released).restore()
    demo.write_variant(VARIANT)
    demo.run("lock")
    demo.run("configure-cmake")
    process = demo.start("compile", "cache=off")
    demo.wait_for(lambda: len(demo.object_log()) > OBJECTS // 3, process)
    process.terminate()
    demo.finish(process, 130)
    demo.run("pack", "to=half.tar.gz")
    demo.run()
    demo.run("publish", "to=site")
    demo.clean_wheels = demo.wheels()
    demo.program = RELIGHT
    return demo


def test_a_finished_build_stays_up_to_date_and_can_be_published_again(old):
    pages = {path: path.read_bytes() for path in old.project.glob("site/**/*.whl")}
    assert "demo is up to date" in old.run()
    assert old.wheels() == old.clean_wheels
    old.run("publish", "to=site")
    assert {path: path.read_bytes() for path in pages} == pages
    listing = (old.project / "site/demo/simple/minitorch/index.html").read_text()
    assert min(old.clean_wheels.items())[1] in listing


def test_a_half_finished_one_compiles_no_object_again(old):
    old.root.rename(old.project / "finished")
    try:
        old.run("unpack", "data=half.tar.gz")
        log = (old.source / "build/.ninja_log").read_text()
        finished = {f"build/{name}" for name in re.findall(r"\t(\S+\.o)\t", log)}
        assert 0 < len(finished) < OBJECTS
        rows = len(old.object_log())
        output = old.run()
        assert "configure-cmake" not in output
        assert not finished & {row["name"] for row in old.object_log()[rows:]}
        assert old.wheels() == old.clean_wheels
    finally:
        old.root.rename(old.project / "resumed")
        (old.project / "finished").rename(old.root)


# Runs under the release and under this tree, each with its own names for the same things.
DESCRIBE = """
import json, sys
from pathlib import Path
from relight.compiler.tuning import tuning_of
from relight.inputs.libraries import recipes_of
from relight.inputs.source.assembly import recipe_digest
{imports}

def described(name):
    variant = load(name)
    build = Build(variant, read_settings({{"artifacts": "unused"}}, {{}}, Path.cwd()))
    families, toolchain = tuning_of(variant).families, build.toolchain
    return {{
        "flags": {{**variant.flags_of("torch"), "LDFLAGS": "only for links"}},
        # The release built this one on a Mac alone, where it still fetches no toolchain.
        "toolchain": name == "intel-mac-cpu-2.16" or [toolchain.digest, toolchain.under({{}})],
        "libraries": {{n: [a.sha256 for a in r.archives] for n, r in recipes_of(build)}},
        "families": [(n, f.objects, f.headers, f.serial, f.options) for n, f in families.items()],
        "expected": [variant.blas, variant.openmp, variant.torch.commit],
        "sources": "demo" in name or variant.sources and recipe_digest(variant.sources),
    }}

print(json.dumps({{name: described(name) for name in sys.argv[1:]}}))
"""
THEN = """
from relight.model.build import Build
from relight.model.loading import load_variant as load
from relight.model.settings import read_settings
"""
NOW = """
from relight.variant.loading import load_variant
from relight.variant.settings import read_settings
from relight.variant.upgrading import FORMAT_1
from relight.workspace import kept_config
from relight.workspace.build import Build
from relight.workspace.layout import Layout
layout = Layout(Path.cwd() / "folder")
kept_config.keep(layout, FORMAT_1)
load = lambda name: load_variant(name, layout.state.kept_config)
"""


def test_a_begun_folder_of_any_variant_keeps_what_its_commands_are_made_of(tmp_path):
    release = unpacked(RELEASES[-1], tmp_path)
    names = [path.stem for path in release.glob("config/variants/*.yaml")]

    def described(top, imports):
        command = [sys.executable, "-c", DESCRIBE.format(imports=imports), *names]
        env = {**os.environ, "PYTHONPATH": str(top / "tasks")}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))

    then, now = described(release, THEN), described(CHECKOUT, NOW)
    for name in names:
        assert now[name] == then[name], name


def test_a_fetched_toolchain_stays_intact_and_an_old_stamp_loses_its_secret(tmp_path):
    demo = Demo(tmp_path, (sys.executable, str(unpacked(RELEASES[-1], tmp_path) / "dodo.py")))
    demo.restore().write_variant("toolchain: [mine]\nflags: {CXX: c++ -DKEY=s3cret}")
    write_tree(demo.project, {"toolchains/mine.yaml": "format: 1\nfiles: {a: b}\nlinks: {c: a}"})
    demo.run("toolchain")
    assert "s3cret" in (demo.root / "stamps/preflight.json").read_text()
    demo.program = RELIGHT
    assert "up to date" in demo.run("toolchain")
    assert "s3cret" not in (demo.root / "stamps/preflight.json").read_text()


def test_a_stored_variant_can_still_remove_what_its_parent_no_longer_lists(make_build):
    variant = make_build("extends: linux-cpu\nsystem_packages-: [libopenblas-dev]\n").variant
    assert "libopenblas-dev" not in variant.system_packages


def test_every_task_variable_and_variant_still_answers(released, tmp_path):
    def said(program, *words):
        return subprocess.check_output([*program, *words], text=True, cwd=tmp_path)

    def offered(program):
        text = said(program, "--help")
        listed = re.search(r"RELIGHT_<NAME>: (.+)", text)
        variables = listed[1].split(", ") if listed else re.findall(r"(?m)^  (\w+)=", text)
        return {*said(program, "list", "--all", "--quiet").split(), *(f"{v}=" for v in variables)}

    assert offered(released) <= offered(RELIGHT)
    for path in (tmp_path / released[1]).parent.glob("config/variants/*.yaml"):
        assert "not done" in said(RELIGHT, "status", f"variant={path.stem}", "artifacts=a")
