"""The commands that are not stages. Each module has `run(session)`, and is imported when used."""

from __future__ import annotations

import importlib
from dataclasses import dataclass

from relight.pipeline.session import Session


@dataclass(frozen=True)
class CommandInfo:
    group: str
    summary: str
    variables: str = ""
    """Those that it reads, with spaces between."""


_LOOK, _USE, _CHANGE, _SHARE = "Look", "Use the wheels", "Change a variant", "Share and automate"
COMMANDS = {
    "variants": CommandInfo(_LOOK, "List the variants, and recommend one for this machine", "gpu"),
    "status": CommandInfo(
        _LOOK, "Show each stage's state, and why it would run again", "variant python artifacts"
    ),
    "show": CommandInfo(
        _LOOK, "Print the merged variant, with the file that each value came from", "variant"
    ),
    "diagnose": CommandInfo(
        _LOOK, "Explain a failure, from any PyTorch log or environment", "log using"
    ),
    "install": CommandInfo(
        _USE,
        "Install the wheels into an environment, and verify them there",
        "into wheels variant python device stale",
    ),
    "mend": CommandInfo(
        _USE,
        "Route the faulty operators of an installed torch around the fault",
        "using device depth program undo",
    ),
    "port": CommandInfo(
        _USE,
        "Rewrite the CUDA-only code in a training script",
        "script write using gpu device",
    ),
    "bench": CommandInfo(
        _USE, "Time the CPU against the device", "using variant device data stale"
    ),
    "refresh-patches": CommandInfo(
        _CHANGE, "Turn edits in the source trees into patch files", "variant"
    ),
    "lock": CommandInfo(_CHANGE, "Pin the variant's requirements and commits", "variant mirror"),
    "publish": CommandInfo(_SHARE, "Write a static package index", "to variant wheels stale"),
    "release": CommandInfo(
        _SHARE,
        "Gather wheels, reports and checksums for a release page",
        "to variant wheels stale",
    ),
    "reproduce": CommandInfo(
        _SHARE, "Build again in a second folder, and compare the wheels", "variant cache"
    ),
    "pack": CommandInfo(
        _SHARE, "Write an unfinished build to one file, to continue elsewhere", "to variant"
    ),
    "unpack": CommandInfo(_SHARE, "Restore a build that was packed", "data variant"),
    "matrix": CommandInfo(_SHARE, "Print the CI matrix as JSON", "variant python to"),
    "summary": CommandInfo(_SHARE, "Print the build's state as Markdown, for a CI job", "variant"),
    "test": CommandInfo(_SHARE, "Run the linters, the type checker and the tests"),
}


def run_command(name: str, session: Session, function: str = "run") -> None:
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    getattr(module, function)(session)
