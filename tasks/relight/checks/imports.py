"""What the build scripts import, tried before the scripts that run last are hours away."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from relight.checks.flags import backend_of, parse_python, pyproject_of
from relight.checks.trial import excerpt
from relight.system.errors import Problem
from relight.system.process import capture
from relight.variant.schema import COMPANIONS

_SCRIPTS = ("torchgen/*.py", "tools/codegen/*.py")
_FOR_SETUPTOOLS = ("setup.py", "*tools/setup_helpers/*.py")
_FOR_OTHER_BACKENDS = ("tools/metadata/*.py",)
_EXTENSION_BUILDER = "torch/utils/cpp_extension.py"
_MAKES_WHEELS = "import setuptools; setuptools.Distribution().get_command_class('bdist_wheel')"
_TRY_EACH = """\
import json, sys
from importlib.metadata import distribution
failures = {}
for statement in json.load(sys.stdin):
    try:
        exec(statement, {"distribution": distribution})
    except Exception as error:
        failures[statement] = "%s: %s" % (type(error).__name__, error)
print()
print(json.dumps(failures))
"""
_FIXES = {
    "pkg_resources": "Pin an older setuptools in the variant's `requires`: 82 removed "
    "pkg_resources, and 70 removed pkg_resources.packaging.",
    "scikit_build_core": "Add scikit-build-core to the variant's `requires`.",
    "bdist_wheel": "Add setuptools and wheel to the variant's `requires`.",
}


def check_imports(
    python: Path, trees: Mapping[str, Path], env: Mapping[str, str]
) -> Iterator[Problem]:
    needed = dict(_declared(trees)) | _outside_imports(trees)
    result = capture([python, "-I", "-c", _TRY_EACH], env=env, stdin=json.dumps(list(needed)))
    if not result.ok:
        yield Problem(
            "The build's Python cannot import the build requirements.",
            cause=excerpt(result.stderr),
            fix="Run `doit clean:prepare-env`, then build again.",
        )
        return
    for statement, error in json.loads(result.stdout.splitlines()[-1]).items():
        fixes = (fix for word, fix in _FIXES.items() if word in statement)
        yield Problem(
            f"{needed[statement]} would fail at `{statement}`.",
            cause=error,
            fix=next(fixes, "Add the package that provides it to the variant's `requires`."),
        )


def _declared(trees: Mapping[str, Path]) -> Iterator[tuple[str, str]]:
    """What each pyproject.toml says that it is built with, as a statement and its user."""
    for project, tree in trees.items():
        system, backend = pyproject_of(tree).get("build-system", {}), backend_of(tree)
        if backend.startswith("setuptools"):
            yield _MAKES_WHEELS, "Making a wheel"
        elif not system.get("backend-path"):
            yield f"import {backend.partition(':')[0]}", f"Making {project}'s wheel"
        # Upstream's own lists name packages for features that the variants leave out.
        for text in () if project in ("torch", *COMPANIONS) else system.get("requires", ()):
            name = re.split(r"[^\w.-]", text)[0]
            if ";" not in text and name not in (*trees, "wheel"):
                yield f"distribution({name!r})", f"{project}'s pyproject.toml"


def _outside_imports(trees: Mapping[str, Path]) -> dict[str, str]:
    """Each unconditional import of something that the sources don't hold, and its first user."""
    found: dict[str, str] = {}
    for project, tree in trees.items():
        own = _FOR_SETUPTOOLS if backend_of(tree).startswith("setuptools") else _FOR_OTHER_BACKENDS
        scripts = [script for pattern in (*own, *_SCRIPTS) for script in sorted(tree.glob(pattern))]
        if project == "torch" and len(trees) > 1:
            scripts.append(tree / _EXTENSION_BUILDER)
        for script in scripts:
            torch = trees.get("torch", tree)
            homes = (script.parent, tree, tree / "src", torch, torch / "src")
            for module, statement in _imports(script):
                top = module.partition(".")[0]
                if not any((h / top).is_dir() or (h / f"{top}.py").is_file() for h in homes):
                    found.setdefault(statement, f"{project}'s {script.relative_to(tree)}")
    return found


def _imports(script: Path) -> Iterator[tuple[str, str]]:
    for node in parse_python(script).body:
        if isinstance(node, ast.Import):
            yield from ((alias.name, f"import {alias.name}") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, ast.unparse(node)
