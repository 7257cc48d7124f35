"""The wheels workflow, by running its own shell steps on the demo."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import yaml

from rehearsal import OBJECTS, RELIGHT
from release_support import pip, served
from relight.system import files
from relight.system.paths import user_cache
from support import CHECKOUT


def steps_of(workflow, job):
    text = (CHECKOUT / ".github/workflows" / workflow).read_text()
    return {step.get("id"): step for step in yaml.safe_load(text)["jobs"][job]["steps"]}


PART = steps_of("build-part.yml", "build")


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

    def run(self, step, **variables):
        """Return the step's outputs."""
        (self.temp / "output").write_text("")
        done = subprocess.run(
            ["bash", "-e", "-c", step["run"]],
            cwd=self.workspace,
            env={**self.env, **variables},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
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


def test_pip_installs_what_the_release_job_gathers(demo, tmp_path):
    builder = part(1, demo, tmp_path)
    builder.run(PART["build"], DEADLINE="5h")
    releaser = HostedJob(tmp_path / "checkout", tmp_path / "release")
    builder.upload(PART["wheels"], releaser.workspace / "artifacts/wheels-demo")
    shutil.rmtree(demo.project)
    releaser.run(steps_of("wheels.yml", "release")["gather"])

    dist = releaser.workspace / "dist"
    assert "not verified on the GPU" in (dist / "notes.md").read_text()
    for name, sha256 in demo.clean_wheels.items():
        assert f"{sha256}  {name}\n" in (dist / "release/SHA256SUMS").read_text()
    with served(dist / "index") as (url, _):
        done = pip("install", "-i", f"{url}/demo/simple/", "-t", tmp_path / "env", "minivision")
    assert done.returncode == 0, done.stderr
    script = "import minitorch, minivision; print(minitorch.__version__, minivision.__version__)"
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "env", text=True)
    assert said.split() == ["0.1.0+demo"] * 2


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
    outputs = planner.run(steps_of("wheels.yml", "plan")["matrix"], VARIANT="", PYTHON="")
    first, rest = (json.loads(outputs[wave]) for wave in ("first", "rest"))
    runners = {row["variant"]: row["runner"] for row in first}
    assert len(runners) == len(first)
    assert {"macos-15-intel", "macos-15", "ubuntu-24.04"} <= set(map(str, runners.values()))
    assert "demo" not in runners
    pythons = [row["python"] for row in first + rest if row["variant"] == "amd-mps"]
    assert pythons == ["3.10", "3.11", "3.12", "3.13"]
