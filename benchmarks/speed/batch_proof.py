"""Chooses unity batches by trial, and proves that no member changes the meaning of another.

Each file is compiled alone and in its batch, without optimisation. A member stays only if every
function and variable that it defines alone has the same bytes and references in the batch. So a
leaked macro, a better overload or a `using` directive that changes any code is seen.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

import machine_code
from relight.compiler import batches
from relight.system import process

MOST_FILES = 32
MOST_BYTES = 400_000
"""These two bound a batch's memory, and what an edit to one of its files costs."""
LARGEST_MEMBER = 80_000
OPTIONS = (
    *("-O0", "-w", "-ffunction-sections", "-fdata-sections", "-fno-color-diagnostics"),
    # Otherwise a reference has other bytes when its target is defined in the same unit,
    *("-fvisibility=default", "-fno-visibility-inlines-hidden"),
    # and a call has no clean-up code when its target is already known not to throw.
    "-fignore-exceptions",
)
# Variables that are set once to the same value, and names that __COUNTER__ makes differ in a batch.
_SAFE_TO_SHARE = re.compile(
    rb"8__ioinit$|offsetsAndMasks|internal_op_strings|4lazyL\d+(ltc_|tensor_list_opkind|kHashSeed)"
    rb"|TORCH_LIBRARY_\w+_static_init_"
)
_CONDITION = re.compile(rb"^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif)\b((?:.*\\\n)*[^/\n]*)", re.M)
_SAME_IN_EVERY_BUILD = re.compile(
    rb"defined|AT_PER_OPERATOR_HEADERS|NDEBUG|DEBUG|__cplusplus|__GNUC__|__STDC_FORMAT_MACROS"
    rb"|_?WIN32|_MSC_VER|__MINGW32__|__INTEL_COMPILER|\w*ANDROID\w*|__s390x__|__powerpc__"
    rb"|C10_MOBILE|BUILD_LITE_INTERPRETER|STRIP_ERROR_MESSAGES|FBCODE_CAFFE2|TORCH_ENABLE_LLVM"
    rb"|USE_ROCM|DNNL_\w+|BUILD_TRAINING"
)


def can_be_proved(text: bytes) -> bool:
    """Whether the proof sees all of this file's code that any variant compiles."""
    macros = re.findall(rb"\b[A-Za-z_]\w*", b" ".join(_CONDITION.findall(text)))
    return (
        len(text) <= LARGEST_MEMBER
        and all(map(_SAME_IN_EVERY_BUILD.fullmatch, macros))
        and not re.search(rb"\bcatch\s*\(", text)  # -fignore-exceptions drops the handler.
    )


@dataclass
class Prover:
    project: Path
    command: Sequence[str]
    """The compiler and flags that the files share, with OPTIONS, to run in project/build."""
    scratch: Path

    def choose(self, sources: Sequence[str]) -> Iterator[list[str]]:
        """Yield proved batches. Each keeps the order of `sources`, which is the link order."""
        alone = {name: self._compile(f"../{name}") for name in sources}
        known = {name: each for name, each in alone.items() if not isinstance(each, str)}
        waiting = list(known)
        while len(waiting) > 1:
            members = self._next_batch(waiting, known)
            waiting = [name for name in waiting if name not in members]
            while len(members) > 1 and (misfits := self._misfits(members, known)):
                members = [name for name in members if name not in misfits]
            if len(members) > 1:
                yield members

    def _next_batch(
        self, waiting: Sequence[str], alone: dict[str, machine_code.Definitions]
    ) -> list[str]:
        """Take files in order, except one that would share a private variable with another."""
        members: list[str] = []
        size, variables = 0, set[bytes]()
        for name in waiting:
            own = set(filterfalse(_SAFE_TO_SHARE.search, alone[name].private_variables))
            if len(members) < MOST_FILES and size < MOST_BYTES and not own & variables:
                members.append(name)
                size += (self.project / name).stat().st_size
                variables |= own
        return members

    def _misfits(
        self, members: Sequence[str], alone: dict[str, machine_code.Definitions]
    ) -> list[str]:
        """Name the members that do not compile in the batch, or that give other code there."""
        source = self.scratch / "batch.cpp"
        source.write_text(batches.source_text(self.project, members))
        batch = self._compile(str(source))
        if not isinstance(batch, str):
            return [name for name in members if not alone[name].code <= batch.code]
        # An error in a header is the fault of the member that a note points to, if there is one.
        blamed = set()
        for report in re.split(r"\n(?=\S+ (?:fatal )?error: )", batch):
            places = re.findall(r"^\.\./(\S+):\d+:\d+: ", report, re.MULTILINE)
            blamed.update([name for name in places if name in members][:1])
        return list(blamed) or [name for name in members if name in batch][-1:] or [members[-1]]

    def _compile(self, source: str) -> machine_code.Definitions | str:
        """Return the object's definitions, or else the compiler's errors."""
        output = self.scratch / "proof.o"
        command = [*self.command, "-I..", "-ferror-limit=0", "-c", source, "-o", str(output)]
        result = process.capture(command, cwd=self.project / "build", timeout=None)
        return machine_code.read(output) if result.ok else result.output
