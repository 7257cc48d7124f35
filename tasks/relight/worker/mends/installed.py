"""The stored mends, and whether the machine is still the one on which they were tried."""

from __future__ import annotations

import functools
import json
import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch

from . import LIST, after_import, notify, router, routes


def read() -> Any:
    """The contents of mends.json, with the last route for any that is now known to differ."""
    stored = json.loads(Path(__file__).with_name(LIST).read_text(encoding="utf-8"))
    for mend in stored["mends"]:
        if not routes.is_faithful(mend["op"], mend["route"], mend["device"]):
            mend.update(route=routes.last_route(mend["device"]), seconds=None)
    return stored


def apply() -> None:
    """Put the stored mends in force, each as soon as its library is imported."""
    stored = read()
    tried_on = stored["tried_on"]
    for part, now in software().items():
        _notice_change(part, tried_on[part], now)
    for device, name in tried_on["GPU"].items():
        # Asking sooner would start the driver in programs that fork, or never use it.
        router.on_first_use[device] = functools.partial(_check_gpu, device, name)
    for mend in stored["mends"]:
        library = mend["op"].partition("::")[0]
        after_import("torch" if library == "aten" else library, functools.partial(_add, mend))
    after_import("torch._dynamo", functools.partial(_tag_compiled_graphs, stored["mends"]))


def software() -> dict[str, str]:
    """Identify this torch and this operating system."""
    # A rebuilt wheel can have the same version.
    size = sum(path.stat().st_size for path in Path(torch.__file__).parent.glob("lib/libtorch*"))
    system = os.uname().release
    if sys.platform == "darwin":
        about = Path("/System/Library/CoreServices/SystemVersion.plist")
        system = plistlib.loads(about.read_bytes())["ProductBuildVersion"]
    return {"torch": f"{torch.__version__} ({size} bytes)", "OS build": system}


def gpu(device: str) -> str:
    """Name the device's GPU."""
    if device == "cuda":
        return str(torch.cuda.get_device_name(0))
    if device != "mps":
        return ""
    command = ["/usr/sbin/ioreg", "-r", "-d", "1", "-c", "IOPCIDevice"]
    entries = subprocess.run(command, capture_output=True, errors="replace").stdout.split("+-o ")
    cards = " ".join(each for each in entries if re.search(r'"class-code" = <\w{4}0300>', each))
    models = sorted(re.findall(r'"model" = <?"([^"]+)"', cards)) or ["Apple's own"]
    return ", ".join([*models, *filter(None, [os.environ.get("PYTORCH_MPS_DEVICE")])])


def _add(mend: dict[str, Any]) -> None:
    try:
        router.add(mend)
    except (AttributeError, RuntimeError) as error:
        notify(f"{mend['op']} is not mended ({error})")


def _tag_compiled_graphs(mends: list[dict[str, Any]]) -> None:
    """A graph that torch.compile has cached without these mends may call a faulty kernel."""
    config = getattr(torch.compiler, "config", None)
    if config and hasattr(config, "cache_key_tag"):
        config.cache_key_tag += "".join(f" {mend['op']}={mend['route']}" for mend in mends)


def _check_gpu(device: str, name: str) -> None:
    _notice_change("GPU", name, gpu(device))


def _notice_change(part: str, then: str, now: str) -> None:
    if then != now:
        notify(f"the mends were tried with {part} {then}, and this is {now}")
