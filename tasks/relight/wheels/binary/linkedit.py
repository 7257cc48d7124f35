"""The tables that dyld binds by, and the signature. macholib finds them, but does not decode them.

The symbol table that `nm` shows would not do: dyld ignores it, and `strip` can empty it.
"""

from __future__ import annotations

import hashlib
import io
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from macholib import mach_o

from relight.wheels.binary.macho import Slice
from relight.wheels.binary.reading import Binary

OWN, PROGRAM, FLAT, COALESCED = 0, -1, -2, -3
"""Where a symbol is looked up, if not in the library of that number."""
UNREADABLE = (struct.error, ValueError, LookupError)

_DYLD_INFO = (mach_o.LC_DYLD_INFO, mach_o.LC_DYLD_INFO_ONLY)
_SET_ORDINAL, _SET_LONG_ORDINAL, _SET_SPECIAL_ORDINAL, _SET_SYMBOL = 1, 2, 3, 4
_BINDS = (9, 10, 11, 12)
_OPERANDS = {0: 0, 5: 0, 6: 1, 7: 1, 8: 1, 9: 0, 10: 1, 11: 0, 12: 2}
"""How many numbers follow each of the other opcodes."""
_CHAINED_IMPORTS = {1: ("<I", 8, 9), 2: ("<I4x", 8, 9), 3: ("<Q8x", 16, 32)}
"""For each format: an entry, the bits of its ordinal, and where the offset of its name begins."""
_CODE_DIRECTORY = b"\xfa\xde\x0c\x02"
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}


class Import(NamedTuple):
    name: str
    ordinal: int
    is_weak: bool
    """dyld binds it to null if nothing has it."""


@dataclass(frozen=True)
class Image:
    """What dyld maps of one file. A table that cannot be decoded raises one of UNREADABLE."""

    path: Path
    part: Slice

    @cached_property
    def binary(self) -> Binary:
        return self.part.binary

    @property
    def has_chained_fixups(self) -> bool:
        return bool(self.part.commands(mach_o.LC_DYLD_CHAINED_FIXUPS))

    @cached_property
    def imports(self) -> list[Import]:
        found: set[Import] = set()
        for each in self.part.commands(mach_o.LC_DYLD_CHAINED_FIXUPS):
            found.update(_chained_imports(self._read(each.dataoff, each.datasize)))
        for each in self.part.commands(*_DYLD_INFO):
            found.update(_bound(self._read(each.bind_off, each.bind_size)))
            found.update(_bound(self._read(each.lazy_bind_off, each.lazy_bind_size)))
        if not (self.has_chained_fixups or self.part.commands(*_DYLD_INFO)):
            raise ValueError("it has no table of imports")
        return sorted(found)

    def exports(self, name: str) -> bool:
        return is_in_trie(self._trie, os.fsencode(name))

    @cached_property
    def _trie(self) -> bytes:
        for each in self.part.commands(mach_o.LC_DYLD_EXPORTS_TRIE):
            return self._read(each.dataoff, each.datasize)
        for each in self.part.commands(*_DYLD_INFO):
            return self._read(each.export_off, each.export_size)
        if self.has_chained_fixups:
            return b""
        raise ValueError("it has no table of exports")

    @property
    def is_signed(self) -> bool:
        return bool(self.part.commands(mach_o.LC_CODE_SIGNATURE))

    def fits_its_signature(self) -> bool:
        """Whether each page has the hash that was signed. Who signed it does not matter to dyld."""
        (place,) = self.part.commands(mach_o.LC_CODE_SIGNATURE)
        blobs = self._read(place.dataoff, place.datasize)
        (count,) = struct.unpack_from(">I", blobs, 8)
        starts = [start for (start,) in struct.iter_unpack(">4xI", blobs[12 : 12 + 8 * count])]
        directories = [blobs[at:] for at in starts if blobs.startswith(_CODE_DIRECTORY, at)]
        return bool(directories) and all(map(self._has_the_hashes_of, directories))

    def _has_the_hashes_of(self, directory: bytes) -> bool:
        first, pages, end, size, kind, log = struct.unpack_from(">16xI8xIIBBxB", directory)
        page = 1 << log if log else end
        with self.path.open("rb") as file:
            file.seek(self.part.offset)
            blocks = (file.read(min(page, end - start)) for start in range(0, end, page))
            hashes = b"".join(hashlib.new(_HASHES[kind], each).digest()[:size] for each in blocks)
        return hashes == directory[first : first + pages * size]

    def _read(self, offset: int, size: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.part.offset + offset)
            return file.read(size)

    @property
    def is_cut_short(self) -> bool:
        segments = self.part.commands(mach_o.LC_SEGMENT, mach_o.LC_SEGMENT_64)
        return any(each.fileoff + each.filesize > self.part.header.size for each in segments)


class _Table(io.BytesIO):
    def byte(self) -> int:
        return self.read(1)[0]

    def number(self) -> int:
        """LEB128."""
        value = shift = 0
        while (byte := self.byte()) & 0x80:
            value, shift = value | (byte & 0x7F) << shift, shift + 7
        return value | byte << shift

    def text(self) -> bytes:
        start = self.tell()
        text = self.read(self.getvalue().index(0, start) - start)
        self.byte()
        return text


def _bound(opcodes: bytes) -> Iterator[Import]:
    table = _Table(opcodes)
    name, ordinal, is_weak = "", OWN, False
    while table.tell() < len(opcodes):
        opcode, immediate = divmod(table.byte(), 16)
        if opcode == _SET_ORDINAL:
            ordinal = immediate
        elif opcode == _SET_LONG_ORDINAL:
            ordinal = table.number()
        elif opcode == _SET_SPECIAL_ORDINAL:
            ordinal = immediate and immediate - 16
        elif opcode == _SET_SYMBOL:
            name, is_weak = os.fsdecode(table.text()), bool(immediate & 1)
        else:
            for _ in range(_OPERANDS[opcode]):
                table.number()
            if opcode in _BINDS:
                yield Import(name, ordinal, is_weak)


def _chained_imports(fixups: bytes) -> Iterator[Import]:
    first, names, count, kind, is_compressed = struct.unpack_from("<8x5I", fixups)
    if is_compressed:
        raise ValueError("the names of its imports are compressed")
    entry, bits, name_shift = _CHAINED_IMPORTS[kind]
    for (value,) in struct.iter_unpack(entry, fixups[first:][: count * struct.calcsize(entry)]):
        start, ordinal = names + (value >> name_shift), value % (1 << bits)
        is_special = ordinal > (1 << bits) - 16
        name = os.fsdecode(fixups[start : fixups.index(0, start)])
        yield Import(name, ordinal - (is_special << bits), bool(value >> bits & 1))


def is_in_trie(trie: bytes, name: bytes) -> bool:
    """Look a name up in the export trie, without decoding all of libtorch's 65,000 names."""
    table = _Table(trie)
    nodes = [(0, name)] if trie else []
    for start, rest in nodes:
        table.seek(start)
        description = table.number()
        if description and not rest:
            return True
        table.seek(description, os.SEEK_CUR)
        for _ in range(table.byte()):
            label, child = table.text(), table.number()
            # Apple's linker can end a name that begins another with an empty label.
            if rest.startswith(label) and (child, rest[len(label) :]) not in nodes:
                nodes.append((child, rest[len(label) :]))
    return False
