"""Which NumPy arrays are float64 when they become tensors."""

from __future__ import annotations

import ast
import re
from enum import IntEnum

from relight.port.syntax import Syntax, argument, arguments, identifier, receiver

TO_TENSOR = ("torch.from_numpy", "torch.as_tensor", "torch.tensor", "torch.asarray")
_MAKES_FLOAT64 = re.compile(
    r"linspace|logspace|geomspace|zeros|ones|empty|eye|identity|loadtxt|genfromtxt|interp"
    r"|float64|double|hanning|hamming|rand|randn|random|random_sample|normal|standard_normal"
    r"|uniform|multivariate_normal|beta|gamma|exponential|dirichlet|make_\w+|fit_transform"
)
_MAKES_OTHER = re.compile(
    r"u?int\d*|float(16|32)|bool_?|randint|integers|permutation|arg(max|min|sort|where)|nonzero"
)
_FLOAT64 = re.compile(r"(?i)float(64|_)?|double|f8")
_CASTS = ("float", "half", "bfloat16", "long", "int", "short", "byte", "bool", "type", "type_as")
_DEEPEST = 40


class Holds(IntEnum):
    """Arithmetic gives the greatest of its operands'."""

    ANYTHING = 0
    FLOAT = 1
    """Python's own, which takes the type of an array beside it."""
    INTEGERS = 2
    ARRAY = 3
    """NumPy's, of a type that the script does not show."""
    NARROW = 4
    FLOAT64 = 5


class Arrays:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._known: dict[ast.AST, Holds] = {}
        self._inputs = {
            syntax.latest(node.args[0])
            for node in syntax.nodes
            if isinstance(node, ast.Call) and node.args and self._is_layer(node.func)
        }
        moves = (read for name in ("to", "cuda") for read in syntax.reads.get(name, []))
        self._moved = {syntax.latest(owner) for move in moves if (owner := receiver(move))}
        self._has_float64_layers = any(
            name in syntax.reads for name in ("double", "float64", "set_default_dtype")
        )

    def brings_float64(self, call: ast.Call) -> bool:
        """Surely, or perhaps and onto a device."""
        if not call.args or argument(call, "dtype", "1", "**"):
            return False
        holds = self.holds(call.args[0])
        if holds == Holds.ANYTHING and self._syntax.callee(call) == "torch.from_numpy":
            holds = Holds.ARRAY
        if holds not in (Holds.ARRAY, Holds.FLOAT64):
            return False
        if argument(call, "device"):
            return True
        while outer := self._syntax.call_of(self._syntax.parent(call)):
            call, method = outer, identifier(outer.func)
            given = [self._syntax.name(value) for value in arguments(call).values()]
            names_type = argument(call, "dtype") or any(each.startswith("torch.") for each in given)
            if method in _CASTS or names_type:
                return False
            if method in ("to", "cuda"):
                return True
        return holds == Holds.FLOAT64 or call in self._moved

    def meets_float32(self, call: ast.Call) -> bool:
        """It goes straight into a float32 layer, which raises on every device."""
        outer = self._syntax.call_of(self._syntax.parent(call))
        tensor = outer if outer and identifier(outer.func) in ("to", "cuda") else call
        is_input = tensor in self._inputs and not self._has_float64_layers
        return is_input and self.is_float64(call.args[0])

    def is_float64(self, node: ast.AST) -> bool:
        return self.holds(node) == Holds.FLOAT64

    def holds(self, node: ast.AST, depth: int = 0) -> Holds:
        if node not in self._known:
            self._known[node] = Holds.ANYTHING
            if depth < _DEEPEST:
                self._known[node] = self._holds(node, depth + 1)
        return self._known[node]

    def _holds(self, node: ast.AST, depth: int) -> Holds:
        if (value := self._syntax.latest(node)) is not node:
            return self.holds(value, depth)
        if isinstance(node, ast.Constant):
            return Holds.FLOAT if isinstance(node.value, float) else Holds.ANYTHING
        if isinstance(node, ast.Call):
            return self._of_call(node, depth)
        if identifier(node) == "values" and isinstance(node, ast.Attribute):  # Of a DataFrame.
            return Holds.ARRAY
        if isinstance(node, ast.Subscript | ast.Attribute):
            is_data = identifier(node) in ("", "T", "real", "imag")
            return self.holds(node.value, depth) if is_data else Holds.ANYTHING
        if isinstance(node, ast.ListComp):
            return self.holds(node.elt, depth)
        if not isinstance(node, ast.BinOp | ast.UnaryOp | ast.List | ast.Tuple):
            return Holds.ANYTHING
        each = {self.holds(child, depth) for child in self._syntax.children[node]}
        widens = Holds.FLOAT in each or isinstance(getattr(node, "op", None), ast.Div)
        greatest = max(each, default=Holds.ANYTHING)
        return Holds.FLOAT64 if greatest == Holds.INTEGERS and widens else greatest

    def _of_call(self, call: ast.Call, depth: int) -> Holds:
        name, owner = identifier(call.func), receiver(call)
        dotted = self._syntax.dotted(call.func)
        is_numpy = dotted.startswith(("numpy.", "scipy.", "sklearn."))
        if dtype := argument(call, "dtype", "0" if name == "astype" else ""):
            spelled = identifier(dtype) or str(getattr(dtype, "value", ""))
            if _FLOAT64.fullmatch(spelled) and not self._syntax.dotted(dtype).startswith("torch"):
                return Holds.FLOAT64
            return Holds.INTEGERS if "int" in spelled else Holds.NARROW
        if not is_numpy:
            if name in ("numpy", "to_numpy"):
                return Holds.NARROW if name == "numpy" else Holds.ARRAY
            if dotted or not owner or name in ("tolist", "item"):
                return Holds.ANYTHING
            # A method of an array, or of a generator, a scaler or the like.
            if (held := self.holds(owner, depth)) != Holds.ARRAY:
                return Holds.INTEGERS if held and _MAKES_OTHER.fullmatch(name) else held
        if _MAKES_OTHER.fullmatch(name):
            return Holds.NARROW if name.startswith("float") else Holds.INTEGERS
        if _MAKES_FLOAT64.fullmatch(name):
            return Holds.FLOAT64
        given = max((self.holds(each, depth) for each in call.args), default=Holds.ANYTHING)
        if given == Holds.FLOAT:
            return Holds.FLOAT64
        is_whole = name == "arange" or (name == "array" and _is_literal(call))
        return Holds.INTEGERS if is_whole and not given else given or Holds.ARRAY

    def _is_layer(self, node: ast.AST) -> bool:
        made = self._syntax.latest(node)
        if isinstance(made, ast.Call) and identifier(made.func) in ("to", "cuda"):
            made = receiver(made) or made
        return bool(re.fullmatch(r"torch\.nn\.(Linear|Conv\w+)", self._syntax.callee(made)))


def _is_literal(call: ast.Call) -> bool:
    parts = (node for value in call.args for node in ast.walk(value))
    return not any(isinstance(node, ast.Name) for node in parts)
