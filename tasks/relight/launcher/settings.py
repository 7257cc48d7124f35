"""Reads the launcher's settings. They are in a file, so that ninja's commands never change."""

import marshal
import os


class LauncherSettings:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            fields = marshal.loads(file.read())
        self.tools = os.path.dirname(path)
        self.root = os.path.dirname(self.tools)
        self.clang: bool = fields["clang"]
        self.instantiates: bool = fields["instantiates"]
        self.maps_paths: bool = fields["maps_paths"]
        self.hidden_paths: dict[str, str] = fields["hidden_paths"]
        self.includes: list[str] = fields["includes"]
        self.families: dict[str, list[str]] = fields["families"]
        self.wider: dict[str, dict[str, str]] = fields["wider"]
        self.options: dict[str, list[str]] = fields["options"]
        self.cxx_options: list[str] = fields["cxx_options"]
        self.nvcc_options: list[str] = fields["nvcc_options"]
        self.nvcc_identity: str = fields["nvcc_identity"]
        self.nvcc_host: str = fields["nvcc_host"]
        self.nvcc_host_is_foreign: bool = fields["nvcc_host_is_foreign"]
        self.harmless_macros: list[str] = fields["harmless_macros"]
        self.ccache: str | None = fields["ccache"]
        self.distcc: str | None = fields["distcc"]
        self.jobs: int = fields["jobs"]

    def tool(self, *names: str) -> str:
        return os.path.join(self.tools, *names)

    def record(self, **entry: str | float) -> None:
        """Add a line to the object log, in one write so that parallel jobs do not interleave."""
        fields = ", ".join(f'"{name}": {as_json(value)}' for name, value in entry.items())
        with open(self.tool(OBJECT_LOG), "ab", buffering=0) as ledger:
            ledger.write(f"\n{{{fields}}}".encode())


def as_json(value: str | float) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    if value.isascii() and value.isprintable() and '"' not in value and "\\" not in value:
        return f'"{value}"'

    import json

    return json.dumps(value)


SETTINGS = "launcher.settings"
OBJECT_LOG = "ledger.jsonl"
STOP = "stop"
STARTED = "LAUNCHER_STARTED_NS"
INPUT_CHANGED = 76
"""The exit code of a compile whose files were edited under it. Nothing caches a failure."""
NOT_SENT = 77
"""The exit code of a compile that a host did not finish, and that this machine must do."""
SENDING = "LAUNCHER_SENDING"
HEADER_HOSTS = "LAUNCHER_HEADER_HOSTS"
"""Those of distcc's hosts that can take a file with a precompiled header."""
HOST_SLOTS = "LAUNCHER_HOST_SLOTS"
"""How many files they take at once. A second word asks this machine to compile beside them."""
SKIP_OPENMP_PASS = "-mllvm=-openmp-opt-disable"
STOPPED_MESSAGE = "relight: not started, because the deadline has passed"
PRECOMPILED = "precompiled"
HEADERS = "headers"
CACHE_MISS = "relight-cache-miss"
