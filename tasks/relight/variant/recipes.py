"""Loads toolchain, library, source and tuning recipes, which inherit as variants do."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from relight.system.errors import UsageError, did_you_mean
from relight.system.paths import CONFIG
from relight.variant.document import Document, M, read_document
from relight.variant.merging import Merged, extends_chain
from relight.variant.schema import Variant
from relight.variant.upgrading import upgrade_recipe

_NOUNS = {"toolchains": "toolchain", "libraries": "library"}


def named_recipe(variant: Variant, kind: str, name: str, model: type[M]) -> M:
    """Load a recipe from the nearest folder called `kind`: beside the variant, or shipped."""
    tops = [*(path.parent for path in (variant.path, *variant.ancestors)), variant.kept_config]
    folders = [top / kind for top in dict.fromkeys([*tops, CONFIG]) if top]
    if found := _candidates(name, folders):
        return load_recipe(found[0], model, folders)
    known = {path.stem for folder in folders for path in folder.glob("*.y*ml")}
    raise UsageError(
        f"{variant.path} needs the {_NOUNS[kind]} {name}, which has no recipe.",
        fix=did_you_mean(name, known),
    )


def load_recipe(path: Path, model: type[M], folders: Sequence[Path] = ()) -> M:
    """Load a recipe, merged with those that it extends."""
    merged = Merged(path, model=model)
    for document in reversed(recipe_chain(path, folders)):
        merged.add(document)
    return merged.validated(model)


def recipe_chain(path: Path, folders: Sequence[Path] = ()) -> list[Document]:
    """Read a recipe and those that it extends. A parent is beside it, in `folders`, or shipped."""

    def find(child: Document, name: str) -> Path:
        places = [child.path.parent, *folders, CONFIG / child.path.parent.name]
        others = [each for each in _candidates(name, places) if each != child.path]
        if not others:
            known = {each.stem for place in places for each in place.glob("*.y*ml")}
            fix = did_you_mean(name[:80], known - {child.path.stem})
            raise child.error(("extends",), f"there is no recipe {name:.80}.", fix)
        return others[0]

    return extends_chain(path, lambda each: upgrade_recipe(read_document(each), find), find)


def _candidates(name: str, folders: Sequence[Path]) -> list[Path]:
    paths = (folder / f"{name}{suffix}" for folder in folders for suffix in ("", ".yaml", ".yml"))
    return [Path(os.path.realpath(path)) for path in paths if os.path.isfile(path)]
