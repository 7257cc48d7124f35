"""Follows a value forward, through variables, attributes, calls and imports, to all its uses."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Flag, auto

from relight.port.names import Names, Variable
from relight.port.syntax import FUNCTIONS, argument, identifier, is_store, text_of

DEVICE_WORD = re.compile(r"(?i)(\w+_)?(dev|device)(_(?!type)\w+)?|map_location")
_TAKES_A_DEFAULT = re.compile(r"(getenv|get):(1|default)|getattr:2")


class Use(Flag):
    """How a value is used. A use that changes nothing, such as printing it, has no flag."""

    NONE = 0
    PROOF = auto()
    """Torch, or a known library, takes it as a device."""
    LIKELY = auto()
    """Unknown code takes it under the name of a device."""
    MOVES = auto()
    """It is a test that decides where data lies, or that ends the program without CUDA."""
    UNKNOWN = auto()
    """Anything else, so the value must not change."""


Holder = ast.AST | Variable | str
"""An expression, a variable, or the name of an attribute."""
Held = tuple[Holder, str]
"""A holder, and the kind of value in it."""
Steps = Iterable[Held | Use]


class Flow:
    """Ignores the order of statements, and which object an attribute or a method is on. So it
    finds a use too many rather than one too few."""

    def __init__(self, names: Names, judge: Callable[[ast.AST, str], Steps | None]) -> None:
        """`judge` says where a kind of value goes from an expression; None if it is passed on."""
        self._names, self._judge = names, judge
        self._next: dict[Held, list[Held]] = {}
        self._previous: dict[Held, list[Held]] = defaultdict(list)
        self._uses: dict[Held, Use] = defaultdict(lambda: Use.NONE)

    def uses(self, node: Holder, kind: str) -> Use:
        """All the uses of the expression's value. Each step is explored only once."""
        waiting: list[Held] = [(node, kind)]
        found = []
        while waiting:
            if (held := waiting.pop()) not in self._next:
                self._next[held] = []
                for step in self._steps(*held):
                    if isinstance(step, Use):
                        found.append((held, step))
                    else:
                        self._next[held].append(step)
                        self._previous[step].append(held)
                        found.append((held, self._uses[step]))
                waiting += self._next[held]
        while found:
            held, use = found.pop()
            if use not in self._uses[held]:
                self._uses[held] |= use
                found += [(earlier, use) for earlier in self._previous[held]]
        return self._uses[node, kind]

    def reach(self, starts: Iterable[Held]) -> set[Holder]:
        """Every holder that these values come to."""
        reached, waiting = set(), list(starts)
        while waiting:
            if (held := waiting.pop()) not in reached:
                self.uses(*held)
                reached.add(held)
                waiting += self._next[held]
        return {holder for holder, _ in reached}

    def targets(self, function: ast.AST) -> list[ast.AST]:
        """The program's own functions and classes that an expression may stand for."""
        names, found = self._names, list[ast.AST]()
        for meaning in names.meanings(function):
            if isinstance(meaning, (*FUNCTIONS, ast.ClassDef)) and meaning in names.variables:
                found.append(meaning)
            elif isinstance(meaning, ast.Attribute):
                methods = names.definitions[meaning.attr]
                found += [it for it in methods if isinstance(names.parent(it), ast.ClassDef)]
            elif isinstance(meaning, str) and meaning.startswith("own."):
                found += names.definitions[meaning.rpartition(".")[2]]
            else:
                return []
        return found

    def into_call(self, call: ast.Call, label: str) -> Iterator[Holder | Use]:
        """Where the argument with this keyword or position goes."""
        names, name = self._names, identifier(call.func)
        if targets := self.targets(call.func):
            yield from (self._parameter(target, label) for target in targets)
        elif _TAKES_A_DEFAULT.fullmatch(f"{name}:{label}"):
            yield call
        elif name == "add_argument" and label in ("default", "const"):
            flag = min(map(text_of, call.args), key=lambda it: not it.startswith("--"), default="")
            convert = argument(call, "type")
            is_kept = not convert or names.dotted(convert) in ("builtins.str", "torch.device")
            name = text_of(argument(call, "dest")) or flag.lstrip("-").replace("-", "_")
            yield name if name and is_kept else Use.UNKNOWN
        else:
            yield from _by_name(label)

    def _steps(self, holder: Holder, kind: str) -> Steps:
        if isinstance(holder, ast.AST) and (judged := self._judge(holder, kind)) is not None:
            return judged
        places = self._passed_on(holder) if isinstance(holder, ast.AST) else self._reads(holder)
        return (it if isinstance(it, Use) else (it, kind) for it in places)

    def _reads(self, holder: Variable | str, are_calls: bool = False) -> Iterator[Holder | Use]:
        names = self._names
        if isinstance(holder, str):
            for member in names.members[holder]:
                is_read = not is_store(member) or isinstance(names.parent(member), ast.AugAssign)
                is_other = names.possible(member) or (names.call_of(member) and not are_calls)
                yield from [member] if is_read and not is_other else []
            return
        yield from holder.reads
        if isinstance(holder.scope, ast.ClassDef):
            yield holder.name
        elif isinstance(holder.scope, ast.Module):
            yield from names.importers[holder.name]
            members = (it for it in names.members[holder.name] if not is_store(it))
            yield from (
                it for it in members if type(it) is ast.Call or names.dotted(it)[:4] == "own."
            )
            commands = names.modules[holder.scope].commands
            if any(re.search(rf"[{{$]{holder.name}\b", command) for _, command in commands):
                yield Use.UNKNOWN

    def _passed_on(self, node: ast.AST) -> Iterator[Holder | Use]:
        names, parent = self._names, self._names.parent(node)
        call, label = names.passed_to(node)
        if isinstance(parent, ast.Assign | ast.AnnAssign):
            targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
            yield from map(self._place_of, targets)
        elif getattr(parent, "test", None) is node or isinstance(parent, ast.Expr):
            return
        elif isinstance(parent, ast.IfExp | ast.BoolOp):
            yield parent
        elif isinstance(parent, ast.Dict) and len(parent.keys) < 1000:
            entries = zip(parent.keys, parent.values, strict=True)
            yield from _by_name(next((text_of(key) for key, it in entries if it is node), ""))
        elif isinstance(parent, ast.arguments):
            positional = (parent.posonlyargs + parent.args)[::-1]
            pairs = [*zip(parent.defaults[::-1], positional, strict=False)]
            pairs += zip(parent.kw_defaults, parent.kwonlyargs, strict=True)  # type: ignore[arg-type]
            yield from (names.variables[name] for default, name in pairs if default is node)
        elif isinstance(parent, ast.Return):
            yield from self._results_of(next(it for it in names.path(parent) if it in names.scopes))
        elif call:
            yield from self.into_call(call, label)
        else:  # A variable that goes into a container may come out as a device.
            is_held = identifier(node) and not isinstance(parent, ast.Attribute | ast.Subscript)
            yield Use.UNKNOWN | Use.LIKELY if is_held else Use.UNKNOWN

    def _place_of(self, target: ast.AST | None) -> Holder | Use:
        name = identifier(target) or text_of(getattr(target, "slice", None))
        is_plain = name and not self._names.dotted(getattr(target, "value", None))
        return self._names.variables.get(target) or (name if is_plain else Use.UNKNOWN)  # type: ignore[arg-type]

    def _results_of(self, function: ast.AST) -> Iterator[Holder | Use]:
        """The calls of a function. If it is used in any other way, its result is lost sight of."""
        waiting: list[Holder | Use] = [self._names.variables.get(function, Use.UNKNOWN)]
        for place in waiting:
            if isinstance(place, Variable | str):
                waiting += set(self._reads(place, are_calls=True)) - set(waiting)
            else:
                yield (isinstance(place, ast.AST) and self._names.call_of(place)) or Use.UNKNOWN

    def _parameter(self, target: ast.AST, label: str) -> Holder | Use:
        if isinstance(target, ast.ClassDef):
            if "__init__" not in self._names.scopes[target]:  # A dataclass, or a subclass.
                return label if DEVICE_WORD.fullmatch(label) else Use.UNKNOWN
            target = self._names.scopes[target]["__init__"].values[0]  # type: ignore[assignment]
        if not isinstance(target, FUNCTIONS):
            return Use.UNKNOWN
        positional = target.args.posonlyargs + target.args.args
        positional = positional[bool(positional and positional[0].arg in ("self", "cls")) :]
        found = {it.arg: it for it in positional + target.args.kwonlyargs}
        found |= {str(position): it for position, it in enumerate(positional)}
        return self._names.variables[found[label]] if label in found else _by_name(label)[0]


def _by_name(label: str) -> list[Holder | Use]:
    """A keyword or a key goes out of sight, though it may come back as an attribute."""
    return [Use.LIKELY, label] if DEVICE_WORD.fullmatch(label) else [Use.UNKNOWN]
