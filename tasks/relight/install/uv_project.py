"""Records the wheels in a uv project, because `uv sync` removes whatever the project does not list.

They go into a dependency group of their own, so that the project's published requirements and its
other groups stay as they are.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from tomlkit.exceptions import TOMLKitError

from relight.install.choosing import WheelFile
from relight.install.constraints import read_text
from relight.install.stack import StackRule, all_rules
from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job

GROUP = "relight"
WHEELS = ".relight-wheels"
_OTHER_TOOLS_LOCKS = ("poetry.lock", "pdm.lock", "Pipfile.lock")


class UvProject:
    """A pyproject.toml whose environment uv manages."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.parent
        self._original = read_text(path)
        try:
            self._document: Any = tomlkit.parse(self._original.replace("\r\n", "\n"))
        except TOMLKitError as error:
            raise UsageError(
                f"{path} cannot be read.", cause=str(error), fix="Fix its TOML syntax."
            ) from None

    @classmethod
    def owning(cls, prefix: Path) -> UvProject | None:
        """Return the uv project whose environment this is, or will be."""
        name = os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv"
        path = prefix.parent / "pyproject.toml"
        if prefix.parent / name != prefix or not path.is_file():
            return None
        project = cls(path)
        return project if project._is_managed_by_uv(prefix) else None

    def _is_managed_by_uv(self, prefix: Path) -> bool:
        tools = self._document.get("tool", {})
        if "uv" in tools or (self.folder / "uv.lock").exists():
            return bool(tools.get("uv", {}).get("managed", True))
        # Before its first sync, a project has only what `uv init` or `uv venv` wrote.
        made_by_uv = "\nuv =" in read_text(prefix / "pyvenv.cfg")
        return (
            "dependencies" in self._document.get("project", {})
            and (made_by_uv or self.python is not None)
            and not any((self.folder / name).exists() for name in _OTHER_TOOLS_LOCKS)
        )

    @property
    def python(self) -> str | None:
        """The version, such as 3.12, that `uv python pin` has fixed."""
        pinned = re.search(r"(?m)^[^#\n]*?(3\.\d+)", read_text(self.folder / ".python-version"))
        return pinned[1] if pinned else None

    def check(self, wheels: Sequence[WheelFile], python: str) -> None:
        """Refuse wheels that the next `uv sync` would reject."""
        if self.python not in (None, python):
            raise UsageError(
                f"{self.folder} is pinned to Python {self.python}, not to {python}.",
                fix=f"Run `uv python pin {python}` there, or use wheels for {self.python}.",
            )
        if not (os.access(self.folder, os.W_OK) and os.access(self.path, os.W_OK)):
            raise UsageError(
                f"{self.path} is read-only, and `uv sync` removes wheels that it does not list.",
                fix="Make it and its folder writable, or install into another environment.",
            )
        versions = {wheel.name: wheel.version for wheel in wheels}
        for wanted in self._requirements():
            version = versions.get(canonicalize_name(wanted.name))
            if version and (wanted.url or not wanted.specifier.contains(version, prereleases=True)):
                raise UsageError(
                    f"{self.path} rules out {wanted.name} {version}, so nothing was installed.",
                    cause=f"It requires {wanted.name}{wanted.specifier or ' from a URL'}.",
                    fix=f"Change that requirement to {wanted.name}>={version.public}.",
                )

    def _requirements(self) -> Iterator[Requirement]:
        project, groups = self._document.get("project", {}), self._groups()
        lists = [
            project.get("dependencies", []),
            *project.get("optional-dependencies", {}).values(),
            *(listed for name, listed in groups.items() if name != GROUP),
        ]
        for text in (each for listed in lists for each in listed if isinstance(each, str)):
            with suppress(InvalidRequirement):  # uv reports it.
                yield Requirement(text)

    def _groups(self) -> Any:
        return self._document.get("dependency-groups", {})

    def record(
        self,
        wheels: Sequence[WheelFile],
        requirements: Sequence[str],
        rules: Sequence[StackRule],
        job: Job,
    ) -> None:
        """Copy the wheels into the project, and list them in its pyproject.toml."""
        paths = {wheel.name: self._copy(wheel) for wheel in wheels}
        uv = _table(self._document, "tool", "uv")
        earlier = _own_sources(uv.get("sources", {}))
        # Companions from an earlier install stay, as long as their torch does.
        is_addition = all(earlier.get(name, path) == path for name, path in paths.items())
        paths = {**earlier, **paths} if is_addition else paths
        kept = self._groups().get(GROUP, []) if is_addition else []
        # A URL may hold a secret, and this file is often published.
        named = [text for text in requirements if not Requirement(text).url]
        group = tomlkit.array()
        group.extend(dict.fromkeys([*kept, *paths, *named]))

        groups = _table(self._document, "dependency-groups")
        groups[GROUP] = group.multiline(True)
        if "default-groups" not in uv:
            groups.setdefault("dev", [])  # uv's own default, which must exist once it is named.
            uv["default-groups"] = ["dev"]
        if uv["default-groups"] != "all":
            _extend(uv, "default-groups", [GROUP])
        _apply_rules(uv, rules)
        self._set_sources(_table(uv, "sources"), paths, earlier, job)

        newline = "\r\n" if "\r\n" in self._original else "\n"
        files.write(self.path.resolve(), tomlkit.dumps(self._document).replace("\n", newline))
        for path in set(earlier.values()) - set(paths.values()):
            files.remove(self.folder / path)
            with suppress(OSError):
                (self.folder / path).parent.rmdir()
        job.note(
            f"`uv sync` keeps these wheels: {self.path} lists them in the group {GROUP}, from "
            f"copies in {WHEELS}/. Run `uv lock` before you next use --frozen or --locked."
        )

    def _copy(self, wheel: WheelFile) -> str:
        """Return the copy's path. It changes with the bytes, so that uv notices a rebuilt wheel."""
        relative = f"{WHEELS}/{files.sha256(wheel.path)[:12]}/{wheel.path.name}"
        if not (self.folder / WHEELS / ".gitignore").exists():
            files.write(self.folder / WHEELS / ".gitignore", "*\n")
        if not (copy := self.folder / relative).exists():
            files.remove(*copy.parent.glob(f".{copy.name}.*.part"))
            with files.replacing(copy) as scratch:
                shutil.copyfile(wheel.path, scratch)
        return relative

    def _set_sources(
        self, sources: Any, paths: Mapping[str, str], earlier: Mapping[str, str], job: Job
    ) -> None:
        users = [key for key in sources if canonicalize_name(key) in paths and key not in earlier]
        if users:
            backup = self.folder / WHEELS / f"pyproject-{files.digest(self._original)[:8]}.toml"
            files.write(backup, "")
            shutil.copymode(self.path, backup)
            files.write(backup, self._original)
            job.warn(f"Replaced the source of {', '.join(users)}. The earlier file is {backup}.")
        for key in (*users, *(earlier.keys() - paths.keys())):
            del sources[key]
        for name, path in paths.items():
            if earlier.get(name) != path:
                source = tomlkit.inline_table()
                source["path"] = path
                sources[name] = source


def _own_sources(sources: Mapping[str, Any]) -> dict[str, str]:
    """Return the path of each wheel that an earlier install copied into the project."""
    pattern = rf"{re.escape(WHEELS)}/[0-9a-f]{{12}}/[^/]+\.whl"
    paths = {name: each.get("path", "") for name, each in sources.items() if isinstance(each, dict)}
    return {name: str(path) for name, path in paths.items() if re.fullmatch(pattern, path)}


def _apply_rules(uv: Any, rules: Sequence[StackRule]) -> None:
    wanted = [text for rule in rules for text in rule.constraints]
    for text in {text for rule in all_rules() for text in rule.constraints} - set(wanted):
        if text in uv.get("constraint-dependencies", []):  # It was for another release of torch.
            uv["constraint-dependencies"].remove(text)
    _extend(uv, "constraint-dependencies", wanted)
    for rule in rules:
        if rule.wheels_only:
            # Together these make uv lock a release that has a wheel for this platform.
            _extend(uv, "no-build-package", rule.wheels_only)
            _extend(uv, "required-environments", [rule.marker])


def _table(parent: Any, *keys: str) -> Any:
    """Return the table under these keys, adding any that is missing."""
    for depth, key in enumerate(keys, 1):
        if key not in parent:
            is_inline = isinstance(parent, tomlkit.items.InlineTable)
            parent[key] = tomlkit.inline_table() if is_inline else tomlkit.table(depth < len(keys))
        parent = parent[key]
    return parent


def _extend(table: Any, key: str, values: Iterable[str]) -> None:
    for value in values:
        if value not in table.setdefault(key, []):
            table[key].append(value)
