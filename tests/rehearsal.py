"""The demo, built through the real command line, with a snapshot after each stage.

A build is tied to its folder, so each test process has one folder and restores snapshots into it.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile

import psutil

from relight.system import files
from support import CHECKOUT

STAGES = (
    "preflight",
    "prepare-env",
    "fetch-source",
    "sync-submodules",
    "apply-patches",
    "configure-cmake",
    "compile",
    "bdist_wheel",
    "build-torchvision",
    "verify",
)
LAST_WHEEL = "build-torchvision"
VARIANT = os.environ.get("TESTS_DEMO", "demo")
"""demo-scikit-build runs the same tests on the other backend."""
COMPILED_WHILE_PACKING = {"demo": ["python/stub.c"], "demo-scikit-build": []}[VARIANT]
OBJECTS = 26 - len(COMPILED_WHILE_PACKING)
RELIGHT = (sys.executable, str(CHECKOUT / "dodo.py"))
_NEVER_EDITED_IN_PLACE = ("/demo/env/lib/",)


def function(name):
    """C++ whose name can be seen in a wheel, from a source or a header."""
    return f'extern "C" __attribute__((used, weak)) int {name}() {{ return 1; }}'


class Demo:
    """A user's project folder, whose demo.yaml extends the shipped demo."""

    def __init__(self, home, program=RELIGHT):
        self.program = program
        self.home = home
        self.project = home / "project"
        self.root = self.project / "artifacts" / "demo"
        self.source = self.root / "src" / "torch"
        self.clean_wheels = None
        self._rows_read = 0

    def command(self, *words):
        defaults = ["variant=demo.yaml", "artifacts=artifacts", "jobs=2"]
        return [*self.program, *defaults, *map(str, words)]

    def start(self, *words, env=None, prefix=(), **options):
        return subprocess.Popen(
            [*prefix, *self.command(*words)],
            cwd=options.pop("cwd", self.project),
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=options.pop("stdout", subprocess.PIPE),
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
            **options,
        )

    def run(self, *words, code=0, **options):
        """Return what it printed."""
        return self.finish(self.start(*words, **options), code)

    def finish(self, process, code=0):
        output = process.communicate(timeout=900)[0]
        assert process.returncode in (code if isinstance(code, tuple) else (code,)), output
        # An indented one is quoted from the log of a tool that failed.
        assert "\nTraceback (most recent call last)" not in "\n" + output, output
        assert "Internal error" not in output, output
        return output

    def write_variant(self, text="", name="demo"):
        (self.project / f"{name}.yaml").write_text(f"extends: {VARIANT}\n" + textwrap.dedent(text))

    def restore(self, stage=None):
        """Put the project as it was when `stage` had just finished; with None, before any."""
        files.remove(self.project)
        self._rows_read = 0
        if stage is None:
            self.project.mkdir(parents=True)
            self.write_variant()
        elif (snapshot := self.home / "snapshots" / stage).exists():
            _copy(snapshot, self.project)
        else:
            self.restore(STAGES[STAGES.index(stage) - 1] if stage != STAGES[0] else None)
            self.run(stage)
            _copy(self.project, snapshot)
            if stage == LAST_WHEEL:
                self.clean_wheels = self.wheels()
        self.newly_made()
        return self

    def wheels(self, root=None):
        """SHA-256 by name."""
        return {path.name: files.sha256(path) for path in (root or self.root).glob("wheels/*.whl")}

    def names_in_wheel(self, distribution="minitorch"):
        (wheel,) = self.root.glob(f"wheels/{distribution}-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            return archive.namelist()

    def holds(self, text, distribution="minitorch"):
        """Whether any file of the wheel does."""
        (wheel,) = self.root.glob(f"wheels/{distribution}-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            return any(text.encode() in archive.read(name) for name in archive.namelist())

    def append(self, name, text):
        with (self.source / name).open("a") as file:
            file.write(text + "\n")

    def manifest(self):
        return json.loads((self.root / "manifest.json").read_text())

    def object_log(self):
        path = self.root / "tools" / "ledger.jsonl"
        lines = path.read_text().splitlines() if path.exists() else []
        return [json.loads(line) for line in lines if line.endswith("}")]

    def newly_made(self):
        """The launcher's row for each object made since the last call, from the cache or not."""
        rows = self.object_log()
        new, self._rows_read = rows[self._rows_read :], len(rows)
        return [row for row in new if row["event"] == "object"]

    def newly_made_sources(self):
        return sorted(row["source"] for row in self.newly_made())

    def wait_for(self, condition, process):
        while not condition():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.01)

    def processes_left(self, timeout=15):
        give_up = time.monotonic() + timeout
        while (left := _working_in(self.project)) and time.monotonic() < give_up:
            time.sleep(0.05)
        return left


def _working_in(folder):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd().startswith(str(folder)):
                found.append(process.cmdline())
    return found


def _copy(source, target):
    def copy_or_link(old, new):
        big_and_fixed = any(part in old for part in _NEVER_EDITED_IN_PLACE)
        return os.link(old, new) if big_and_fixed else shutil.copy2(old, new)

    shutil.copytree(source, target, symlinks=True, copy_function=copy_or_link)
