"""config/known-failures/: how errors look in a log, and the kinds whose cause we know."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from relight.diagnose.clashes import Clash
from relight.diagnose.report import Report
from relight.diagnose.vocabulary import FOLDER, FileOwner, Pattern, Reporter, grammar, owners
from relight.variant.document import load
from relight.variant.schema import Model, Name

Group = Literal["fetch", "build", "configure", "tool"]
T = TypeVar("T")
OneOrMore = Annotated[
    tuple[T, ...], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]


def _one_of(word: str, known: Collection[str]) -> str:
    if word not in known:
        raise ValueError(f"Give one of {', '.join(known)}")
    return word


Sort = Annotated[str, AfterValidator(lambda word: _one_of(word, grammar().sorts))]
NameOwner = Annotated[str, AfterValidator(lambda word: _one_of(word, owners().names))]


class Recovery(Model):
    line: Pattern
    forgives: tuple[Group, ...]


class Markers(Model):
    """markers.yaml explains each key."""

    format: Literal["1"]
    words: tuple[str, ...]
    harmless: Pattern
    command: Pattern
    failed_step: Pattern
    outcomes: Pattern
    last_words: Pattern
    status: Pattern
    trial: Pattern
    after_trial: Pattern
    errors: dict[Group, Pattern]
    recoveries: tuple[Recovery, ...]
    symptoms: Pattern
    facts: tuple[Pattern, ...]
    warning: Pattern
    lead_in: Pattern
    progress: Pattern

    def group_of(self, text: str) -> Group | None:
        return next((group for group, found in self.errors.items() if found.match(text)), None)


class Sign(Model):
    """Every key that is given must hold. docs/contributing/diagnosis.md explains each."""

    by: OneOrMore[Reporter] = ()
    sort: OneOrMore[Sort] = ()
    file: OneOrMore[FileOwner] = ()
    involves: OneOrMore[FileOwner] = ()
    owner: OneOrMore[NameOwner] = ()
    name: Pattern | None = None
    header: Pattern | None = None
    clash: Clash | None = None
    error: Pattern | None = None
    near: Pattern | None = None
    unless: Pattern | None = None

    @model_validator(mode="after")
    def _is_about_the_error(self) -> Sign:
        if not (self.error or self.sort or self.by):
            raise ValueError("Give `error`, `sort` or `by`")
        return self

    @property
    def is_plain(self) -> bool:
        """Whether it only searches the text, so that its failure's braces are no placeholders."""
        return self.model_fields_set <= {"error", "near", "unless"}

    def shows_in(self, report: Report) -> bool:
        return bool(
            (not self.by or report.reporter in self.by)
            and (not self.sort or report.sorts.intersection(self.sort))
            and (not self.file or report.file_owner in self.file)
            and report.involved.issuperset(self.involves)
            and (not self.owner or report.name_owner in self.owner)
            and (not self.name or self.name.match(report.name))
            and (not self.header or self.header.match(report.header))
            and (not self.clash or self.clash in report.clashes)
            and (not self.error or self.error.search(report.message))
            and (not self.near or self.near.search(report.near))
            and not (self.unless and self.unless.search(report.near))
        )


class KnownFailure(Model):
    kind: Name
    signs: tuple[Sign, ...] = Field(min_length=1)
    cause: str = Field(min_length=1)
    fix: str = Field(min_length=1)

    def explains(self, report: Report) -> bool:
        return any(sign.shows_in(report) for sign in self.signs)

    def cause_and_fix(self, report: Report) -> tuple[str, str]:
        if all(sign.is_plain for sign in self.signs):
            return self.cause, self.fix
        return report.fill(self.cause), report.fill(self.fix)


class _Failures(Model):
    format: Literal["1"]
    failures: tuple[KnownFailure, ...]


@cache
def markers() -> Markers:
    return load(FOLDER / "markers.yaml", Markers)


@cache
def known_failures() -> tuple[KnownFailure, ...]:
    """In the order in which they are tried: by file name, then from the top; general ones last."""
    paths = [*sorted(FOLDER.glob("[0-9]*.yaml")), FOLDER / "general.yaml"]
    return tuple(failure for path in paths for failure in load(path, _Failures).failures)
