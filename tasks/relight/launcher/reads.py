"""Records the files that a command read, wherever ninja does not: for links and for setuptools.

Each record is a dependency file in tools/read/<project>/. compiler/dependencies.py reads them.
"""

import os
import sys
import zlib

from relight.launcher.command import Command, Paths, write_depfile
from relight.launcher.memory import run_within_memory
from relight.launcher.settings import LauncherSettings

FOLDER = "read"
_NOT_A_LINK = {"-c", "-E", "-S", "-M", "-MM", "-fsyntax-only"}


def with_depfile(settings: LauncherSettings, command: Command) -> list[str]:
    """Have a compile list its headers, unless it does already."""
    if not command.source or command.is_nvcc or any(w.startswith("-M") for w in command.words):
        return command.words
    return [*command.words, "-MD", "-MF", _record_of(settings, command)]


def link(settings: LauncherSettings, command: Command) -> int:
    """Run a command that compiles no single file. If it links, record what the linker opened."""
    if not command.output or command.is_nvcc or _NOT_A_LINK & set(command.words):
        return run_within_memory(settings, command.words, command.output).report()
    record = _record_of(settings, command)
    # Every linker takes -t, and then names each input on its standard output.
    with open(f"{record}.{os.getpid()}", "w+b") as trace:
        os.unlink(trace.name)
        stdout = os.dup(1)
        os.dup2(trace.fileno(), 1)
        outcome = run_within_memory(settings, [*command.words, "-Wl,-t"], command.output)
        os.dup2(stdout, 1)
        trace.seek(0)
        lines = os.fsdecode(trace.read()).splitlines()
    inputs = [_file_named_in(line) for line in lines]
    sys.stdout.buffer.writelines(
        os.fsencode(line + "\n") for line, path in zip(lines, inputs, strict=True) if not path
    )
    if outcome.code == 0:
        write_depfile(record, os.path.abspath(command.output), list(filter(None, inputs)))
    return outcome.report()


def _file_named_in(line: str) -> str:
    """Linkers write PATH, PATH(MEMBER), (PATH)MEMBER, -lNAME (PATH) or `trace: PATH`."""
    line = line.removeprefix("trace: ")
    spellings = (line, line.rpartition("(")[0], line.partition("(")[2].rpartition(")")[0])
    found = next(filter(os.path.isfile, spellings), "")
    return found and os.path.join(os.getcwd(), found)  # `..` may follow a link, so it stays.


def _record_of(settings: LauncherSettings, command: Command) -> str:
    folder = settings.tool(FOLDER, os.path.basename(Paths(settings.root).project))
    os.makedirs(folder, exist_ok=True)
    return f"{folder}/{zlib.crc32(os.fsencode(os.path.abspath(command.output))):08x}.d"
