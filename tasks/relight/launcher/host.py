"""Lend this machine's compilers to relight's `hosts=`, for files with precompiled headers too.

    python3 host.py --allow 192.168.1.0/24

Every option goes to distccd. This file needs nothing else of relight: copy it to the host.
As with any distccd, whoever is allowed can run programs here.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_COMPILER = re.compile(r"(.+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?")
_HEADERS_KEPT = 40
"""A build of PyTorch has about 20, of up to 150 MB each."""
_ONE_FILE = "--one-file"


def serve(options: list[str]) -> int:
    if not shutil.which("distccd"):
        sys.exit("There is no distccd on PATH. Install distcc.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGHUP, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory(prefix="relight-host-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "headers").mkdir()
        if os.getuid() == 0:  # distccd will not stay root.
            options = [*options, "--user", "nobody"]
            shutil.chown(folder / "headers", "nobody")
        script = shutil.copy(__file__, name)
        allowed = []
        for compiler in _compilers():
            helper = folder / f"relight-{compiler.name}"
            words = [sys.executable, "-IS", script, _ONE_FILE, str(compiler)]
            helper.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            helper.chmod(0o755)
            allowed += [compiler, helper]
        (folder / "allowed").write_text("".join(f"{path}\n" for path in allowed))
        logging = [] if any(word.startswith("--log-file") for word in options) else ["--log-stderr"]
        command = ["distccd", "--daemon", "--no-detach", *logging, *options]
        env = {**os.environ, "DISTCC_CMDLIST": str(folder / "allowed")}
        with subprocess.Popen(command, env=env) as server:
            try:
                return server.wait()
            finally:
                server.terminate()


def _compilers() -> list[Path]:
    names = {path.name for folder in os.get_exec_path() for path in Path(folder).glob("*")}
    found = map(shutil.which, sorted(filter(_COMPILER.fullmatch, names)))
    return [Path(path) for path in found if path]


def compile_unit(compiler: str, words: list[str]) -> int:
    """Compile a unit that `remote.py` wrote. distccd ends the command with `-c UNIT -o OBJECT`."""
    *flags, _, unit, _, output = words
    with open(unit, "rb") as file:
        _, size, epoch, name = os.fsdecode(file.readline()[:-1]).split(" ", 3)
        head, rest = file.read(int(size)), file.read()
    os.environ["SOURCE_DATE_EPOCH"] = epoch
    is_clang = b"clang" in subprocess.check_output([compiler, "--version"])
    command = [compiler, *flags, *([] if is_clang else ["-fpreprocessed"])]
    precompiled = _precompiled(command, head, is_clang)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, os.path.basename(name))
        if is_clang:
            source.write_bytes(rest)
            command += ["-include-pch", str(precompiled)]
        else:
            source.write_bytes(f'#pragma GCC pch_preprocess "{precompiled}"\n'.encode() + rest)
        return subprocess.call([*command, "-x", "c++", "-c", str(source), "-o", output])


def _precompiled(command: list[str], head: bytes, is_clang: bool) -> Path:
    """Precompile a header unless it is kept already. Its first line identifies the flags."""
    headers = Path(__file__).with_name("headers")
    compiler = os.stat(command[0])
    key = hashlib.sha256(f"{command[0]} {compiler.st_mtime_ns}\n".encode() + head).hexdigest()
    folder = headers / key
    folder.mkdir(exist_ok=True)
    text, made = folder / "family.h", folder / "family.pch"
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.utime(folder)
        if not made.exists():
            text.write_bytes(head)
            options = ["-Xclang", "-fno-pch-timestamp"] if is_clang else []
            options += ["-w", "-c", "-x", "c++-header", str(text), "-o", f"{made}.part"]
            if code := subprocess.call([*command, *options]):
                sys.exit(code)
            os.replace(f"{made}.part", made)
            with suppress(FileNotFoundError):  # Another job is tidying too.
                for old in sorted(headers.iterdir(), key=os.path.getmtime)[:-_HEADERS_KEPT]:
                    shutil.rmtree(old)
    return made


if __name__ == "__main__":
    if sys.argv[1:2] == [_ONE_FILE]:
        sys.exit(compile_unit(sys.argv[2], sys.argv[3:]))
    if len(sys.argv) == 1 or sys.argv[1] in ("-h", "--help"):
        sys.exit(__doc__)
    with suppress(KeyboardInterrupt):
        sys.exit(serve(sys.argv[1:]))
