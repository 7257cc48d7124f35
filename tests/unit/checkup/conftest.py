"""Real venvs with a small stand-in for torch, whose libraries the real loader loads."""

import os
import subprocess
import sys
import sysconfig
import venv
from dataclasses import replace

import pytest

from relight.checkup import find_mismatches
from relight.checkup.facts import SEARCH_PATHS, gather_facts
from support import write_tree

TORCH = """
import ctypes, glob, os, types
for library in glob.glob(os.path.dirname(__file__) + "/lib/*.so"):
    ctypes.CDLL(library, os.RTLD_NOW)
_C = types.SimpleNamespace(_cuda_getArchFlags=lambda: "sm_75 sm_80 sm_90a compute_90")
zeros = lambda count: types.SimpleNamespace(numpy=lambda: None)
"""


class Venv:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        self.site = folder / os.path.relpath(sysconfig.get_path("purelib"), sys.prefix)

    def install(self, name, version, files=(), requires=(), tag="py3-none-any"):
        """Write what pip would. A file whose content is None is already in place."""
        files = dict(files)
        write_tree(self.site, {path: text for path, text in files.items() if text is not None})
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        fields = [
            f"Name: {name}",
            f"Version: {version}",
            *(f"Requires-Dist: {r}" for r in requires),
        ]
        sizes = (f"{path},,{(self.site / path).stat().st_size}" for path in files)
        contents = {"METADATA": fields, "RECORD": sizes, "WHEEL": [f"Tag: {tag}"]}
        write_tree(self.site / info, {file: "\n".join(rows) for file, rows in contents.items()})

    def install_torch(self, version="2.9.1+cu128", cuda="12.8", code=TORCH, **options):
        about = f"__version__ = {version!r}\ncuda: str = {cuda!r}\n"
        files = {"torch/__init__.py": code, "torch/version.py": about, **options.pop("files", {})}
        self.install("torch", version, files, **options)

    def install_companion(self, name, version, code="", requires=()):
        files = {f"{name}/__init__.py": code, f"{name}/version.py": f"__version__ = {version!r}"}
        self.install(name, version.partition("+")[0], files, requires)

    def compile(self, path, code, *options):
        (self.site / path).parent.mkdir(parents=True, exist_ok=True)
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", path, *options]
        subprocess.run(command, input=code, text=True, cwd=self.site, check=True)
        return {path: None}

    def facts(self, **variables):
        """With no toolkit, driver or card, whatever this machine has."""
        own = {name: text for name, text in os.environ.items() if name not in SEARCH_PATHS}
        facts = gather_facts(self.python, {**own, "CUDA_HOME": str(self.folder), **variables})
        python = replace(facts.python, has_headers=True)
        return replace(facts, python=python, driver=None, has_nvidia_card=False, macos="")

    def problems(self, **variables):
        return [each for each in find_mismatches(self.facts(**variables)) if each.is_problem]


@pytest.fixture
def env(tmp_path):
    return Venv(tmp_path / "Jane Doe" / "env")
