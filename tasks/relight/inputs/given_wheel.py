"""`torch: {wheel: …}`: a finished torch, and the packages that it needs in order to be imported."""

from __future__ import annotations

import re
import shutil
import zipfile
from dataclasses import replace
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import canonicalize_name

from relight.inputs.downloads import Offline
from relight.inputs.locks.pins import pins_for
from relight.inputs.pip import Pip, only_from
from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job
from relight.workspace.build import Build
from relight.workspace.environment import fetch_environment


def obtain_torch(build: Build, job: Job) -> Path:
    """The wheel, in the scratch folder. What it requires goes to the wheelhouse."""
    layout, torch = build.layout, build.variant.torch
    given, folder = str(torch.wheel), files.empty_folder(layout.scratch / "given")
    # Without its hashes, a lock still holds the versions of what it does name.
    constraints = layout.scratch / "constraints.txt"
    pins = pins_for(build)
    lines = (*pins.runtime_requirements, *pins.constraints.get("runtime_requires", ()))
    pinned = (line.partition(" --hash")[0] for line in lines)
    files.write(constraints, "".join(f"{line}\n" for line in pinned if "[" not in line))
    words = [
        "download",
        "--only-binary=:all:",
        "--dest",
        str(folder),
        "-c",
        str(constraints),
        given,
    ]
    if (target := build.target).is_cross:  # What it requires is for the Mac to install.
        oldest = build.flags("torch")["MACOSX_DEPLOYMENT_TARGET"].replace(".", "_")
        words += ["--no-deps", f"--platform=macosx_{oldest}_{target.arch}"]
    places = [*only_from(layout.wheelhouse), "--find-links", layout.wheels.as_uri()]
    pip = Pip(layout.python, fetch_environment(build.settings))
    if not replace(pip, isolated=True).succeeds(job, *words, *places):
        failure = f"pip could not get {given} for Python {build.python} on this machine."
        fix = "Give `python:` the wheel's version, and check the network and pip's settings."
        if build.settings.offline:
            offline = Offline(f"{given}, or a package that it requires,")
            failure, fix = offline.what, offline.fix
        pip.run(job, *words, "--find-links", layout.wheelhouse.as_uri(), failure=failure, fix=fix)
    wanted = _distribution(Path(given).name if given.startswith("/") else given.replace("-", "_"))
    (wheel,) = (path for path in folder.iterdir() if _distribution(path.name) == wanted)
    if torch.sha256 not in (None, actual := files.sha256(wheel)):
        raise UsageError(
            f"{wheel.name} is not the file that the variant pins.",
            cause=f"Its SHA-256 is {actual}, and {torch.sha256} is pinned.",
            fix="If you trust it, put that under `torch.sha256`.",
        )
    for other in set(folder.iterdir()) - {wheel}:
        if not (layout.wheelhouse / other.name).exists():
            shutil.move(other, layout.wheelhouse)
    return wheel


def install_requirements_of_torch(build: Build, job: Job, folder: Path) -> None:
    """Beside it: an official CUDA build finds NVIDIA's libraries by relative paths."""
    with zipfile.ZipFile(build.wheels()["torch"]) as wheel:
        name = min((n for n in wheel.namelist() if n.endswith(".dist-info/METADATA")), key=len)
        required = BytesHeaderParser().parsebytes(wheel.read(name)).get_all("Requires-Dist", [])
    # The environment has the variant's own choice of setuptools.
    if required := [each for each in required if not each.startswith("setuptools")]:
        Pip(build.layout.python, fetch_environment(build.settings), isolated=True).run(
            job,
            *("install", "--no-compile", "--target", str(folder)),
            *only_from(build.layout.wheelhouse),
            *required,
            failure="What torch's wheel requires could not be installed.",
            fix="Run `doit clean:bdist_wheel`, and build again.",
        )


def _distribution(text: str) -> str:
    return canonicalize_name(re.split("-|==", text)[0])
