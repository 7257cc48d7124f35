"""Runs one program, without the start-up cost of importing `subprocess`."""

import os
import sys

_OUT_OF_MEMORY = (
    b"Killed signal terminated",
    b"internal compiler error: Killed",
    b"unable to execute command: Killed",
    b"terminated with signal 9",
    b"died due to signal 9",
    b"out of memory",
    b"memory exhausted",
    b"Cannot allocate memory",
)
_NOT_THE_CODE = (b"No space left", b"Disk quota exceeded", b"File too large", b"Input/output error")
_SIGNALS = (b"Terminated", b"Interrupt", b"Hangup")
_KILLED = 128 + 9
_CRASHED = (128 + 4, 128 + 6, 128 + 11)


class RunResult:
    def __init__(self, code: int, errors: bytes, cpu: float = 0, peak_bytes: int = 0) -> None:
        self.code = code
        self.errors = errors
        self.cpu = cpu
        self.peak_bytes = peak_bytes

    @property
    def out_of_memory(self) -> bool:
        return self.code == _KILLED or (self.code != 0 and self._mentions(_OUT_OF_MEMORY))

    @property
    def rejected(self) -> bool:
        """Whether the code caused the failure, rather than a signal, a full disk or low memory."""
        if self.code == 0 or self.out_of_memory or self._mentions(_NOT_THE_CODE + _SIGNALS):
            return False
        return self.code in _CRASHED or (self.code < 128 and b"error" in self.errors)

    def report(self) -> int:
        sys.stderr.buffer.write(self.errors)
        return self.code

    def _mentions(self, phrases: tuple[bytes, ...]) -> bool:
        # Compilers indent the source that they quote, which can say anything.
        lines = [line for line in self.errors.splitlines() if not line.startswith(b" ")]
        return any(phrase in line for line in lines for phrase in phrases)


def run(words: list[str]) -> RunResult:
    reader, writer = os.pipe()
    pid = os.posix_spawnp(
        words[0], words, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, writer, 2)]
    )
    os.close(writer)
    with open(reader, "rb") as stream:
        errors = stream.read()
    _, status, usage = os.wait4(pid, 0)
    code = os.waitstatus_to_exitcode(status)
    return RunResult(
        code if code >= 0 else 128 - code,
        errors,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    )
