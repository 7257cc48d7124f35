"""Precompiles a family's header on first use, once for each set of flags."""

import marshal
import os
import zlib

from relight.launcher import child, memory
from relight.launcher.command import Paths, changed_since_launch, read_depfile
from relight.launcher.settings import PRECOMPILED, LauncherSettings

_NOT_FOR_PARSING = ("-W", "-fcolor-diagnostics", "-fdiagnostics-", "-pedantic", "-mllvm")
_FOR_OTHER_TOOLS = ("-Wp,", "-Wa,")


class Precompiled:
    def __init__(
        self,
        settings: LauncherSettings,
        header: str,
        flags: list[str],
        maps: list[str],
        paths: Paths,
    ) -> None:
        self._settings = settings
        self._header = header
        self._paths = paths
        # Files that differ only in their warnings or their optimiser's options share one.
        shared = [
            flag
            for before, flag in zip(["", *flags], flags)  # noqa: B905
            if before != "-mllvm"
            and (not flag.startswith(_NOT_FOR_PARSING) or flag.startswith(_FOR_OTHER_TOOLS))
        ]
        self._flags = [*shared, *maps, "-w"]
        key = repr([paths.in_project("."), shared]).encode(errors="surrogateescape")
        name = f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}-{os.path.basename(header)}"
        self.identity = name
        self._stem = paths.relative(settings.tool(PRECOMPILED, name))
        self._output = self._stem + (".pch" if settings.clang else ".gch")
        self.files: list[str] = []
        """Every header in it, once `ensure` has succeeded."""

    def options(self) -> list[str]:
        if self._settings.clang:
            return ["-include-pch", self._output]
        # gcc looks for NAME.gch before NAME, which does not exist: it uses the former or fails.
        return ["-include", self._stem]

    def ensure(self) -> child.RunResult:
        turn = memory.lock(self._stem + ".lock")
        assert turn is not None
        try:
            if os.path.exists(self._stem + ".rejected"):
                return child.RunResult(1, b"error: the compiler rejects this family's header\n")
            return child.RunResult(0, b"") if self._is_current() else self._build()
        finally:
            os.close(turn)

    def _is_current(self) -> bool:
        try:
            with open(self._stem + ".inputs", "rb") as file:
                self.files, recorded = marshal.loads(file.read())
            return bool(self._fingerprint() == recorded)
        except (OSError, ValueError, EOFError, TypeError):
            return False

    def _fingerprint(self) -> int:
        statuses = map(os.stat, [*self.files, self._output])
        return hash(tuple((status.st_ctime_ns, status.st_size) for status in statuses))

    def _build(self) -> child.RunResult:
        depfile, partial = self._stem + ".d", self._output + ".part"
        words = [*self._flags, "-c", "-x", "c++-header", self._header, "-MD", "-MF", depfile]
        if self._settings.clang:
            words += ["-Xclang", "-fno-pch-timestamp"]
            words += ["-fpch-instantiate-templates"] if self._settings.instantiates else []
        outcome = child.run([*words, "-o", partial])
        if outcome.rejected:
            with open(self._stem + ".rejected", "wb") as file:
                file.write(outcome.errors)
        if outcome.code:
            return outcome
        with open(partial, "rb") as written:
            os.fsync(written.fileno())
        os.replace(partial, self._output)
        self.files = self._paths.each_relative(read_depfile(depfile)[1])
        fingerprint = None if changed_since_launch(self.files) else self._fingerprint()
        with open(self._stem + ".inputs", "wb") as record:
            marshal.dump((self.files, fingerprint), record)
        self._settings.record(
            event="header",
            name=os.path.basename(self._stem),
            project=os.path.basename(self._paths.project),
            cpu=round(outcome.cpu, 3),
            peak_bytes=outcome.peak_bytes,
        )
        return outcome
