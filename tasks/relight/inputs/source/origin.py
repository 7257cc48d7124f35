"""Where a project is fetched from, and what the manifest may call that place."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from relight.inputs.downloads import Offline, download, unpack
from relight.inputs.pip import Pip
from relight.inputs.source.assembly import SCHEME, Assembly, commit_folder, recipe_of
from relight.system import files, locking
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.system.paths import user_cache
from relight.system.text import without_credentials
from relight.variant.mirror import Mirror
from relight.variant.schema import Project
from relight.variant.settings import Settings
from relight.workspace.build import Build
from relight.workspace.environment import fetch_environment

_SDIST_TAG = "sdist"
_SDIST_DATE = 315532800  # The first that a wheel can hold.


@dataclass(frozen=True)
class Origin:
    url: str
    ref: str | None
    settings: Settings
    assembled_in: str = ""

    @classmethod
    def of(cls, build: Build, job: Job, name: str) -> Origin:
        project = build.variant.projects[name]
        ref: str | None
        if project.sdist:
            url, ref = _repository_of_sdist(build, job, name), _SDIST_TAG
        elif project.url.startswith(SCHEME):
            assembly = Assembly(recipe_of(build), build.settings, job)
            url, ref = assembly.url_of(project.url.removeprefix(SCHEME)), project.ref
        else:
            return cls(project.url, project.ref, build.settings)
        # mirror= has served for the archives; the repositories made of them are here.
        return cls(url, ref, replace(build.settings, mirror=Mirror()), url.rpartition("/")[0] + "/")

    def public(self, url: str) -> str:
        """Return the URL as it may be published: the same anywhere, and without credentials."""
        if self.assembled_in and url.startswith(self.assembled_in):
            return SCHEME + url.removeprefix(self.assembled_in).removesuffix(".git")
        return without_credentials(url)


def sdist_digest(project: Project) -> str:
    sdist = str(project.sdist)
    content = files.sha256(Path(sdist)) if sdist.startswith("/") else without_credentials(sdist)
    return files.digest([content, project.sha256])


def _repository_of_sdist(build: Build, job: Job, name: str) -> str:
    """Turn an sdist into a repository, so that it takes patches and edits like any source."""
    project = build.variant.projects[name]
    folder = user_cache() / "mirrors" / f"sdist-{sdist_digest(project)}"
    repository = folder / f"{name}.git"
    with locking.held(folder / "lock", lambda _: job.stop_if_due()):
        if not repository.is_dir():
            url, sha256 = _locate(build, job, str(project.sdist))
            archive = download(job, build.settings, url, project.sha256 or sha256)
            if not project.sha256:
                job.note(f"To pin {archive.name}, give {name} `sha256: {files.sha256(archive)}`.")
            tree = unpack(job, archive, folder / "work")
            files.remove(*tree.rglob(".git"), *tree.rglob("*.egg-info"))
            commit_folder(tree, job, name, _SDIST_TAG, _SDIST_DATE, {}).rename(repository)
            files.remove(tree)
    return f"file://{repository}"


def _locate(build: Build, job: Job, sdist: str) -> tuple[str, str]:
    """Its URL or path, and its SHA-256 if that place tells."""
    if "==" in sdist and "/" not in sdist:
        sdist = _ask_the_index(build, job, *sdist.split("=="))
    url, _, sha256 = sdist.partition("#sha256=")
    if url.startswith(("/", "file://")):
        url = unquote(url.removeprefix("file://")) if url[0] != "/" else url
        sha256 = files.sha256(Path(url))
    return url, sha256


def _ask_the_index(build: Build, job: Job, name: str, version: str) -> str:
    """Ask pip for an sdist's URL. `pip download` would run its setup.py, which imports torch."""
    pip = Pip(Path(sys.executable), fetch_environment(build.settings))
    answer = pip.ask("index", "versions", "-vv", "--pre", "--no-binary=:all:", name)
    job.log(f"Asked pip for the sdists of {name}.")
    links = re.findall(r"Found link (\S+).*, version: (\S+)", answer.stdout)
    if found := next((url for url, its_version in links if its_version == version), None):
        return str(found)
    if build.settings.offline:
        raise Offline(f"The sdist of {name}")
    known = ", ".join(its_version for _, its_version in links[-8:])
    raise RelightError(
        f"pip finds no sdist of {name} {version}.",
        cause=f"It finds {known}." if known else answer.stderr.strip()[-300:],
        fix="Choose another version, or give the file or its repository under `sdist:` or `url:`.",
    )
