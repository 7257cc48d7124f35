"""Copying outside libraries and headers into a wheel, and pointing every binary at the copies.

A library keeps its own name, unlike with auditwheel, so that torch, its companions and a user's
extensions all load the same OpenMP runtime.
"""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from relight.inputs.nvidia_wheels import NvidiaWheels
from relight.system.job import Job
from relight.variant.policy import matches, policy
from relight.wheels.binary.platform_tag import is_binary
from relight.wheels.binary.reading import Binary, is_relative
from relight.wheels.repair.relinking import relink
from relight.wheels.repair.search import LibrarySearch
from relight.wheels.tree import WheelTree, main_package
from relight.workspace.layout import Layout

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"](\w[\w./+-]*)[>"]')


def libraries_of(torch_wheel: Path) -> list[str]:
    """List the libraries in torch's wheel, which a companion need not bundle."""
    with zipfile.ZipFile(torch_wheel) as archive:
        folder = f"{main_package(torch_wheel.name, archive.namelist())}/lib"

        def holds_binary(name: str) -> bool:
            with archive.open(name) as member:
                return is_binary(member.read(4))

        names = [name for name in archive.namelist() if posixpath.dirname(name) == folder]
        return sorted(filter(holds_binary, names))


def vendor_libraries(tree: WheelTree) -> set[str]:
    """Name the GPU vendor's libraries that the wheel's binaries load."""
    binaries = filter(None, (tree.target.read(tree.folder / name) for name in tree.binaries()))
    return {name for binary in binaries for name in binary.needs if policy().is_vendor(name)}


def bundle(
    tree: WheelTree,
    from_torch: Collection[str],
    search: LibrarySearch,
    job: Job,
    nvidia: NvidiaWheels | None = None,
) -> dict[str, Path]:
    """Copy in the libraries that the wheel needs. Returns their originals by name in the wheel.

    A library that cannot be found is left for the inspection, which reports all of them at once.
    """
    folders = nvidia.folders(vendor_libraries(tree)) if nvidia else []
    bundler = _Bundler(tree, search, job, list(from_torch), nvidia, folders)
    torch_file_names = {posixpath.basename(name) for name in from_torch}
    for name in tree.binaries():
        if posixpath.basename(name) in torch_file_names:
            job.log(f"Leaving out {name}: torch's wheel has it.")
            (tree.folder / name).unlink()
        else:
            bundler.queue(name)
    while bundler.waiting:
        bundler.resolve_needs(bundler.waiting.popleft())
    return dict(sorted(bundler.originals.items()))


@dataclass
class _Bundler:
    tree: WheelTree
    search: LibrarySearch
    job: Job
    installed: list[str]
    """The binaries that site-packages will hold."""
    nvidia: NvidiaWheels | None
    nvidia_folders: list[str]
    waiting: deque[str] = field(default_factory=deque)
    originals: dict[str, Path] = field(default_factory=dict)

    def queue(self, name: str) -> None:
        self.installed.append(name)
        self.waiting.append(name)

    def resolve_needs(self, name: str) -> None:
        """Bring in what one binary needs, and leave it with no rpath into this machine."""
        path, folder = self.tree.folder / name, posixpath.dirname(name)
        old = self.tree.target.read(path)
        if old is None:
            return
        needs, rpaths = [], [rpath for rpath in old.rpaths if is_relative(rpath)]
        if name not in self.originals:
            # Every binary, since torch opens NVRTC by name from one that links no CUDA at all.
            rpaths += [old.rpath_to(each, folder) for each in self.nvidia_folders]
        for reference in old.needs:
            if policy().is_vendor(reference):
                if not (self.nvidia and self.nvidia.folders([reference])):
                    rpaths += self._vendor_rpaths(old, reference)
            elif self._is_unresolved(old, reference, folder) and (
                provider := self._provide(name, old, reference)
            ):
                reference = old.reference_to(posixpath.basename(provider))
                if provider not in replace(old, rpaths=tuple(rpaths)).places(reference, folder):
                    rpaths.append(old.rpath_to(posixpath.dirname(provider), folder))
            needs.append(reference)
        new = replace(old, needs=tuple(needs), rpaths=tuple(dict.fromkeys(rpaths)))
        if old.system == "macos" and old.own_name.startswith("/"):
            new = replace(new, own_name=old.reference_to(path.name))
        if new != old:
            relink(path, old, new, self.tree.target, self.job, self.search.environment)

    def _is_unresolved(self, binary: Binary, reference: str, folder: str) -> bool:
        if policy().is_system(reference, binary.system) or policy().is_interpreter(reference):
            return False
        return not any(place in self.installed for place in binary.places(reference, folder))

    def _vendor_rpaths(self, binary: Binary, reference: str) -> list[str]:
        outside = [
            rpath
            for rpath in binary.rpaths
            if not Path(rpath).is_relative_to(self.search.layout.root)
        ]
        found = self.search.vendor_rpath(reference, outside)
        return [*([found] if found else []), *policy().platform(binary.system).driver_rpaths]

    def _provide(self, name: str, binary: Binary, reference: str) -> str | None:
        """Return the installed path of a library, bundling it if no wheel has it yet."""
        file_name = posixpath.basename(reference)
        for candidate in self.installed:
            if posixpath.basename(candidate) == file_name:
                return candidate
        if original := self.originals.get(name):
            nearby = binary.places(reference, str(original.resolve().parent))
            found = self.search.find(reference, first=nearby)
        else:
            # Its rpaths come last: setuptools adds Python's lib/, whatever the linker used.
            found = self.search.find(reference, last=binary.places(reference, "/"))
        return self._copy(found) if found else None

    def _copy(self, original: Path) -> str:
        name = f"{self.tree.package}/lib/{original.name}"
        if name not in self.installed:
            self.job.log(f"Bundling {original} as {name}")
            self.tree.add(name, original)
            self.originals[name] = original
            self.queue(name)
            for plugin in _plugins(original):
                self._copy(plugin)
        return name


def _plugins(library: Path) -> list[Path]:
    return [
        neighbour
        for host, patterns in policy().plugins.items()
        if matches(library.name, [host])
        for neighbour in sorted(library.parent.iterdir())
        if matches(neighbour.name, patterns) and neighbour.suffix != ".a"
    ]


def ship_headers(tree: WheelTree, layout: Layout) -> list[str]:
    """Add the outside headers that torch's own include, so that extensions compile.

    Returns the names of the files and folders that were added.
    """
    include = f"{tree.package}/include/"
    folders = [each for glob in policy().header_folders for each in sorted(layout.root.glob(glob))]
    waiting = [name for name in tree.names() if name.startswith(include)] if folders else []
    seen: set[str] = set()
    added = []
    while waiting:
        named = {
            each.decode() for each in _INCLUDE.findall((tree.folder / waiting.pop()).read_bytes())
        }
        for header in sorted(named - seen):
            # A library's whole folder comes along: extensions include more of it than torch does.
            top = header.split("/")[0]
            folder = next((each for each in folders if (each / header).is_file()), None)
            if folder and not (tree.folder / include / top).exists():
                added.append(top)
                for source in _files(folder / top):
                    waiting.append(f"{include}{source.relative_to(folder)}")
                    tree.add(waiting[-1], source)
        seen |= named
    return sorted(added)


def _files(path: Path) -> Iterator[Path]:
    return filter(Path.is_file, (path, *path.rglob("*")))
