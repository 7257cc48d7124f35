"""The launcher's first half: make the command the same in every folder, and ask the cache."""

import os
import sys
import time

from relight.launcher import child, families, nvcc, reads, remote
from relight.launcher.command import CXX_SUFFIXES, Command, Paths, read_depfile, write_depfile
from relight.launcher.memory import run_within_memory
from relight.launcher.notes import leave_notes, take_notes
from relight.launcher.plan import REJECTED, TWIN_FOLDER, UNLINKED, GraphPlan
from relight.launcher.rewriting import portable_compile, portable_link
from relight.launcher.settings import (
    CACHE_MISS,
    HEADERS,
    INPUT_CHANGED,
    NOT_SENT,
    STARTED,
    STOP,
    STOPPED_MESSAGE,
    LauncherSettings,
)

_INSIDE = "INSIDE_THE_LAUNCHER"


def launch(settings: LauncherSettings, words: list[str]) -> int:
    """Run one compile or link, and return its exit code."""
    if _INSIDE in os.environ:  # nvcc, calling its host compiler through one of our wrappers.
        os.execvp(words[0], words)
    os.environ[_INSIDE] = "1"
    original = Command(words)
    if original.is_nvcc:
        original = Command(nvcc.adapt(settings, words))
    is_torch = os.getcwd() == os.path.join(settings.root, "src", "torch", "build")
    plan = GraphPlan(settings.tools if is_torch else None)
    if not original.source:  # A link, or a question to the compiler.
        return reads.link(settings, Command(portable_link(Command(plan.ordered_link(original)))))
    original = Command(reads.with_depfile(settings, original))
    if os.path.exists(settings.tool(STOP)):
        print(STOPPED_MESSAGE, file=sys.stderr)
        return 75
    if original.output in plan.unlinked:
        return plan.write_empty_object(original, because_of=UNLINKED).report()
    return _Compile(settings, plan, original).run()


class _Compile:
    """One source file of one of ninja's commands."""

    def __init__(self, settings: LauncherSettings, plan: GraphPlan, original: Command) -> None:
        self._settings, self._plan, self._original = settings, plan, original
        self._paths = paths = Paths(settings.root)
        self._source, self._text = _real_source(original.source)
        self._name = paths.in_project(self._source)
        self._family = families.first_match(paths.in_project(original.output), settings.families)
        self._object = original.output.removeprefix(TWIN_FOLDER)
        self._batch = plan.member_of.get(self._name, "")

    def run(self) -> int:
        members = self._plan.batches.get(self._batch, [])
        members = members if self._object in members else []
        if self._object in members[1:]:
            outcome = self._plan.write_empty_object(self._original, because_of=self._batch)
            if outcome.code == 0:
                self._record([outcome], {}, tuned=True, empty=True)
            return outcome.report()

        header = self._header()
        first = self._stock(self._plan.path(self._batch) if members else self._source)
        if members[1:] and "-I.." not in first:
            first.append("-I..")  # The batch names its files from the top of the source.
        speed_ups = ["-include", header, *self._settings.options.get(self._family, [])]
        speed_ups = speed_ups * bool(header) + self._plan.efforts.get(self._object, "").split()
        attempts = [self._attempt(first + speed_ups, has_header=bool(header))]
        if members and attempts[0].rejected:
            take_notes(self._original.output)
            return self._reject_batch(attempts[0])
        if speed_ups and attempts[0].rejected:
            attempts.append(self._attempt(first, has_header=False))
        notes = take_notes(self._original.output)
        if attempts[-1].code == 0:
            also = [self._plan.path(self._batch)] if self._batch else []
            _finish_depfile(self._original.depfile, also)
            self._record(attempts, notes, tuned=bool(header) and len(attempts) == 1, empty=False)
        return attempts[-1].report()

    def _stock(self, source: str) -> list[str]:
        return portable_compile(self._settings, self._original, source, self._paths)

    def _header(self) -> str:
        """Return the header that is precompiled for this file, or "" if it takes none."""
        settings, original = self._settings, self._original
        family = families.header_family(self._family, self._text, settings.wider)
        header = settings.tool(HEADERS, family + ".h")
        takes_one = (
            self._source.endswith(CXX_SUFFIXES)
            and not original.is_nvcc
            and not {"-x", "-include"} & set(original.words)
            and os.path.exists(header)
            and not families.configures_its_headers(self._text, settings.harmless_macros)
        )
        return self._paths.relative(header) if takes_one else ""

    def _attempt(self, words: list[str], *, has_header: bool) -> child.RunResult:
        settings, command = self._settings, Command(words)
        if settings.ccache:
            # By bare name, because ccache splits its prefix at spaces.
            os.environ["CCACHE_PREFIX"] = CACHE_MISS
            path = [settings.tool("ccache-prefix"), os.environ["PATH"]]
            os.environ["CCACHE_PATH"] = os.pathsep.join(path)
        words = [settings.ccache or settings.tool("ccache-prefix", CACHE_MISS), *words]
        while True:
            os.environ[STARTED] = str(time.time_ns())
            outcome = None
            if settings.distcc and command.may_travel:  # It takes none of this machine's slots.
                outcome = remote.offer(settings, command, words) if has_header else child.run(words)
            not_sent = outcome is not None and outcome.code == NOT_SENT
            if outcome is None or not_sent or outcome.out_of_memory:
                outcome = run_within_memory(settings, words, self._name)
            if not_sent and outcome.code == 0:
                leave_notes(command.output, {"host_failed": True})
            if outcome.code != INPUT_CHANGED:
                return outcome

    def _reject_batch(self, outcome: child.RunResult) -> int:
        """Leave a mark and stop ninja. relight splits the batch, and starts ninja again."""
        with open(self._plan.path(self._batch + REJECTED), "wb") as mark:
            mark.write(outcome.errors)
        print(f"relight: {self._name} will be compiled alone, as it is", file=sys.stderr)
        return 1

    def _record(
        self,
        attempts: list[child.RunResult],
        notes: dict[str, float],
        *,
        tuned: bool,
        empty: bool,
    ) -> None:
        own = time.process_time()
        cpu = sum(attempt.cpu for attempt in attempts) + own
        self._settings.record(
            event="object",
            name=self._paths.in_project(self._original.output),
            project=os.path.basename(self._paths.project),
            source=self._name,
            family=self._family,
            cpu=round(cpu - notes.get("header_cpu", 0), 3),
            compiler_cpu=round(notes.get("compiler_cpu", 0), 3),
            launcher_cpu=round(notes.get("launcher_cpu", 0) + own, 3),
            peak_bytes=attempts[-1].peak_bytes,
            cached=not (notes or empty),
            empty=empty,
            tuned=tuned,
            fell_back=len(attempts) > 1,
            sent=bool(notes.get("sent")),
            host_failed=bool(notes.get("host_failed")),
        )


def _real_source(source: str) -> tuple[str, bytes]:
    """Read a source file, or the one that it only includes by its absolute path."""
    with open(source, "rb") as file:
        text = file.read()
    lines = text.strip().splitlines()
    if len(lines) == 1 and lines[0].startswith(b'#include "/'):
        included = os.fsdecode(lines[0].split(b'"')[1])
        if os.path.splitext(included)[1] == os.path.splitext(source)[1]:
            return _real_source(included)
    return source, text


def _finish_depfile(depfile: str, also: list[str]) -> None:
    """Make its paths absolute again: ninja knows a generated header only by that name."""
    if depfile and os.path.exists(depfile):
        target, prerequisites = read_depfile(depfile)
        here = os.getcwd() + "/"
        absolute = [os.path.normpath(here + p) if p[0] != "/" else p for p in prerequisites]
        write_depfile(depfile, target, absolute + also)
