"""manifest.json: everything that the stamps know about how the wheels came to be."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from relight import __version__
from relight.compiler.cpu_target import cpu_target
from relight.inputs.libraries import recipes_of
from relight.inputs.source.edits import edits_of
from relight.inputs.source.patches import UNDONE, undone_in
from relight.system import files
from relight.system.text import redact
from relight.variant.secrets import shown_value
from relight.workspace.build import Build


def write_manifest(build: Build, rebuilt: str | None = None) -> None:
    """Write manifest.json. An earlier wheel keeps its entry, even if its source has changed."""
    earlier, manifest = files.read_json(build.layout.manifest) or {}, manifest_of(build)
    for project, wheel in manifest["wheels"].items():
        is_same = earlier.get("wheels", {}).get(project) == wheel
        if is_same and project != rebuilt and project in earlier["projects"]:
            manifest["projects"][project] = earlier["projects"][project]
    files.write_json(build.layout.manifest, manifest)


def manifest_of(build: Build) -> dict[str, Any]:
    environment, configured = build.facts.environment, build.facts.configured
    compiled = build.facts.compiled
    manifest: dict[str, Any] = {
        "variant": build.variant.name,
        "revision": build.variant.revision,
        "device": build.variant.device,
        "cpu": cpu_target(build),
        "python": environment.python or build.python,
        "relight": __version__,
        "wheels": {
            project: {"file": wheel.name, "sha256": build.facts.wheel(project).sha256}
            for project, wheel in build.wheels().items()
        },
        "projects": {project: _project(build, project) for project in build.projects},
        "flags_in_effect": configured.summary,
        "toolchain": {
            "host_compiler": build.facts.host.compiler,
            **configured.toolchain,
        },
        "packages": environment.packages,
        "libraries": environment.libraries,
        "library_licenses": {
            name: recipe.license
            for name, recipe in recipes_of(build)
            if name in environment.libraries
        },
        "compile": {
            "tuning": build.variant.tuning,
            **{key: compiled[key] for key in ("objects", "cache", "fallbacks") if key in compiled},
        },
    }
    if build.target.is_cross:
        manifest["cross_built_for"] = build.target.name
    if build.toolchain:
        manifest["toolchain_packages"] = [
            package.model_dump(include={"url", "sha256", "license"})
            for package in build.toolchain.packages
        ]
    return dict(_without_private_parts(manifest, build.layout.root))


def _project(build: Build, project: str) -> dict[str, Any]:
    flags, edits = build.flags(project), edits_of(build, project)
    undone = undone_in(build, project, edits)
    return {
        **build.facts.source(project).described(),
        "submodules": build.facts.submodules(project),
        "patches": [
            {**patch, "state": UNDONE} if patch["name"] in undone else patch
            for patch in build.facts.patched(project).patches
        ],
        "uncommitted_edits": edits.digest or None,
        "edited_files": edits.files,
        "flags_asked_for": {name: shown_value(name, text) for name, text in sorted(flags.items())},
    }


def _without_private_parts(value: Any, root: Path) -> Any:
    """The same data without credentials, the build folder or the user's home."""
    if isinstance(value, dict):
        return {key: _without_private_parts(item, root) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_private_parts(item, root) for item in value]
    if not isinstance(value, str):
        return value
    text = redact(value).replace("?***", "").replace(str(root), "<build>")
    home = Path.home()
    return re.sub(re.escape(str(home)) + r"(?![\w.-])", "~", text) if home.name else text
