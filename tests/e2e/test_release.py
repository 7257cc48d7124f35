"""The wheels workflow, by running its own shell steps on the demo."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from rehearsal import OBJECTS, RELIGHT
from release_support import pip_environment, served
from relight.system import files
from relight.system.errors import RelightError
from relight.system.paths import user_cache
from relight.system.pythons import find_python
from support import CHECKOUT, git, write_tree


def jobs_of(workflow):
    return yaml.safe_load((CHECKOUT / ".github/workflows" / workflow).read_text())["jobs"]


def steps_of(workflow, job):
    return {step.get("id"): step for step in jobs_of(workflow)[job]["steps"]}


PLAN, PART = steps_of("wheels.yml", "plan"), steps_of("build-part.yml", "build")
OWN_PYTHON = "{}.{}".format(*sys.version_info)
PURE_COMPANION = {
    "pyproject.toml": '[project]\nname = "minipure"\nversion = "1.0"\n',
    "minipure/__init__.py": "import minitorch\n",
}


class HostedJob:
    """What GitHub gives a job: a checkout, an empty cache folder, and files for its results."""

    def __init__(self, workspace, temp, **variables):
        self.workspace, self.temp = workspace, temp
        temp.mkdir()
        script = f'#!/bin/sh\nexec {shlex.join(RELIGHT)} "$@"\n'
        files.write(workspace / "doit", script, executable=True)
        self.env = {
            **os.environ,
            "XDG_CACHE_HOME": str(temp / "cache"),
            "RELIGHT_ARTIFACTS": "artifacts",
            "RUNNER_TEMP": str(temp),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            **variables,
        }

    def run(self, step, code=0, **variables):
        """Return the step's outputs."""
        (self.temp / "output").write_text("")
        done = subprocess.run(
            ["bash", "-e", "-c", step["run"]],
            cwd=self.workspace,
            env={**self.env, **variables},
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return dict(line.split("=", 1) for line in (self.temp / "output").read_text().splitlines())

    def upload(self, step, folder):
        for pattern in step["with"]["path"].split():
            for path in self.workspace.glob(pattern):
                kept = path.relative_to(self.workspace / "artifacts")
                files.write(folder / kept, path.read_bytes())

    @property
    def summary(self):
        return (self.temp / "summary").read_text()


def part(number, demo, tmp_path, **variables):
    variables = {"RELIGHT_VARIANT": "demo.yaml", "HOSTED": "yes", "PART": str(number), **variables}
    return HostedJob(demo.project, tmp_path / f"part-{number}", **variables)


def test_a_build_goes_from_job_to_job_with_no_object_recompiled(demo, tmp_path):
    demo.restore("configure-cmake")
    first = part(1, demo, tmp_path, RELIGHT_CACHE="off", RELIGHT_JOBS="1")
    before = []
    for seconds in (2, 4, 8, 16, 32):  # However slow the machine, one falls mid-compile.
        assert first.run(PART["build"], DEADLINE=f"{seconds}s") == {"unfinished": "unfinished-1"}
        before += demo.newly_made()
        if len(before) >= 3:
            break
    assert 3 <= len(before) < OBJECTS
    first.run(PART["pack"])
    first.run(PART["summary"])
    assert "stopped before the end of compile" in first.summary
    assert "error" not in first.summary
    configured = (demo.root / "stamps/configure-cmake.json").read_bytes()

    shutil.rmtree(demo.project)
    demo.project.mkdir()
    demo.write_variant()
    # The ledger has a row for a cache hit too, so the cache can hide no second compile.
    second = part(2, demo, tmp_path, RELIGHT_CACHE=str(user_cache() / "ccache"))
    shutil.move(first.temp / "build.tar.gz", second.temp)
    second.run(PART["unpack"])
    assert second.run(PART["build"], DEADLINE="5h", RELIGHT_OFFLINE="1") == {}
    made = [row["name"] for row in before + demo.newly_made()]
    assert len(made) == len(set(made)) > OBJECTS
    assert (demo.root / "stamps/configure-cmake.json").read_bytes() == configured
    assert demo.wheels() == demo.clean_wheels

    second.run(PART["summary"])
    assert "not verified on the GPU" in second.summary
    assert all(sha256 in second.summary for sha256 in demo.clean_wheels.values())


def another_python():
    for version in sorted({"3.10", "3.11", "3.12", "3.13"} - {OWN_PYTHON}):
        with contextlib.suppress(RelightError):
            return version, find_python(version)
    return pytest.skip("it needs a second Python")


def test_a_whole_release_with_two_pythons_and_an_unbuilt_variant_that_fails(demo, tmp_path):
    version, interpreter = another_python()
    pythons = {OWN_PYTHON: sys.executable, version: interpreter}
    pure = write_tree(demo.project / "pure", PURE_COMPANION)
    for words in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "First"]):
        git(pure, *words)
    matrix = f"host: {{runner: ubuntu-24.04}}\npythons: [{', '.join(pythons)}]\n"
    demo.write_variant(matrix + "companions: {minipure: {url: pure, ref: main}}")
    demo.write_variant("host: {runner: ubuntu-24.04, os: macos, max_os: 9}", name="cuda-mac")

    rows = []
    for name, python in (("demo", ""), ("cuda-mac", OWN_PYTHON)):
        planner = HostedJob(demo.project, tmp_path / f"plan-{name}")
        waves = planner.run(PLAN["matrix"], VARIANT=f"{name}.yaml", PYTHON=python)
        rows += [*json.loads(waves["first"]), *json.loads(waves["rest"])]
    assert [row["optional"] for row in rows] == [False, False, True]

    releaser = HostedJob(tmp_path / "checkout", tmp_path / "release")
    for number, row in enumerate(rows):
        variant = {"RELIGHT_VARIANT": f"{row['variant']}.yaml", "RELIGHT_PYTHON": row["python"]}
        builder = part(number, demo, tmp_path, XDG_CACHE_HOME=str(user_cache().parent), **variant)
        builder.run(PART["build"], code=int(row["optional"]), DEADLINE="5h")
        kind = "failed" if row["optional"] else "wheels"
        builder.upload(PART["wheels"], tmp_path / f"uploads/{kind}-{number}")
        shutil.rmtree(demo.project / "artifacts")
    given = [step.get("with", {}) for step in jobs_of("wheels.yml")["release"]["steps"]]
    (download,) = (each for each in given if "pattern" in each)
    for upload in tmp_path.glob(f"uploads/{download['pattern']}"):
        shutil.copytree(upload, releaser.workspace / download["path"] / upload.name)
    releaser.run(steps_of("wheels.yml", "release")["gather"])

    dist = releaser.workspace / "dist"
    assert "not verified on the GPU" in (dist / "notes.md").read_text()
    assert (dist / "release/SHA256SUMS").read_text().count(".whl\n") == 6
    installers = [
        [sys.executable, "-m", "pip", "--no-cache-dir", "--python", "{}", "install"],
        [sys.executable, "-m", "uv", "--no-cache", "--no-config", "pip", "install", "-p", "{}"],
    ]
    with served(dist / "index") as (url, _):
        for (python, path), installer in zip(pythons.items(), installers, strict=True):
            site = tmp_path / f"site-{python}"
            wanted = ["-i", f"{url}/demo/simple/", "--target", site, "minivision", "minipure"]
            env = {k: v for k, v in pip_environment().items() if not k.startswith("UV_")}
            subprocess.run([*(w.format(path) for w in installer), *wanted], env=env, check=True)
            subprocess.run([path, "-c", "import minivision, minipure"], cwd=site, check=True)
            tags = (site / "minipure-1.0+demo.dist-info/WHEEL").read_text()
            assert f"Tag: cp{python.replace('.', '')}-none-any\n" in tags


def test_both_workflows_name_the_same_intel_mac():
    tested = jobs_of("test.yml")["test"]["strategy"]["matrix"]["include"]
    assert jobs_of("build.yml")["verify-on-intel"]["runs-on"] in [row["runner"] for row in tested]


def test_a_revision_is_published_beside_the_wheels_that_it_fixes(demo):
    assert "has not been verified" in demo.run("publish", "to=site", code=1)
    demo.run("verify", "publish", "to=site")
    demo.write_variant("revision: 1")
    demo.run("verify", "publish", "to=site")
    published = {path.name: path for path in demo.project.glob("site/demo/simple/*/*.whl")}
    assert all("-0.1.0+demo.1-" in name for name in demo.wheels())
    hashes = {name: files.sha256(path) for name, path in published.items()}
    assert hashes == {**demo.clean_wheels, **demo.wheels()}


def test_the_plan_builds_one_python_of_each_shipped_variant_first(tmp_path):
    planner = HostedJob(tmp_path / "checkout", tmp_path / "plan")
    outputs = planner.run(PLAN["matrix"], VARIANT="", PYTHON="")
    first, rest = (json.loads(outputs[wave]) for wave in ("first", "rest"))
    runners = {row["variant"]: row["runner"] for row in first}
    assert len(runners) == len(first)
    assert {"macos-15", "ubuntu-24.04"} <= set(map(str, runners.values()))
    assert "demo" not in runners
    pythons = [row["python"] for row in first + rest if row["variant"] == "amd-mps"]
    assert pythons == ["3.10", "3.11", "3.12", "3.13"]
