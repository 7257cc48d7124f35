"""The GPUs in this machine, and what Metal and CUDA make of them."""

from __future__ import annotations

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from relight.system import machine, process

_TIMEOUT_SECONDS = 20
_NVIDIA_PCI_ID = "0x10de"
_DISPLAY_PCI_CLASS = "0x03"


@dataclass(frozen=True)
class MacGpu:
    """A GPU as system_profiler lists it."""

    name: str
    vendor: str
    metal: str
    """What system_profiler says of Metal, in words that change with macOS."""

    @property
    def mps_objection(self) -> str:
        """Say why torch would not use this GPU; empty when it would."""
        if "intel" in f"{self.vendor} {self.name}".lower():
            return "is a low-power GPU"
        if not self.metal or "not supported" in self.metal.lower():
            return "has no Metal driver"
        if re.search(r"GPUFamily( macOS )?1\b", self.metal):
            return "is older than Metal's Mac 2 family"
        return ""


@dataclass(frozen=True)
class Card:
    """An NVIDIA card as the CUDA driver reports it."""

    name: str
    architecture: str
    """Its compute capability, such as 6.1."""


@dataclass(frozen=True)
class CudaDriver:
    version: str
    """The newest CUDA that it runs."""
    error: int
    """What cuInit returned."""
    cards: tuple[Card, ...]


def mac_gpus() -> list[MacGpu]:
    # Not -json, which came with macOS 10.15.
    command = ["system_profiler", "SPDisplaysDataType"]
    listing = process.capture(command, timeout=_TIMEOUT_SECONDS).stdout

    def row(label: str, block: str) -> str:
        match = re.search(rf"^\s*{label}:\s*(.+)", block, re.MULTILINE)
        return match[1].strip() if match else ""

    return [
        MacGpu(
            block.partition("\n")[0].strip(),
            row("Vendor", block),
            row("Metal(?: Family| Support)?", block),
        )
        for block in listing.split("Chipset Model:")[1:]
    ]


def cuda_driver(root: Path = Path("/")) -> CudaDriver | None:
    """Ask the CUDA driver for its cards. Return None if it is missing or does not answer."""
    on_mac = machine.system() == "macos"
    library = root / "usr/local/cuda/lib/libcuda.dylib" if on_mac else "libcuda.so.1"
    # Ignore CUDA_VISIBLE_DEVICES: changing it would change the architectures, and recompile.
    env = {name: text for name, text in os.environ.items() if name != "CUDA_VISIBLE_DEVICES"}
    script = Path(__file__).with_name("ask_cuda_driver.py")
    command: process.Command = [sys.executable, "-IS", script, library]
    answer = process.capture(command, env=env, timeout=_TIMEOUT_SECONDS)
    if not answer.ok:
        return None
    said = json.loads(answer.stdout.splitlines()[-1])
    return CudaDriver(said["version"], said["error"], tuple(Card(*card) for card in said["cards"]))


def has_nvidia_card(root: Path = Path("/")) -> bool:
    """Tell whether the machine has an NVIDIA card, even one without a driver."""
    if machine.system() == "macos":
        described = (f"{gpu.vendor} {gpu.name}".lower() for gpu in mac_gpus())
        return any("nvidia" in text or _NVIDIA_PCI_ID in text for text in described)
    return any(
        vendor.read_text().strip() == _NVIDIA_PCI_ID
        and vendor.with_name("class").read_text().startswith(_DISPLAY_PCI_CLASS)
        for vendor in root.glob("sys/bus/pci/devices/*/vendor")
    )
