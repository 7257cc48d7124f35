"""Chooses unity batches by trial, and proves that no member changes the meaning of another.

Each file is compiled alone and in its batch, without optimisation. A member stays only if every
function and variable that it defines alone has the same bytes and references in the batch. So a
leaked macro, a better overload or a `using` directive that changes any code is seen. A CUDA file's
kernels are compared as optimised PTX, so they also keep their speed.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

import device_code
import machine_code
from machine_code import Definitions
from relight.compiler import batches
from relight.system import files, process

MOST_FILES = 32
MOST_BYTES = 400_000
MOST_CUDA_FILES = 12
MOST_PTX_BYTES = 24_000_000
"""These bound a batch's memory, and what an edit to one of its files costs."""
LARGEST_MEMBER = 80_000
ROUNDS = 2
"""A file that does not fit its first batch is tried with the others that did not."""
OPTIONS = (
    *("-O0", "-w", "-ffunction-sections", "-fdata-sections", "-fno-color-diagnostics"),
    # Otherwise a reference has other bytes when its target is defined in the same unit,
    *("-fvisibility=default", "-fno-visibility-inlines-hidden"),
    # a call has no clean-up code when its target is already known not to throw,
    "-fignore-exceptions",
    # and the order in which always_inline functions are inlined moves the variables on the stack.
    *("-Xclang", "-disable-llvm-passes"),
)
# Variables that are set once to the same value, as nvcc's and the jiterator's source strings are,
# and names that __COUNTER__ makes differ in a batch.
_SAFE_TO_SHARE = re.compile(
    rb"8__ioinit$|offsetsAndMasks|internal_op_strings|4lazyL\d+(ltc_|tensor_list_opkind|kHashSeed)"
    rb"|TORCH_LIBRARY_\w+_static_init_|__nv_|__cudaFatCubinHandle|__device_stub_"
    rb"|6nativeL\d+\w+_string(B5cxx11)?E$|L10i0e_string"
)
_CONDITION = re.compile(rb"^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif)\b((?:.*\\\n)*[^/\n]*)", re.M)
_SAME_IN_EVERY_BUILD = re.compile(
    rb"defined|AT_PER_OPERATOR_HEADERS|NDEBUG|DEBUG|__cplusplus|__GNUC__|__STDC_FORMAT_MACROS"
    rb"|_?WIN32|_MSC_VER|__MINGW32__|__INTEL_COMPILER|\w*ANDROID\w*|__s390x__|__powerpc__"
    rb"|C10_MOBILE|BUILD_LITE_INTERPRETER|STRIP_ERROR_MESSAGES|FBCODE_CAFFE2|TORCH_ENABLE_LLVM"
    rb"|USE_ROCM|AT_USE_JITERATOR|DNNL_\w+|BUILD_TRAINING"
)


def can_be_proved(text: bytes) -> bool:
    """Whether the proof sees all of this file's code that any variant compiles."""
    macros = re.findall(rb"\b[A-Za-z_]\w*", b" ".join(_CONDITION.findall(text)))
    return (
        len(text) <= LARGEST_MEMBER
        and all(map(_SAME_IN_EVERY_BUILD.fullmatch, macros))
        and not re.search(rb"\bcatch\s*\(", text)  # -fignore-exceptions drops the handler.
    )


@dataclass(frozen=True)
class _Compiled:
    definitions: Definitions
    share: float
    """How much of a batch this source would fill."""


@dataclass
class Prover:
    project: Path
    command: Sequence[str]
    """The compiler and flags that the files share, with OPTIONS, to run in project/build."""
    scratch: Path
    pool: Executor

    def choose(self, sources: Sequence[str]) -> Iterator[list[str]]:
        """Yield proved batches. Each keeps the order of `sources`, which is the link order."""
        results = zip(
            sources, self.pool.map(lambda name: self._compile([name]), sources), strict=True
        )
        alone = {name: each for name, each in results if isinstance(each, _Compiled)}
        waiting = list(alone)
        for _ in range(ROUNDS):
            trials = list(self._trial_batches(waiting, alone))
            for members in self.pool.map(lambda trial: self._fitting(trial, alone), trials):
                if len(members) > 1:
                    waiting = [name for name in waiting if name not in members]
                    yield members

    def _trial_batches(
        self, waiting: Sequence[str], alone: Mapping[str, _Compiled]
    ) -> Iterator[list[str]]:
        """Take files in order, except one that would share a private variable with another."""
        while waiting:
            members: list[str] = []
            filled, variables = 0.0, set[bytes]()
            most = MOST_CUDA_FILES if waiting[0].endswith(".cu") else MOST_FILES
            for name in waiting:
                private = alone[name].definitions.private_variables
                own = set(filterfalse(_SAFE_TO_SHARE.search, private))
                has_room = len(members) < most and filled + alone[name].share <= 1
                if not members or (has_room and not own & variables):
                    members.append(name)
                    filled += alone[name].share
                    variables |= own
            waiting = [name for name in waiting if name not in members]
            yield members

    def _fitting(self, members: list[str], alone: Mapping[str, _Compiled]) -> list[str]:
        while len(members) > 1 and (misfits := self._misfits(members, alone)):
            members = [name for name in members if name not in misfits]
        return members

    def _misfits(self, members: Sequence[str], alone: Mapping[str, _Compiled]) -> list[str]:
        """Name the members that do not compile in the batch, or that give other code there."""
        batch = self._compile(members)
        if isinstance(batch, _Compiled):
            code = batch.definitions.code
            return [name for name in members if not alone[name].definitions.code <= code]
        # An error in a header is the fault of the member that a note points to, if there is one.
        blamed = set()
        for report in re.split(r"\n(?=\S+ (?:fatal )?error[: ])", batch):
            places = re.findall(r"(?:^| of )\.\./([^\s:(]+)", report, re.MULTILINE)
            blamed.update([name for name in places if name in members][:1])
        if blamed:
            return list(blamed)
        # nvcc does not say who included a header, such as one that has no include guard.
        header = os.fsencode(Path(re.split(r"[:(]", batch)[0]).name)
        users = [name for name in members if header in (self.project / name).read_bytes()]
        return [name for name in members if name in batch][-1:] or users[1:] or [members[-1]]

    def _compile(self, members: Sequence[str]) -> _Compiled | str:
        """Compile one file as it is, or several as a batch. A string is the compiler's errors."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            folder, source = Path(name), Path("..", members[0])
            if members[1:]:
                source = folder / f"batch{source.suffix}"
                source.write_text(batches.source_text(self.project, members))
            is_cuda, output = source.suffix == ".cu", folder / "proof.o"
            options = ["--keep", "--keep-dir", name] if is_cuda else ["-ferror-limit=0"]
            # Our nvcc names anonymous namespaces after a checksum, which must not differ here.
            files.write(folder / "cksum", "#!/bin/sh\ncat > /dev/null\necho 0\n", executable=True)
            result = process.capture(
                [*self.command, "-I..", *options, "-c", source, "-o", output],
                cwd=self.project / "build",
                env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"},
                timeout=None,
            )
            if not result.ok:
                return result.output
            found = machine_code.read(output)
            share = (self.project / members[0]).stat().st_size / MOST_BYTES
            for ptx in folder.glob("*.ptx"):
                found |= device_code.read(ptx.read_bytes())
                share = max(share, ptx.stat().st_size / MOST_PTX_BYTES)
            return _Compiled(found, share)
