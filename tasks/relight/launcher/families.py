"""Chooses a source file's precompiled header and its level of optimisation."""

COLD = "-O0"
LIGHT = "-O1"


def first_match(object_path: str, groups: dict[str, list[str]]) -> str:
    """Name the first group with a matching pattern. The path is relative to its project."""
    for name, patterns in groups.items():
        if any(matches(pattern, object_path) for pattern in patterns):
            return name
    return ""


def header_family(family: str, text: bytes, wider: dict[str, dict[str, str]]) -> str:
    """Choose the family whose header a file takes: a wider one, if it includes that anyway."""
    for header, other in wider.get(family, {}).items():
        if f"#include <{header}>".encode() in text:
            return other
    return family


def matches(pattern: str, path: str) -> bool:
    """Match a path against a pattern in which `*` is any text. `fnmatch` is slow to import."""
    first, *rest = pattern.split("*")
    if not rest:
        return path == first
    if not path.startswith(first):
        return False
    position = len(first)
    for piece in rest[:-1]:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return path[position:].endswith(rest[-1])


def configures_its_headers(text: bytes, harmless: list[str]) -> bool:
    """Tell whether a file sets a macro before an #include. A precompiled header would miss it."""
    pending = False
    for line in text[: text.rfind(b"include") + len(b"include")].splitlines():
        before, _, directive = line.partition(b"#")
        if not directive or before.strip():
            continue
        word, name, *_ = *directive.replace(b"(", b" ").replace(b"/", b" ").split(), b"", b""
        if word in (b"define", b"undef"):
            pending = pending or name.decode(errors="replace") not in harmless
        elif pending and word.startswith(b"include"):
            return True
    return False
