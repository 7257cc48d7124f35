"""A variant file's projects: the two ways to list a companion, and the three ways to get one."""

from __future__ import annotations

import re
from typing import Any

from relight.system.errors import did_you_mean
from relight.system.text import redact
from relight.variant.document import Document, Key
from relight.variant.merging import canonical_name
from relight.variant.schema import COMPANIONS, Project, Variant

_FROM_GIT = ("url", "ref", "commit", "submodules")
_FROM_A_FILE = ("sdist", "wheel", "sha256")
_FOR_COMPILING_TORCH = (("resources", "disk_gb"), ("resources", "memory_gb"), ("cuda", "cudnn"))
_PIN = re.compile(r"([A-Za-z0-9][\w.-]*)\s*==\s*(\d[\w.!+]*)", re.ASCII)
_SUFFIXES = {
    "sdist": (".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip"),
    "wheel": (".whl",),
}


def sections(document: Document) -> dict[Key, dict[str, Any]]:
    """Return each project's mapping, by its key."""
    companions = document.data.get("companions")
    names = companions if isinstance(companions, dict) else ()
    keys: list[Key] = [("torch",), *(("companions", name) for name in names)]
    return {key: section for key in keys if isinstance(section := document.at(key), dict)}


def gather_companions(merged: Document, child: Document) -> None:
    """Move top-level `torchvision`, `torchaudio` and `torchtext` under `companions`."""
    data = child.data
    _refuse_stray_projects(child)
    if "companions" in data and data["companions"] is None:
        merged.data.pop("companions", None)
        del data["companions"]
    companions = data.setdefault("companions", {})
    if not isinstance(companions, dict):
        fix = "Give each a name, such as `torch-scatter: {sdist: torch-scatter==2.1.2}`."
        raise child.error(("companions",), "companions is not a mapping.", fix)
    for name in [name for name in COMPANIONS if name in data]:
        if name in companions:
            fix = "Keep this one or the one under `companions`."
            raise child.error((name,), f"{name} is given twice.", fix)
        companions[name] = data.pop(name)
        child.move((name,), ("companions", name))

    inherited = [*COMPANIONS, *merged.data.get("companions", ())]
    spelt = {canonical_name(name): name for name in inherited}
    for name, section in companions.items():
        key = ("companions", name)
        if canonical_name(name) == "torch":
            raise child.error(key, "torch is not a companion.", "Move it out of `companions`.")
        if (first := spelt.setdefault(canonical_name(name), name)) != name:
            raise child.error(key, f"{name:.80} and {first} are one package.", f"Write {first}.")
        if section is None and name not in inherited:
            fix = f"Give it `url:` or `sdist:`, or correct it. {did_you_mean(name[:80], inherited)}"
            raise child.error(key, f"there is no companion {name:.80} to remove.", fix)


def drop_superseded(merged: Document, child: Document) -> None:
    """Drop the inherited keys that describe a source which the child replaces."""
    for key, section in sections(child).items():
        inherited = merged.at(key)
        if not isinstance(inherited, dict):
            continue
        superseded = ["commit", "version"] if "ref" in section else []
        if section.get("wheel"):
            superseded = [*_FROM_GIT, *_FROM_A_FILE, "version", "patches"]
            for *owner, name in _FOR_COMPILING_TORCH:
                if isinstance(needs := merged.at(tuple(owner)), dict):
                    needs.pop(name, None)
        elif section.get("sdist") or (section.get("url") and inherited.keys() & _FROM_A_FILE):
            superseded = [*_FROM_GIT, *_FROM_A_FILE, "version"]
        for name in superseded:
            inherited.pop(name, None)


def pin_or_url(document: Document, key: Key, text: str) -> str:
    """Return an `sdist` or `wheel` value without spaces, or "" if it names a file."""
    kind = str(key[-1])
    if pin := _PIN.fullmatch(text.strip()):
        return f"{pin[1]}=={pin[2]}"
    if kind == "sdist" and re.fullmatch(r"(https?|file)://\S+", text):
        return text
    if "://" not in text and text.lower().endswith(_SUFFIXES[kind]):
        return ""
    fix = {
        "sdist": "Give a .tar.gz or .zip file, its URL, or one version, such as name==1.2.3.",
        "wheel": "Give a .whl file that is on this machine, or one version, such as torch==2.6.0.",
    }
    raise document.error(key, f"{kind} cannot be {redact(text):.200}.", fix[kind])


def refuse_incomplete(merged: Document, variant: Variant) -> None:
    for name, project in variant.projects.items():
        key = (name,) if name == "torch" else ("companions", name)
        if fault := _fault(name, project):
            at, what, fix = fault
            raise merged.error((*key, at), what, fix)


def _fault(name: str, project: Project) -> tuple[str, str, str] | None:
    """The key at fault, what is wrong and the fix."""
    if project.wheel and name != "torch":
        return "wheel", "only torch can come from a wheel.", f"List {name} in `runtime_requires`."
    if project.wheel or project.sdist:
        archive = "wheel" if project.wheel else "sdist"
        unused = (*_FROM_GIT, "sdist", "patches") if project.wheel else _FROM_GIT
        if extra := next((key for key in unused if getattr(project, key)), None):
            what = f"{name} comes from its {archive}, so `{extra}` would do nothing."
            return extra, what, f"Remove it, or give `url:` and `ref:` in place of `{archive}:`."
        if "://" in (project.sdist or "") and not project.sha256:
            return "sdist", f"{name}'s sdist is a URL without a checksum.", "Add `sha256:`."
    elif not project.url:
        other = "wheel" if name == "torch" else "sdist"
        return "url", f"{name}.url is missing.", f"Add `url:`, or `{other}:`."
    elif not project.ref and not project.commit:
        return "", f"{name} has no ref or commit.", "Add `ref:` with a tag."
    elif project.sha256:
        return "sha256", f"{name} comes from git, which has no sha256.", "Pin it with `commit:`."
    return None


def _refuse_stray_projects(document: Document) -> None:
    for name, value in document.data.items():
        if name in COMPANIONS or name.strip("+- ") in Variant.model_fields:
            continue
        import difflib

        near = difflib.get_close_matches(name[:80].lower(), ["torch", *COMPANIONS], 1, 0.8)
        if near or (isinstance(value, dict) and {"url", "sdist"} & value.keys()):
            fix = f"Did you mean {near[0]}?" if near else "Put it under `companions:`."
            raise document.error((name,), f"there is no key {name:.80}.", fix)


def project_version(project: Project) -> str:
    """Return the version that the variant gives or implies; empty if only the source can tell."""
    if archive := project.wheel or project.sdist:
        named = re.search(r"(?:==|-)(\d+(?:\.\d+)+)", archive.rpartition("/")[2])
    else:
        named = re.fullmatch(r"(?:v|release/)(\d+(?:\.\d+)+)(-rc\d+)?", project.ref or "")
    return project.version or (named[1] if named else "")
