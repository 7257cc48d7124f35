"""The rules and helpers of config/porting.yaml. A rule's patterns must match in full."""

import ast
import re
from functools import cache
from re import Pattern
from typing import Literal

from relight.port.syntax import text_of
from relight.system.paths import CONFIG
from relight.variant.document import load
from relight.variant.schema import Model

Harm = Literal["crashes", "wrong", "slow"]
OR_MPS = '"mps" if _on_mps() else '
"""The part of `_device` that a program goes without while it has to stay on the CPU."""
_PRIVATE_NAME = re.compile(r"(?<![\w.])_\w+")
_ANYTHING = re.compile(".*", re.DOTALL)


class MachineFeature(Model):
    compute: int = 0
    devices: tuple[str, ...] = ()
    vendors: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()


class ArgumentPattern(Model):
    name: Pattern[str]
    """A keyword or a position."""
    value: Pattern[str] = _ANYTHING
    """Matches `Values.spelling`."""
    of: Pattern[str] = _ANYTHING
    """The function, spelled as in `calls`."""
    distinctive: bool = False
    """The keyword means the same everywhere, so it is listed in dicts and other calls too."""


class PortRule(Model):
    harm: Harm = "crashes"
    problem: str
    advice: str
    """The change to make by hand, shown where the code is not rewritten."""
    chooses: bool = False
    """The code decides where data goes."""
    works_on_cpu: bool = False

    needs: str = "CUDA"
    """The rule concerns a target that lacks this feature,"""
    given: str = ""
    """has this one,"""
    torch: str = ""
    """and has such a version of torch."""

    calls: Pattern[str] | None = None
    """A library's dotted name, or `.name` for a method."""
    names: Pattern[str] | None = None
    """A library's dotted name, whether called or not."""
    argument: ArgumentPattern | None = None
    having: ArgumentPattern | None = None
    """An argument that the call must have too."""
    unless: tuple[str, ...] = ()
    """Keywords and positions that make the call harmless."""
    texts: Pattern[str] | None = None
    imports: Pattern[str] | None = None
    commands: Pattern[str] | None = None
    """A notebook's shell line. A rule with no pattern is found by code in finding.py."""

    becomes: str = ""
    """The new expression, in which $it is the old one."""
    callee: str = ""
    """The same, for the function of a call."""
    method: str = ""
    """A helper that takes the method's object, and then its arguments."""
    adds: str = ""
    """A keyword argument."""
    works: str = ""
    """For an argument that switches something on: the test of whether that works."""

    @property
    def keeps_on_cpu(self) -> bool:
        """Whether the code works on the CPU but not on MPS, so that it must be fixed first."""
        lacking = self.needs in ("float64", "bfloat16", "Triton") and not self.imports
        return self.works_on_cpu or lacking or (self.given == "MPS" and self.harm == "crashes")

    def matches(self, kind: str, subject: str) -> bool:
        pattern = getattr(self, kind)
        return bool(pattern and getattr(pattern, "name", pattern).fullmatch(subject))


class PortRules(Model):
    format: Literal["1"]
    assumed_torch: str
    libraries: frozenset[str]
    gpu_words: Pattern[str]
    functions: dict[str, Pattern[str]]
    features: dict[str, MachineFeature]
    helpers: dict[str, str]
    rules: dict[str, PortRule]


@cache
def rules() -> PortRules:
    return load(CONFIG / "porting.yaml", PortRules)


def is_library(dotted: str) -> bool:
    """Whether the name belongs to torch, or to a library that `port` knows."""
    return dotted.partition(".")[0] in rules().libraries


class Helpers:
    """The helpers' names in one module. They are private and do nothing until called, so they
    change no import and no name that `from module import *` gives."""

    def __init__(self, code: str, tree: ast.Module) -> None:
        """Recognises the helpers of an earlier run, and finds free names for the others."""
        self.present: dict[ast.AST, str] = {}
        self.names: dict[str, str] = {}
        for node in (each for each in tree.body if isinstance(each, ast.FunctionDef)):
            helper = node.name.rstrip("_")
            if f'"""{ast.get_docstring(node)}"""' in rules().helpers.get(helper, ""):
                self.present[node], self.names[helper] = helper, node.name
        taken = set(_PRIVATE_NAME.findall(code))
        for helper in rules().helpers.keys() - self.names.keys():
            self.names[helper] = helper
            while self.names[helper] in taken:
                self.names[helper] += "_"

    def renamed(self, code: str) -> str:
        return _PRIVATE_NAME.sub(lambda name: self.names.get(name[0], name[0]), code)

    def cpu_fallback(self) -> ast.expr | None:
        """The "cpu" that `_device` ends in, if an earlier run kept the program off MPS."""
        ends = (vars(it)["body"][-1] for it, helper in self.present.items() if helper == "_device")
        return next((it.value for it in ends if text_of(getattr(it, "value", None)) == "cpu"), None)

    def definitions(self, new_code: str, may_use_mps: bool) -> str:
        """The helpers that the new code needs and the module lacks."""
        used, blocks = set(_PRIVATE_NAME.findall(new_code)), []
        for helper, code in reversed(rules().helpers.items()):
            if self.names[helper] in used and helper not in self.present.values():
                blocks.append(self.renamed(code if may_use_mps else code.replace(OR_MPS, "")))
                used |= set(_PRIVATE_NAME.findall(blocks[-1]))
        return "\n\n".join(reversed(blocks)).strip()
