"""Gather the facts of an environment and of this machine, without changing either."""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from relight.checkup.distributions import InstalledPackage, installed_packages
from relight.diagnose import Diagnosis, diagnose
from relight.hardware import detection, toolkits
from relight.system import machine, process
from relight.system.errors import UsageError
from relight.variant.schema import PROJECTS

SEARCH_PATHS = (
    "LD_PRELOAD",
    "LD_LIBRARY_PATH",
    "DYLD_INSERT_LIBRARIES",
    "DYLD_LIBRARY_PATH",
    "PYTHONPATH",
)
"""The variables that can put another library or module in place of the environment's own."""
_IMPORT_SECONDS = 180


@dataclass(frozen=True)
class PythonAnswer:
    """What ask_python.py says."""

    version: str
    system: str
    machine: str
    libc: str = ""
    path: list[str] = field(default_factory=list)
    has_headers: bool = True
    origins: dict[str, str] = field(default_factory=dict)
    """The file that each of torch and its companions is imported from."""
    errors: dict[str, Diagnosis] = field(default_factory=dict)
    """Why each package that does not import fails."""
    torch: dict[str, str] = field(default_factory=dict)
    """What only a torch that imports can say."""


@dataclass(frozen=True)
class EnvironmentFacts:
    """One environment, and the machine that it is on."""

    program: Path
    python: PythonAnswer
    packages: list[InstalledPackage]
    variables: Mapping[str, str] = field(default_factory=dict)
    harmful_variables: Mapping[str, str] = field(default_factory=dict)
    """For a package that fails to import, the one of SEARCH_PATHS without which it succeeds."""
    toolkit: toolkits.Toolkit | None = None
    """The one that torch would compile extensions with."""
    driver: detection.CudaDriver | None = None
    has_nvidia_card: bool = False
    macos: str = ""
    is_apple_silicon: bool = False

    def package(self, name: str) -> InstalledPackage | None:
        return next((each for each in self.packages if each.name == name), None)

    def version_of(self, name: str) -> str:
        """Return a package's version, or Python's, or "" for what is not installed.

        torch and its companions name their CUDA, as in +cu128, only in their own version.py.
        """
        if name == "python":
            return self.python.version
        package = self.package(name)
        return self._version_file(name, "__version__") or (package.version if package else "")

    def fails(self, name: str) -> bool:
        """Whether the package was tried, and did not import."""
        return name in self.python.errors

    @cached_property
    def torch_cuda(self) -> str:
        """The CUDA version that torch was built with; empty for a torch without CUDA."""
        return self._version_file("torch", "cuda")

    @cached_property
    def markers(self) -> dict[str, str]:
        """What decides which requirements apply to this Python."""
        return {
            "python_version": ".".join(self.python.version.split(".")[:2]),
            "python_full_version": self.python.version,
            "platform_system": self.python.system,
            "sys_platform": self.python.system.lower(),
            "platform_machine": self.python.machine,
        }

    def pip(self, verb: str, *arguments: str, backend: str = "") -> str:
        """Return a pip command for this environment, to show.

        uv's environments have no pip. Only uv knows where PyTorch keeps a `backend`, such as cu128.
        """
        if backend or not self.package("pip"):
            words = ["uv", "pip", verb, "--python", str(self.program)]
        else:
            words = [str(self.program), "-m", "pip", verb]
        choice = [f"--torch-backend={backend}"] if backend else []
        return f"`{shlex.join([*words, *arguments, *choice])}`"

    def _version_file(self, package: str, name: str) -> str:
        """Read a value without running the file, since the package may not import."""
        if package not in self.python.origins:
            return ""
        file = Path(self.python.origins[package]).with_name("version.py")
        text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
        found = re.search(rf"^{name}\b[^=\n]*= *['\"](.+)['\"]", text, re.MULTILINE)
        return found[1] if found else ""


def gather_facts(program: Path, variables: Mapping[str, str]) -> EnvironmentFacts:
    """Ask the Python `program`, run with these environment variables, and look at the machine."""
    python = _ask(program, variables)
    is_mac = machine.system() == "macos"
    return EnvironmentFacts(
        program,
        python,
        installed_packages(python.path),
        variables,
        _harmful_variables(program, variables, python),
        _toolkit(program, variables),
        detection.cuda_driver(),
        detection.has_nvidia_card(),
        machine.macos_version() if is_mac else "",
        is_mac and (machine.architecture() == "arm64" or machine.under_rosetta()),
    )


def _ask(program: Path, variables: Mapping[str, str]) -> PythonAnswer:
    script = Path(__file__).with_name("ask_python.py").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory(prefix="relight-") as folder:
        file = Path(folder, "answer.json")
        # An import may write bytecode, compiled kernels and caches; none may outlast this folder.
        caches = dict.fromkeys(("TMPDIR", "XDG_CACHE_HOME", "TORCHINDUCTOR_CACHE_DIR"), folder)
        env = {**variables, **caches, "PYTHONDONTWRITEBYTECODE": "1", "CUDA_CACHE_DISABLE": "1"}
        # With -c, our own folder stays off that Python's path.
        command: process.Command = [program, "-B", "-Xfaulthandler", "-c", script, file, *PROJECTS]
        ran = process.capture(command, cwd=Path(folder), env=env, timeout=_IMPORT_SECONDS)
        if not file.exists():
            raise UsageError(
                f"{program} cannot run a script.",
                cause="\n".join(ran.output.splitlines()[-3:]),
                fix="Name a Python 3.7 or newer. If an upgrade has removed the Python that this "
                "environment was made from, make the environment again.",
            )
        answer: dict[str, Any] = json.loads(file.read_text(encoding="utf-8"))
        if interrupted := answer.pop("trying"):
            answer["errors"][interrupted] = f"{ran.stderr}\n{_ending(ran)}"
        answer["errors"] = {
            name: _diagnosed(text, Path(folder, "import.log"))
            for name, text in answer["errors"].items()
        }
    return PythonAnswer(**answer)


def _ending(ran: process.Captured) -> str:
    if ran.code == process.TIMED_OUT:
        return f"The import did not finish within {_IMPORT_SECONDS} s."
    if ran.code < 0:
        return f"Fatal Python error: {signal.strsignal(-ran.code)} (signal {-ran.code})"
    return f"Python exited with code {ran.code}."


def _diagnosed(output: str, log: Path) -> Diagnosis:
    log.write_text(output, encoding="utf-8", errors="replace")
    last_line = output.strip().rpartition("\n")[2]
    return diagnose(log, None) or Diagnosis(last_line, 0, last_line)


def _harmful_variables(
    program: Path, variables: Mapping[str, str], python: PythonAnswer
) -> dict[str, str]:
    """Try the imports again without each variable, which proves more than any comparison."""
    for name in SEARCH_PATHS if python.errors else ():
        if variables.get(name):
            try:
                without = _ask(program, {k: v for k, v in variables.items() if k != name})
            except UsageError:
                continue  # The Python itself needs it.
            imported = set() if "torch" in without.errors else without.origins.keys()
            if fixed := (python.errors.keys() - without.errors.keys()) & imported:
                return dict.fromkeys(fixed, name)
    return {}


def _toolkit(program: Path, variables: Mapping[str, str]) -> toolkits.Toolkit | None:
    """Look where torch.utils.cpp_extension does, with the environment activated."""
    env = {**variables, "PATH": os.pathsep.join([str(program.parent), variables.get("PATH", "")])}
    if home := variables.get("CUDA_HOME") or variables.get("CUDA_PATH"):
        return toolkits.toolkit_at(Path(home), env)
    return next(iter(toolkits.installed_toolkits(env, Path("/"))), None)
