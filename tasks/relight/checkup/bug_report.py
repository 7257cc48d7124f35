"""Write the block to paste into a bug report, with no secret and no path of the user's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from relight import __version__
from relight.checkup import cuda
from relight.checkup.facts import SEARCH_PATHS, EnvironmentFacts
from relight.checkup.mismatch import Mismatch
from relight.diagnose import Diagnosis
from relight.diagnose.excerpt import without_credentials
from relight.variant.schema import PROJECTS
from relight.wheels.provenance.privacy import without_paths

_RELATED = re.compile(r"numpy$|(?:nvidia|cuda|mkl|(?:pytorch-)?triton)\b")
_SITE_PACKAGES = re.compile(r"(?:[A-Z]:|~)?[/\\][^\s'\"(]*?\b((?:site|dist)-packages[/\\])")
_QUOTED_PATH = re.compile(r"(?<=[`\[<{|\u2018])/[^\s`\]>}|\u2019]+")
# A log may come from another machine, and a user's name may hold a space.
_ANY_HOME = re.compile(r"(?:[A-Z]:)?[/\\](?:Users|home)[/\\](?:[^/\\\n:'\"]+(?=[/\\])|[\w.-]+)")


def bug_report(
    facts: EnvironmentFacts, mismatches: Sequence[Mismatch], log: Diagnosis | None
) -> str:
    """Return a fenced Markdown block. It names environment variables, but never their values."""
    rows = list(_facts(facts))
    if log:
        rows.append(("Log", f"{log.error} [{log.kind or 'no known cause'}]"))
    rows += [("Problem" if each.is_problem else "Note", each.what) for each in mismatches]
    lines = [_public(f"{label}: {' '.join(text.split())}", facts) for label, text in rows if text]
    return "\n".join(["```text", *lines, "```"])


def _facts(facts: EnvironmentFacts) -> Iterator[tuple[str, str]]:
    python, driver = facts.python, facts.driver
    system = f"macOS {facts.macos}" if facts.macos else f"{python.system} {python.libc}"
    yield "relight", __version__
    yield "System", f"{system}{', Apple Silicon' * facts.is_apple_silicon}"
    yield "Python", f"{python.version}, {python.machine}{', no headers' * (not python.has_headers)}"
    for name in PROJECTS:
        if name in python.origins:
            state = "fails to import" if facts.fails(name) else "imports"
            is_untried = name != "torch" and facts.fails("torch")
            yield name, f"{facts.version_of(name)}, {'not tried' if is_untried else state}"
    yield "torch's CUDA", facts.torch_cuda or ("none" if "torch" in python.origins else "")
    yield "torch's GPU architectures", cuda.architectures(facts)
    if facts.macos:
        yield "MPS", python.torch.get("mps", "")
    yield "CUDA toolkit", facts.toolkit.version if facts.toolkit else "none"
    yield "NVIDIA driver", f"runs CUDA {driver.version}" if driver else "none"
    for card in driver.cards if driver else ():
        yield "Card", f"{card.name}, compute capability {card.architecture}"
    yield "Packages", ", ".join(sorted(str(p) for p in facts.packages if _RELATED.match(p.name)))
    names = (*SEARCH_PATHS, "CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES")
    yield "Variables set", ", ".join(name for name in names if name in facts.variables)


def _public(text: str, facts: EnvironmentFacts) -> str:
    """Hide credentials, and keep of each path only the part inside site-packages."""
    # These are replaced by name first, because a space in them would end any pattern's match.
    folders = {*facts.python.path, str(facts.program.parent.parent), str(Path.home())}
    for folder in sorted(folders, key=len, reverse=True):
        if len(folder) > 1:
            is_site = folder.endswith("-packages")
            text = text.replace(f"{folder}/", "site-packages/" if is_site else "/folder/")
    text = _SITE_PACKAGES.sub(r"\1", _ANY_HOME.sub("/home", without_credentials(text)))
    return without_paths(_QUOTED_PATH.sub("<path>", text))
