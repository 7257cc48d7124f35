"""The checks that need only the patched source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from re import Pattern

from relight.checks.config import SourceRule, checks_config
from relight.checks.flags import audit_flags
from relight.system.errors import Problem, UsageError, refuse
from relight.system.job import Job
from relight.variant.conditions import Situation
from relight.variant.schema import Variant
from relight.workspace.build import Build


def check_sources(build: Build, job: Job) -> None:
    variant = build.variant
    trees = {
        name: build.layout.source(name)
        for name, project in variant.projects.items()
        if not project.wheel
    }
    refuse(source_problems(variant, trees), error=UsageError)
    flags = {flag for name in trees for flag in variant.flags_of(name)}
    job.log(f"The patched source reads all {len(flags)} flags.")


def source_problems(variant: Variant, trees: Mapping[str, Path]) -> Iterator[Problem]:
    for rule in checks_config().source_rules:
        tree = trees.get(rule.project)
        if tree and rule.applies(Situation(variant), rule.project) and _broken(rule, tree):
            yield Problem(rule.what, cause=f"{rule.file}: {rule.cause}", fix=rule.fix)
    yield from audit_flags(variant, trees)


def _broken(rule: SourceRule, tree: Path) -> bool:
    path = tree / rule.file
    return (
        path.is_file()
        and (rule.has is None or _matches(path, rule.has))
        and (rule.lacks is None or not _matches(path, rule.lacks))
        and not any(_matches(tree / name, pattern) for name, pattern in rule.fixed_by.items())
    )


def _matches(path: Path, pattern: Pattern[str]) -> bool:
    return path.is_file() and bool(pattern.search(path.read_text("utf-8", errors="replace")))
