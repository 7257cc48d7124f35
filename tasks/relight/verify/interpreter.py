"""The Python to check, and the environment variables that it runs with."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from relight.inputs.pip import Pip, only_from
from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job
from relight.variant.settings import Settings
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage

# Each of these lets a device hand its work to the CPU, or to a coarser type, without a word.
_HIDES_FAULTS = (
    "PYTORCH_ENABLE_MPS_FALLBACK",
    "PYTORCH_MPS_FAST_MATH",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "NVIDIA_TF32_OVERRIDE",
    "PYTHONOPTIMIZE",
)
# And each of these lets a wheel work here that would not work for anybody else.
_PROPS_UP_A_WHEEL = ("LD_", "DYLD_", "PYTHON", "KMP_DUPLICATE_LIB_OK")


@dataclass(frozen=True)
class Interpreter:
    python: Path
    environment: dict[str, str]

    def setting(self, **variables: str) -> Interpreter:
        return Interpreter(self.python, {**self.environment, **variables})


def existing_interpreter(python: Path) -> Interpreter:
    """As its owner runs it, library paths included."""
    return Interpreter(python, _environment_without(_HIDES_FAULTS))


def finished_wheels(build: Build) -> dict[str, Path]:
    """Every wheel of the variant, as its stage left it."""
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
    """The build's wheels in a new environment in its scratch folder."""
    layout = build.layout
    environment = _environment_without(_HIDES_FAULTS + _PROPS_UP_A_WHEEL)
    folder = layout.scratch / "clean-env"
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
