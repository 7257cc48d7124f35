"""Predicts whether a Mac will load a wheel, by binding its symbols as dyld would.

It runs on any system. A fault refuses the wheel, so only a certain failure counts as one. Anything
less is a doubt, which gives a warning, or is listed as unchecked.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from macholib import mach_o

from relight.system import machine, process
from relight.system.errors import Problem
from relight.system.text import some_of
from relight.variant.policy import policy
from relight.wheels.audit import macos
from relight.wheels.binary.linkedit import COALESCED, OWN, UNREADABLE, Image
from relight.wheels.binary.macho import read_slices
from relight.wheels.binary.platform_tag import PlatformTag
from relight.wheels.binary.reading import dotted, is_relative

_OF_PYTHON = re.compile(r"__?Py")
_OWN_CXX = re.compile(r"__Z(T[VIST]|GV|Z)*N?K?(?!10__cxxabiv1)\d")
"""A C++ name outside the standard library, which none of the system's libraries exports."""
_LOADED_BY_PYTHON = re.compile(r"_+(k?(CF|SC)[A-Z]|Z|cxa_|gxx_|objc_|OBJC_|sel_|class_)")
"""CoreFoundation and the runtimes under it, which a file may use without naming them."""
_OPENMP_ENTRY = "___kmpc_fork_call"
_FIRST_WITH_CHAINED_FIXUPS = (11, 0)
_ASK_PYTHON = """
import ctypes, sys
print(*(name for name in sys.argv[1:] if not hasattr(ctypes.pythonapi, name[1:])))
"""
_RELINK = "Link it with the library that has them, in the version whose headers it was built with."
_RETARGET = "Build it, and any static library in it, for the older macOS; or raise the target."


@dataclass
class Verdict:
    """The result of binding a wheel's binaries."""

    faults: list[Problem] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    checked: int = 0
    """How many imports were found."""
    unchecked: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Symbols, by the library that should have them."""


def read_images(paths: Mapping[str, Path], architecture: str) -> dict[str, Image]:
    images = {}
    for name, path in paths.items():
        with path.open("rb") as stream:
            for part in read_slices(stream):
                if part.binary.architecture == architecture:
                    images[name] = Image(path, part)
    return images


def judge(
    own: Mapping[str, Path], beside: Mapping[str, Path], tag: PlatformTag, python: Path | None
) -> Verdict:
    """Bind a wheel's binaries, with torch's beside them. Both are keyed by installed path.

    `python` is any interpreter of the wheel's version that runs on this machine.
    """
    verdict = Verdict()
    for architecture in tag.architectures:
        loader = _Loader(read_images({**beside, **own}, architecture), tag, python, verdict)
        for name in own:
            if name in loader.images:
                loader.load(name)
        loader.count_openmp(own)
    return verdict


@dataclass
class _Loader:
    images: dict[str, Image]
    tag: PlatformTag
    python: Path | None
    verdict: Verdict

    def load(self, name: str) -> None:
        image = self.images[name]
        if image.is_cut_short:
            self._fault(f"{name} is cut short.", "Build it again: run `doit clean:compile`.")
            return
        if image.part.is_for_another_platform:
            self._fault(f"{name} is for another of Apple's systems.", "Build it for macOS.")
        if image.has_chained_fixups:
            self._needs_macos(name, "chained fixups", _FIRST_WITH_CHAINED_FIXUPS)
        self._check_paths(name)
        for check in (self._check_signature, self._bind):
            try:
                check(name)
            except UNREADABLE as error:
                self.verdict.doubts.append(f"{name} could not be checked in full: {error}.")

    def count_openmp(self, own: Collection[str]) -> None:
        """Find OpenMP runtimes linked into other libraries, which their names do not show."""
        holders = [name for name in self.images if self._surely_exports(name, _OPENMP_ENTRY)]
        if len(holders) > 1 and not all(map(policy().is_openmp, holders)) and {*holders} & {*own}:
            self._fault(
                f"There is an OpenMP runtime in each of {' and '.join(holders)}.",
                "Link all of them with the one shared runtime, and none with a static one.",
            )

    def _check_signature(self, name: str) -> None:
        image, fix = self.images[name], "Sign it after its last change: `codesign -f -s - FILE`."
        if image.is_signed and not image.fits_its_signature():
            self._fault(f"{name} has changed since it was signed.", fix)
        elif not image.is_signed and image.binary.architecture == "arm64":
            self._fault(f"{name} has no signature, which Apple Silicon requires.", fix)

    def _check_paths(self, name: str) -> None:
        binary, folder = self.images[name].binary, posixpath.dirname(name)
        optional = self.images[name].part.paths(mach_o.LC_LOAD_WEAK_DYLIB)
        for reference in binary.needs:
            if reference in optional or not policy().is_system(reference, "macos"):
                continue
            if since := macos.first_with_library(reference):
                self._needs_macos(name, reference, since)
            else:
                doubt = f"{name} needs {reference}, which is not known to be part of macOS."
                self.verdict.doubts.append(doubt)
        for rpath in filter(is_relative, binary.rpaths):
            if next(binary.places(rpath, folder)).split("/")[0] == "..":
                self.verdict.doubts.append(f"{name} has an rpath out of site-packages: {rpath}")

    def _bind(self, name: str) -> None:
        image = self.images[name]
        by_place: dict[int, list[str]] = defaultdict(list)
        for each in image.imports:
            if not each.is_weak:
                by_place[each.ordinal].append(each.name)
        for ordinal, symbols in by_place.items():
            if ordinal == OWN:
                self._bind_to(name, name, symbols)
            elif ordinal < OWN:
                self._bind_flat(name, symbols, is_certain=ordinal != COALESCED)
            elif library := self._resolve(name, reference := image.binary.needs[ordinal - 1]):
                self._bind_to(name, library, symbols)
            else:
                self._bind_outside(name, reference, symbols)

    def _bind_to(self, name: str, library: str, symbols: list[str]) -> None:
        inside, outside = self._closure(library, mach_o.LC_REEXPORT_DYLIB)
        missing = self._not_in(inside, symbols)
        if outside:
            self._bind_outside(name, outside[0], missing)
        elif missing:
            self._fault(f"{name} needs {some_of(missing)} from {library}, which lacks it.", _RELINK)

    def _bind_outside(self, name: str, library: str, symbols: list[str]) -> None:
        late: dict[macos.Release, list[str]] = defaultdict(list)
        is_system = not policy().is_vendor(library)
        for symbol in symbols:
            if is_system and macos.surely_has(symbol, self.tag.min_os):
                self.verdict.checked += 1
            elif is_system and (since := macos.first_with_symbol(symbol)):
                late[since].append(symbol)
            else:
                self.verdict.unchecked[library].add(symbol)
        for since, names in sorted(late.items()):
            self._needs_macos(name, some_of(names), since)

    def _bind_flat(self, name: str, symbols: list[str], *, is_certain: bool) -> None:
        """Bind symbols that dyld looks for in everything loaded, of which we know only part."""
        image = self.images[name]
        inside, outside = self._closure(name)
        missing = self._not_in(inside, symbols)
        self._bind_to_python(name, list(filter(_OF_PYTHON.match, missing)))
        missing = [symbol for symbol in missing if not _OF_PYTHON.match(symbol)]
        self._bind_outside(name, "the system", list(filter(macos.is_system_symbol, missing)))
        missing = [symbol for symbol in missing if not macos.is_system_symbol(symbol)]
        # Another binary of the wheels may have been loaded first.
        missing = self._not_in(self.images, missing)
        # The linker searched the libraries that this file names, and would have bound to them.
        was_searched = image.part.is_two_level and {*outside} <= {*image.binary.needs}
        is_certain &= not any(map(policy().is_vendor, outside))
        lost = [
            symbol
            for symbol in missing
            if is_certain
            and (_OWN_CXX.match(symbol) or (was_searched and not _LOADED_BY_PYTHON.match(symbol)))
        ]
        if lost:
            self._fault(f"{name} needs {some_of(lost)}, which nothing exports.", _RELINK)
        for symbol in {*missing} - {*lost}:
            self.verdict.unchecked["whatever is loaded"].add(symbol)

    def _bind_to_python(self, name: str, symbols: list[str]) -> None:
        if not symbols:
            return
        command = [str(self.python), "-I", "-c", _ASK_PYTHON, *symbols]
        answer = process.capture(command) if self.python else None
        if answer is None or not answer.ok:
            self.verdict.unchecked["Python"].update(symbols)
            return
        missing = [symbol for symbol in symbols if symbol in answer.stdout.split()]
        self.verdict.checked += len(symbols) - len(missing)
        if missing:
            self._fault(
                f"{name} needs {some_of(missing)} from Python, which lacks it.",
                "Build it with the headers of the Python that the wheel is for.",
            )

    def _not_in(self, libraries: Iterable[str], symbols: list[str]) -> list[str]:
        missing = symbols
        for library in libraries:
            missing = [symbol for symbol in missing if not self.images[library].exports(symbol)]
        self.verdict.checked += len(symbols) - len(missing)
        return missing

    def _surely_exports(self, library: str, symbol: str) -> bool:
        try:
            return self.images[library].exports(symbol)
        except UNREADABLE:
            return False

    def _closure(self, name: str, only: int = 0) -> tuple[list[str], list[str]]:
        """Return a binary and all that it loads, split into those in the wheels and the rest."""
        inside, outside = [name], []
        for each in inside:
            image = self.images[each]
            for reference in image.part.paths(only) if only else image.binary.needs:
                library = self._resolve(each, reference)
                if library is None:
                    outside.append(reference)
                elif library not in inside:
                    inside.append(library)
        return inside, outside

    def _resolve(self, name: str, reference: str) -> str | None:
        """Find a library through the rpaths, or else by the install name of a loaded one."""
        places = self.images[name].binary.places(reference, posixpath.dirname(name))
        loaded = (each for each, image in self.images.items() if image.binary.own_name == reference)
        return next((each for each in (*places, *loaded) if each in self.images), None)

    def _needs_macos(self, name: str, what: str, since: macos.Release) -> None:
        # The inspection has already reported a file whose own minimum is too new for the tag.
        own = self.images[name].binary
        if since <= (own.min_os if self.tag.is_too_old_for(own) else self.tag.min_os):
            return
        text = f"{name} needs {what} of macOS {dotted(since)}, but the tag is {self.tag.tag}."
        if machine.system() == "macos" and since <= macos.release(machine.macos_version()):
            self.verdict.doubts.append(f"{text} It loads on this Mac, but not on an older one.")
        else:
            self._fault(text, _RETARGET)

    def _fault(self, what: str, fix: str) -> None:
        self.verdict.faults.append(Problem(what, fix))
