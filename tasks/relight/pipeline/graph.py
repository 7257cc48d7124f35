"""The stages of one invocation: what dodo.py's tasks do, and what the user sees of them."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from relight.inputs.source.edits import forget_edits, look_ahead
from relight.inputs.source.timestamps import SourceChanged
from relight.pipeline import adapter
from relight.pipeline.adapter import Action, CommandLine, Labelled
from relight.pipeline.display import Display
from relight.pipeline.failure import as_relight_error, exit_on_error
from relight.pipeline.session import Session
from relight.stages import packing
from relight.stages.base import Stage
from relight.stages.step import NOT_DONE, FileDep, Step
from relight.system import signals
from relight.system.errors import DeadlineReached, Interrupted, RelightError, UsageError
from relight.system.paths import DATA
from relight.system.text import duration, some_of
from relight.variant.settings import read_settings
from relight.workspace import selection
from relight.workspace.build import Build
from relight.workspace.facts import wheel_stage

FileDeps = Callable[[Build], Mapping[str, FileDep]]
FIRST, LAST = "preflight", "verify"
_MOST_RESTARTS = 3


class Graph:
    """dodo.py adds the stages to this, and its tasks call back into it."""

    _current: ClassVar[Graph | None] = None

    def __init__(self, session: Session, line: CommandLine, *, inner: bool = False) -> None:
        """An `inner` graph is run by a command or a stage, which reports the outcome itself."""
        self.session = session
        self.stages: dict[str, Stage] = {}
        self.steps: dict[str, Step] = {}
        """Empty when the command line needs no build."""
        self.was_up_to_date = False
        """Whether the whole build was asked for, and no stage had to run."""
        self._line = line
        self._inner = inner
        self._selected: list[str] = []
        self._commands: set[str] = set()
        self._no_variant: UsageError | None = None
        self._ran = self._failed = False

    @classmethod
    def current(cls) -> Graph:
        """Return the graph that dodo.py is defining; at first, that of the command line."""
        if cls._current is None:
            signals.install()
            with exit_on_error(Display()):
                line = adapter.parse(sys.argv[1:])
                settings = read_settings(line.variables, os.environ, adapter.typed_in())
                cls._current = cls(Session(settings), line)
        return cls._current

    @classmethod
    def steps_of(cls, session: Session) -> dict[str, Step]:
        """Return the stages that apply to the session's build, without running any."""
        graph = cls(session, CommandLine(), inner=True)
        graph.build_if_needed = session.build  # Here, so that an error reaches the caller.
        with graph._as_current():
            adapter.define_tasks(dodo())
        return {name: step for name, step in graph.steps.items() if step.applies}

    @classmethod
    def all_stages(cls) -> dict[str, Stage]:
        """Return the stages that there are without choosing a variant."""
        session = Session(read_settings({}, {}, Path.cwd()))
        with cls(session, CommandLine("help"), inner=True)._as_current() as graph:
            adapter.define_tasks(dodo())
        return graph.stages

    @classmethod
    def build_through(cls, session: Session, names: Sequence[str]) -> bool:
        """Have doit run these stages and what they need. Return whether they succeeded."""
        session.verdicts.clear()
        with cls(session, CommandLine(tasks=names), inner=True)._as_current():
            return not adapter.run(dodo(), names)

    @contextlib.contextmanager
    def _as_current(self) -> Iterator[Graph]:
        outer, Graph._current = Graph._current, self
        try:
            yield self
        finally:
            Graph._current = outer

    @property
    def build(self) -> Build:
        return self.session.build

    @cached_property
    def build_if_needed(self) -> Build | None:
        """None for a command line that runs no stage and asks about none."""
        line = self._line
        if line.command == "run":
            is_needed = not self._commands.issuperset(line.tasks or [LAST])
        else:
            is_needed = line.command in ("info", "clean", "forget")
            is_needed |= bool(self.session.settings.variant)
            is_needed |= bool(line.options.keys() & {"status", "list_deps"})
        if not is_needed:
            return None
        aside = sys.stderr if line.options.get("reporter") == "json" else sys.stdout
        with exit_on_error(self.session.display), contextlib.redirect_stdout(aside):
            try:
                build = self.build
            except selection.NoVariantNamed as error:
                self._no_variant = error  # Raised later: a mistyped task is the likelier cause.
                return None
            if not (line.tasks or self._inner):
                look_ahead(build, "torch")
            return build

    def is_named(self, task: str) -> bool:
        """Whether the user typed this task's own name."""
        return task in self._line.tasks and not self._inner

    def add_command(self, name: str, work: Callable[[Session], None]) -> Action:
        """Register a task that is no stage. Call it before any `add`."""
        self._commands.add(name)
        return self.action(lambda: work(self.session))

    def add(self, stage: Stage, task_dep: Sequence[str], file_dep: FileDeps) -> Step | None:
        """Register a stage, and return its step if there is a build."""
        self.stages[stage.name] = stage
        if not (build := self.build_if_needed):
            return None
        files = file_dep(build) if stage.applies(build) else {}
        self.steps[stage.name] = Step(stage, build, task_dep, files, self.session.verdicts)
        return self.steps[stage.name]

    def complete(self, cleaners: Iterable[str]) -> None:
        """Call once every task is defined."""
        targets: dict[str, list[Path]] = {
            name: [self.build.stamps.path(name)] if name in self.steps else []
            for name in (*self.stages, *self._commands, *cleaners)
        }
        if self._line.command != "help":
            with exit_on_error(self.session.display):
                self._selected = adapter.selected(self._line.tasks or [LAST], targets)
                if self._no_variant:
                    raise self._no_variant
        if self._line.tasks or not self._inner:  # Otherwise doit is not going to run this graph.
            adapter.keep_state_in_stamps(self.steps, self._forget_for_doit)

    def action(self, work: Callable[[], None], shown_as: str = "") -> Action:
        """Wrap `work` so that its errors are printed as ours, with our exit codes."""
        return Labelled(partial(self._attempt, work), lambda: f"<{shown_as}>")

    def is_up_to_date(self, step: Step) -> Action:
        """Make the task's `uptodate` check. doit itself looks at `file_dep` and `targets`."""

        def reasons() -> list[str]:
            with exit_on_error(self.session.display):
                return step.reasons_besides_files() or self._reasons_of_this_run(step)

        return Labelled(lambda: not reasons(), lambda: "; ".join(reasons()))

    def begin(self) -> None:
        """Refuse a request that cannot be met, then take the folder."""
        settings = self.session.settings
        for name in filter(self.is_named, self.steps):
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
        """Lock the folder, and undo what a killed run left."""
        self.session.lock()
        for step in self.steps.values():
            if step.applies:
                step.stage.recover(self.build)

    def run(self, step: Step) -> None:
        build, display = self.build, self.session.display
        if not step.applies:
            return
        reasons = [reason for reason in step.reasons() if reason != NOT_DONE]
        if not (self._ran or self._inner) and build.variant.notice:
            display.say(build.variant.notice, "yellow")
        self._ran = True
        display.say(
            step.name + (f" ({some_of(reasons, separator='; ')})" if reasons else ""), "bold"
        )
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
            raise step.explained(as_relight_error(error, log)) from error
        if project := step.stage.wheel_of:
            packing.update_manifest(build, rebuilt=project)
        display.say(f"  done in {duration(seconds)}", "green")

    def conclude(self) -> None:
        """Print the warnings and the wheels of a run that succeeded."""
        build, display = self.build, self.session.display
        if self._failed or self._inner or sys.exc_info()[0]:
            return
        for step in self._planned:
            for text in step.stage.warnings(build):
                display.warn(text)
        if not self._ran:
            selection.remember(build)
            display.say(f"{build.name} is up to date.")
            self.was_up_to_date = not self._line.tasks
        if self.steps[wheel_stage("torch")] in self._planned:
            packing.update_manifest(build)
            for wheel in build.wheels().values():
                display.say(str(wheel))

    def clean(self, name: str) -> None:
        build, step = self.build, self.steps[name]
        if not build.layout.root.exists():
            return
        self.take_folder()
        self.forget(step.name)
        with self.session.job(f"clean:{step.name}", build.layout.log("clean")) as job:
            step.stage.clean(build, job)
        self.session.display.say(f"Cleaned {step.name} of {build.name}.")

    def is_cleaned_by_doit(self, step: Step) -> bool:
        """Whether `doit clean` cleans this step. It removes a wheel only if that is named."""
        return not step.stage.wheel_of or self.is_named(step.name)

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
            with exit_on_error(self.session.display):
                self.forget(name)

    def _attempt(self, work: Callable[[], None]) -> object:
        is_quiet = self._line.options.get("verbosity", 2) < 2
        with exit_on_error(self.session.display), contextlib.ExitStack() as stack:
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
                return adapter.failure(error.what)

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
        if step.name in (FIRST, LAST) and self.is_named(step.name):
            return ["it was named"]
        # The machine can change at any time, so it is checked again before any building.
        if step.name == FIRST and not self._inner:
            stale = [each.name for each in self._planned if each.reasons()]
            return [f"{name} is to run" for name in stale if name != LAST]
        return []

    @cached_property
    def _planned(self) -> list[Step]:
        """The steps that doit will consider: those selected, and what they need."""
        wanted = self._with_prerequisites(self._selected)
        return [step for name, step in self.steps.items() if name in wanted and step.applies]

    def _with_prerequisites(self, names: Iterable[str]) -> set[str]:
        wanted = set(names)
        for step in reversed(self.steps.values()):
            if step.name in wanted:
                wanted.update(step.task_dep)
        return wanted


@cache
def dodo() -> ModuleType:
    """Load dodo.py, which an installed relight carries too."""
    module = ModuleType("dodo")
    module.__file__ = str(DATA / "dodo.py")
    SourceFileLoader("dodo", module.__file__).exec_module(module)
    return module
