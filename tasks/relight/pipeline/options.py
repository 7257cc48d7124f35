"""doit's command line, read by doit's own parser, and what of it cannot apply to a build."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from doit.cmd_base import DodoTaskLoader, DoitCmdBase
from doit.cmdparse import CmdOption, CmdParse, CmdParseError
from doit.doit_cmd import DoitMain

from relight.system.errors import UsageError

COMMANDS = {command.get_name(): command for command in DoitMain.DOIT_CMDS}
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
        "A fault of its own leaves a traceback in the log that the message names.",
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
    if "" in words:
        raise UsageError("An argument is empty.", fix="Look for an unset variable in quotes.")
    variables = dict(word.split("=", 1) for word in words if "=" in word and word[0] != "-")
    rest = [word for word in words if "=" not in word or word[0] == "-"]
    with suppress(CmdParseError):  # As in doit: these may also follow the command's name.
        _, rest = _parser(DodoTaskLoader.cmd_options).parse_only(rest)
    command = rest.pop(0) if rest and rest[0] in COMMANDS else "run"
    if command in _REFUSED_COMMANDS:
        raise _refusal(f"`doit {command}`", *_REFUSED_COMMANDS[command])
    known = (*DoitCmdBase.base_options, *DodoTaskLoader.cmd_options, *COMMANDS[command].cmd_options)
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


def _parser(options: Sequence[dict[str, Any]]) -> CmdParse:
    return CmdParse([CmdOption(option) for option in options])


def _refusal(what: str, cause: str, fix: str) -> UsageError:
    return UsageError(f"{what} does not apply to relight.", cause=cause, fix=fix)
