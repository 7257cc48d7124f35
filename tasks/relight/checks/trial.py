"""Small programs, built and run with the compiler that CMake chose."""

from __future__ import annotations

import itertools
import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from relight.compiler.cmake import Library, Link
from relight.system.job import Job
from relight.system.process import Captured, Command, capture
from relight.variant.target import Target

_QUOTED_LINES = 6


class Trials:
    """Compiles, links and runs small programs, and logs each command."""

    def __init__(
        self,
        cache: Mapping[str, str],
        env: Mapping[str, str],
        cwd: Path,
        scratch: Path,
        job: Job,
        target: Target,
    ) -> None:
        self.target = target
        self.cache = cache
        self.env = env
        self.cwd = cwd
        """The build folder, which the planned commands' paths are relative to."""
        self._scratch = scratch
        self._job = job
        self._numbers = itertools.count(1)
        self._compiler = [
            cache["CMAKE_CXX_COMPILER"],
            *shlex.split(cache.get("CMAKE_CXX_COMPILER_ARG1", "")),
        ]
        if sdk := cache.get("CMAKE_OSX_SYSROOT"):
            self._compiler += ["-isysroot", sdk] if os.path.isabs(sdk) else []
        if target.is_cross and target.is_mac:
            self._compiler += ["-arch", target.arch]

    def compile(self, code: str, options: Sequence[str] = ()) -> tuple[Captured, Path]:
        source = self._scratch / f"trial{next(self._numbers)}.cpp"
        source.write_text(code, encoding="utf-8")
        output = source.with_suffix(".o")
        flags = shlex.split(self.cache.get("CMAKE_CXX_FLAGS", ""))
        return self.run([*self._compiler, *flags, *options, "-c", source, "-o", output]), output

    def link(self, compiled: Path, words: Sequence[str]) -> tuple[Captured, Path]:
        program = self._scratch / f"trial{next(self._numbers)}"
        return self.run([*self._compiler, compiled, *words, "-o", program]), program

    def link_like(
        self, link: Link, compiled: Path, libraries: Iterable[Library]
    ) -> tuple[Captured, Path]:
        """Link as a planned command will, keeping even the libraries that the program ignores."""
        words = [*shlex.split(self.cache.get("CMAKE_EXE_LINKER_FLAGS", "")), *link.options]
        words += [] if self.target.is_mac else ["-Wl,--no-as-needed"]
        for folder in self._folders(link):
            words += ["-Xlinker", "-rpath", "-Xlinker", folder]
        return self.link(compiled, [*words, *itertools.chain(*libraries)])

    def load(self, program: Path, link: Link) -> Captured | None:
        """Run a program, letting it find its libraries where the wheel's will be bundled from.

        None in a cross build, where it is not for this machine.
        """
        if self.target.is_cross:
            return None
        path = os.pathsep.join(self._folders(link))
        return self.run([program], LD_LIBRARY_PATH=path, DYLD_FALLBACK_LIBRARY_PATH=path)

    def run(self, command: Command, **extra: str) -> Captured:
        self._job.stop_if_due()
        result = capture(command, cwd=self.cwd, env={**self.env, **extra})
        self._job.log("$ " + shlex.join(map(str, command)))
        # Output is logged only on failure, so that `diagnose` does not take it for an error.
        if not result.ok:
            self._job.log(result.output)
        return result

    def _folders(self, link: Link) -> list[str]:
        folders = [
            *(os.path.dirname(library[0]) for library in link.libraries),
            *(option[2:] for option in link.options if option.startswith("-L")),
            *self.env.get("LIBRARY_PATH", "").split(os.pathsep),
            *self.env.get("LD_LIBRARY_PATH", "").split(os.pathsep),
        ]
        return [folder for folder in dict.fromkeys(folders) if os.path.isabs(folder)]


def excerpt(output: str) -> str:
    """Return the first lines of a tool's error output."""
    return "\n".join([line for line in output.splitlines() if line.strip()][:_QUOTED_LINES])
