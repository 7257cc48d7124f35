"""Whether this machine can build a variant and, if not, why."""

from __future__ import annotations

from relight.system import machine, versions
from relight.variant.schema import Variant

SYSTEM_NAMES = {"macos": "macOS", "linux": "Linux"}
_MAC_NAMES = {"x86_64": "an Intel Mac", "arm64": "Apple Silicon"}


def obstacle(variant: Variant) -> str:
    """Say in a few words why this machine cannot build the variant; empty when it can."""
    return wrong_system(variant) or wrong_processor(variant) or wrong_release(variant)


def wrong_system(variant: Variant) -> str:
    wanted = variant.host.os
    return f"needs {SYSTEM_NAMES[wanted]}" if wanted and wanted != machine.system() else ""


def wrong_processor(variant: Variant) -> str:
    wanted = variant.host.arch
    if variant.target.arch and not wanted and machine.under_rosetta():
        return "needs an arm64 Python"  # With one, it is a cross build.
    if wanted is None:
        return ""
    if machine.under_rosetta():
        return "needs an arm64 Python" if wanted == "arm64" else "needs an Intel Mac"
    if wanted == machine.architecture():
        return ""
    return f"needs {_MAC_NAMES[wanted] if machine.system() == 'macos' else wanted}"


def wrong_release(variant: Variant) -> str:
    oldest, newest = variant.host.min_os, variant.host.max_os
    if machine.system() != "macos" or not (oldest or newest):
        return ""
    release = machine.macos_version()
    if oldest and not versions.at_least(release, oldest):
        return f"needs macOS {oldest} or newer"
    if newest and not versions.at_most(release, newest):
        return f"needs macOS {newest} or older"
    return ""
