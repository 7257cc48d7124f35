"""Pins the wheels in an environment, so that a later `pip install` does not replace them."""

from __future__ import annotations

import ast
import configparser
import re
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from relight.install.destination import Destination
from relight.install.stack import StackRule, all_rules
from relight.system import files
from relight.system.job import Job

FILE_NAME = "relight-constraints.txt"
_HEADER = (
    "# Written by relight, format 1. pip.conf in this folder makes pip obey it.",
    "# To let pip replace these again: python -m pip config --site unset install.constraint",
)


def constraints_text(requirements: Iterable[str], rules: Iterable[StackRule], earlier: str) -> str:
    """Return the new constraints file. Lines of the `earlier` one about other packages stay."""
    pins = []
    for requirement in filter(None, map(_parsed, requirements)):
        requirement.extras = set()  # pip refuses them in a constraint.
        if requirement.specifier:
            pins.append(str(requirement))
    pinned = set(map(_name_in, pins))
    generated = {*_HEADER, *(line for rule in all_rules() for line in rule.pip_lines)}
    kept = [
        line
        for line in earlier.splitlines()
        if line not in generated and _name_in(line) not in pinned
    ]
    # A rule gives way to any other line about its package.
    named = (pinned | set(map(_name_in, kept))) - {None}
    from_rules = [line for rule in rules for line in rule.pip_lines if _name_in(line) not in named]
    return "".join(f"{line}\n" for line in (*_HEADER, *pins, *from_rules, *kept))


def read_text(path: Path) -> str:
    """Read a file that is to be rewritten, so that its bytes survive. A missing one is empty."""
    return path.read_bytes().decode("utf-8-sig", "surrogateescape") if path.is_file() else ""


def make_pip_obey(destination: Destination, text: str, job: Job) -> None:
    """Write the constraints file, and name it in the environment's pip.conf."""
    path, config = destination.prefix / FILE_NAME, destination.prefix / "pip.conf"
    files.write(path.resolve(), text)
    # pip splits the setting at spaces, and a URL has none.
    ours = path.as_uri() if any(letter.isspace() for letter in str(path)) else str(path)
    settings = _constraint_settings(destination)
    # This setting hides those in other files, so it repeats them.
    earlier = settings.get("install.constraint") or settings.get("global.constraint", "")
    others = [each for each in earlier.split() if not each.endswith(f"/{FILE_NAME}")]
    files.write(config.resolve(), with_constraint(read_text(config), " ".join([*others, ours])))
    if ":env:.constraint" in settings:
        job.warn(
            f"PIP_CONSTRAINT overrides {config}.\n"
            f"To keep these wheels, unset it or give pip `--constraint {ours}`."
        )
    else:
        job.note(f"A later `pip install` keeps these wheels, by {path}.")


def with_constraint(config: str, value: str) -> str:
    """Set install.constraint in a pip.conf. `pip config set` would delete the user's comments."""
    lines = config.splitlines()
    headers = [configparser.RawConfigParser.SECTCRE.match(line.strip()) for line in lines]
    sections = {match["header"]: number for number, match in enumerate(headers) if match}
    if "install" not in sections:
        lines += ["[install]", f"constraint = {value}"]
    else:
        start = sections["install"] + 1
        end = min((number for number in sections.values() if number >= start), default=len(lines))
        lines[start:end] = _with_setting(lines[start:end], f"constraint = {value}")
    newline = "\r\n" if "\r\n" in config else "\n"
    return newline.join([*lines, ""])


def _with_setting(section: list[str], setting: str) -> list[str]:
    """Replace or add the `constraint` of one section. A value continues on deeper lines."""
    result, key_indent, in_old_value, is_set = [], None, False, False
    for line in section:
        if line.strip() and not line.lstrip().startswith(("#", ";")):
            indent = line[: len(line) - len(line.lstrip())]
            if key_indent is None or len(indent) <= len(key_indent):
                key_indent = indent
                in_old_value = bool(re.match(r"\s*constraint\s*[=:]", line, re.IGNORECASE))
                if in_old_value:
                    result.append(indent + setting)
                    is_set = True
            if in_old_value:
                continue
        result.append(line)
    return result if is_set else [*result, setting]


def _parsed(line: str) -> Requirement | None:
    try:
        return Requirement(line.partition(" #")[0])
    except InvalidRequirement:
        return None


def _name_in(line: str) -> str | None:
    requirement = _parsed(line)
    return canonicalize_name(requirement.name) if requirement else None


def _constraint_settings(destination: Destination) -> dict[str, str]:
    lines = destination.pip.ask("config", "list").stdout.splitlines()
    rows = (line.partition("=") for line in lines)
    return {name: ast.literal_eval(value) for name, _, value in rows if name.endswith("constraint")}
