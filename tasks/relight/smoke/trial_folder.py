"""A copy of the artifact folder, in which the compilers make stubs."""

from __future__ import annotations

import marshal
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from relight.compiler.backends import backend_of
from relight.compiler.cmake import read_cache
from relight.compiler.environment import compile_environment
from relight.compiler.tools import WRAPPERS
from relight.inputs.source.edits import scan
from relight.smoke import stub_files, stubs
from relight.smoke.sample import Sample, changed_files, run_ninja
from relight.system import files
from relight.system.job import Job
from relight.system.paths import PACKAGE
from relight.variant.policy import policy
from relight.workspace.build import Build

_STAND_IN = PACKAGE / "compiler/as_target.py"
_NEEDS_A_REAL_TORCH = re.compile(
    r"torch is not loaded here|(from|module named) '(\w*torch)\b"
    r'|File ".*/staged/\w+/(?!utils/cpp_extension\.py|__init__\.py)'
)
_LACKS_A_PACKAGE = re.compile(r"No module named '(?!\w*torch\b)")


class _TrialBuild(Build):
    def flags(self, project: str | None, from_host: dict[str, str] | None = None) -> dict[str, str]:
        """Name CMake's toolchain file by its real path, and not through the link.

        It limits CMake's searches to the artifact folder that it lies in. The real one holds the
        copy too, so a file is found by either of its names.
        """
        flags = super().flags(project, from_host)
        if given := flags.get("CMAKE_TOOLCHAIN_FILE"):
            real = given.replace("{toolchain}", str(self.layout.toolchain.resolve()))
            return {**flags, "CMAKE_TOOLCHAIN_FILE": real}
        return flags


class TrialFolder:
    """The copy lies in scratch/, which every stage empties before it starts.

    Nothing in it links to the real sources, build folder or wheels. It has the real folder's
    layout, so that a companion's real objects are found in the compiler cache later.
    """

    def __init__(self, real: Build, job: Job, sample: Sample) -> None:
        settings = replace(real.settings, artifacts=real.layout.scratch / "smoke", hosts=None)
        self.build: Build = _TrialBuild(real.variant, settings)
        self._real, self._job, self._sample = real, job, sample

    def create(self) -> None:
        old, new = self._real.layout, self.build.layout
        new.scratch.mkdir(parents=True)
        for shared in (old.env, old.prefix, old.toolchain, old.wheelhouse):
            if shared.exists():
                (new.root / shared.name).symlink_to(shared)
        for records in (old.stamps, old.state.folder):
            shutil.copytree(records, new.root / records.name)
        for project in self._real.projects:
            self._copy_source(project)

    def link_torch(self) -> None:
        """Configure, generate code, link and install, as `configure-cmake` and `compile` do."""
        layout, backend = self.build.layout, backend_of(self.build.layout, "torch")
        env = compile_environment(self.build, self._job, "torch")
        command, its_env = backend.configure(self.build, env)[0]
        self._job.run(command, cwd=layout.source("torch"), env=its_env)
        run_ninja(self.build, self._job, self.environment("torch"), [backend.ninja_target])
        self.build.stamps.write("compile", {}, backend.after_compile(self.build), {}, 0)

    def environment(self, project: str, *, with_stubs: bool = True) -> dict[str, str]:
        """Return a project's compile environment, and put the stub maker before the launcher."""
        tools = self.build.layout.tools
        env = compile_environment(self.build, self._job, project)
        folder = tools / "stubs" / project
        plan = {**self._plan(project, env, folder), "with_stubs": with_stubs}
        files.write(folder / stub_files.PLAN, marshal.dumps(plan))
        wrappers = (tools / "bin" / name for variable, name in WRAPPERS.items() if variable in env)
        for script in (tools / "launch", *wrappers):
            launcher = script.replace(folder / script.name)
            words = [sys.executable, "-IS", stubs.__file__, str(folder), str(launcher)]
            files.write(script, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', executable=True)
        return env

    def stubbed_a_program(self, project: str) -> bool:
        """Whether a program was linked with stubs, so that running it would prove nothing."""
        return (self.build.layout.tools / "stubs" / project / stub_files.STUBBED_PROGRAM).exists()

    def make_torch_importable(self) -> None:
        """Replace the staged torch's __init__.py, which would load libraries full of stubs."""
        for extension in self.build.layout.staged.glob("*/_C.*so"):
            call = f"stand_in_for(Path(__file__).parent, {self._device!r})\n"
            files.write(extension.parent / "__init__.py", _STAND_IN.read_text("utf-8") + call)

    def real_torch_may_help(self, output: str) -> bool:
        """Whether a companion's build failed only by running more of torch than the stand-in has.

        A cross build never gets more than the stand-in.
        """
        return bool(
            _NEEDS_A_REAL_TORCH.search(output)
            and not _LACKS_A_PACKAGE.search(output)
            and not self._real.target.is_cross
        )

    @property
    def _device(self) -> str:
        return "" if self._real.target.is_cross else self._real.device

    def _plan(self, project: str, env: Mapping[str, str], folder: Path) -> dict[str, object]:
        real, sample, target = self._real, self._sample, self._real.target
        compiler = [*shlex.split(env["CC"]), *shlex.split(env.get("CFLAGS", "")), "-w", "-fPIC"]
        if target.is_cross and target.is_mac:
            compiler += ["-arch", target.arch]
        files.write(folder / "stub.c", stub_files.STUB_SOURCE)
        self._job.run([*compiler, "-c", "stub.c", "-o", stub_files.STUB], cwd=folder, env=env)
        nm = read_cache(real.layout.build).get("CMAKE_NM", "")
        plan: dict[str, object] = {
            "compiler": compiler,
            "nm": nm if os.path.isfile(nm) else "nm",
            "for_mac": target.is_mac,
            "source": str(self.build.layout.source(project)),
            "is_torch": project == "torch",
        }
        if project == "torch":
            files.write(folder / stub_files.SOURCES, marshal.dumps(dict(sample.sources)))
            return {
                **plan,
                "real_build": str(real.layout.build),
                "compiled": sample.compiled,
                "postponed": sample.postponed,
            }
        features = (policy().features[name] for name in real.variant.projects[project].expect)
        return {
            **plan,
            "tracked": set(scan(real, project).sources),
            "changed": changed_files(real, project),
            "features": [[symbol.encode() for symbol in each.symbols] for each in features],
        }

    def _copy_source(self, project: str) -> None:
        """Copy what was fetched, patched or edited, and nothing that a build made."""
        old, new = self._real.layout.source(project), self.build.layout.source(project)
        found = scan(self._real, project)
        left_out = {"build", *found.generated}
        git_objects = []

        def ignore(folder: str, names: list[str]) -> list[str]:
            self._job.stop_if_due()
            place = Path(folder).relative_to(old)
            if place.name == ".git" and "objects" in names:
                git_objects.append(place / "objects")
                return ["objects"]
            prefix = f"{place}/" if place.name else ""
            return [name for name in names if prefix + name in left_out]

        shutil.copytree(old, new, symlinks=True, ignore=ignore)
        for objects in git_objects:  # They are large, and git never changes one.
            (new / objects).symlink_to(old / objects)
        for name in (name for name in found.sources if name.startswith("build/")):
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(old / name, new / name, follow_symlinks=False)
