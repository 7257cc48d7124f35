import ast
from collections import defaultdict

from relight.system.paths import PACKAGE


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(str(path.relative_to(PACKAGE)))
    assert "Build" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
