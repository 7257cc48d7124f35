"""What the tasks of dodo.py do in one invocation, and what the user sees of them."""

from __future__ import annotations

import contextlib
import importlib
import io
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import doit
from doit.cmd_base import TaskLoader2
from doit.doit_cmd import DoitMain
from doit.exceptions import TaskFailed
from doit.loader import generate_tasks

from relight.inputs.source.edits import forget_edits
from relight.inputs.source.timestamps import SourceChanged
from relight.pipeline import options
from relight.pipeline.backend import keep_state_in_stamps
from relight.pipeline.display import Display
from relight.pipeline.failure import ending_in_words, in_words
from relight.pipeline.session import Session
from relight.stages import packing
from relight.stages.base import Stage
from relight.stages.step import NOT_DONE, FileDep, Step
from relight.system import signals
from relight.system.errors import (
    DeadlineReached,
    Interrupted,
    RelightError,
    UsageError,
    did_you_mean,
)
from relight.system.paths import DATA
from relight.system.text import duration
from relight.variant.loading import load_variant
from relight.variant.settings import read_settings
from relight.workspace import selection
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage

Action = Callable[[], TaskFailed | None]
FIRST, LAST = "preflight", "verify"
_REASONS_SHOWN = 3
_MOST_RESTARTS = 3


class Graph:
    _current: ClassVar[Graph | None] = None

    def __init__(self, session: Session, line: options.CommandLine, *, inner: bool = False) -> None:
        """An `inner` graph is built by a command or a stage, and leaves the last word to it."""
        self.session = session
        self.steps: dict[str, Step] = {}
        self._line = line
        self._inner = inner
        self._ran = self._failed = False

    @classmethod
    def current(cls) -> Graph:
        if cls._current is None:
            signals.install()
            with ending_in_words(Display()):
                line = options.parse(sys.argv[1:])
                cwd = Path(doit.get_initial_workdir() or Path.cwd())
                cls._current = cls(Session(read_settings(line.variables, os.environ, cwd)), line)
        return cls._current

    @classmethod
    def steps_of(cls, session: Session) -> dict[str, Step]:
        """The stages that apply, for a command that only looks."""
        graph = cls(session, options.CommandLine(), inner=True)
        graph._while_current(_Loader().load_tasks)
        return {name: step for name, step in graph.steps.items() if step.applies}

    @classmethod
    def build_through(cls, session: Session, names: Sequence[str]) -> bool:
        """Have doit run these stages and what they need. Returns whether they succeeded."""
        graph = cls(session, options.CommandLine(tasks=names), inner=True)
        session.verdicts.clear()
        return not graph._while_current(partial(run_doit, names))

    def _while_current(self, work: Callable[[], Any]) -> Any:
        outer, Graph._current = Graph._current, self
        try:
            return work()
        finally:
            Graph._current = outer

    @cached_property
    def build(self) -> Build:
        line, settings = self._line, self.session.settings
        if line.command == "run":
            own_work = {*definitions().COMMANDS, *([LAST] if self.verifies_an_install else [])}
            is_needed = not own_work.issuperset(line.tasks or [LAST])
        else:
            is_needed = line.command in ("info", "clean", "forget") or bool(settings.variant)
            is_needed |= bool(line.options.keys() & {"status", "list_deps"})
        aside = sys.stderr if line.options.get("reporter") == "json" else sys.stdout
        with ending_in_words(self.session.display), contextlib.redirect_stdout(aside):
            # The tasks must exist all the same, if only to be listed.
            return self.session.build if is_needed else Build(load_variant("demo"), settings)

    @property
    def verifies_an_install(self) -> bool:
        return self.session.settings.using is not None

    def is_named(self, task: str) -> bool:
        return task in self._line.tasks

    def add(self, stage: Stage, task_dep: Sequence[str], file_dep: Mapping[str, FileDep]) -> Step:
        applies = stage.applies(self.build)
        self.steps[stage.name] = Step(
            stage, self.build, task_dep, file_dep if applies else {}, self.session.verdicts
        )
        return self.steps[stage.name]

    def complete(self) -> None:
        """Call once every task is defined."""
        if self._line.command != "help":
            targets = [str(self.build.stamps.path(name)) for name in self.steps]
            cleaners = [f"clean:{name}" for name in (*self.steps, "all")]
            known = [*self.steps, LAST, "clean", *cleaners, *definitions().COMMANDS]
            for word in self._line.tasks:
                if word not in (*known, *targets) and "*" not in word:
                    hint = did_you_mean(word, [*known, *options.COMMANDS])
                    error = UsageError(f"There is no task {word}.", fix=hint)
                    self.session.display.fail(error)
                    sys.exit(error.exit_code)
        if doit.Globals.dep_manager:
            keep_state_in_stamps(self.steps, self._forget_for_doit)

    def action(self, work: Callable[[], None], shown_as: str = "") -> Action:
        return _Shown(partial(self._attempt, work), lambda: f"<{shown_as}>")

    def command(self, name: str, function: str = "run") -> Action:
        def work() -> None:
            module = importlib.import_module(f"relight.commands.{name.replace('-', '_')}")
            getattr(module, function)(self.session)

        return self.action(work)

    def is_up_to_date(self, step: Step) -> Callable[[], bool]:
        """For `uptodate`. doit itself looks at the `file_dep` and `targets`."""

        def reasons() -> list[str]:
            with ending_in_words(self.session.display):
                return step.reasons_besides_files() or self._reasons_of_this_run(step)

        return _Shown(lambda: not reasons(), lambda: "; ".join(reasons()))

    def begin(self) -> None:
        settings = self.session.settings
        for name in self._typed:
            if not self.steps[name].applies:
                raise UsageError(
                    f"{self.build.variant.name} has nothing for {name} to do.",
                    fix=self.steps[name].stage.if_it_does_not_apply,
                )
        if settings.offline and (settings.hosts or settings.remote_cache):
            raise UsageError(
                "offline=1 forbids the network, which hosts= and remote_cache= need.",
                fix="Leave out one or the other.",
            )
        self.take_folder()

    def take_folder(self) -> None:
        self.session.lock()
        for step in self.steps.values():
            if step.applies:
                step.stage.recover(self.build)

    def run(self, step: Step) -> None:
        build, display = self.build, self.session.display
        if not step.applies:
            return
        reasons = [reason for reason in step.reasons() if reason != NOT_DONE]
        if len(reasons) > _REASONS_SHOWN:
            reasons[_REASONS_SHOWN:] = [f"{len(reasons) - _REASONS_SHOWN} more"]
        if not (self._ran or self._inner) and build.variant.notice:
            display.say(build.variant.notice, "yellow")
        self._ran = True
        display.say(step.name + (f" ({'; '.join(reasons)})" if reasons else ""), "bold")
        log = build.layout.log(step.name)
        try:
            with self.session.job(step.name, log) as job:
                if step.name != FIRST:
                    job.stop_if_due()
                    selection.remember(build)
                seconds = step.run(job)
        except (DeadlineReached, Interrupted, UsageError):
            raise
        except SourceChanged as change:
            self._start_again(step, change)
            return
        except Exception as error:
            raise step.explained(in_words(error, log)) from error
        if project := step.stage.wheel_of:
            packing.update_manifest(build, rebuilt=project)
        display.say(f"  done in {duration(seconds)}", "green")

    def conclude(self) -> None:
        build, display = self.build, self.session.display
        if self._failed or self._inner or sys.exc_info()[0]:
            return
        for step in self._planned:
            for text in step.stage.reminders(build):
                display.warn(text)
        if not self._ran:
            selection.remember(build)
            display.say(f"{build.name} is up to date.")
        if self.steps[wheel_stage("torch")] in self._planned:
            packing.update_manifest(build)
            for wheel in build.wheels().values():
                display.say(str(wheel))

    def clean(self, step: Step) -> None:
        build = self.build
        if not build.layout.root.exists():
            return
        self.take_folder()
        self.forget(step.name)
        with self.session.job(f"clean:{step.name}", build.layout.log("clean")) as job:
            step.stage.clean(build, job)
        self.session.display.say(f"Cleaned {step.name} of {build.name}.")

    def is_cleaned_by_doit(self, step: Step) -> bool:
        """A bare `doit clean` reaches every stage, and must not cost a finished wheel."""
        return not step.stage.wheel_of or step.name in self._line.tasks

    def clean_all(self) -> None:
        from relight.stages.cleaning import remove_all

        if self.build.layout.root.exists():
            self.take_folder()
            self.forget(FIRST)
            with self.session.job("clean:all", self.build.layout.log("clean")) as job:
                remove_all(self.build, job)
            self.session.display.say(f"Cleaned all of {self.build.name}.")

    def forget(self, name: str) -> None:
        """Mark this stage, and every later one, as not done."""
        self.session.lock()
        for later in reversed(self.steps):
            if name in self._with_prerequisites([later]):
                self.build.stamps.delete(later)
        self.session.verdicts.clear()

    def _forget_for_doit(self, name: str) -> None:
        # doit also forgets what follows a failure, but a wheel is good until its inputs change.
        if self._line.command != "run" and name in self.steps and self.build.layout.root.exists():
            with ending_in_words(self.session.display):
                self.forget(name)

    def _attempt(self, work: Callable[[], None]) -> TaskFailed | None:
        is_quiet = self._line.options.get("verbosity", 2) < 2
        with ending_in_words(self.session.display), contextlib.ExitStack() as stack:
            if is_quiet:
                stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            try:
                work()
                return None
            except RelightError as error:
                # doit reports a failed task, and can go on; it has no other exit codes.
                is_plain = error.exit_code == RelightError.exit_code
                if not is_plain or self._line.command != "run" or signals.received.is_set():
                    raise
                self._failed = True
                self.session.display.fail(error)
                return TaskFailed(error.what, report=False)

    def _start_again(self, step: Step, change: SourceChanged) -> None:
        self.session.restarts += 1
        if self.session.restarts > _MOST_RESTARTS:
            raise step.explained(change)
        self.session.display.warn(f"{change.what} Building it as it is now.")
        forget_edits(self.build)
        if not self.build_through(self.session, [step.name]):
            sys.exit(RelightError.exit_code)

    def _reasons_of_this_run(self, step: Step) -> list[str]:
        if self._line.command != "run":
            return []
        settings = self.session.settings
        if step.name == LAST and (settings.depth or settings.program):
            return ["more checks were asked for"]
        if step.name in (FIRST, LAST) and step.name in self._typed:
            return ["it was named"]
        # The machine can change at any time, so it is checked again before any building.
        if step.name == FIRST and not self._inner:
            stale = [each.name for each in self._planned if each.reasons()]
            return [f"{name} is to run" for name in stale if name != LAST]
        return []

    @cached_property
    def _typed(self) -> list[str]:
        names = [name for name in self._line.tasks if name in self.steps]
        return [] if self._inner else names

    @cached_property
    def _planned(self) -> list[Step]:
        selected = [
            name
            for name in self.steps
            for word in self._line.tasks or [LAST]
            if fnmatchcase(name, word) or word == str(self.build.stamps.path(name))
        ]
        wanted = self._with_prerequisites(selected)
        return [step for name, step in self.steps.items() if name in wanted and step.applies]

    def _with_prerequisites(self, names: Iterable[str]) -> set[str]:
        wanted = set(names)
        for step in reversed(self.steps.values()):
            if step.name in wanted:
                wanted.update(step.task_dep)
        return wanted


class _Shown:
    """doit shows an `uptodate` or a `clean` by its repr."""

    def __init__(self, call: Callable[[], Any], text: Callable[[], str]) -> None:
        self._call, self._text = call, text

    def __call__(self) -> Any:
        return self._call()

    def __repr__(self) -> str:
        return self._text()


class _Loader(TaskLoader2):  # type: ignore[misc]
    """doit's own would tokenise dodo.py on every run, to learn the order of its functions."""

    def load_doit_config(self) -> dict[str, Any]:
        return dict(definitions().DOIT_CONFIG)

    def load_tasks(self, cmd: object = None, pos_args: object = None) -> list[object]:
        return [
            task
            for name, creator in vars(definitions()).items()
            if name.startswith("task_")
            for task in generate_tasks(name.removeprefix("task_"), creator(), creator.__doc__)
        ]


@cache
def definitions() -> ModuleType:
    """dodo.py, which the installed relight carries too."""
    module = ModuleType("dodo")
    module.__file__ = str(DATA / "dodo.py")
    SourceFileLoader("dodo", module.__file__).exec_module(module)
    return module


def run_doit(words: Sequence[str]) -> int:
    return int(DoitMain(_Loader(), config_filenames=()).run(list(words)) or 0)
