"""Compare torch's CUDA with the toolkit, the driver and the cards."""

from __future__ import annotations

import re
from collections.abc import Iterator

from relight.checkup.facts import EnvironmentFacts
from relight.checkup.mismatch import Mismatch
from relight.checkup.rules import broken_rules
from relight.hardware.gpu import numbered, runs_on
from relight.system import versions
from relight.variant.compatibility import compatibility

_NO_DEVICE = 100
"""What cuInit returns when the driver works and finds no card."""


def check(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    if facts.torch_cuda:
        yield from _driver(facts)
        for card in dict.fromkeys(facts.driver.cards if facts.driver else ()):
            yield from _card(facts, card.name, card.architecture)
        yield from _toolkit(facts)
    elif "torch" in facts.python.origins and (facts.has_nvidia_card or _has_cards(facts)):
        what = (
            f"This machine has an NVIDIA card, but torch {facts.version_of('torch')} has no CUDA."
        )
        fix = "`doit variants` names the wheel or the build for this card."
        yield Mismatch("torch-without-cuda", what, fix, is_problem=False)


def architectures(facts: EnvironmentFacts) -> str:
    """Return what torch has kernels for, as a TORCH_CUDA_ARCH_LIST; "" if it does not import."""
    flags = re.findall(r"(sm|compute)_(\d+)(\d)", facts.python.torch.get("architectures", ""))
    return ";".join(
        f"{major}.{minor}{'+PTX' * (kind == 'compute')}" for kind, major, minor in flags
    )


def _has_cards(facts: EnvironmentFacts) -> bool:
    return bool(facts.driver and facts.driver.cards)


def _driver(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    driver, cuda = facts.driver, facts.torch_cuda
    if driver is None and facts.has_nvidia_card:
        yield Mismatch.known("driver-missing", "There is an NVIDIA card, but no driver for it.")
    elif driver is None or driver.error == _NO_DEVICE:
        what = f"torch was built with CUDA {cuda}, but no NVIDIA card can be seen here."
        fix = "It still runs on the CPU. In a container, `--gpus all` makes the cards visible."
        yield Mismatch("driver-missing", what, fix, is_problem=False)
    elif driver.error:
        what = f"NVIDIA's driver does not start: cuInit returns error {driver.error}."
        fix = "If the driver was updated, restart the machine. Otherwise install it again."
        yield Mismatch("driver-broken", what, fix)
    # From CUDA 11, a driver runs every minor version of its major version.
    elif not versions.at_least(
        driver.version, _cut(cuda, 1 if versions.at_least(cuda, "11") else 2)
    ):
        what = (
            f"torch was built with CUDA {cuda}, but the driver runs CUDA {driver.version} at most."
        )
        yield Mismatch.known("driver-too-old", what)


def _card(facts: EnvironmentFacts, name: str, capability: str) -> Iterator[Mismatch]:
    card, listed = f"the {name} (compute capability {capability})", architectures(facts)
    fix = f"`doit variants gpu={capability}` names the wheel or the build for this card."
    last = compatibility().last_toolkits.get(capability)
    if listed and not runs_on(listed, capability):
        what = f"torch has no kernels for {card}, only for {', '.join(numbered(listed))}."
        yield Mismatch("no-kernel-image", what, fix)
    elif not listed and last and not versions.at_most(facts.torch_cuda, last):
        what = f"torch was built with CUDA {facts.torch_cuda}, but {last} is the last for {card}."
        yield Mismatch("no-kernel-image", what, fix)
    elif cudnn := facts.package(f"nvidia-cudnn-cu{_cut(facts.torch_cuda, 1)}"):
        for _, needed in broken_rules("cudnn", cudnn.version, {"cuda-architecture": capability}):
            fix = (
                f"Run {facts.pip('install', cudnn.name + needed)}. If torch refuses that version, "
                "set `torch.backends.cudnn.enabled = False`."
            )
            yield Mismatch("cudnn-drops-card", f"{cudnn} has no kernels for {card}.", fix)


def _toolkit(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    """On Linux a toolkit matters only for compiling. On a Mac, torch loads its libraries."""
    toolkit, cuda = facts.toolkit, _cut(facts.torch_cuda, 2)
    fix = f"Install the CUDA {cuda} toolkit, and set `CUDA_HOME` to it"
    if toolkit is None:
        is_named = facts.variables.get("CUDA_HOME") or facts.variables.get("CUDA_PATH")
        what = "CUDA_HOME or CUDA_PATH names no toolkit" if is_named else "There is no CUDA toolkit"
        use = "torch needs one on a Mac" if facts.macos else "only compiling an extension needs one"
        yield Mismatch(
            "cuda-toolkit-not-found", f"{what}; {use}.", f"{fix}.", is_problem=bool(facts.macos)
        )
        return
    what = (
        f"torch was built with CUDA {cuda}, but the toolkit in {toolkit.home} is {toolkit.version}"
    )
    if facts.macos and not versions.at_least(toolkit.version, cuda):
        yield Mismatch.known("mac-cuda-older-than-wheel", f"{what}.")
    elif _cut(toolkit.version, 1) != _cut(cuda, 1):
        yield Mismatch(
            "toolkit-differs-from-torch",
            f"{what}, so CUDA extensions will not compile.",
            f"{fix}, or install a torch that was built with CUDA {toolkit.version}.",
            is_problem=False,
        )


def _cut(version: str, parts: int) -> str:
    return ".".join(version.split(".")[:parts])
