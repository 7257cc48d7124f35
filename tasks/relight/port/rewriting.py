"""Turns one module's matches into edits, where nothing around them stands in the way."""

import ast
import re
from functools import cached_property
from itertools import pairwise

from relight.port.editing import CannotEdit, Editor
from relight.port.finding import RuleMatch
from relight.port.modules import Module, imports_in
from relight.port.rules import PortRule, is_library
from relight.port.syntax import arguments
from relight.port.values import Values, cuda_string


class Rewriter:
    def __init__(self, module: Module, values: Values) -> None:
        self._module, self._values, self._names = module, values, values.names
        self._editor = Editor(module.rows, module.code, self._names.parent)

    def rewrite(self, match: RuleMatch, rule: PortRule) -> None:
        """Edits the match, or raises CannotEdit."""
        node, template = match.node, match.template or rule.becomes
        if rule.works:
            template = rule.works if isinstance(node, ast.Constant) else f"$it and {rule.works}"
        code = self._module.helpers.renamed(template or rule.callee or rule.method or rule.adds)
        if match.doubt or not code:
            raise CannotEdit(match.doubt)
        self._check_place(node, rule, code)
        if template or not isinstance(node, ast.Call):
            parts = arguments(node).values() if isinstance(node, ast.Call) else [node]
            is_skipped = re.search(r"^\$it if|else \$it", code) or "$it" not in code
            if is_skipped and not all(map(self._values.is_pure, parts)):
                raise CannotEdit("Skipping it would skip the calls inside it too.")
            self._editor.become(node, code)
        elif rule.callee:
            self._editor.become(node.func, code)
        elif rule.adds:
            self._editor.add_argument(node, code)
        else:
            self._editor.to_function(node, code)

    def finish(self, may_use_mps: bool) -> list[str]:
        """Adds the helpers after the module's imports, and gives what each row has become."""
        module, editor, body = self._module, self._editor, self._module.tree.body
        new_code = " ".join(text for *_, text in editor.edits)
        if code := module.helpers.definitions(new_code, may_use_mps):
            first = min(editor.edits)[0]
            at = next(n for n, it in enumerate(body) if editor.span(it)[1] >= first)
            while at and body[at - 1].end_lineno == body[at].lineno:
                at -= 1
            ends = [it for it, after in pairwise(body[: at + 1]) if it.end_lineno != after.lineno]
            imports = [it for it in ends if isinstance(it, ast.Import | ast.ImportFrom)]
            cells = [module.places[it.lineno - 1][0] for it in imports]
            anchor = imports[cells.count(cells[0]) - 1] if imports else body[at]
            editor.add_block(anchor, bool(imports), code)
        return editor.result()

    def _check_place(self, node: ast.AST, rule: PortRule, code: str) -> None:
        names, path = self._names, list(self._names.path(node))
        if self._values.scripted.intersection(path):
            raise CannotEdit("TorchScript may compile this code.")
        can_fail = rule.chooses or not (rule.given or rule.works)
        if can_fail and self._values.probing.intersection(path):
            raise CannotEdit("The script catches the failure, and may rely on it.")
        for field in (each for each in path if isinstance(each, ast.FormattedValue)):
            self._editor.check_in_f_string(field, code)
        scopes = (names.scopes[it] for it in path if "torch" in names.scopes.get(it, ()))
        if "torch." in code and names.meanings(next(scopes, {}).get("torch", "")) != {"torch"}:
            raise CannotEdit("The name `torch` is not proved to be the module here.")
        # A helper imports torch, which must not happen earlier than it did.
        line = getattr(node, "lineno", 0)
        is_late = any(self._imports.get(it, line + 1) <= line for it in path)
        if cuda_string(node) and not is_late and not names.passed_to(node)[1].isdigit():
            raise CannotEdit("torch may not be imported yet at this line.")

    @cached_property
    def _imports(self) -> dict[ast.AST, int]:
        """For each block's owner, its first line that imports torch or a library built on it."""
        lines: dict[ast.AST, int] = {}
        for node, alias in imports_in(self._module.tree):
            if is_library(getattr(node, "module", "") or alias.name):
                lines.setdefault(self._names.parent(node), alias.lineno)
        return lines
