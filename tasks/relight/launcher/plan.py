"""Reads what relight worked out from torch's build graph, and acts on it."""

import marshal
import os
import zlib

from relight.launcher import child
from relight.launcher.command import Command, write_depfile

FOLDER = "plan"
INDEX = "index"
UNLINKED = "unlinked"
REJECTED = ".rejected"
EMPTY = "empty"
TWIN_FOLDER = "sample-tuned/"
"""An object that is compiled into this folder, for comparison, is treated as the real one is."""


class GraphPlan:
    """Objects are named from the build folder, and sources from the top of torch's source."""

    def __init__(self, tools: str | None) -> None:
        self.folder = os.path.join(tools or "", FOLDER)
        fields = {}
        if tools and os.path.exists(self.path(INDEX)):
            with open(self.path(INDEX), "rb") as file:
                fields = marshal.loads(file.read())
        self.unlinked: list[str] = fields.get("unlinked", [])
        self.efforts: dict[str, str] = fields.get("efforts", {})
        """The optimisation option of each object that does not keep upstream's."""
        self.ranks: dict[str, int] = fields.get("ranks", {})
        """Objects are linked in the order of these numbers. The default is 0."""
        self.taken_out: dict[str, list[str]] = fields.get("taken_out", {})
        """For a link's output, members of its archives that are linked as objects."""
        self.member_of: dict[str, str] = fields.get("member_of", {})
        """The batch of each source that has one, whether or not this build can use it."""
        self.batches: dict[str, list[str]] = fields.get("batches", {})
        """The objects of each batch in use. The first holds the code, and the rest are empty.

        A file that is compiled without its kernels for newer cards is a batch of one.
        """

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def write_empty_object(self, command: Command, *, because_of: str) -> child.RunResult:
        """Write an object with no code, which ninja makes again when the named file changes."""
        flags, suffix = command.flags(), os.path.splitext(command.source)[1]
        quiet = ["-w", "-g0"]
        if command.is_nvcc:  # Use C++: an empty .cu file still registers a module at import.
            flags = ["c++" if word == "cu" else word for word in flags]
            suffix, quiet = ".cpp", ["-w", "-Xcompiler=-g0"]
        key = repr([flags, suffix]).encode(errors="surrogateescape")
        model = self.path(f"{EMPTY}-{zlib.crc32(key):08x}{zlib.adler32(key):08x}.o")
        outcome = child.RunResult(0, b"")
        if not os.path.exists(model):  # Copying is faster than starting a compiler each time.
            source, partial = self.path(EMPTY + suffix), f"{model}.{os.getpid()}"
            os.close(os.open(source, os.O_CREAT, 0o666))
            outcome = child.run([*flags, *quiet, "-c", source, "-o", partial])
            if outcome.code:
                return outcome
            os.replace(partial, model)
        with open(model, "rb") as empty, open(command.output, "wb") as output:
            output.write(empty.read())
        if command.depfile:
            write_depfile(command.depfile, command.output, [self.path(because_of)])
        return outcome

    def ordered_link(self, command: Command) -> list[str]:
        """Rewrite a link so that optimised code never calls a cold copy of an inline function."""
        if not self.ranks:
            return command.words
        words = [each for word in command.words for each in _expanded(word)]
        places = [index for index, word in enumerate(words) if word.endswith(".o")]
        if not places or "-c" in words or command.output.endswith(".o"):
            return command.words
        objects = [words[index] for index in places] + self.taken_out.get(command.output, [])
        objects.sort(key=lambda name: self.ranks.get(name, 0))
        listing = self.path(command.output.replace("/", "-") + ".objects")
        with open(listing, "w", encoding="utf-8", errors="surrogateescape") as file:
            file.writelines(name.replace(" ", "\\ ") + "\n" for name in objects)
        words = [word for word in words if not word.endswith(".o")]
        words.insert(places[0], "@" + listing)
        if "-shared" in words and not command.is_for_mac:
            # Or the loader would prefer a cold copy in a library that it loaded earlier.
            words.append("-Wl,-Bsymbolic-functions")
        return words


def _expanded(word: str) -> list[str]:
    """CMake moves a long link's inputs into a file."""
    if not (word.startswith("@") and word.endswith(".rsp")):
        return [word]

    import shlex

    with open(word[1:], encoding="utf-8", errors="surrogateescape") as file:
        return shlex.split(file.read())
