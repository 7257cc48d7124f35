"""The tests by which a script chooses between CUDA and the CPU, and so passes over MPS."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from relight.port.guards import CUDA_WORD, Guard, Guards, On
from relight.port.syntax import identifier, is_constant


def gpu_tests(guards: Guards, moves: list[Guard]) -> Iterator[ast.AST]:
    """`moves` has the guard of each move to CUDA. A test of the device's name counts only around
    those, and only in a script that does not know MPS: elsewhere it means what it says."""
    syntax = guards.syntax
    pending = [*_tests_around(guards, moves), *((flag, False) for flag in _flags(guards))]
    seen: set[tuple[ast.AST | str, bool]] = set()
    while pending:
        node, by_name = pending.pop()
        variable = "" if guards.counts_cards(node) else identifier(node)
        visit = (variable if variable in syntax.values else node, by_name)
        if visit in seen:
            continue
        seen.add(visit)
        outcomes = (guards.where(node, True), guards.where(node, False))
        if isinstance(node, ast.BoolOp | ast.UnaryOp | ast.IfExp) or syntax.callee(node) == "bool":
            if On.CUDA | On.MPS not in outcomes and not _is_provided_for(guards, node):
                pending += [(child, by_name) for child in syntax.children[node]]
        elif variable in syntax.values:
            pending += [(value, by_name) for value in syntax.values[variable]]
        elif On.CUDA in outcomes and _asks_for_a_gpu(guards, node, by_name):
            yield node


def _tests_around(guards: Guards, moves: list[Guard]) -> Iterator[tuple[ast.AST, bool]]:
    seen = set()
    for inner in moves:
        guard = None if inner.provides_for_mps else inner
        while guard and guard.test and guard not in seen:
            seen.add(guard)
            yield guard.test, not guards.knows_mps
            guard = guard.outer


def _flags(guards: Guards) -> Iterator[ast.AST]:
    """The values of `use_cuda` and its like, which another function or file may obey."""
    for node in [] if guards.knows_mps else guards.syntax.nodes:
        is_flag = (label := guards.syntax.label(node)) and CUDA_WORD.search(label)
        if isinstance(node, ast.IfExp) and not is_constant(node.body, True, False):
            continue  # A figure about the card, not a flag.
        if is_flag and On.MPS in guards.of(node).on and not guards.counts_cards(node):
            is_test = On.ANY not in (guards.where(node, True) & guards.where(node, False))
            yield from [node] if is_test else []


def _is_provided_for(guards: Guards, node: ast.AST) -> bool:
    return isinstance(node, ast.IfExp) and guards.of(node.body).provides_for_mps


def _asks_for_a_gpu(guards: Guards, test: ast.AST, by_name: bool) -> bool:
    """As opposed to asking for several, or for something that only CUDA has."""
    if guards.syntax.callee(test) == "torch.cuda.is_available" or guards.counts_cards(test):
        return True
    if isinstance(test, ast.Compare) and guards.counts_cards(test.left):
        return is_constant(test.comparators[0], int(isinstance(test.ops[0], ast.GtE | ast.Lt)))
    if isinstance(test, ast.Compare):
        return by_name and not guards.is_ours(test)
    return by_name and identifier(getattr(test, "func", test)) in ("is_cuda", "startswith")
