"""Reads PTX as a set of definitions that can be compared between compiles."""

from __future__ import annotations

import re

from machine_code import Definitions

_VARIABLE = re.compile(
    rb"^(?:\.\w+ )*\.(?:global|const|shared) .*? ([\w$]+)((?:\[\d*\])?(?: = .*)?);$", re.MULTILINE
)
_FUNCTION = re.compile(
    rb"^(?:\.\w+ )*\.(?:entry|func) +(?:\(.*?\) +)?([\w$]+)[^;{]*\{\n(?s:.*?)^\}", re.MULTILINE
)
_LITERAL = re.compile(rb"\$str(?:\$\d+)?|__unnamed_\d+")
# Comments, and the numbers that count from the start of the unit.
_INCIDENTAL = re.compile(rb"//.*|(?<=\$L__BB)\d+|(?<=__local_depot)\d+|(?<=prototype_)\d+")


def read(ptx: bytes) -> Definitions:
    variables = list(_VARIABLE.finditer(ptx))
    literals = {each[1]: each[2] for each in variables if _LITERAL.fullmatch(each[1])}
    named = [each for each in variables if each[1] not in literals]

    def meaning(text: bytes) -> int:
        return hash(_LITERAL.sub(lambda name: literals[name[0]], _INCIDENTAL.sub(b"", text)))

    # An object of one byte is a tag, such as thrust::seq, and holds nothing.
    private = (each[1] for each in named if b"_INTERNAL_" in each[1] and each[2] != b"[1]")
    return Definitions(
        frozenset((each[1], meaning(each[0])) for each in [*named, *_FUNCTION.finditer(ptx)]),
        frozenset(private),
    )
