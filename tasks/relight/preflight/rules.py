"""Checks the variant and this machine against config/compatibility.yaml."""

from __future__ import annotations

from collections.abc import Iterator

from relight.preflight import requirements
from relight.preflight.context import Context
from relight.preflight.findings import Caution, Finding, Remark
from relight.system import versions
from relight.system.errors import Problem
from relight.variant.compatibility import Rule, compatibility
from relight.variant.conditions import satisfies
from relight.variant.schema import COMPANIONS

_NAMES = {
    "apple-clang": "Apple clang",
    "cuda": "CUDA",
    "cuda-architecture": "architecture",
    "cudnn": "cuDNN",
    "macos": "macOS",
    "sdk": "macOS SDK",
}


def check_release(context: Context) -> Iterator[Finding]:
    """Check that the Python and the companions go with this release of torch."""
    torch = context.versions.get("torch")
    release = compatibility().release_of(torch)
    if torch is None:
        yield Remark(
            "Give the variant a `torch.version`, and preflight can check what goes with it."
        )
    if release is None:
        return
    if not satisfies(context.build.python, release.python):
        yield Problem(
            f"torch {torch} needs Python {release.python}, not {context.build.python}.",
            "Choose one of those, with python=3.N or in the variant.",
        )
    for name in COMPANIONS:
        given, series = context.versions.get(name), getattr(release, name)
        if given and not series:
            yield Problem(
                f"No {name} goes with torch {torch}.", f"Give the variant `{name}: null`."
            )
        elif given and not versions.is_of(given, series):
            yield Problem(
                f"torch {torch} goes with {name} {series}, not {given}.",
                f"Set `{name}.ref` and `{name}.version` to a {series} release.",
            )
    older, python = compatibility().older_python, context.build.python
    if not versions.at_least(python, older.before) and satisfies(older.instead, release.python):
        yield Remark(
            f"Python {python} rules out {older.rules_out}, which need {older.before}. "
            f"If you want them, build with python={older.instead}."
        )


def check_build_requirements(context: Context) -> Iterator[Finding]:
    """Check that the variant's `requires` has the tools that this release needs."""
    missing: list[str] = []
    reasons = []
    for needed in compatibility().build_requirements:
        absent = [name for name in needed.names if name not in (*context.versions, *missing)]
        if absent and context.is_bound_by(needed) and not context.versions.keys() & needed.or_else:
            missing += absent
            reasons.append(f"{' and '.join(absent)}: {needed.because}")
    if missing:
        yield Problem(
            f"The variant's `requires` lacks {', '.join(missing)}.",
            cause="\n".join(reasons),
            fix=f"Add `requires+: [{', '.join(missing)}]`. A plain `requires:` replaces the "
            "inherited list.",
        )


def check_rules(context: Context) -> Iterator[Finding]:
    """Report each compatibility rule that the build breaks."""
    for rule in compatibility().rules:
        if context.is_bound_by(rule):
            for breach in _breaches(rule, context):
                what = f"{breach}: {rule.because}"
                yield Caution(f"{what} {rule.fix}") if rule.warning else Problem(what, rule.fix)


def _breaches(rule: Rule, context: Context) -> Iterator[str]:
    name = next(iter(rule.when.versions))
    subject = f"{_NAMES.get(name, name)} {context.versions[name]}"
    if not rule.needs:
        yield f"{subject} {'may not' if rule.warning else 'cannot'} be built here"
    for name, specifier in rule.needs.items():
        found = context.versions.get(name) or _ask_program(name, context)
        if found and not satisfies(found, specifier):
            title = _NAMES.get(name, name)
            verb = "may not work with" if rule.warning else f"needs {title} {specifier}, not"
            yield f"{subject} {verb} {requirements.in_words(title, found)}"


def _ask_program(name: str, context: Context) -> str:
    """Ask a program for its version. These start slowly, so only a rule that applies asks."""
    question = compatibility().programs.get(name)
    return versions.first_in(context.run(*question).stdout.partition("\n")[0]) if question else ""
