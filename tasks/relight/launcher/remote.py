"""Compiles on other machines, through distcc.

distcc cannot send a precompiled header, and a file compiled without its own gives other bytes.
So such a file travels as one text that begins with the header's, to a host that runs `host.py`.
That precompiles the same header once, and keeps it.
"""

import os
import sys

from relight.launcher import child, memory
from relight.launcher.command import Command
from relight.launcher.settings import HEADER_HOSTS, HOST_SLOTS, SENDING, LauncherSettings

HELPER = "relight-"
"""The prefix of the compiler's name on a host with host.py. A plain distccd refuses it."""
OLDEST_MACOS = "MACOSX_DEPLOYMENT_TARGET"
# These would mean something else there.
_STAY = ("-Wp,", "-Xpreprocessor", "-imacros", "-undef", "@", "-march=native", "-mtune=native")
_WITH_A_FOLDER = ("-I", "-isystem", "-iquote", "-idirafter", "-iwithsysroot", "-stdlib++-isystem")
# distcc drops the short spellings, though clang leaves its macros for the host to expand.
_MACROS = {"-D": "--define-macro=", "-U": "--undefine-macro="}


def offer(settings: LauncherSettings, command: Command, words: list[str]) -> child.RunResult | None:
    """Try to compile a file on a host. Return None if this machine should compile it."""
    if HEADER_HOSTS not in os.environ or any(word.startswith(_STAY) for word in command.words):
        return None
    count, _, shared = os.environ[HOST_SLOTS].partition(" ")
    slot = None
    if shared or int(count) < settings.jobs:  # Otherwise it has enough to do, feeding the hosts.
        places = (settings.tool("slots", f"host-{number}") for number in range(int(count)))
        slot = next(filter(None, (memory.lock(place, wait=False) for place in places)), None)
        if slot is None:
            return None
    os.environ[SENDING] = "1"
    try:
        return child.run(words)
    finally:
        del os.environ[SENDING]
        if slot is not None:
            os.close(slot)


def send(distcc: str, command: Command, options: list[str]) -> child.RunResult:
    """Send a file that has no precompiled header. distcc compiles it here if no host will."""
    # A server runs only compilers that it knows by name.
    name, *words = command.words
    os.environ.update(environment_for(command))
    words += [*options, *options_for(command, os.environ.get(OLDEST_MACOS))]
    return child.run([distcc, os.path.basename(name), *words])


def send_with_header(
    settings: LauncherSettings, command: Command, header: str, identity: str, maps: list[str]
) -> child.RunResult:
    """Send a file together with its family's header. After a failure the caller compiles it."""
    unit = command.output + ".ii"
    words = [{"-c": "-E", command.output: unit}.get(word, word) for word in command.words]
    words += [*maps, "-include", header]
    words += ["-MQ", command.output] if command.depfile and "-MT" not in words else []
    # Expanding macros would move the columns by which clang names a lambda.
    words += ["-frewrite-includes"] if settings.clang else []
    flags = [*_for_the_host(command.flags()[1:], settings.clang), *maps]
    flags += options_for(command, os.environ.get(OLDEST_MACOS))
    if settings.clang:  # It names a precompiled header's files from this folder.
        flags += ["-Xclang", "-working-directory", "-Xclang", os.getcwd()]
        flags += ["-fpch-instantiate-templates"] if settings.instantiates else []
    try:
        here = child.run(words)
        if here.code:
            return here
        with open(unit, "r+b") as file:
            head, rest = _split(file.read(), settings.clang)
            file.seek(0)
            file.write(unit_text(f"// {identity}\n".encode() + head, rest, command.source))
            file.truncate()
        os.environ.update(DISTCC_HOSTS=os.environ[HEADER_HOSTS], DISTCC_FALLBACK="0")
        compiler = HELPER + os.path.basename(command.words[0])
        there = child.run(
            [str(settings.distcc), compiler, *flags, "-c", unit, "-o", command.output]
        )
        there.cpu += here.cpu
        return there
    finally:
        if os.path.exists(unit):
            os.unlink(unit)


def unit_text(head: bytes, rest: bytes, source: str) -> bytes:
    """Build the text for `host.py`, with the source's name and the date, which objects record."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "0")
    return os.fsencode(f"// {len(head)} {epoch} {os.path.basename(source)}\n") + head + rest


def options_for(command: Command, oldest: str | None) -> list[str]:
    """Turn MACOSX_DEPLOYMENT_TARGET into an option, because a host does not get the environment."""
    is_named = any(word.startswith("-mmacos") or "-apple-macos" in word for word in command.words)
    return (
        [f"-mmacosx-version-min={oldest}"] if oldest and command.is_for_mac and not is_named else []
    )


def environment_for(command: Command) -> dict[str, str]:
    """Stop distcc from adding this machine's target to a cross compile's command."""
    is_cross = command.is_for_mac and sys.platform != "darwin"
    return {"DISTCC_NO_REWRITE_CROSS": "1"} if is_cross else {}


def _for_the_host(flags: list[str], clang: bool) -> list[str]:
    kept = []
    words = iter(flags)
    for word in words:
        if word in (*_WITH_A_FOLDER, *_MACROS):
            word += next(words)
        if word[:2] in _MACROS:
            kept += [_MACROS[word[:2]] + word[2:]] if clang else []
        elif not word.startswith(_WITH_A_FOLDER):
            kept.append(word)
    return kept


def _split(text: bytes, clang: bool) -> tuple[bytes, bytes]:
    """Split preprocessed text at the end of the header that the command line included."""
    marker = b' "<built-in>" 2\n' if clang else b' "<command-line>" 2\n'
    head, found, rest = text.rpartition(marker)
    # gcc begins by naming the source, and the head must be the same for the whole family.
    return (head if clang else head.partition(b"\n")[2]) + found, rest
