"""The one module that reaches into doit: its command line, task selection and database."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import doit
from doit.cmd_base import DodoTaskLoader, DoitCmdBase, ModuleTaskLoader
from doit.cmdparse import CmdOption, CmdParse, CmdParseError
from doit.control import TaskControl
from doit.dependency import Dependency, FileChangedChecker
from doit.doit_cmd import DoitMain
from doit.exceptions import InvalidCommand, TaskFailed
from doit.loader import load_tasks
from doit.task import Task

from relight.stages.step import Step
from relight.system.errors import UsageError, did_you_mean

Action = Callable[[], object]
DOIT_COMMANDS = {command.get_name(): command for command in DoitMain.DOIT_CMDS}
_IN_THE_STAMPS = "doit's state is kept in the stamps, in artifacts/<variant>/stamps/."
_STATUS = "`doit status` shows what they say, and `doit forget STAGE` runs a stage again."
_REFUSED_COMMANDS = {
    "dumpdb": (_IN_THE_STAMPS, _STATUS),
    "reset-dep": (
        "It would call a stage done whose inputs have changed, and so hand out a stale wheel.",
        "Build: a finished object is never compiled again, and a moved folder is adopted.",
    ),
    "ignore": (
        "doit skips all that follows an ignored task, so nothing would be built.",
        "Name the last stage to run, as in `doit compile`; or drop a companion in the variant.",
    ),
    "strace": (
        "It traces shell actions, and the stages are Python.",
        "Each stage's log holds the commands that it ran.",
    ),
}
_REFUSED_OPTIONS = {
    "num_process": (
        "The stages cannot run in parallel: they share one folder, and ninja uses every core.",
        "Use jobs=N instead.",
    ),
    "single": (
        "A stage without those before it could hand out a stale wheel.",
        "Leave it out: finished stages are skipped anyway.",
    ),
    "pdb": (
        "relight handles every failure itself, so the debugger would never start.",
        "An internal error leaves a traceback in the log that the message names.",
    ),
    **dict.fromkeys(("dep_file", "backend", "check_file_uptodate"), (_IN_THE_STAMPS, _STATUS)),
}


@dataclass(frozen=True)
class CommandLine:
    command: str = "run"
    tasks: Sequence[str] = ()
    """Task names, patterns and targets, as typed."""
    options: dict[str, Any] = field(default_factory=dict)
    """Only those that were given."""
    variables: dict[str, str] = field(default_factory=dict)


def parse(words: Sequence[str]) -> CommandLine:
    """Read a command line with doit's own parser, and refuse what cannot apply to a build."""
    if "" in words:
        raise UsageError("An argument is empty.", fix="Look for an unset variable in quotes.")
    variables = dict(word.split("=", 1) for word in words if "=" in word and word[0] != "-")
    rest = [word for word in words if "=" not in word or word[0] == "-"]
    with suppress(CmdParseError):  # As in doit: these may also follow the command's name.
        _, rest = _parser(DodoTaskLoader.cmd_options).parse_only(rest)
    command = rest.pop(0) if rest and rest[0] in DOIT_COMMANDS else "run"
    if command in _REFUSED_COMMANDS:
        raise _refusal(f"`doit {command}`", *_REFUSED_COMMANDS[command])
    known = (
        *DoitCmdBase.base_options,
        *DodoTaskLoader.cmd_options,
        *DOIT_COMMANDS[command].cmd_options,
    )
    try:
        options, tasks = _parser(known).parse_only(rest)
    except CmdParseError as error:
        raise UsageError(str(error), fix=f"`doit help {command}` lists the options.") from None
    for option in known:
        if options.get(option["name"]) and option["name"] in _REFUSED_OPTIONS:
            raise _refusal(f"doit's --{option['long']}", *_REFUSED_OPTIONS[option["name"]])
    if late := [word for word in tasks if word.startswith("-")]:
        raise UsageError(f"{late[0]} follows a task.", fix="Put doit's options before the tasks.")
    return CommandLine(command, tasks, options, variables)


def typed_in() -> Path:
    """Return the folder that the user was in: doit may have moved to that of dodo.py."""
    return Path(doit.get_initial_workdir() or Path.cwd())


def run(dodo: ModuleType, words: Sequence[str]) -> int:
    """Run doit on the tasks of `dodo`, and return its exit code."""
    loader = ModuleTaskLoader(dodo)
    loader.cmd_options = DodoTaskLoader.cmd_options  # Accepted as plain doit accepts them.
    return int(DoitMain(loader, config_filenames=()).run(list(words)) or 0)


def define_tasks(dodo: ModuleType) -> None:
    """Call every task creator of `dodo`, and run nothing."""
    load_tasks(vars(dodo))


def selected(words: Sequence[str], targets: Mapping[str, Sequence[Path]]) -> list[str]:
    """Ask doit which tasks these names, patterns and targets select.

    `targets` has every task, with the files that it makes.
    """
    control = TaskControl([Task(name, None, targets=list(made)) for name, made in targets.items()])
    try:
        control.process(list(words))
    except InvalidCommand as error:
        hint = did_you_mean(error.not_found, {*targets, *DOIT_COMMANDS})
        raise UsageError(f"There is no task {error.not_found}.", fix=hint) from None
    return list(control.selected_tasks)


def failure(message: str) -> object:
    """What an action returns to fail its task without doit printing anything."""
    return TaskFailed(message, report=False)


class Labelled:
    """An action or an `uptodate` check with the text that doit shows for it."""

    def __init__(self, call: Action, text: Callable[[], str]) -> None:
        self._call, self._text = call, text

    def __call__(self) -> object:
        return self._call()

    def __repr__(self) -> str:
        return self._text()


class StageTask(Task):  # type: ignore[misc]
    """A task whose cleaning doit announces only in a dry run, since the stage reports it."""

    def clean(self, outstream: TextIO, dryrun: bool) -> None:
        super().clean(outstream if dryrun else io.StringIO(), dryrun)


def keep_state_in_stamps(steps: Mapping[str, Step], forget: Callable[[str], None]) -> None:
    """Make the stamps doit's database. Its own lose everything when a run is killed."""

    class StampDatabase:
        """Read-only: a stage writes its own stamp as soon as it has finished."""

        def __init__(self, name: str, **_: object) -> None:
            self.name = name

        def get(self, task: str, key: str) -> tuple[str, str] | None:
            """Return the recorded and the current fingerprint of a `file_dep`."""
            step = steps.get(task)
            stamp = step and step.build.stamps.read(task)
            if not step or not stamp:
                return None
            states = [
                (stamp.inputs.get(name, ""), each.fingerprint())
                for name, each in step.file_dep.items()
                if str(each.path) == key
            ]
            return max(states, key=lambda state: state[0] != state[1], default=None)

        def in_(self, task: str) -> bool:
            return task in steps and steps[task].build.stamps.read(task) is not None

        def set(self, task: str, key: str, value: object) -> None: ...

        def dump(self) -> None: ...

        def remove(self, task: str) -> None:
            forget(task)

        def remove_all(self) -> None:
            forget(next(iter(steps)))

    # Plain doit loads a BACKEND plug-in only from an installed package, which a checkout is not.
    if manager := doit.Globals.dep_manager:
        Dependency.__init__(manager, StampDatabase, "stamps", checker_cls=_FingerprintChecker)


class _FingerprintChecker(FileChangedChecker):  # type: ignore[misc]
    def check_modified(self, file_path: str, file_stat: object, state: tuple[str, str]) -> bool:
        return state[0] != state[1]

    def get_state(self, dep: str, current_state: Any) -> None:
        """The stamp has it already."""


def _parser(options: Sequence[dict[str, Any]]) -> CmdParse:
    return CmdParse([CmdOption(option) for option in options])


def _refusal(what: str, cause: str, fix: str) -> UsageError:
    return UsageError(f"{what} does not apply to relight.", cause=cause, fix=fix)
