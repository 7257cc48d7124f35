"""What relight and the worker in the wheel's Python say to each other."""

from __future__ import annotations

import json
import re
import sys
import tempfile
from dataclasses import dataclass, field
from typing import Any

MARK = "@relight@ "
"""Begins each of the worker's messages, among whatever else the libraries print."""
BEST_DEVICE = "auto"
"""The GPU that torch can use, or else the CPU."""
IMPORT_SECONDS = 300.0
"""A first import compiles bytecode, and on a Mac waits for every library to be scanned."""
PROGRAM_SECONDS = 600.0
RUNNING = "running"
"""The note that names the op under way, which is at fault if the process dies."""
FINDINGS = "findings"
CALLED = "called"
"""The ops that a step called. After a mend, only the steps that called its op run again."""
FALLBACK = r"(?s).*fall(ing|s)? ?back (to run )?(on|to) (the )?CPU"
_REFUSAL = re.compile(
    r"not (currently |yet )?(implemented|supported)|(does not|doesn't) support|unsupported"
    r"|only (supported|implemented|available|works) |(is|are) supported (on|starting)|needs macos"
    r"|^only .* are supported|not (compiled|built) with|library not found|not have support"
    r"|requires compiling|could not run '.*' with arguments from"
    r"|(module 'torch[\w.]*'|'_OpNamespace'.*) has no attribute|no such operator"
    r"|numpy is not available|compiled without|supported only for",
    re.IGNORECASE,
)
_WHOLE_WRITE = 4000
"""A pipe never mixes a write of this many bytes with another process's."""


@dataclass(frozen=True)
class WorkerStep:
    """One call of a function in the worker."""

    name: str
    call: str
    """`module.function` in this package. What it returns goes back as the step's data."""
    arguments: dict[str, Any] = field(default_factory=dict)
    timeout: float = 30
    """Seconds until the step counts as hung."""
    series: str = ""
    max_crashes: int = 1
    """Once this many steps of the series have crashed or hung, the rest are not run."""
    traced: bool = False
    """Whether its answer depends only on the ops that it calls, so that those are recorded."""


class Unsupported(Exception):
    """This build or device says, openly, that it cannot do what the step needs."""


def classify(error: Exception) -> str:
    """The status of a step that raised this."""
    if isinstance(error, (Unsupported, NotImplementedError)):
        return "unsupported"
    if re.match(FALLBACK, str(error), re.IGNORECASE):
        return "unsupported"
    if _REFUSAL.search(str(error)) and not is_driver_error(str(error)):
        return "unsupported"
    return "wrong" if isinstance(error, AssertionError) else "crashed"


def is_driver_error(text: str) -> bool:
    """Whether the driver raised it. "CUDA error: operation not supported" is not torch refusing."""
    return bool(re.match(r"(\w+: )?(CUDA|cuDNN) error", text))


def describe(error: Exception, status: str) -> str:
    text = str(error).strip().partition("\n")[0][:400]
    return f"{type(error).__name__}: {text}" if status == "crashed" else text


def tell(notes: dict[str, Any]) -> None:
    """Send part of the current step's data now, so that it arrives even if the step never ends."""
    send(notes=notes)


def send(**message: Any) -> None:
    text = json.dumps(message)
    if len(text) > _WHOLE_WRITE:
        with tempfile.NamedTemporaryFile("w", prefix="relight-", delete=False) as file:
            file.write(text)
        text = json.dumps({"file": file.name})
    print(f"{MARK}{text}\n", end="", file=sys.__stdout__, flush=True)
