"""Turning a recipe's archives and folders into git repositories, with the same commits anywhere."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from relight.inputs.downloads import Archive, download, unpack
from relight.system import files, locking
from relight.system.errors import UsageError, did_you_mean
from relight.system.git import Repository, fixed_author
from relight.system.job import Job, Progress
from relight.system.paths import user_cache
from relight.variant.recipes import load_recipe, recipe_chain
from relight.variant.schema import Model, Name, Ref
from relight.variant.settings import Settings
from relight.workspace.build import Build

_BRANCH = "refs/heads/main"
SCHEME = "assembled:"


class Ingredients(Model):
    archive: Archive | None = None
    take: dict[str, str] = {}
    """Folders of the archive, and where each goes. Without it, the whole archive."""
    folder: Name | None = None
    """Inside the folder that is named after the recipe."""
    files: dict[str, str] = {}
    submodules: dict[str, Name] = {}
    tag: Ref = "pinned"


class SourceRecipe(Model):
    format: Literal["1"]
    timestamp: int
    repositories: dict[Name, Ingredients]


class Assembly:
    def __init__(self, recipe: Path, settings: Settings, job: Job) -> None:
        self._path = recipe
        self._recipe = load_recipe(recipe, SourceRecipe)
        self._settings = settings
        self._job = job
        self._folder = user_cache() / "mirrors" / f"{recipe.stem}-{recipe_digest(recipe)}"

    def url_of(self, name: str) -> str:
        """Assemble a repository and its submodules, unless that has been done."""
        with locking.held(self._folder / "lock", lambda _: self._job.stop_if_due()):
            self._commit_of(name)
        return f"file://{self._folder / name}.git"

    def _commit_of(self, name: str) -> str:
        known = self._recipe.repositories
        if name not in known:
            raise UsageError(f"{self._path} has no {name}.", fix=did_you_mean(name, known))
        links = {path: self._commit_of(child) for path, child in known[name].submodules.items()}
        finished = Repository(self._folder, self._folder / f"{name}.git")
        if not finished.has_whole(_BRANCH):
            done = len(list(self._folder.glob("*.git")))
            self._job.screen.progress(Progress(done, len(known), "repositories", detail=name))
            work = files.empty_folder(self._folder / "work")
            tree, date = self._gather(known[name], work), self._recipe.timestamp
            made = commit_folder(tree, self._job, name, known[name].tag, date, links)
            files.remove(finished.git_dir)
            made.rename(finished.git_dir)
            files.remove(work)
        return finished.git("rev-parse", _BRANCH).strip()

    def _gather(self, ingredients: Ingredients, work: Path) -> Path:
        tree = files.empty_folder(work / "tree")
        if archive := ingredients.archive:
            path = download(self._job, self._settings, archive.url, archive.sha256)
            unpacked = work / "archive" if ingredients.take else tree
            if path.suffix == ".whl":
                shutil.unpack_archive(path, unpacked, "zip")
            else:
                unpack(self._job, path, unpacked)
            for inside, target in ingredients.take.items():
                shutil.copytree(unpacked / inside, tree / target, dirs_exist_ok=True)
        written: dict[str, str | bytes] = dict(ingredients.files)
        if ingredients.folder:
            for top in _folders_of(self._path):
                own = top / ingredients.folder
                written |= {str(path.relative_to(own)): path.read_bytes() for path in files_in(own)}
        files.remove(tree / ".gitmodules")
        if ingredients.submodules:
            written[".gitmodules"] = "".join(
                f'[submodule "{path}"]\n\tpath = {path}\n\turl = ../{name}.git\n'
                for path, name in ingredients.submodules.items()
            )
        for name, content in written.items():
            files.write(tree / name, content)
        return tree


def recipe_of(build: Build) -> Path:
    if build.variant.sources is None:
        raise UsageError(
            f"{build.variant.path} has an `{SCHEME}` URL and no `sources:`.",
            fix="Name the recipe under `sources:`, or give a git URL.",
        )
    return build.variant.sources


def recipe_digest(recipe: Path) -> str:
    """Of the recipe, those that it extends, and the folder of files beside each."""
    own = {
        str(path.relative_to(folder)): files.sha256(path)
        for folder in _folders_of(recipe)
        for path in files_in(folder)
    }
    inherited = [files.sha256(base.path) for base in recipe_chain(recipe)[1:]]
    return files.digest([files.sha256(recipe), own, *inherited])


def _folders_of(recipe: Path) -> list[Path]:
    """Farthest first, so that the nearest recipe's files win."""
    return [link.path.with_suffix("") for link in reversed(recipe_chain(recipe))]


def files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]


def commit_folder(
    tree: Path, job: Job, name: str, tag: str, timestamp: int, links: Mapping[str, str]
) -> Path:
    """Make a bare repository of one commit, the same on every machine."""
    repository = Repository(tree, None, **fixed_author(timestamp))
    repository.open_or_create()
    # One pack, written straight away, in place of a loose object for each file.
    fast = ("-c", "core.compression=1", "-c", "core.bigFileThreshold=1")
    repository.run(job, *fast, "add", "--all", "--force", ".")
    for path, commit in links.items():
        repository.git("update-index", "--add", "--cacheinfo", "160000", commit, path)
    content = repository.git("write-tree").strip()
    commit = repository.git("commit-tree", "-m", f"{name} {tag}", content).strip()
    for ref in (_BRANCH, f"refs/tags/{tag}"):
        repository.git("update-ref", ref, commit)
    repository.git("symbolic-ref", "HEAD", _BRANCH)
    repository.configure({"core.bare": "true", "uploadpack.allowAnySHA1InWant": "true"})
    return repository.git_dir
