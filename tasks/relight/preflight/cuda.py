"""Checks NVIDIA's cards and driver, and chooses the architectures to compile for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from relight.hardware import detection
from relight.hardware.cards import find_card
from relight.hardware.detection import Card, CudaDriver
from relight.hardware.gpu import ARCHITECTURES, numbered, runs_on
from relight.hardware.toolkits import Toolkit
from relight.preflight import cuda_toolkit, nvcc
from relight.preflight.context import Context
from relight.preflight.cuda_toolkit import architectures, compiles_for, toolkit_needed
from relight.preflight.findings import WITHOUT_A_GPU, Caution, Finding, Remark
from relight.system import machine, versions
from relight.system.errors import Problem, UsageError
from relight.variant.compatibility import compatibility
from relight.workspace import cuda

_NO_DEVICE = 100


def check_cuda(context: Context, driver: CudaDriver | None) -> Iterator[Finding]:
    """Choose the architectures, toolkit, cuDNN, NCCL and host compiler, and check them."""
    present, named = driver.cards if driver else (), _named_card(context)
    cards = (named,) if named else present
    if named and (doubt := find_card(context.build.gpu.named).warning):
        yield Caution(doubt)
    if not present:
        yield _no_card(context, driver, named)
    _derive_architectures(context, named, present)
    toolkit = yield from cuda_toolkit.choose(context)
    if toolkit:
        yield from _guess_architectures(context, toolkit)
        yield from _check_cards(context, cards, toolkit)
    yield from cuda_toolkit.check_cudnn(context, toolkit)
    if toolkit is None:
        return
    yield from _check_nccl(context, toolkit)
    if driver and any(card.architecture in {c.architecture for c in cards} for card in present):
        yield from _check_driver(context, driver, toolkit)
    for architecture in architectures(context):
        if not compiles_for(toolkit.version, architecture):
            yield cuda_toolkit.unsupported(context, cards, toolkit, architecture)
    if context.is_manylinux:
        yield from nvcc.check_pinned_host_compiler(context, cards, toolkit)
    elif context.compiler:
        yield from nvcc.check_host_compiler(context, cards, toolkit)


def _named_card(context: Context) -> Card | None:
    if not (name := context.build.gpu.named):
        return None
    card = find_card(name)
    if card.capability is None:
        raise UsageError(
            f"{context.variant.name} is for CUDA, and the {card.name} is not NVIDIA's.",
            fix=f'`doit variants gpu="{card.name}"` says which variant serves it.',
        )
    return Card(card.name, card.capability)


def _no_card(context: Context, driver: CudaDriver | None, named: Card | None) -> Finding:
    is_named = named or cuda.wanted(context.build).architectures
    if not detection.has_nvidia_card(context.root):
        if is_named or machine.system() == "linux":
            return Remark(
                "There is no NVIDIA card here, so the wheels will be verified on the CPU."
            )
        why = "There is no NVIDIA card; connect the eGPU if there is one."
    elif machine.system() == "macos" and "com.nvidia.web." not in context.run("kextstat").stdout:
        why = "NVIDIA's web driver is not loaded: install the one for this build of macOS."
    elif driver is None:
        why = "There is an NVIDIA card, but no CUDA driver answers: install it."
    elif driver.error in (0, _NO_DEVICE):
        why = "The CUDA driver sees no card: install a driver that still supports this one."
    else:
        why = (
            f"The CUDA driver fails to start (error {driver.error}): restart, or install it again."
        )
    return Caution(why if is_named else f"{why} {WITHOUT_A_GPU}")


def _derive_architectures(context: Context, named: Card | None, present: Sequence[Card]) -> None:
    listed = cuda.wanted(context.build).architectures
    if named and named.architecture not in numbered(";".join(listed)):
        listed = (named.architecture,)
    if listed := listed or tuple(card.architecture for card in present):
        context.derive(ARCHITECTURES, ";".join(sorted(set(listed), key=_in_order)))
    elif earlier := cuda.began_with(context.build).get(ARCHITECTURES):
        # A card that is unplugged today must not cost yesterday's compile.
        context.derive(ARCHITECTURES, earlier)


def _in_order(architecture: str) -> tuple[tuple[int, ...], str]:
    return versions.numbers(architecture), architecture


def _guess_architectures(context: Context, toolkit: Toolkit) -> Iterator[Finding]:
    if ARCHITECTURES in context.env:
        return
    fix = 'Name the card, as in gpu="GTX 1080", or give the variant `cuda.architectures`.'
    fallback = cuda.wanted(context.build).fallback_architectures
    if guesses := [each for each in fallback if compiles_for(toolkit.version, each)]:
        context.derive(ARCHITECTURES, ";".join(guesses))
        yield Caution(f"With no card to ask, this compiles for {', '.join(guesses)}. {fix}")
    else:
        yield Problem("There is no card to ask which architecture to compile for.", fix)


def _check_cards(context: Context, cards: Sequence[Card], toolkit: Toolkit) -> Iterator[Finding]:
    listed, numbers = context.env.get(ARCHITECTURES, ""), architectures(context)
    if numbers:
        context.versions["cuda-architecture"] = numbers[0]
        whose = f", as gpu= names the {cards[0].name}" if context.build.gpu.named else ""
        yield Remark(f"CUDA {toolkit.version} will compile for {listed}{whose}.")
    if len(numbers) > compatibility().most_architectures:
        yield Caution(
            f"Each of the {len(numbers)} architectures adds to the compile, and together they may "
            "make libtorch_cuda too large to link. Shorten the variant's `cuda.architectures`."
        )
    if not numbers or re.search("[A-Z][a-z]", listed):
        # Only CMake knows what Maxwell means, but no name brings back a card that was dropped.
        last = compatibility().last_toolkits
        dropped = (card for card in cards if card.architecture in last)
        left_out = [c for c in dropped if not compiles_for(toolkit.version, c.architecture)]
    else:
        left_out = [card for card in cards if not runs_on(listed, card.architecture)]
    if not left_out:
        return
    names = ", ".join(f"{card.name} ({card.architecture})" for card in left_out)
    what = f"A wheel for {listed} would have no kernels for {names}."
    missing = left_out[0].architecture
    fix = f"Add {missing} to the variant's `cuda.architectures`"
    if ARCHITECTURES in context.variant.flags_of("torch") and context.build.gpu.named:
        yield Problem(what, f"Remove the flag {ARCHITECTURES} from the variant: it overrides gpu=.")
        return
    if needed := toolkit_needed(toolkit.version, missing):
        what += f" CUDA {toolkit.version} cannot compile for {missing}."
        fix = f"{cuda_toolkit.change_toolkit(context, needed, missing)}. {fix}"
    if len(left_out) == len(cards) and context.build.device == "cuda":
        yield Problem(what, f"{fix}; or, to build for another machine, give gpu= or device=cpu.")
    else:
        yield Caution(f"{what} {fix}.")


def _check_nccl(context: Context, toolkit: Toolkit) -> Iterator[Finding]:
    """Fetch NVIDIA's NCCL for a manylinux build that asks for NCCL and names none of its own."""
    flags = context.variant.flags_of("torch")
    if not context.is_manylinux or flags.get("USE_NCCL") != "1" or "USE_SYSTEM_NCCL" in flags:
        return
    major = toolkit.version.partition(".")[0]
    kernels = cuda.catalogue().nccls.get(major, "")
    if absent := [each for each in architectures(context) if not runs_on(kernels, each)]:
        yield Problem(
            f"relight has no NCCL for CUDA {major} with kernels for {', '.join(absent)}.",
            "Set the flag `USE_NCCL: 0`, or add a toolchain recipe like nccl-cu12 and the flag "
            "`USE_SYSTEM_NCCL: 1`.",
        )
    elif kernels:
        context.fetch(f"nccl-cu{major}")


def _check_driver(context: Context, driver: CudaDriver, toolkit: Toolkit) -> Iterator[Finding]:
    # From CUDA 11 on, a driver runs the machine code of every toolkit of its major version.
    major = toolkit.version.partition(".")[0]
    limit = f"The driver runs CUDA up to {driver.version}"
    fix = f"Update the driver, or build with CUDA {driver.version}"
    if not versions.at_least(driver.version, major if int(major) >= 11 else toolkit.version):
        yield Caution(f"{limit}, so a wheel built with {toolkit.version} will find no GPU. {fix}.")
    elif not versions.at_least(driver.version, toolkit.version):
        listed = context.env.get(ARCHITECTURES, "")
        for card in driver.cards:
            own = card.architecture
            if runs_on(listed, own) and not runs_on(listed.replace("+PTX", ""), own):
                if compiles_for(toolkit.version, own):
                    fix += f", or add {own} to the variant's `cuda.architectures`"
                yield Caution(
                    f"{limit}, so it cannot load the PTX of {toolkit.version}, which is all that "
                    f"the wheel will have for {card.name}. {fix}."
                )
                return
