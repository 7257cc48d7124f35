"""The CycloneDX document that each wheel carries, as PEP 770 describes.

It is part of the wheel's bytes, so it says nothing about the folder, the time, the cache, the
mirror or relight's version. manifest.json has room for those.
"""

from __future__ import annotations

import json
import platform
import re
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from relight.compiler.cpu_target import cpu_target
from relight.hardware import cpu
from relight.inputs.registries import identify
from relight.inputs.source.edits import edits_of
from relight.inputs.toolchain import SHIPPED_LICENCES
from relight.system import files, process
from relight.variant.policy import policy
from relight.variant.secrets import shown_value
from relight.wheels.provenance.privacy import public_url, without_paths
from relight.workspace.build import Build
from relight.workspace.layout import Layout

SBOM = "sboms/relight.cdx.json"
"""Its place in .dist-info."""
Json = dict[str, Any]
_FIELDS = "${Package} ${Version} ${Architecture}\n"


def make_sbom(
    build: Build,
    project: str,
    distribution: str,
    version: str,
    timestamp: int,
    bundled: Mapping[str, Path],
    packages: Mapping[str, SystemPackage],
) -> Json:
    """Describe a wheel. `bundled` and `packages` say where each copied library came from."""
    wheel = _wheel(build, project, distribution, version)
    contents = [*_submodules(build, project), *_bundled(bundled, packages), *_torch(build, project)]
    document = {
        "metadata": {
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(timestamp)),
            "lifecycles": [{"phase": "build"}],
            "tools": {"components": [{"type": "application", "name": "relight"}]},
            "component": wheel,
        },
        "components": contents,
        "dependencies": [
            {"ref": wheel["bom-ref"], "dependsOn": [each["bom-ref"] for each in contents]}
        ],
        "formulation": [
            {"components": list(_build_tools(build)), "properties": _recipe(build, project)}
        ],
    }
    serial = uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(document))
    header = {"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": serial.urn}
    return {**header, "version": 1, **document}


def _wheel(build: Build, project: str, distribution: str, version: str) -> Json:
    commit = build.facts.source(project).commit
    patches = build.facts.patched(project).patches
    checksums = [(Path(patch["name"]).name, patch["sha256"]) for patch in patches]
    return {
        **_package(distribution, version),
        **_repository(build.variant.projects[project].url),
        "pedigree": {
            "commits": [{"uid": commit}] if commit else [],
            "patches": [
                {"type": "unofficial", "diff": {"url": quote(name)}} for name, _ in checksums
            ],
        },
        # CycloneDX has no field for the hash of a patch.
        "properties": [
            {"name": f"relight:patch:{name}", "value": sha256} for name, sha256 in checksums
        ],
    }


def _package(name: str, version: str) -> Json:
    purl = f"pkg:pypi/{canonicalize_name(name)}@{quote(version)}"
    return {"type": "library", "bom-ref": purl, "name": name, "version": version, "purl": purl}


def _repository(url: str) -> Json:
    public = public_url(url)
    if public is None:
        return {}
    return {"externalReferences": [{"type": "vcs", "url": quote(public, safe=":/%+~@")}]}


def _submodules(build: Build, project: str) -> Iterator[Json]:
    for path, submodule in sorted(build.facts.submodules(project).items()):
        yield {
            "type": "library",
            "bom-ref": f"submodule:{path}",
            "name": path,
            "version": submodule["commit"],
            **_repository(submodule["url"]),
        }


def _bundled(bundled: Mapping[str, Path], packages: Mapping[str, SystemPackage]) -> Iterator[Json]:
    for name, original in sorted(bundled.items()):
        package = packages.get(name)
        yield {
            "type": "library",
            "bom-ref": f"bundled:{name}",
            "name": original.resolve().name,
            **({"version": package.version, "purl": package.purl} if package else {}),
            "description": "A bundled library. The hash is of the file before it was relinked.",
            "hashes": [{"alg": "SHA-256", "content": files.sha256(original)}],
            "evidence": {"occurrences": [{"location": name}]},
        }


def _torch(build: Build, project: str) -> Iterator[Json]:
    wheel = build.facts.wheel("torch").wheel
    if project != "torch" and wheel:
        name, version, *_ = parse_wheel_filename(wheel)
        yield _package(name, str(version))


def _build_tools(build: Build) -> Iterator[Json]:
    """Only what the variant names: what else the environment holds depends on its history."""
    facts = build.facts.environment
    named = {canonicalize_name(Requirement(each).name) for each in build.variant.requires}
    for name, version in sorted(facts.packages.items()):
        if canonicalize_name(name) in named:
            yield _package(name, version)
    for name, version in sorted(facts.libraries.items()):
        if not policy().is_accelerator(name):
            yield {"type": "library", "name": name, "version": version}
    for package in build.toolchain.packages:
        known = {key: text for key, text in asdict(identify(package.url)).items() if text}
        yield {
            "type": "library",
            **known,
            "scope": "required" if package.shipped else "excluded",
            "hashes": [{"alg": "SHA-256", "content": package.sha256}],
            "licenses": [{"expression": package.license}],
        }


def _recipe(build: Build, project: str) -> list[Json]:
    flags, level = build.flags(project), cpu_target(build)
    toolchain = build.facts.configured.toolchain
    properties = {
        "variant": build.variant.name,
        "cpu": level if project == "torch" and level != cpu.ALL else "",
        "python": build.facts.environment.python,
        "uncommitted-edits": edits_of(build, project).digest,
        **{f"toolchain:{name}": text for name, text in sorted(toolchain.items())},
        **{f"flag:{name}": shown_value(name, text) for name, text in sorted(flags.items())},
    }
    return [
        {"name": f"relight:{name}", "value": without_paths(str(value))}
        for name, value in properties.items()
        if value
    ]


@dataclass(frozen=True)
class SystemPackage:
    name: str
    version: str
    architecture: str

    @property
    def purl(self) -> str:
        vendor = platform.freedesktop_os_release()["ID"]
        return f"pkg:deb/{vendor}/{self.name}@{quote(self.version)}?arch={self.architecture}"

    @property
    def licence(self) -> Path:
        return Path("/usr/share/doc", self.name, "copyright")


def system_packages(bundled: Mapping[str, Path], layout: Layout) -> dict[str, SystemPackage]:
    """The Debian package behind each bundled library that has one, by its name in the wheel."""
    spellings = {
        # dpkg may still know a file by its place before /lib was merged into /usr.
        spelling: name
        for name, original in bundled.items()
        if not original.resolve().is_relative_to(layout.root)
        for spelling in (str(original.resolve()), str(original.resolve()).removeprefix("/usr"))
    }
    owners = process.capture(["dpkg-query", "--search", *spellings]).stdout if spellings else ""
    found = {}
    for package, path in re.findall(r"^([^\s,]+): (/.*)$", owners, re.MULTILINE):
        answer = process.capture(["dpkg-query", "--show", "--showformat", _FIELDS, package])
        if path in spellings and len(fields := answer.stdout.split()) == 3:
            found[spellings[path]] = SystemPackage(*fields)
    return found


def licences(packages: Iterable[SystemPackage], layout: Layout) -> Iterator[tuple[str, Path]]:
    """Find the licences to ship. All of the prefix counts: a static library leaves no trace."""
    built = [path for glob in policy().licence_files for path in sorted(layout.prefix.glob(glob))]
    fetched = sorted(layout.toolchain.glob(f"{SHIPPED_LICENCES}/*/*"))
    for path in (*built, *fetched, *(package.licence for package in packages)):
        if path.is_file() and not policy().is_accelerator(path.parent.name):
            yield f"{path.parent.name}/{path.name}", path
    for name in policy().linked_requirements:
        for path in layout.env.glob(f"lib/*/site-packages/{name}-*.dist-info/LICENSE*"):
            yield f"{canonicalize_name(name)}/{path.name}", path
