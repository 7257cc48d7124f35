"""Reads an ELF object as a set of definitions that can be compared between objects.

The object must be unoptimised, with a section for each function and variable. Two definitions are
equal when they have the same bytes and refer to the same things. pyelftools would take longer to
read such an object than clang takes to write it.
"""

from __future__ import annotations

import re
import struct
from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_SYMBOLS, _RELOCATIONS, _ZEROS, _LARGE_INDEXES = 2, 4, 8, 18
_WRITABLE, _MERGED, _STRINGS = 0x1, 0x10, 0x20
_VARIABLE, _FUNCTION, _SECTION, _THREAD_LOCAL = 1, 2, 3, 6
_LOCAL = 0
# These list a whole unit's initialisers, or hold and register its device code.
_ONE_FOR_THE_UNIT = re.compile(
    rb"_GLOBAL__sub_I_|__nv_cudaEntityRegisterCallback|__cudaRegisterAll|__fatDeviceText|fatbinData"
)
# nvcc writes `std` as an alias in any unit that also has cuda::std in scope.
_ALIAS = re.compile(rb"sr\d__T\d+E")
_DIGITS = b"0123456789"


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class _Symbol(NamedTuple):
    name: bytes
    kind: int
    is_local: bool
    section: int
    start: int
    size: int


@dataclass(frozen=True)
class Definitions:
    code: frozenset[tuple[bytes, int]]
    """The name of each function and variable, and a hash of its bytes and references."""
    private_variables: frozenset[bytes]
    """The writable variables of which each file that includes their header has its own."""

    def __or__(self, other: Definitions) -> Definitions:
        return Definitions(self.code | other.code, self.private_variables | other.private_variables)


def read(path: Path) -> Definitions:
    elf = _Object(path.read_bytes())
    defined = [
        symbol
        for symbol in elf.symbols
        if symbol.kind in (_VARIABLE, _FUNCTION, _THREAD_LOCAL)
        and symbol.section
        and not symbol.name.startswith((b".L", b"GCC_except_table"))
        and not _ONE_FOR_THE_UNIT.search(symbol.name)
    ]
    return Definitions(
        frozenset((_stable_name(symbol), elf.meaning(symbol)) for symbol in defined),
        frozenset(each.name for each in defined if each.is_local and elf.is_variable(each)),
    )


def _stable_name(symbol: _Symbol) -> bytes:
    """Drops the numbers from a local name: lambdas and __COUNTER__ count from the unit's start."""
    return symbol.name.translate(None, _DIGITS).rstrip(b".") if symbol.is_local else symbol.name


class _Object:
    def __init__(self, data: bytes) -> None:
        self._data = data
        start, count = struct.unpack_from("<Q12xH", data, 40)
        count = count or struct.unpack_from("<Q", data, start + 32)[0]
        table = data[start : start + 64 * count]
        self._sections = list(map(_Section._make, struct.iter_unpack("<IIQQQQIIQQ", table)))
        symbols = next(each for each in self._sections if each.kind == _SYMBOLS)
        self._names = self._content(self._sections[symbols.link])
        self.symbols = [
            _Symbol(self._name(name), info & 15, info >> 4 == _LOCAL, section, value, size)
            for name, info, section, value, size in struct.iter_unpack(
                "<IBxHQQ", self._content(symbols)
            )
        ]
        for each in self._sections:
            if each.kind == _LARGE_INDEXES:
                for number, (index,) in enumerate(struct.iter_unpack("<I", self._content(each))):
                    if index:
                        self.symbols[number] = self.symbols[number]._replace(section=index)
        self._relocations = {
            each.info: sorted(struct.iter_unpack("<QIIq", self._content(each)))
            for each in self._sections
            if each.kind == _RELOCATIONS
        }
        self._owners = {each.section: each for each in self.symbols if each.size}
        self._targets: dict[int, object] = {}

    def is_variable(self, symbol: _Symbol) -> bool:
        section = self._sections[symbol.section]
        is_constant = self._name(section.name).startswith(b".data.rel.ro")
        return bool(section.flags & _WRITABLE) and not is_constant

    def meaning(self, symbol: _Symbol) -> int:
        rows = self._relocations.get(symbol.section, [])
        first = bisect_left(rows, (symbol.start,))
        last = bisect_left(rows, (symbol.start + symbol.size,))
        references = tuple(
            (place - symbol.start, kind, self._target(number), addend)
            for place, kind, number, addend in rows[first:last]
        )
        return hash((self._bytes(symbol), references))

    def _target(self, number: int) -> object:
        """Identifies what a reference points to: a global by name, a local by content too."""
        if number not in self._targets:
            symbol = self.symbols[number]
            if symbol.kind == _SECTION:
                symbol = self._owners.get(symbol.section, symbol)
            if not symbol.is_local:
                self._targets[number] = symbol.name
            elif symbol.name.startswith(b".L") and symbol.section in self._relocations:
                self._targets[number] = self.meaning(symbol)  # A table of strings, for example.
            else:
                name = b"" if symbol.name.startswith(b".L") else _stable_name(symbol)
                self._targets[number] = hash((name, self._bytes(symbol)))
        return self._targets[number]

    def _bytes(self, symbol: _Symbol) -> bytes | int:
        section = self._sections[symbol.section]
        if section.kind == _ZEROS:
            return symbol.size
        if symbol.is_local and symbol.name.startswith(b"_ZTS"):
            return b""  # A local type's name, which has the numbers in it.
        start = section.offset + symbol.start
        if section.flags & _STRINGS and not symbol.size:
            return self._data[start : self._data.index(b"\0", start)]
        whole = section.entry_size if section.flags & _MERGED else section.size
        return self._data[start : start + (symbol.size or whole)]

    def _content(self, section: _Section) -> bytes:
        return self._data[section.offset : section.offset + section.size]

    def _name(self, offset: int) -> bytes:
        return _ALIAS.sub(b"sr3stdE", self._names[offset : self._names.index(b"\0", offset)])
