"""Parse an error: which tool reported it, what sort it is, and whose file and name it is about."""

from __future__ import annotations

import re
from dataclasses import dataclass

from relight.diagnose import clashes
from relight.diagnose.clashes import Clash
from relight.diagnose.vocabulary import FileOwner, Reporter, grammar, owners
from relight.variant.compatibility import compatibility

_PATH = r"(?<![^\s\"'(])[^\s:\"'(]+"
_PLACE = re.compile(
    rf"({_PATH})(?::\d+|\(\d+\))+: (?:fatal |catastrophic )?([Ee]rror|note: candidate|note)"
    rf"|declared at line \d+ of \"?({_PATH}\w)"
)
_INCLUDER = re.compile(rf"(?:included|^) +from ({_PATH}):\d+", re.MULTILINE)
_HEADER_HINT = re.compile(r"note: (?:'\S+' is defined in header|include(?: the header)?) '?<(\S+)>")


@dataclass(frozen=True)
class ParsedError:
    """An error in terms that do not depend on the wording of the tool that reported it."""

    message: str
    """The error with its continuation lines and notes."""
    near: str
    """The lines around it, and the log's facts."""
    reporter: Reporter | None
    sorts: frozenset[str]
    name: str
    """The identifier, symbol, header, option or instruction that the error is about."""
    name_owner: str | None
    header: str
    """The standard header that declares the name."""
    warning: str
    file_owner: FileOwner
    involved: frozenset[FileOwner]
    """The owners of the error's file and of those that its notes point to."""
    other_tree: str
    clashes: frozenset[Clash]

    def details(self) -> dict[str, str]:
        """Return the values of the placeholders in a cause or a fix."""
        return {
            "name": self.name or "what the error names",
            "header": self.header,
            "other_tree": self.other_tree,
            "silencer": self._silencer(),
            "replacement": owners().replacement_of(self.name) or "its successor in CUDA's notes",
            "toolkits": self._toolkits(),
            "standard": str(owners().standard_of(self.name) or ""),
        }

    def _toolkits(self) -> str:
        """Name the toolkits that compile for the GPU architecture that the error is about."""
        digits = re.sub(r"\D", "", self.name) if "unknown-architecture" in self.sorts else ""
        if digits:
            capability = f"{digits[:-1]}.{digits[-1]}"
            first = compatibility().first_toolkits.get(capability)
            if last := compatibility().last_toolkits.get(capability):
                toolkits = (
                    f"{first} to {last}"
                    if first
                    else f"{last} or older, but not older than the card"
                )
                return f"CUDA {toolkits} (CUDA {int(last) + 1} dropped it)"
            if first:
                return f"CUDA {first} or newer"
        return "another toolkit (`nvcc --list-gpu-arch` shows what this one has)"

    def _silencer(self) -> str:
        """Name the option that turns this warning off, and the variable to put it in."""
        if self.reporter == "linker":
            return "-Wl,-w (GNU ld: -Wl,--no-fatal-warnings) to `LDFLAGS`"
        if self.reporter == "nvcc":
            number = re.search(r"#(\d+)-D", self.message)
            return f"{f'-diag-suppress={number[1]}' if number else '-w'} to `TORCH_NVCC_FLAGS`"
        flags = "`CXXFLAGS` (`CFLAGS` for a C file)"
        if not self.warning:
            return f"-w to {flags}"
        return f"-Wno-error={self.warning} to {flags}, or -w if the project overrides that"


def parse_error(message: str, at_caret: str, lead_up: str, near: str) -> ParsedError:
    """Parse `message`. `lead_up` is the failed step's command and its earlier output."""
    sentence = message.partition(" note: ")[0]
    found = {
        sort: match
        for sort, wordings in grammar().sorts.items()
        if (match := _earliest(wordings, message if sort in grammar().shown_by_notes else sentence))
    }
    parts = [match.groupdict() for match in sorted(found.values(), key=re.Match.start)]
    name = next((_qualified(p.get("scope"), p["name"]) for p in parts if p.get("name")), "")
    if "undeclared" in found and name in ("", "std"):
        name = "::".join(at_caret.split("::")[:2])

    places = [(path or other, role) for path, role, other in _PLACE.findall(message)]
    file = next((path for path, role in places if role.lower() == "error"), "")
    declarers = [path for path, role in places if role != "note: candidate"]
    cited = [*_INCLUDER.findall(f"{lead_up}\n{message}"), *(path for path, _ in places)]
    name_owner = owners().of_name(name)
    other_tree = clashes.other_torch(cited, lead_up, name_owner == "torch")
    if found.keys() & {"undeclared", "mismatch", "conflict"}:
        other_tree = other_tree or clashes.other_copy_of_submodule(declarers, lead_up)
    seen: dict[Clash, object] = {
        "trees": other_tree,
        "toolkits": clashes.two_toolkits(near),
        "standards": clashes.older_standard(owners().standard_of(name), lead_up, file),
    }
    return ParsedError(
        message=message,
        near=near,
        reporter=grammar().reporter_of(sentence),
        sorts=frozenset(found),
        name=name,
        name_owner=name_owner,
        header=_header(name, message, is_c=file.endswith((".c", ".m")) or _compiles_c(lead_up)),
        warning=next((p["warning"] for p in parts if p.get("warning")), ""),
        file_owner=owners().of_file(file),
        involved=frozenset(map(owners().of_file, declarers)),
        other_tree=other_tree,
        clashes=frozenset(clash for clash, evidence in seen.items() if evidence),
    )


def _earliest(wordings: tuple[re.Pattern[str], ...], text: str) -> re.Match[str] | None:
    matches = filter(None, (wording.search(text) for wording in wordings))
    return min(matches, key=re.Match.start, default=None)


def _qualified(scope: str | None, name: str) -> str:
    name = _demangled(name.removeprefix("_OBJC_CLASS_$_"))
    # libc++ and libstdc++ keep their names in inline namespaces.
    return re.sub(r"^:+|:+$|(?<=::)(?:__1|__cxx11|_V2)::", "", f"{scope or ''}::{name}")


def _demangled(symbol: str) -> str:
    """Return a C++ symbol's qualified name, without template arguments or parameters."""
    start = re.match(r"__?Z[A-Z]*(?=\d)", symbol)
    if start is None:
        return symbol
    names, rest = [], symbol[start.end() :]
    while length := re.match(r"\d{1,4}", rest):
        end = length.end() + int(length[0])
        names.append(rest[length.end() : end])
        rest = rest[end:]
    return "::".join(names)


def _compiles_c(lead_up: str) -> bool:
    return bool(re.search(r"\.c(?:\.o\b|:\d| |$)", lead_up, re.MULTILINE))


def _header(name: str, message: str, is_c: bool) -> str:
    if f"did you mean 'std::{name}'" in message:  # Declared, but not qualified.
        return ""
    hint = _HEADER_HINT.search(message)
    header = owners().header_of(name) or (hint[1] if hint else "")
    if is_c and header in owners().c and "." not in header:
        return f"{header[1:]}.h"
    return header
