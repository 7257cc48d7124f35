"""Checks Apple's developer tools, their SDK and the Mac's GPU."""

from __future__ import annotations

import os
from collections.abc import Iterator

from relight.hardware import detection
from relight.preflight.context import Context
from relight.preflight.findings import WITHOUT_A_GPU, Caution, Finding, Remark, error_line
from relight.system import machine, versions
from relight.system.errors import Problem, RelightError
from relight.workspace.build import Build

_INSTALL = "Run `xcode-select --install`; the Command Line Tools are enough."


def refuse_metal_on_linux(build: Build) -> None:
    variant = build.variant
    wants_metal = variant.device == "mps" or variant.flags_of("torch").get("USE_MPS") == "1"
    if wants_metal and build.target.is_mac and machine.system() == "linux":
        raise RelightError(
            f"{variant.name} needs macOS, and this is Linux.",
            cause="Metal can only be built with Apple's SDK, which is licensed for Macs alone.",
            fix="Build it on a Mac: Apple Silicon can build for an Intel one. "
            "Here, variant=intel-mac-cpu builds for an Intel Mac's CPU.",
        )


def check_developer_tools(context: Context) -> Iterator[Finding]:
    """Check that Xcode or the Command Line Tools work. Until then cc and git are only stubs."""
    if machine.system() != "macos":
        return
    if chosen := context.chosen("DEVELOPER_DIR"):
        context.derive("DEVELOPER_DIR", chosen)
    selected = context.run("xcode-select", "--print-path")
    folder = chosen or selected.stdout.strip()
    if not folder:
        yield Problem("Neither the Command Line Tools nor Xcode is installed.", _INSTALL)
        return
    if not os.path.isdir(folder):
        reset = "Unset DEVELOPER_DIR" if chosen else "Run `sudo xcode-select --reset`"
        yield Problem(
            f"The selected developer tools, {folder}, are gone.",
            f"{reset}; if no others are installed, run `xcode-select --install`.",
        )
        return

    path = context.run("xcrun", "--sdk", "macosx", "--show-sdk-path")
    if "license" in path.stderr:
        yield Problem("Xcode's licence has not been accepted.", "Run `sudo xcodebuild -license`.")
        return
    if not path.ok:
        yield Problem(f"{folder} has no usable macOS SDK: {error_line(path.output)}", _INSTALL)
        return
    context.derive("SDKROOT", path.stdout.strip())
    # The question that torch's CMakeLists.txt asks, whatever SDKROOT says.
    version = context.run("xcrun", "--sdk", "macosx", "--show-sdk-version").stdout
    context.versions["sdk"] = versions.first_in(version)


def check_metal_compiler(context: Context) -> Iterator[Finding]:
    if "sdk" not in context.versions or context.variant.device != "mps":
        return
    if not context.run("xcrun", "metal", "--version").ok:
        yield Remark(
            "There is no Metal compiler, and none is needed: torch will compile its shaders "
            "when they are first used."
        )


def check_gpu(context: Context) -> Iterator[Finding]:
    """Warn if this Mac has no GPU that MPS would accept."""
    if context.build.target.is_cross:  # This Mac's GPU is not the one that will be used.
        return
    if machine.is_virtual_mac():
        yield Caution(
            f"This is a virtual Mac, whose GPU can claim MPS and then fail. {WITHOUT_A_GPU}"
        )
        return
    present = detection.mac_gpus()
    if all(gpu.mps_objection for gpu in present):
        reasons = "; ".join(f"{gpu.name} {gpu.mps_objection}" for gpu in present)
        yield Caution(
            f"There is no GPU that MPS would accept: {reasons or 'macOS lists none'}. "
            f"Connect the eGPU if there is one. {WITHOUT_A_GPU}"
        )
