"""A static PEP 503 index for each variant, which only ever grows."""

from __future__ import annotations

import hashlib
import re
import zipfile
from collections.abc import Sequence
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from relight.hardware.cpu import ALL, describe
from relight.release.handout import (
    CHECKSUMS,
    FileCopy,
    checksum_lines,
    copy_all,
    refuse_foreign,
    remove_unfinished,
)
from relight.release.verified import Verified
from relight.system import files
from relight.system.errors import RelightError
from relight.system.html import templates_of
from relight.verify.record import StoredModel, read_stored

_SIGNATURE = b'<meta name="generator" content="relight">'
"""In page.html. A page without it is someone else's."""
_OUR_CHECKSUMS = re.compile(rb"([0-9a-f]{64}  simple/[^/\n]+/[^/\n]+\.whl\n)+")
_PAGE, _ENTRY = "index.html", "entry.json"
_TEMPLATES = templates_of(__package__)


class Wheel(StoredModel):
    """A published wheel."""

    name: str
    project: str
    version: str
    sha256: str
    metadata_sha256: str
    requires_python: str

    @property
    def path(self) -> str:
        """Its path from the variant's folder."""
        return f"simple/{self.project}/{self.name}"


class Entry(StoredModel):
    """One published build. The pages are made from these records alone."""

    python: str
    verification: str
    wheels: list[Wheel]
    reports: list[str]
    """Paths from the variant's folder."""
    cpu: str = ALL

    @property
    def built_for(self) -> str:
        return describe(self.cpu)


def publish(builds: Sequence[Verified], site: Path) -> None:
    """Add the builds to the index, or write nothing if any file would be replaced.

    Wheels go first and pages last, so that a kill leaves no link to a missing file.
    """
    variants = {build.variant for build in builds} | set(_variants_in(site))
    promised = {
        site / variant / wheel.path: wheel.sha256
        for variant in variants
        for entry in _read_entries(site / variant)
        for wheel in entry.wheels
    }
    copies: list[FileCopy] = []
    metadata: dict[Path, bytes] = {}
    entries: dict[Path, Entry] = {}
    for build in builds:
        folder = site / build.variant
        wheels = []
        for name, digest in build.wheels.items():
            wheel, text = _describe_wheel(build.layout.wheels / name, digest)
            wheels.append(wheel)
            copies.append(FileCopy(build.layout.wheels / name, folder / wheel.path, digest))
            metadata[folder / f"{wheel.path}.metadata"] = text
        # The folder is named by content, so that a later verification replaces no report.
        reports = {path: files.sha256(path) for path in build.reports}
        home = f"builds/py{build.python}-{files.digest(list(reports.values()))}"
        copies += [FileCopy(path, folder / home / path.name, sha) for path, sha in reports.items()]
        entries[folder / home] = Entry(
            python=build.python,
            cpu=build.cpu,
            verification=build.verification,
            wheels=wheels,
            reports=[f"{home}/{path.name}" for path in reports],
        )

    projects = {path.parent for path in (*promised, *metadata)}
    pages = {site, *projects, *(site / name / part for name in variants for part in ("", "simple"))}
    for folder in sorted(pages):
        refuse_foreign(folder / _PAGE, lambda content: _SIGNATURE in content)
    for variant in variants:
        refuse_foreign(site / variant / CHECKSUMS, _OUR_CHECKSUMS.fullmatch)
    for path, text in metadata.items():
        if not path.with_suffix("").exists():  # Otherwise the wheel itself is compared.
            refuse_foreign(path, text.__eq__)

    copy_all(copies, promised)
    for folder in (*pages, *entries):
        remove_unfinished(folder, [_PAGE, _ENTRY, CHECKSUMS, *(path.name for path in metadata)])
    for path, text in metadata.items():
        files.write(path, text)
    for folder, entry in entries.items():
        files.write_json(folder / _ENTRY, entry.model_dump())
    for variant in _variants_in(site):
        _write_pages(site / variant)
    _write_page(site, "home", variants=_variants_in(site))


def _variants_in(site: Path) -> list[str]:
    return sorted({path.parents[2].name for path in site.glob("*/builds/*/entry.json")})


def _read_entries(folder: Path) -> list[Entry]:
    entries = []
    for path in sorted(folder.glob("builds/*/entry.json")):
        entry = read_stored(path, Entry)
        if entry is None:
            raise RelightError(
                f"{path} is damaged.", fix="Restore it, or delete it and publish that build again."
            )
        entries.append(entry)
    return entries


def _describe_wheel(path: Path, sha256: str) -> tuple[Wheel, bytes]:
    """Return the wheel as the index lists it, and its METADATA."""
    try:
        project, version, _, _ = parse_wheel_filename(path.name)
        with zipfile.ZipFile(path) as wheel:
            (name,) = (
                name
                for name in wheel.namelist()
                if name.endswith(".dist-info/METADATA") and name.count("/") == 1
            )
            metadata = wheel.read(name)
    except (ValueError, zipfile.BadZipFile):
        raise RelightError(f"{path} is not a wheel.", fix="Build it again.") from None
    described = Wheel(
        name=path.name,
        project=project,
        version=str(version),
        sha256=sha256,
        metadata_sha256=hashlib.sha256(metadata).hexdigest(),
        requires_python=BytesHeaderParser().parsebytes(metadata).get("Requires-Python", ""),
    )
    return described, metadata


def _write_pages(folder: Path) -> None:
    entries = _read_entries(folder)
    wheels = {wheel.path: wheel for entry in entries for wheel in entry.wheels}
    projects = sorted({wheel.project for wheel in wheels.values()})
    for project in projects:
        listed = [wheel for _, wheel in sorted(wheels.items()) if wheel.project == project]
        _write_page(folder / "simple" / project, "project", title=project, wheels=listed)
    _write_page(folder / "simple", "projects", title=folder.name, projects=projects)
    hashes = {path: wheel.sha256 for path, wheel in wheels.items()}
    files.write(folder / CHECKSUMS, checksum_lines(hashes))
    newest_first = sorted(entries, key=_age, reverse=True)
    _write_page(folder, "variant", title=folder.name, entries=newest_first, checksums=CHECKSUMS)


def _write_page(folder: Path, template: str, **values: object) -> None:
    files.write(folder / _PAGE, _TEMPLATES.get_template(f"{template}.html").render(values))


def _age(entry: Entry) -> tuple[list[Version], list[int]]:
    python = [int(part) for part in entry.python.split(".") if part.isdigit()]
    return [Version(wheel.version) for wheel in entry.wheels], python
