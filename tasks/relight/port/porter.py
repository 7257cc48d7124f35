"""Ports programs: finds what the target cannot run, and rewrites what is proved safe."""

from __future__ import annotations

import ast
import gc
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from relight.port.branches import Branches
from relight.port.editing import CannotEdit
from relight.port.finding import Finder, RuleMatch
from relight.port.flow import Holder, Use
from relight.port.guards import Guards, On
from relight.port.modules import Module, Sources, parse
from relight.port.names import Names
from relight.port.notebooks import Cell, as_python
from relight.port.rewriting import Rewriter
from relight.port.rules import OR_MPS, PortRule, rules
from relight.port.scripts import Script
from relight.port.syntax import is_store
from relight.port.target import PortTarget
from relight.port.values import Values, cuda_string

_KNOWS_MPS = re.compile(r"torch\.((backends\.)?mps\.is_\w+|has_mps|accelerator\.current_\w+)")
_TESTS = (ast.Call, ast.Compare, ast.Attribute)
_UNEQUAL = "port cannot prove that it decides nothing but where data lies."


class PortNote(NamedTuple):
    """A finding, at a line of a cell as it was read."""

    cell: Cell
    row: int
    key: str
    rule: PortRule
    doubt: str = ""
    keeps_on_cpu: bool = False


@dataclass
class Ported:
    """The outcome for one file."""

    script: Script
    rows: dict[Cell, list[str]] = field(default_factory=dict)
    """What each line of each cell becomes."""
    rewritten: list[PortNote] = field(default_factory=list)
    left: list[PortNote] = field(default_factory=list)


def port(paths: list[Path], target: PortTarget) -> tuple[list[Ported], list[tuple[Path, str]]]:
    """Gives the outcome for each file, and why any file or cell could not be read. A file that
    was not named is included if it keeps a named one on the CPU."""
    results: dict[Path, Ported] = {}
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
    gc.disable()  # Collecting among a million live nodes would double the time.
    try:
        sources = Sources(paths)
        for modules in sources.programs():
            try:
                _Program(modules, target).port(results)
            except RecursionError:
                sources.unread.append((modules[0].script.path, "its code is nested too deeply"))
    finally:
        gc.enable()
    return [results[path] for path in sorted(results)], sources.unread


class _Program:
    """Modules that import each other. They move to MPS together, or stay on the CPU together."""

    def __init__(self, modules: list[Module], target: PortTarget) -> None:
        self._modules, self._target = modules, target
        names = self._names = Names(modules)
        values = self._values = Values(names)
        self._knows_mps = any(map(_KNOWS_MPS.fullmatch, set(map(names.possible, names.named))))
        ours = {it for it in names.calls if names.callee(it) == "port._device"}
        strings = {it for it in names.nodes if cuda_string(it)} | ours
        proved = {it for it in strings if values.is_device(it)} | ours
        guards, held = Guards(names), {(it, "text") for it in proved}
        forced = {it for it in strings if On.CPU in guards.of(it)}
        moves = proved or any(values.called(call, "moving") for call in names.calls)
        if moves and not self._knows_mps:
            reads = (it for it in names.members["device"] if not is_store(it))
            held |= {(it, "device") for it in reads if not names.possible(it)}
        self._devices = values.flow.reach(held)
        self._hard_coded = values.flow.reach((it, "text") for it in forced & proved)
        self._fixed = values.flow.reach((it, "text") for it in forced - proved)
        self._branches = Branches(values, Guards(names, self._fixed), self._devices)

    def port(self, results: dict[Path, Ported]) -> None:
        on_mps = self._target.device == "mps"
        rewriters, rewritten, left = self._plan(on_mps)
        blockers = [each for each in left if each[1].keeps_on_cpu]
        chooses = any(note.rule.chooses for _, note in rewritten + left)
        if not (on_mps and chooses) or self._knows_mps:
            blockers = []
        elif blockers:
            on_mps = False
            rewriters, rewritten, left = self._plan(on_mps)
        left = [(it, note._replace(keeps_on_cpu=False)) for it, note in left if it.is_named]
        notes = {(it, *note[:3]): (it, note) for it, note in left + blockers}
        shown = {module for module, _ in notes.values()}
        for module in (it for it in self._modules if it.is_named or it in shown):
            ported = results.setdefault(module.script.path, Ported(module.script))
            for (cell, _), row in zip(module.places, rewriters[module].finish(on_mps), strict=True):
                ported.rows.setdefault(cell, []).append(row)
            for cell in {cell for cell, _ in module.places}:
                ported.rows[cell][-1] = ported.rows[cell][-1].removesuffix(cell.missing_end)
                if (source := "".join(ported.rows[cell])) != cell.source:
                    parse(as_python(cell, source)[0])  # A failure here is an internal error.
        for module, note in rewritten:
            results[module.script.path].rewritten.append(note)
        for module, note in sorted(notes.values(), key=lambda it: (it[1].cell.number, it[1].row)):
            results[module.script.path].left.append(note)

    def _plan(self, on_mps: bool) -> tuple[dict[Module, Rewriter], _Notes, _Notes]:
        """Rewrites the program for MPS, or for the CPU. Gives what was rewritten and what not."""
        names, rewritten, left = self._names, _Notes(), _Notes()
        rewriters = {module: Rewriter(module, self._values) for module in self._modules}
        matches, guards, changed = self._tests(on_mps)
        finder = Finder(self._values, guards, self._target, self._devices, self._hard_coded)
        if any(rules().gpu_words.search(module.code) for module in self._modules):
            matches += finder.matches()
        order = {node: index for index, node in enumerate(names.nodes)}
        for key, node, doubt, template in sorted(matches, key=lambda it: order[it.node]):
            path, module = list(names.path(node)), names.module_of(node)
            rule = self._target.rules.get(key) or self._target.rule_for_op(key, node)
            note = PortNote(*_place(module, node), key, rule)
            try:
                if not module.is_named:
                    raise CannotEdit("This file was not named: port its whole folder.")
                rewriters[module].rewrite(RuleMatch(key, node, doubt, template), rule)
                rewritten.append((module, note))
            except CannotEdit as error:
                # MPS may reach code that the CPU never did.
                tests = {getattr(each, "test", "") for each in path}
                is_new = On.CPU not in guards.of(node) or bool(tests & changed)
                is_caught = rule.chooses and bool(self._values.probing.intersection(path))
                holds = rule.keeps_on_cpu or is_caught or (is_new and rule.harm == "crashes")
                left.append((module, note._replace(doubt=str(error), keeps_on_cpu=holds)))
        for module in self._modules:
            if on_mps and module.is_named and (fallback := module.helpers.cpu_fallback()):
                rule = self._target.rules["gpu-test"]
                rewriters[module].rewrite(RuleMatch("", fallback, template=OR_MPS + "$it"), rule)
                rewritten.append((module, PortNote(*_place(module, fallback), "gpu-test", rule)))
            for row, command in module.commands:
                for key in self._target.matching("commands", " ".join(command.split())):
                    left.append((module, PortNote(*module.places[row], key, rules().rules[key])))
        return rewriters, rewritten, left

    def _tests(self, on_mps: bool) -> tuple[list[RuleMatch], Guards, set[Holder]]:
        """Gives the matches among the tests for CUDA, the guards that hold once they are
        rewritten, and the expressions whose outcome then changes."""
        branches, before = self._branches, Guards(self._names, self._fixed)
        matches, widened = [], dict[ast.AST, str]()
        is_wanted = "gpu-test" in self._target.rules and not self._knows_mps
        for node in (it for it in self._names.nodes if is_wanted and type(it) in _TESTS):
            if (found := branches.test_at(node)) and On.MPS in before.of(node):
                kind, edited, template = found
                uses = branches.flow.uses(node, kind)
                is_safe = template and Use.UNKNOWN not in uses
                if template == "$it" or (Use.MOVES in uses and is_safe and on_mps):
                    widened[node] = kind
                if template != "$it" and Use.MOVES in uses:
                    doubt = "" if is_safe else _UNEQUAL
                    matches.append(RuleMatch("gpu-test", edited, doubt, template if on_mps else ""))
        changed = branches.flow.reach(widened.items())
        narrowed = {it: outcome for it, outcome in branches.to_narrow.items() if it in changed}
        guards = Guards(self._names, self._fixed, set(widened), narrowed)
        for node in (it for it in narrowed if On.MPS in guards.of(it)):
            template = "_on_cuda() and $it" if narrowed[node] else "not _on_cuda() or $it"
            matches.append(RuleMatch("cuda-only-branch", node, template=template))
        return matches, guards, changed


_Notes = list[tuple[Module, PortNote]]


def _place(module: Module, node: ast.AST) -> tuple[Cell, int]:
    """A method's name can be lines below the start of its chain."""
    line = getattr(getattr(node, "func", None), "end_lineno", None) or getattr(node, "lineno", 1)
    return module.places[line - 1]
