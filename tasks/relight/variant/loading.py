"""Finding variant files and merging each with those that it extends."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from relight.system.errors import UsageError, did_you_mean
from relight.system.paths import CONFIG, PATCHES
from relight.variant import projects
from relight.variant.document import Document, Key, read_document
from relight.variant.merging import Merged, extends_chain, spellings
from relight.variant.schema import Variant
from relight.variant.settings import expanded, names_a_file

VARIANTS = CONFIG / "variants"
_BASES = VARIANTS / "bases"
_SUFFIXES = (".yaml", ".yml")
_FROM_THE_FILE = ("name", "path", "ancestors", "warnings", "kept_config")
_LOCAL_PATH = re.compile(r"[^-:\0][^:\0]*")
_FILE_KEYS = ("sources", "suite", "precompiled_headers")
_JOINED = ("requires", "runtime_requires", "probes")


def variant_files(folder: Path = VARIANTS) -> dict[str, Path]:
    """The shipped variants by name. Bases, which only exist to be extended, are not among them."""
    files = sorted(folder.glob("*"), key=lambda path: (path.stem, path.suffix))
    return {
        path.stem: path
        for path in files
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
    }


def load_variant(name_or_path: str | Path, kept_config: Path | None = None) -> Variant:
    """Load a variant. `kept_config` is an artifact folder's copy of the shipped config."""
    merged = merged_files(name_or_path, kept_config)
    path = merged.path
    merged.places[("name",)] = f"{path} (rename the file)"
    variant = merged.validated(
        Variant, name=path.stem, path=path, ancestors=merged.ancestors, warnings=merged.warnings()
    )
    projects.refuse_incomplete(merged, variant)
    owners = (variant, *variant.projects.values())
    joined = {key: [each for owner in owners for each in getattr(owner, key)] for key in _JOINED}
    update: dict[str, Any] = {key: tuple(dict.fromkeys(joined[key])) for key in joined}
    tuning = variant.precompiled_headers
    if kept_config and tuning and CONFIG in tuning.parents:
        kept = kept_config / tuning.relative_to(CONFIG)
        update["precompiled_headers"] = kept if kept.is_file() else tuning
    return variant.model_copy(update={**update, "kept_config": kept_config})


def merged_files(name_or_path: str | Path, kept_config: Path | None = None) -> Merged:
    """What the variant's files say together, and where they say it."""
    chain = _chain(_find(str(name_or_path)), kept_config)
    path, *ancestors = (link.path for link in chain if kept_config not in link.path.parents)
    merged = Merged(path, ancestors=tuple(ancestors))
    for link in reversed(chain):
        projects.gather_companions(merged, link)
        _resolve_paths(link)
        projects.drop_superseded(merged, link)
        merged.add(link)
    merged.data = _sorted(merged.data)
    return merged


def _find(text: str) -> Path:
    if names_a_file(text):
        return Path(os.path.realpath(text))
    shipped = variant_files()
    if text not in shipped:
        raise UsageError(f"There is no variant {text}.", fix=did_you_mean(text, shipped))
    return shipped[text]


def _chain(path: Path, kept_config: Path | None) -> list[Document]:
    """The variant's files, nearest first. A folder's kept settings lie over a shipped file."""
    links = extends_chain(path, _read, _parent)
    if links[-1].at(("torch", "wheel")):
        links.append(_read(_BASES / "finished-torch.yaml"))
    chain = []
    for link in links:
        if kept_config and VARIANTS in link.path.parents:
            kept = kept_config / "variants" / link.path.name
            chain += [_read(kept)] if kept.is_file() else []
        chain.append(link)
    return chain


def _sorted(value: Any) -> Any:
    """Sort every mapping, so that the order of keys can reach no command, stamp or wheel."""
    if not isinstance(value, dict):
        return value
    return {key: _sorted(value[key]) for key in sorted(value)}


def _read(path: Path) -> Document:
    document = read_document(path)
    for key in _FROM_THE_FILE:
        if key in document.data:
            reason = ": a variant is named after its file" if key == "name" else ""
            raise document.error((key,), f"there is no key {key}.", f"Remove it{reason}.")
    return document


def _parent(child: Document, extends: str) -> Path:
    if names_a_file(extends):
        return _existing(child, ("extends",), extends, VARIANTS, _BASES)
    beside = {name: p for name, p in variant_files(child.path.parent).items() if p != child.path}
    # The file itself comes last, so that a user's demo.yaml can extend the shipped demo.
    known = {child.path.stem: child.path, **variant_files(_BASES), **variant_files(), **beside}
    if extends not in known:
        others = [name for name, path in known.items() if path != child.path]
        raise child.error(
            ("extends",), f"there is no variant {extends:.80}.", did_you_mean(extends[:80], others)
        )
    return Path(os.path.realpath(known[extends]))


def _resolve_paths(document: Document) -> None:
    """Resolve a file's paths before merging, so that each is relative to the file that gives it."""
    data = document.data
    for name in _FILE_KEYS:
        if isinstance(data.get(name), str):
            data[name] = _existing(document, (name,), data[name], CONFIG)
    _resolve_lists(document, ("probes",), CONFIG)
    for key, project in projects.sections(document).items():
        _resolve_lists(document, (*key, "patches"), PATCHES)
        _resolve_lists(document, (*key, "probes"), CONFIG)
        url = project.get("url")
        if isinstance(url, str) and _LOCAL_PATH.fullmatch(url):
            project["url"] = os.path.realpath(document.path.parent / expanded(url))
        for kind in ("sdist", "wheel"):
            if isinstance(text := project.get(kind), str):
                remote = projects.pin_or_url(document, (*key, kind), text)
                project[kind] = remote or str(_existing(document, (*key, kind), text))


def _resolve_lists(document: Document, key: Key, fallback: Path) -> None:
    for spelling in spellings(key):
        if isinstance(names := document.at(spelling), list):
            for index, name in enumerate(names):
                if isinstance(name, str):
                    names[index] = _existing(document, (*spelling, index), name, fallback)


def _existing(document: Document, key: Key, name: str, *fallbacks: Path) -> Path:
    folders = dict.fromkeys((document.path.parent, *fallbacks))
    for folder in folders:
        if os.path.isfile(folder / expanded(name)):
            return (folder / expanded(name)).resolve()
    fix = f"Correct the name, or put the file in {' or '.join(map(str, folders))}."
    raise document.error(key, f"the file {name:.200} is missing.", _similar(name, folders) + fix)


def _similar(name: str, folders: Iterable[Path]) -> str:
    """A suggestion from among the files beside the missing one, if any is close."""
    import difflib

    subfolder, missing = os.path.split(name)
    for folder in folders:
        with contextlib.suppress(OSError, ValueError):
            present = os.listdir(folder / expanded(subfolder))
            if close := difflib.get_close_matches(missing, present, n=1, cutoff=0.8):
                return f"Did you mean {os.path.join(subfolder, close[0])}? "
    return ""
