"""Load config/known-failures/: how errors look in a log, and the failures with a known cause."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from relight.diagnose.clashes import Clash
from relight.diagnose.parsing import ParsedError
from relight.diagnose.vocabulary import FOLDER, FileOwner, Pattern, Reporter, grammar, owners
from relight.variant.document import load
from relight.variant.schema import Model, Name

Group = Literal["fetch", "build", "configure", "tool"]
Builder = Literal["relight", "pytorch", "extension"]
"""Who was building: relight, someone in a PyTorch checkout, or a package that uses torch."""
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
    """A line that shows that the build got past the earlier errors of some groups."""

    line: Pattern
    forgives: tuple[Group, ...]


class Markers(Model):
    """The patterns that classify a log's lines. markers.yaml explains each key."""

    format: Literal["1"]
    words: tuple[str, ...]
    noise: Pattern
    harmless: Pattern
    command: Pattern
    failed_step: Pattern
    outcomes: Pattern
    last_words: Pattern
    status: Pattern
    trial: Pattern
    after_trial: Pattern
    errors: dict[Group, Pattern]
    traceback: Pattern
    exception: Pattern
    recoveries: tuple[Recovery, ...]
    symptoms: Pattern
    facts: tuple[Pattern, ...]
    warning: Pattern
    lead_in: Pattern
    progress: Pattern
    builders: dict[Builder, Pattern]

    def group_of(self, text: str) -> Group | None:
        return next((group for group, found in self.errors.items() if found.match(text)), None)

    def builder_of(self, near: str) -> Builder | None:
        return next((who for who, traces in self.builders.items() if traces.search(near)), None)


class Sign(Model):
    """One way to recognise a failure. docs/contributing/diagnosis.md explains each key."""

    by: OneOrMore[Reporter] = ()
    sort: OneOrMore[Sort] = ()
    file: OneOrMore[FileOwner] = ()
    involves: OneOrMore[FileOwner] = ()
    owner: OneOrMore[NameOwner] = ()
    name: Pattern | None = None
    header: Pattern | None = None
    replaced: bool = False
    clash: Clash | None = None
    error: Pattern | None = None
    near: Pattern | None = None
    unless: Pattern | None = None

    @model_validator(mode="after")
    def _is_about_the_error(self) -> Sign:
        if not (self.error or self.sort or self.by):
            raise ValueError("Give `error`, `sort` or `by`")
        return self

    def match(self, error: ParsedError) -> dict[str, str] | None:
        """Return what the patterns' named groups captured, or None unless every key holds."""
        if not (
            (not self.by or error.reporter in self.by)
            and (not self.sort or error.sorts.intersection(self.sort))
            and (not self.file or error.file_owner in self.file)
            and error.involved.issuperset(self.involves)
            and (not self.owner or error.name_owner in self.owner)
            and (not self.name or self.name.match(error.name))
            and (not self.header or self.header.match(error.header))
            and (not self.replaced or owners().replacement_of(error.name))
            and (not self.clash or self.clash in error.clashes)
        ):
            return None
        captured: dict[str, str] = {}
        for pattern, text in ((self.error, error.message), (self.near, error.near)):
            if pattern:
                if not (found := pattern.search(text)):
                    return None
                captured |= found.groupdict("")
        return None if self.unless and self.unless.search(error.near) else captured


class KnownFailure(Model):
    """A kind of failure: how to recognise it, its cause and its fix."""

    kind: Name
    signs: tuple[Sign, ...] = Field(min_length=1)
    cause: str = Field(min_length=1)
    fix: str = Field(min_length=1)
    fix_for: dict[Builder, str] = Field(default_factory=dict)
    """Replaces `fix` for these builders."""
    versions: dict[str, str] = Field(default_factory=dict)
    """Versions of Python or of packages that have this failure, for `diagnose using=`."""

    def explain(self, error: ParsedError, builder: Builder | None) -> tuple[str, str] | None:
        """Return the cause and the fix, with the error's details filled in, if any sign fits."""
        for sign in self.signs:
            if (captured := sign.match(error)) is not None:
                details = error.details() | captured
                fix = self.fix_for.get(builder, self.fix) if builder else self.fix
                return _filled(self.cause, details), _filled(fix, details)
        return None


def _filled(text: str, details: dict[str, str]) -> str:
    """Replace each {placeholder}. Unlike str.format, this leaves other braces alone."""
    return re.sub(r"\{(\w+)\}", lambda found: details.get(found[1], found[0]), text)


class _Failures(Model):
    format: Literal["1"]
    failures: tuple[KnownFailure, ...]


@cache
def markers() -> Markers:
    return load(FOLDER / "markers.yaml", Markers)


@cache
def known_failures() -> tuple[KnownFailure, ...]:
    """Return them in the order in which they are tried: numbered files, then general.yaml."""
    paths = [*sorted(FOLDER.glob("[0-9]*.yaml")), FOLDER / "general.yaml"]
    return tuple(failure for path in paths for failure in load(path, _Failures).failures)


def known_failure(kind: str) -> KnownFailure:
    return next(failure for failure in known_failures() if failure.kind == kind)
