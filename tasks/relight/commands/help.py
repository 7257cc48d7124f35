"""`help`, `help TASK`, `TASK --help` and a bare `list`."""

from __future__ import annotations

from collections.abc import Iterable

from relight.commands import COMMANDS
from relight.pipeline.display import Display
from relight.pipeline.graph import Graph
from relight.system.errors import UsageError, did_you_mean
from relight.system.invocation import program_name

VARIABLES = {
    "variant": ("NAME", "A variant's name, or the path of its file. Default: the last one built"),
    "artifacts": ("DIR", "Where builds go. Default: artifacts/"),
    "python": ("3.12", "The wheels' Python. Default: the variant's"),
    "gpu": ("NAME", "The graphics card to recommend, build or port for. Default: this machine's"),
    "cpu": (
        "LEVEL",
        "baseline, avx2, avx512, native or all: the CPU to build for. Default: this one",
    ),
    "device": ("NAME", "cpu, mps or cuda: where to verify or time. Default: the variant's"),
    "jobs": ("N", "How many files to compile at once. Default: from cores and free memory"),
    "deadline": ("5h30m", "Stop cleanly after this long"),
    "smoke": ("0", "Skip the trial of linking and packing that precedes a long compile"),
    "cache": ("DIR", "The compiler cache, or off. Default: in your cache folder"),
    "remote_cache": ("URL", "A compiler cache that several machines share"),
    "hosts": ("A/8,B/4", "Other machines to compile on, through distcc"),
    "mirror": ("FROM=TO", "Fetch from another address, or from a folder"),
    "offline": ("1", "Refuse to use the network"),
    "using": ("ENV", "An environment with any installed torch: its folder or its python"),
    "into": ("ENV", "A venv, conda env or uv project, or a new folder for a venv"),
    "wheels": ("DIR", "Take the wheels from this folder, and not from a build"),
    "stale": ("1", "Use a build's wheels even though its inputs have changed since"),
    "depth": ("full", "Also check torch's own samples of every operator"),
    "program": ("COMMAND", "Also check every call that this script makes; quote its arguments"),
    "undo": ("1", "Remove the workarounds that mend installed"),
    "script": ("FILE", "The script, notebook or folder to port"),
    "write": ("1", "Apply the changes. Default: only print them"),
    "log": ("FILE", "The log or traceback to explain"),
    "data": ("PATH", "For bench, a folder of training images; for unpack, the packed build"),
    "to": ("PATH", "Where to write"),
}
_OF_A_BUILD = (
    "variant artifacts python gpu cpu jobs deadline smoke cache remote_cache hosts mirror offline"
)
_OF_VERIFY = "using device depth program"
_CLEANING = {
    "clean:STAGE": "Remove what that stage made",
    "clean": "Remove what every stage made, except the wheels",
    "clean:all": "Remove everything that relight made. Your own work is saved",
    "forget STAGE": "Mark a stage as not done, and remove nothing",
}
_EXIT_CODES = "Exit codes: 0 done, 1 failed, 3 bad usage, 75 deadline reached, 130 interrupted"


def print_overview() -> None:
    program = program_name()
    examples = {
        f"{program} variants": "What to build for this machine",
        f"{program} variant=demo": "Build a variant, and verify it",
        f"{program} help TASK": "What one task does, and its variables",
    }
    variables = _variables(VARIABLES, "Variables, each also as RELIGHT_<NAME>")
    usage = f"Usage: {program} [TASK ...] [name=value ...]"
    _print(usage, _section("Start with", examples), *_task_groups(), variables, _EXIT_CODES)


def print_tasks() -> None:
    _print(*_task_groups())


def print_task(name: str) -> None:
    """Print what a stage, a cleaner or a command does, and the variables that it reads."""
    tasks = {stage: (doc, _OF_A_BUILD) for stage, doc in _stages().items()}
    tasks |= {f"clean:{stage}": (f"Remove what {stage} made", "variant") for stage in tasks}
    tasks["clean:all"] = (_CLEANING["clean:all"], "variant")
    tasks["verify"] = (tasks["verify"][0], f"{_OF_VERIFY} {_OF_A_BUILD}")
    tasks |= {command: (each.summary, each.variables) for command, each in COMMANDS.items()}
    if name not in tasks:
        raise UsageError(f"There is no task {name}.", fix=did_you_mean(name, tasks))
    summary, variables = tasks[name]
    usage = f"Usage: {program_name()} {name}" + " [name=value ...]" * bool(variables)
    _print(usage, f"{summary}.", _variables(variables.split(), "Variables"))


def _stages() -> dict[str, str]:
    return {name: stage.doc for name, stage in Graph.all_stages().items()}


def _task_groups() -> list[str]:
    groups = {"Build: each stage runs those that it needs": _stages(), "Clean": _CLEANING}
    for name, command in COMMANDS.items():
        groups.setdefault(command.group, {})[name] = command.summary
    return [_section(title, rows) for title, rows in groups.items()]


def _variables(names: Iterable[str], title: str) -> str:
    return _section(title, {f"{name}={VARIABLES[name][0]}": VARIABLES[name][1] for name in names})


def _section(title: str, rows: dict[str, str]) -> str:
    width = max([18, *map(len, rows)])
    lines = [f"  {name:{width}}  {text}" for name, text in rows.items()]
    return "\n".join([f"{title}:", *lines]) if rows else ""


def _print(*paragraphs: str) -> None:
    Display().say("\n\n".join(filter(None, paragraphs)))
