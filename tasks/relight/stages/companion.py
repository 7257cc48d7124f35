"""Build a package against this variant's own torch wheel."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path

from relight.inputs.source.edits import edits_input
from relight.stages import packing
from relight.stages.base import Result, Stage
from relight.system import files
from relight.system.job import Job
from relight.variant.schema import COMPANIONS
from relight.variant.secrets import shown_flags
from relight.workspace.build import Build
from relight.workspace.environment import build_environment, flag_inputs
from relight.workspace.facts import wheel_stage
from relight.workspace.stamps import Inputs
from relight.workspace.state import BuiltAgainst, StagedTorch


class Companion(Stage):
    def __init__(self, project: str) -> None:
        self.wheel_of = project
        self.name = wheel_stage(project)
        self.doc = f"Build {project} against that torch, if the variant lists it"
        self.if_it_does_not_apply = f"Add `{project}:` to a variant of your own."

    def applies(self, build: Build) -> bool:
        return self.wheel_of in build.variant.projects

    def inputs(self, build: Build) -> Inputs:
        project, facts = self.wheel_of, build.facts
        source = [facts.source(project).described(), asdict(facts.patched(project))]
        required = build.variant.projects[project].runtime_requires  # Its wheel declares them.
        return {
            **self._compiled_with(build),
            **({f"{project}.runtime_requires": files.digest(required)} if required else {}),
            f"{project}'s source": files.digest(source),
            f"{project}.expect": " ".join(build.variant.projects[project].expect),
            **edits_input(build, project),
        }

    def run(self, build: Build, job: Job) -> Result:
        from relight.compiler import repair

        layout, project = build.layout, self.wheel_of
        folder = layout.source(project) / "build"
        # setuptools notices neither a changed flag nor another torch.
        record = layout.state.built_against(project)
        against = self.built_against(build)
        if record.read() != against:
            files.remove(record.path, folder)
            record.write(against)
        # Configure its CMake again, in case a kill interrupted that. The objects stay.
        for top in (folder, *folder.glob("*/")):
            files.remove(*top.glob("CMakeCache.txt"), *top.glob("CMakeFiles/[0-9]*.[0-9]*"))
        with repair.watching(layout, folder, job):
            variables = variables_for_companions(build, job, project)
            return packing.make_wheel(build, job, project, **variables)

    def clean(self, build: Build, job: Job) -> None:
        packing.remove_wheel(build, self.wheel_of)
        files.remove(build.layout.source(self.wheel_of) / "build")

    def built_against(self, build: Build) -> BuiltAgainst:
        torch, folder = build.facts.wheel("torch").sha256, str(build.layout.root)
        return BuiltAgainst(
            {**self._compiled_with(build), "torch's wheel": torch, "folder": folder}
        )

    def _compiled_with(self, build: Build) -> Inputs:
        # If torch was compiled here, a new compiler already changes the hash of its wheel.
        tools = build.facts.host.tools if "torch" in build.projects else build.facts.host.toolchain
        flags = shown_flags(flag_inputs(build, self.wheel_of))
        return {**flags, **({"the compiler": tools} if tools else {})}


def companions_of(build: Build | None) -> list[str]:
    """Name the companions that have a task: the usual, the variant's, and any that it dropped."""
    own = [*build.variant.projects, *build.layout.state.packed_projects()] if build else []
    return [name for name in dict.fromkeys([*COMPANIONS, *own]) if name != "torch"]


def variables_for_companions(build: Build, job: Job, project: str) -> dict[str, str]:
    """Let a companion's build import torch, and hide nvcc from it if that torch has no CUDA."""
    torch = _unpacked_torch(build, job)
    if build.variant.device == "cuda" or any(torch.glob("*/lib/libtorch_cuda*")):
        return {"PYTHONPATH": str(torch)}
    folders = build_environment(build, project)["PATH"].split(os.pathsep)
    path = os.pathsep.join(_without_nvcc(folder, build.layout.tools) for folder in folders)
    return {"PYTHONPATH": str(torch), "PATH": path}


def _without_nvcc(folder: str, tools: Path) -> str:
    """Return a folder with links to all else. Many a setup.py builds for CUDA if it finds nvcc."""
    if not os.path.exists(os.path.join(folder, "nvcc")):
        return folder
    copy = files.empty_folder(tools / "without-nvcc" / files.digest(folder))
    for program in Path(folder).absolute().iterdir():
        if program.name != "nvcc":
            (copy / program.name).symlink_to(program)
    return str(copy)


def _unpacked_torch(build: Build, job: Job) -> Path:
    """Unpack torch's wheel for a companion to import.

    It is not installed in the environment, where it would hide torch's own source.
    """
    import zipfile

    from relight.inputs.given_wheel import install_requirements_of_torch

    folder, record = build.layout.staged, build.layout.state.staged
    wanted = StagedTorch(build.facts.wheel("torch").sha256)
    with zipfile.ZipFile(build.wheels()["torch"]) as wheel:
        members = [member for member in wheel.infolist() if not member.is_dir()]
        if record.read() != wanted or not all(
            (path := folder / member.filename).is_file() and path.stat().st_size == member.file_size
            for member in members
        ):
            record.remove()
            wheel.extractall(files.empty_folder(folder))
            if "torch" not in build.projects and not build.target.is_cross:
                install_requirements_of_torch(build, job, folder)
            record.write(wanted)
    return folder
