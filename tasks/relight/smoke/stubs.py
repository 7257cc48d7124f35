"""The program that ninja and setuptools call in the trial folder, in front of the launcher.

    stubs.py PLAN_FOLDER LAUNCHER ARGUMENT...

A stub is a copy of one empty object. It never passes through the launcher, and so never reaches
the compiler cache. This runs once for each object, so it imports as little as it can.
"""

import marshal
import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))

from relight.launcher.command import Command
from relight.smoke.stub_files import PLAN, STUB, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def main(folder: str, words: list[str]) -> int:
    plan, command = marshal.loads(read(os.path.join(folder, PLAN))), Command(words)
    if command.source and plan["is_torch"]:
        if command.output in plan["compiled"]:
            return _copy(os.path.join(plan["real_build"], command.output), command.output)
        # Only the objects of torch's build.ninja have this word. setup.py compiles its own.
        if words[1].startswith("--inputs=") and command.output not in plan["postponed"]:
            return _copy(os.path.join(folder, STUB), command.output)
    elif command.source and plan["with_stubs"]:
        if not _is_in_companions_sample(folder, plan, command.source):
            return _copy(os.path.join(folder, STUB), command.output)
        return _compile_and_note_features(folder, plan, words, command.output)
    elif command.output and any(word.endswith((".o", ".rsp")) for word in words):
        from relight.smoke.links import link

        return link(folder, plan, words, command.output)
    return _run(words)


def _run(words: list[str]) -> int:
    return os.spawnv(os.P_WAIT, words[0], words)


def _copy(original: str, output: str) -> int:
    with open(output, "wb") as file:
        file.write(read(original))
    return 0


def _is_in_companions_sample(folder: str, plan: "dict[str, Any]", source: str) -> bool:
    """Its files are not known beforehand, so the first one of each language is taken."""
    name = os.path.relpath(os.path.abspath(source), plan["source"])
    if name not in plan["tracked"] or name in plan["changed"]:
        return True  # CMake's own test programs, generated files and patched ones.
    text = read(source)
    for number, symbols in enumerate(plan["features"]):
        is_found = os.path.exists(os.path.join(folder, f"feature-{number}"))
        if not is_found and any(symbol in text for symbol in symbols):
            return True
    try:
        os.mkdir(os.path.join(folder, f"language{os.path.splitext(source)[1]}"))
    except FileExistsError:
        return False
    return True


def _compile_and_note_features(
    folder: str, plan: "dict[str, Any]", words: list[str], output: str
) -> int:
    """The audit looks for each expected feature's symbols, and one object with them is enough."""
    code = _run(words)
    content = b"" if code else read(output)
    for number, symbols in enumerate(plan["features"]):
        if any(symbol in content for symbol in symbols):
            os.makedirs(os.path.join(folder, f"feature-{number}"), exist_ok=True)
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
