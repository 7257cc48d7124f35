"""The routes round a faulty op, in words. worker/mends/ has the code of each."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from relight.system.paths import PACKAGE
from relight.worker.probes.case import Case

DESCRIPTIONS = {
    "contiguous": "on contiguous copies",
    "dense": "on dense copies",
    "equivalent": "through equivalent ops",
    "decomposition": "through torch's own decomposition",
    "float32": "in float32",
    "float64": "in float64",
    "cpu": "on the CPU",
    "unpinned": "without pinning",
}
_CALL = re.compile(r"\b(?:F|torch)\.(\w+)\(")


@dataclass(frozen=True)
class ByHand:
    """A route that users can take in their own code, applied to a failed case."""

    advice: str
    case: Case
    route: str = ""
    """The copies that the worker makes of the inputs."""
    replaces: str = ""
    """The op whose equivalent is in the case's prelude."""


def by_hand(case: Case, device: str) -> Iterator[ByHand]:
    """The routes that would change this case, cheapest first."""
    if case.layout != "contiguous":
        yield ByHand("Call .contiguous() on the inputs.", case, "contiguous")
    for op in dict.fromkeys(_CALL.findall(case.code)):
        if advice := _equivalents().get(op) and ast.get_docstring(_equivalents()[op]):
            code = re.sub(rf"\b(F|torch)\.{op}\(", f"{op}(", case.code)
            yield ByHand(advice, replace(case, code=code, prelude=_source_of(op)), replaces=op)
    if case.dtype in ("float16", "bfloat16"):
        yield ByHand("Do this op in float32.", case, "float32")
    if device != "cpu":
        yield ByHand("Do this op on the CPU.", case, "cpu")


@functools.cache
def _equivalents() -> dict[str, ast.FunctionDef]:
    """The functions of equivalents.py. It is parsed, since importing it needs torch."""
    tree = ast.parse((PACKAGE / "worker/mends/equivalents.py").read_text(encoding="utf-8"))
    functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    for function in functions.values():
        function.returns = None
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
    return functions


@functools.cache
def _source_of(op: str) -> str:
    """An equivalent as users can paste it, with the helpers that it calls."""
    names = [op]
    for name in names:
        used = (each.id for each in ast.walk(_equivalents()[name]) if isinstance(each, ast.Name))
        names += [n for n in dict.fromkeys(used) if n in _equivalents() and n not in names]
    source = "\n\n".join(ast.unparse(_equivalents()[name]) for name in names)
    return "import math\n\n" * ("math." in source) + source + "\n"
