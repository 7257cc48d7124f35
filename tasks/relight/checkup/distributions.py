"""Read what another Python has installed, from the metadata on its path."""

from __future__ import annotations

import contextlib
import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.tags import parse_tag
from packaging.utils import canonicalize_name

_LIBRARY = re.compile(r"\.(?:so(?:\.\d+)*|dylib)$")


@dataclass(frozen=True)
class InstalledPackage:
    """One distribution. Its files are read only when asked for."""

    name: str
    version: str
    folder: Path
    """The site-packages that holds it."""
    _requires: tuple[str, ...]
    _distribution: metadata.Distribution

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def requirements(
        self, markers: Mapping[str, str], extras: Sequence[str] = (), *, named: str = ""
    ) -> Iterator[Requirement]:
        """Yield the requirements that apply to a Python with these environment markers.

        `named` skips the parsing of those that begin otherwise: a large environment has thousands.
        """
        for text in (each for each in self._requires if each.lower().startswith(named)):
            with contextlib.suppress(InvalidRequirement):
                requirement = Requirement(text)
                marker = requirement.marker
                if not marker or any(
                    marker.evaluate({**markers, "extra": e}) for e in ("", *extras)
                ):
                    yield requirement

    @property
    def pythons(self) -> set[str]:
        """The Python versions, as in 3.11, that its wheel was compiled for; empty for any."""
        lines = re.findall(r"^Tag: (\S+-\S+-\S+)", self._read("WHEEL"), re.MULTILINE)
        abis = (re.match(r"cp(3)(\d+)", tag.abi) for line in lines for tag in parse_tag(line))
        return {".".join(abi.groups()) for abi in abis if abi}

    @cached_property
    def libraries(self) -> dict[Path, int]:
        """Each shared library that it installed, with its size at the time."""
        # Not Distribution.files, which leaves out the files that are missing.
        rows = (row for row in csv.reader(self._read("RECORD").splitlines()) if len(row) == 3)
        return {
            self.folder / path: int(size)
            for path, _, size in rows
            if size.isdigit() and _LIBRARY.search(path)
        }

    def _read(self, file_name: str) -> str:
        return self._distribution.read_text(file_name) or ""


def installed_packages(path: Sequence[str]) -> list[InstalledPackage]:
    """Return them in the order in which Python finds them. Damaged metadata is skipped."""
    packages = []
    for distribution in metadata.distributions(path=list(dict.fromkeys(path))):
        with contextlib.suppress(OSError, ValueError, TypeError):
            fields = distribution.metadata.json
            if "name" in fields and "version" in fields:
                packages.append(
                    InstalledPackage(
                        canonicalize_name(str(fields["name"])),
                        str(fields["version"]),
                        Path(str(distribution.locate_file(""))).resolve(),
                        tuple(fields.get("requires_dist", ())),
                        distribution,
                    )
                )
    # A venv's lib64 is a link to its lib, and both may be on the path.
    return list({(each.name, each.version, each.folder): each for each in packages}.values())
