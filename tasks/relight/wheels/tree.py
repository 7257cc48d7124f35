"""A wheel unpacked into a folder, and packed again so that equal contents give equal bytes."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import posixpath
import re
import shutil
import stat
import time
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from relight.system import files
from relight.system.errors import RelightError
from relight.wheels.binary.platform_tag import PlatformTag, is_binary, read_binaries

_BLOCK = 1 << 20
_FIRST_ZIP_DATE = 315532800
_UNIX = 3
_Date = tuple[int, int, int, int, int, int]


@dataclass
class WheelTree:
    folder: Path
    file_name: str
    package: str
    """The main top-level package."""
    dist_info: str

    @classmethod
    def unpack(cls, wheel: Path, folder: Path) -> WheelTree:
        files.empty_folder(folder)
        try:
            with zipfile.ZipFile(wheel) as archive:
                members = [each for each in archive.infolist() if _belongs(each.filename)]
                for member in members:
                    path = Path(archive.extract(member, folder))
                    path.chmod(0o755 if member.external_attr >> 16 & stat.S_IXUSR else 0o644)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise _not_a_wheel(wheel, str(error)) from None
        names = [member.filename for member in members]
        records = [name for name in names if name.endswith(".dist-info/METADATA")]
        dist_infos = [posixpath.dirname(name) for name in records if name.count("/") == 1]
        if len(dist_infos) != 1:
            raise _not_a_wheel(wheel, f"It has {len(dist_infos)} .dist-info/METADATA files.")
        return cls(folder, wheel.name, main_package(wheel.name, names), dist_infos[0])

    @property
    def target(self) -> PlatformTag:
        return PlatformTag.of(self.file_name)

    @property
    def distribution(self) -> str:
        return self.file_name.split("-")[0]

    @property
    def version(self) -> str:
        return self.file_name.split("-")[1]

    def add_local_version(self, label: str) -> None:
        """For a package that takes no version from its environment. It fits only this torch."""
        public, _, local = self.version.partition("+")
        if local == label:
            return
        old, version = self.dist_info.removesuffix(".dist-info"), f"{public}+{label}"
        new = f"{old.rpartition('-')[0]}-{version}"
        for suffix in (".dist-info", ".data"):
            if (self.folder / (old + suffix)).exists():
                (self.folder / (old + suffix)).rename(self.folder / (new + suffix))
        self.file_name = self.file_name.replace(f"-{self.version}-", f"-{version}-", 1)
        self.dist_info = f"{new}.dist-info"
        metadata = self.folder / self.dist_info / "METADATA"
        line = f"Version: {version}".encode()
        metadata.write_bytes(re.sub(rb"(?m)^Version: .*", line, metadata.read_bytes(), count=1))

    def tag_for(self, python: str) -> None:
        """Name the Python in the tag, as in cp312-none-any for py3-none-any.

        The SBOM records the Python, so two Pythons would give one file name different bytes.
        """
        *name, old, abi, platform = self.file_name.split("-")
        new = "cp" + python.replace(".", "")
        if old != new:
            self.file_name = "-".join([*name, new, abi, platform])
            record = self.folder / self.dist_info / "WHEEL"
            lines = re.sub(r"(?m)^Tag: [^-]+", f"Tag: {new}", record.read_text("utf-8"))
            record.write_text("\n".join(dict.fromkeys(lines.splitlines())) + "\n", "utf-8")

    def names(self) -> list[str]:
        """Every file, in an order that neither the file system nor the locale affects."""
        skipped = len(str(self.folder)) + 1
        return sorted(
            f"{parent}/{name}"[skipped:]
            for parent, _, names in os.walk(self.folder)
            for name in names
        )

    def binaries(self) -> list[str]:
        return [name for name in self.names() if read_binaries(self.folder / name)]

    def add(self, name: str, source: Path) -> None:
        """Copy the content alone: the original may be a link, or read-only."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, self.folder / name)

    def pack(self, wheel: Path, timestamp: int, on_file: Callable[[], None] = lambda: None) -> None:
        """Write the wheel with a new RECORD, and .dist-info last as the format advises."""
        date = time.gmtime(max(timestamp, _FIRST_ZIP_DATE))[:6]
        record = f"{self.dist_info}/RECORD"
        names = [name for name in self.names() if name != record]
        names.sort(key=lambda name: name.startswith(f"{self.dist_info}/"))
        listing = io.StringIO()
        rows = csv.writer(listing, lineterminator="\n")
        with files.replacing(wheel) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name in names:
                on_file()
                with (self.folder / name).open("rb") as source:
                    rows.writerow(_store(archive, name, date, source))
            rows.writerow((record, "", ""))
            archive.writestr(_member(record, date, executable=False), listing.getvalue())


def main_package(wheel_name: str, names: Iterable[str]) -> str:
    """The package named like the distribution, or else the one with most files."""
    tops = Counter(name.split("/")[0] for name in names if "/" in name)
    packages = [top for top in sorted(tops) if not top.endswith((".dist-info", ".data"))]
    distribution = wheel_name.split("-")[0]
    if distribution in packages:
        return distribution
    return max(packages, key=tops.__getitem__, default=distribution)


def _belongs(name: str) -> bool:
    # Bytecode holds the path and time of the import that wrote it.
    return not name.endswith("/") and "__pycache__" not in name.split("/")


def _not_a_wheel(wheel: Path, cause: str) -> RelightError:
    return RelightError(
        f"{wheel.name} is not a valid wheel.", cause=cause, fix="Run the same command again."
    )


def _member(name: str, date: _Date, *, executable: bool) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name, date)
    member.create_system = _UNIX
    member.compress_type = zipfile.ZIP_DEFLATED
    member.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    return member


def _store(
    archive: zipfile.ZipFile, name: str, date: _Date, source: BinaryIO
) -> tuple[str, str, int]:
    """Add one file, and return its row of RECORD."""
    status = os.fstat(source.fileno())
    block = source.read(_BLOCK)
    member = _member(name, date, executable=bool(status.st_mode & stat.S_IXUSR) or is_binary(block))
    member.file_size = status.st_size  # Known beforehand, it selects zip64 where that is needed.
    hasher = hashlib.sha256()
    with archive.open(member, "w") as stored:
        while block:
            hasher.update(block)
            stored.write(block)
            block = source.read(_BLOCK)
    checksum = base64.urlsafe_b64encode(hasher.digest()).rstrip(b"=").decode()
    return name, f"sha256={checksum}", status.st_size
