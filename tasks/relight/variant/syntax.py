"""From a YAML file's bytes to its tree of nodes, within limits."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

import webencodings
import yaml

from relight.system.errors import UsageError

MAX_BYTES = 1 << 20
MAX_DEPTH = 20
MAX_VALUES = 50_000
"""Counted after aliases are expanded; nor may aliases expand the text past MAX_BYTES."""

FALSE_SPACE = re.compile("[\xa0\u2000-\u200b\u202f\u3000\ufeff]")
NOT_A_SPACE = "a no-break or invisible space, as web pages and word processors write."
RETYPE = "Type the line again with plain spaces and quotes."

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONTROL = re.compile("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def parse(path: Path) -> yaml.MappingNode:
    return _parsed(_read_text(path), path)


@cache  # A build loads its variant twice: the second time with the config that its folder kept.
def _parsed(text: str, path: Path) -> yaml.MappingNode:
    try:
        _refuse_past_limits(text, path)
        roots = [root for root in yaml.compose_all(text, _Loader) if root.value != ""]
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, path) from None
    if len(roots) != 1 or not isinstance(roots[0], yaml.MappingNode):
        line = roots[-1].start_mark.line + 1 if roots else 1
        raise UsageError(
            f"{path}:{line}: the file does not hold one mapping.",
            fix="Write `key: value` lines, with a space after each colon and no `---` between.",
        )
    return roots[0]


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 after a byte order mark: the encodings that PyYAML reads."""
    return str(webencodings.decode(data, "utf-8", "strict")[0])


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read.", cause=error.strerror or "", fix="Check the path."
        ) from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is larger than 1 MiB.", fix="Check that it is the right file.")
    try:
        text = decode(data).removesuffix("\x1a")  # DOS's end-of-file mark.
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: not UTF-8 text.", fix="Save the file as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if found := _CONTROL.search(text):
        line = text.count("\n", 0, found.start()) + 1
        fix = "Save the file as UTF-8." if found[0] == "\0" else "Remove it."
        raise UsageError(f"{path}:{line}: a control character, {found[0]!r}.", fix=fix)
    return text


def _refuse_past_limits(text: str, path: Path) -> None:
    """On the event stream, because building the tree recurses."""
    depth = values = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        values += isinstance(event, yaml.NodeEvent)
        if depth > MAX_DEPTH or values > MAX_VALUES:
            assert event.start_mark is not None
            excess = f"{MAX_DEPTH} levels" if depth > MAX_DEPTH else f"{MAX_VALUES:,} values"
            raise UsageError(
                f"{path}:{event.start_mark.line + 1}: more than {excess}.",
                fix="Make the file flatter and shorter.",
            )


def _syntax_error(error: yaml.YAMLError, text: str, path: Path) -> UsageError:
    index, problem, begun = 0, str(error), ""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        index, problem = error.problem_mark.line, str(error.problem)
        # An unclosed bracket or quote is noticed only lines later.
        if error.context_mark and re.search("flow [sm]|quoted|simple key", str(error.context)):
            begun = f" from line {error.context_mark.line + 1} on"
    lines = text.removesuffix("\n").split("\n")
    index = min(index, len(lines) - 1)
    place = f"{path}:{index + 1}"
    if "\t" in lines[index]:
        return UsageError(f"{place}: a tab.", fix="Use spaces, not tabs.")
    if lines[index].startswith("```"):
        return UsageError(f"{place}: a Markdown code fence.", fix="Remove both ``` lines.")
    # After a colon, one joins its line to the next, where the parser then stops.
    for number in (index + 1, max(index, 1)):
        if FALSE_SPACE.search(lines[number - 1]):
            return UsageError(f"{path}:{number}: {NOT_A_SPACE}", fix=RETYPE)
    return UsageError(
        f"{place}: not valid YAML{begun} ({problem}).",
        fix="Check the indentation, brackets and quotes here and just above. Quote text that "
        "holds ': ' or begins with a symbol.",
    )
