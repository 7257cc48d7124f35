"""The Python to check, and the environment variables that it runs with."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from relight.inputs.pip import Pip, only_from
from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage

# Each of these lets a device silently move its work to the CPU, or to a less exact type.
_HIDES_FAULTS = (
    "PYTORCH_ENABLE_MPS_FALLBACK",
    "PYTORCH_MPS_FAST_MATH",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "NVIDIA_TF32_OVERRIDE",
    "PYTHONOPTIMIZE",
)
# Each of these lets a wheel work here that would not work for anybody else.
_HIDES_MISSING_LIBRARIES = ("LD_", "DYLD_", "PYTHON", "KMP_DUPLICATE_LIB_OK")
_CLEAN_ENV = "clean-env"
_DELETING_THREADS = 32


@dataclass(frozen=True)
class Interpreter:
    """A Python, with its environment variables."""

    python: Path
    environment: dict[str, str]

    def setting(self, **variables: str) -> Interpreter:
        """The same Python with these variables added."""
        return Interpreter(self.python, {**self.environment, **variables})


def existing_interpreter(python: Path) -> Interpreter:
    """A user's own Python, with the library paths that the user runs it with."""
    return Interpreter(python, _environment_without(_HIDES_FAULTS))


def finished_wheels(build: Build) -> dict[str, Path]:
    """Every wheel of the variant. Raises if one is missing, or has changed since it was built."""
    wheels = build.wheels()
    for project in build.variant.projects:
        stamp = build.stamps.read(wheel_stage(project))
        problems = build.stamps.altered_outputs(stamp) if stamp else [f"{project} is not built"]
        if problems:
            python = f" python={build.python}" if build.name != build.variant.name else ""
            raise UsageError(
                f"{build.name} has no finished wheels for Python {build.python}.",
                cause=f"{problems[0]}.",
                fix=f"Run `doit variant={build.settings.variant or build.variant.name}{python}`.",
            )
    return wheels


def clean_install(build: Build, job: Job) -> Interpreter:
    """Install the build's wheels in a new environment in its scratch folder."""
    layout = build.layout
    environment = _environment_without(_HIDES_FAULTS + _HIDES_MISSING_LIBRARIES)
    folder = layout.scratch / _CLEAN_ENV
    files.empty_folder(folder)
    python = folder / "bin" / "python"
    # The build's Python itself may need a library path, so these two keep the user's.
    tools = _environment_without(("PYTHON",))
    job.run([layout.python, "-m", "venv", "--without-pip", folder], cwd=layout.scratch, env=tools)
    Pip(layout.python, tools, on_behalf_of=python, isolated=True).run(
        job,
        *("install", "--no-compile", *only_from(layout.wheelhouse)),
        *build.wheels().values(),
        *build.variant.runtime_requires,
        cwd=layout.scratch,
        failure="The wheels do not install into a clean environment.",
        fix="If a requirement is missing, add it to the variant's runtime_requires.",
    )
    return Interpreter(python, environment)


def remove_clean_install(build: Build) -> None:
    """Delete it with many threads: a disk that discards each freed block makes each file wait."""
    by_depth: dict[int, list[str]] = {}
    with contextlib.suppress(OSError), ThreadPoolExecutor(_DELETING_THREADS) as pool:
        doomed = []
        for folder, folders, names in os.walk(build.layout.scratch / _CLEAN_ENV):
            by_depth.setdefault(folder.count(os.sep), []).append(folder)
            paths = (os.path.join(folder, name) for name in folders)
            doomed += [
                *(os.path.join(folder, name) for name in names),
                *filter(os.path.islink, paths),
            ]
        list(pool.map(os.unlink, doomed))
        for depth in sorted(by_depth, reverse=True):
            list(pool.map(os.rmdir, by_depth[depth]))


def find_interpreter(variable: str, text: str) -> Path:
    """The program that `using=` or `into=` names: a path, a name on PATH or an env's folder."""
    path = Path(text)
    found = shutil.which(path / "bin" / "python" if path.is_absolute() and path.is_dir() else text)
    if found is None:
        raise UsageError(
            f"{variable}={text} is not a Python that can be run.",
            fix="Give the path of a python program, or the folder of a venv or conda env.",
        )
    return Path(os.path.abspath(found))


def results_folder(settings: Settings, python: Path) -> Path:
    """Where the reports on an existing install go: never among a variant's own."""
    name = re.sub(r"[^\w.-]+", "-", python.parent.parent.name).strip(".-") or "python"
    return settings.artifacts / "_installs" / f"{name}-{files.digest(str(python.parent))[:6]}"


def _environment_without(prefixes: tuple[str, ...]) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    return {**kept, "PYTHONUNBUFFERED": "1"}
