"""Resolves the programs of docs/recipes.md beside each recommended variant, for its own platform.

The wheels are stand-ins that hold only a version. The constraints are those that `install` writes.
It fails if a program does not resolve, would have to be compiled, or gets an outdated release.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import yaml
from packaging.version import Version
from uv import find_uv_bin

from relight.hardware.advice import all_recommendations
from relight.inputs.locks.lockfile import platforms_of
from relight.inputs.locks.pip_settings import read_pip_settings, uv_environment, uv_options
from relight.inputs.locks.resolver import Environment
from relight.install.constraints import constraints_text
from relight.install.stack import rules_for
from relight.system.paths import user_cache
from relight.variant.document import read_toml
from relight.variant.loading import load_variant

PROGRAMS = yaml.safe_load(Path(__file__).with_name("stack.yaml").read_text())
# The user's own constraints are left out: they may rule our torch out.
PIP = {key: text for key, text in read_pip_settings(os.environ).items() if key != "constraint"}


def write_stand_in(folder, name, version):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


def problems(variant, target, programs, folder):
    """Resolve the programs together, as one environment would hold them."""
    pins = list(variant.runtime_requires)
    for name, project in variant.projects.items():
        write_stand_in(folder, name, f"{project.version}+{variant.local_version}")
        pins.append(f"{name}=={project.version}+{variant.local_version}")
    rules = rules_for(target.platform.replace("-", "_"), Version(variant.torch.version))
    (folder / "constraints.txt").write_text(constraints_text(pins, rules, earlier=""))
    wanted = [
        requirement
        for program in programs
        for requirement in program["requires"]
        if requirement not in program.get("left_out_on", {}).get(target.platform, [])
    ]
    done = subprocess.run(
        [
            *(find_uv_bin(), "pip", "compile", "-", "--quiet", "--output-file", "pylock.toml"),
            *("--constraint", "constraints.txt", "--find-links", folder),
            *("--python-platform", target.triple, "--python-version", target.python),
            *("--python", sys.executable, "--no-python-downloads", "--no-config"),
            *("--cache-dir", user_cache() / "uv", *uv_options(PIP)),
        ],
        input="\n".join([*pins, *wanted]),
        cwd=folder,
        env={**uv_environment(PIP, os.environ), "MACOSX_DEPLOYMENT_TARGET": target.oldest},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        yield done.stderr
        return
    pure = {name for program in programs for name in program.get("pure_python_sdists", [])}
    floors = {name: floor for each in programs for name, floor in each.get("at_least", {}).items()}
    for package in read_toml(folder / "pylock.toml")["packages"]:
        name, version = package["name"], package["version"]
        if not package.get("wheels") and name not in pure:
            yield f"{name} {version} would be compiled. See `wheels_only` in config/stack.yaml."
        if Version(version) < Version(floors.get(name, "0")):
            yield f"{name} falls back to {version}."


def main():
    failed = False
    builds = {(each.variant, each.python) for each in all_recommendations() if each.because}
    for name, python in sorted(builds, key=str):
        variant = load_variant(name)
        programs = {
            title: program
            for title, program in PROGRAMS.items()
            if Version(variant.torch.version) >= Version(program["oldest_torch"])
        }
        if not programs:
            print(f"{name}: its torch is too old for every program.")
            continue
        for platform, oldest in platforms_of(variant).items():
            target = Environment(platform, oldest, python or variant.python)
            with tempfile.TemporaryDirectory() as folder:
                found = list(problems(variant, target, programs.values(), Path(folder)))
            print(f"{name}, {target}: {', '.join(programs)}:", "\n".join(found) or "ok")
            failed = failed or bool(found)
    return failed


sys.exit(main())
