"""Choosing a CUDA toolkit and a cuDNN: the user's, the folder's, an installed one, or a recipe."""

from __future__ import annotations

import os
import re
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from relight.hardware import toolkits
from relight.hardware.detection import Card
from relight.hardware.gpu import ARCHITECTURES, numbered
from relight.hardware.toolkits import Cudnn, Toolkit
from relight.preflight.context import Context
from relight.preflight.findings import Finding, Remark
from relight.system import machine, versions
from relight.system.errors import Problem
from relight.variant.compatibility import compatibility
from relight.variant.conditions import satisfies
from relight.workspace import cuda
from relight.workspace.cuda import catalogue, may_be_pytorch

FETCHED = "{toolchain}"


def architectures(context: Context) -> list[str]:
    """Return the compute capabilities that the build compiles for, such as 6.1."""
    return numbered(context.env.get(ARCHITECTURES, ""))


def compiles_for(version: str, architecture: str) -> bool:
    return not toolkit_needed(version, architecture)


def toolkit_needed(version: str, architecture: str) -> str:
    """Name the toolkits that an architecture needs; empty if this version may serve."""
    capability = "".join(numbered(architecture))
    first = compatibility().first_toolkits.get(capability)
    last = compatibility().last_toolkits.get(capability)
    if last and not versions.at_most(version, last):
        return f"CUDA {last} or older"
    if first and not versions.at_least(version, first):
        return f"CUDA {first} or newer"
    return ""


def can_fetch() -> bool:
    """Tell whether there are CUDA recipes for this kind of machine."""
    return (machine.system(), machine.architecture()) == ("linux", "x86_64")


def is_fetched(context: Context, toolkit: Toolkit) -> bool:
    return toolkit.home.is_relative_to(context.build.layout.toolchain)


def choose(context: Context) -> Generator[Finding, None, Toolkit | None]:
    """Choose the toolkit, set its flags and return it; None if there is none."""
    accepted = _accepted(context)
    name = f"the CUDA {' or '.join(accepted)} toolkit".replace("  ", " ")
    fix = f"Install {name}; if it is in an unusual place, set CUDA_HOME to it."
    kept = _kept(context)
    if home := context.chosen("CUDA_HOME"):
        found = list(filter(None, [toolkits.toolkit_at(Path(home).resolve(), context.env)]))
        absence = f"CUDA_HOME is {home}, which has no working bin/nvcc or no include/cuda.h."
        if offered := _best(context, _on_offer(context), flawless=True):
            fix = f"Unset CUDA_HOME, and CUDA {offered.version} is fetched; or correct it."
    elif kept is not None:
        found = kept
        home = cuda.began_with(context.build)["CUDA_HOME"]
        absence = f"This folder was compiled with the CUDA toolkit in {home}, which is gone."
        fix = "Put it back, or set CUDA_HOME to where it is. `doit clean:all` starts afresh."
    else:
        found = toolkits.installed_toolkits(context.env, context.root)
        if context.is_manylinux or not _best(context, found, flawless=True):
            offered = _best(context, _on_offer(context), flawless=True)
            found = [offered] if offered else found
        absence = "There is no CUDA toolkit on PATH, nor in the usual folders."
        if not found and can_fetch() and architectures(context):
            oldest = architectures(context)[0]
            absence += f" None that relight can fetch suits both {oldest} and this variant."
            if needed := toolkit_needed(next(iter(catalogue().toolkits)), oldest):
                fix = f"{change_toolkit(context, needed, oldest)}."
    if (toolkit := _best(context, found)) is None:
        yield Problem(absence, fix)
        return None
    if _rank(context, toolkit) is None:
        what = f"{toolkit.home} is CUDA {toolkit.version}, which the variant does not list."
        if accepted != cuda.wanted(context.build).versions:
            what = f"{toolkit.home} is CUDA {toolkit.version}, and torch's wheel is for another."
        yield Problem(what, fix)
    yield from _adopt(context, toolkit)
    return toolkit


def _accepted(context: Context) -> tuple[str, ...]:
    """Return the CUDA versions allowed. With a prebuilt torch, that is its major version."""
    listed, wheel = cuda.wanted(context.build).versions, context.variant.torch.wheel or ""
    if listed or not wheel:
        return listed
    if label := re.search(r"(?:\+|%2B)cu(\d+)\d\b", wheel):
        return (label[1],)
    if "+" in wheel:
        return ()
    torch, table = context.versions.get("torch"), catalogue().on_pypi
    return next(((major,) for span, major in table.items() if satisfies(torch, span)), ())


def _on_offer(context: Context) -> list[Toolkit]:
    home = context.build.layout.toolchain / "cuda"
    return [Toolkit(home, version) for version in catalogue().toolkits if can_fetch()]


def _kept(context: Context) -> list[Toolkit] | None:
    """Return the toolkit that the folder began with, unless the variant now rules it out."""
    earlier = cuda.began_with(context.build)
    home, recipes = earlier.get("CUDA_HOME", ""), earlier.get("recipes", "")
    if home.startswith(FETCHED):
        found = [each for each in _on_offer(context) if f"cuda-{each.version}" in recipes]
    elif not home or "{" in home:
        return None
    elif toolkit := toolkits.toolkit_at(Path(home), context.env):
        found = [toolkit]
    else:
        return []
    return found if found and not any(_flaws(context, found[0])[:2]) else None


def _best(context: Context, found: Sequence[Toolkit], *, flawless: bool = False) -> Toolkit | None:
    fit = [each for each in found if not (flawless and any(_flaws(context, each)))]
    return min(fit, key=lambda t: (_flaws(context, t), _rank(context, t) or 0), default=None)


def _rank(context: Context, toolkit: Toolkit) -> int | None:
    matches = [versions.is_of(toolkit.version, series) for series in _accepted(context)] or [True]
    return matches.index(True) if any(matches) else None


def _flaws(context: Context, toolkit: Toolkit) -> tuple[bool, ...]:
    """Tell what is wrong with a toolkit, worst first, so that the tuples sort by fitness."""
    guesses = cuda.wanted(context.build).fallback_architectures
    if ARCHITECTURES in context.env:
        serves = all(compiles_for(toolkit.version, each) for each in architectures(context))
    else:
        serves = not guesses or any(compiles_for(toolkit.version, each) for each in guesses)
    return (
        _rank(context, toolkit) is None,
        not serves,
        _is_ruled_out(context, "cuda", toolkit.version),
        not is_fetched(context, toolkit) and any(_missing_libraries(context, toolkit)),
    )


def _is_ruled_out(context: Context, name: str, version: str) -> bool:
    return any(
        not satisfies(version, rule.needs[name]) and context.is_bound_by(rule)
        for rule in compatibility().rules
        if name in rule.needs
    )


def _adopt(context: Context, toolkit: Toolkit) -> Iterator[Finding]:
    context.versions["cuda"] = toolkit.version
    home, nvcc = str(toolkit.home), str(toolkit.nvcc)
    if is_fetched(context, toolkit):
        home, nvcc = f"{FETCHED}/cuda", f"{FETCHED}/cuda/bin/nvcc"
        is_pytorch = may_be_pytorch(context.versions.get("torch"))
        context.fetch(f"cuda-{toolkit.version}{'-libraries' * is_pytorch}")
        if context.is_manylinux:
            context.fetch("cuda-repeatable")
        if context.awaits_toolchain and not toolkit.home.exists():
            yield Remark(f"CUDA {toolkit.version} is fetched for this build.")
    else:
        yield from _missing_libraries(context, toolkit)
    context.derive("CUDA_HOME", home)
    context.derive("CUDACXX", nvcc)
    if toolkit.home != context.root / "usr":  # Debian's is on PATH, and must not jump the queue.
        context.derive("PATH", f"{home}/bin")


def _missing_libraries(context: Context, toolkit: Toolkit) -> Iterator[Problem]:
    for group in compatibility().cuda_libraries:
        if not satisfies(context.versions.get("torch"), group.torch):
            continue
        absent = [f"lib{n}" for n in group.names if not toolkits.find_library(n, [toolkit.home])]
        if absent:
            yield Problem(f"{toolkit.home} lacks {', '.join(absent)}.", group.fix)


def check_cudnn(context: Context, toolkit: Toolkit | None) -> Iterator[Finding]:
    """Find a cuDNN that suits the cards and the toolkit, or ask for one to be fetched."""
    least, switch = cuda.wanted(context.build).cudnn, context.env.get("USE_CUDNN")
    if switch == "0" or not (least or switch) or context.variant.torch.wheel:
        return
    places = map(context.chosen, ("CUDNN_ROOT", "CUDNN_INCLUDE_DIR", "CUDNN_LIBRARY"))
    given = [Path(os.path.abspath(place)) for place in places if place]
    if any(place.is_relative_to(context.build.layout.root) for place in given):
        return  # prepare-env will put it there.
    cudnn = _installed_cudnn(context, toolkit, given)

    def suits(version: str) -> bool:
        return versions.at_least(version, least or "0") and not _is_ruled_out(
            context, "cudnn", version
        )

    offered = toolkit and can_fetch() and catalogue().cudnns.get(toolkit.version.split(".")[0])
    if offered and not given and suits(offered) and not (cudnn and suits(cudnn.version)):
        context.fetch(f"cudnn-{offered}")
        cudnn = Cudnn(offered, Path(FETCHED, "cudnn/include"), Path(FETCHED, "cudnn/lib"))
    fix = (
        f"Copy the headers and libraries of cuDNN {f'{least} ' if least else ''}into the "
        "toolkit's include and lib folders, or set CUDNN_ROOT to where they are."
    )
    if cudnn is None:
        if toolkit or not can_fetch():  # Or else it may well come with the toolkit.
            yield Problem("cuDNN's header or library is missing.", fix)
    elif least and not versions.at_least(cudnn.version, least):
        yield Problem(f"{cudnn.headers} has cuDNN {cudnn.version}, older than {least}.", fix)
    else:
        context.versions["cudnn"] = cudnn.version
        context.derive("CUDNN_INCLUDE_DIR", cudnn.headers)
        context.derive("CUDNN_LIBRARY", cudnn.libraries)


def _installed_cudnn(context: Context, toolkit: Toolkit | None, given: list[Path]) -> Cudnn | None:
    prefixes = [place.parent if place.is_file() else place for place in given]
    was_fetched = cuda.began_with(context.build).get("CUDNN_LIBRARY", "").startswith(FETCHED)
    # Beside a fetched toolkit, the system's may be for another CUDA.
    if not (was_fetched or context.is_manylinux or (toolkit and is_fetched(context, toolkit))):
        prefixes += toolkit.prefixes if toolkit else []
        prefixes += [context.root / "usr/local/cuda", context.root / "usr"]
    return toolkits.find_cudnn(prefixes)


def unsupported(
    context: Context, cards: Sequence[Card], toolkit: Toolkit, architecture: str
) -> Problem:
    """Explain that the toolkit cannot compile for an architecture."""
    needed = toolkit_needed(toolkit.version, architecture) or "a toolkit that knows it"
    fix = change_toolkit(context, needed, architecture)
    what = f"CUDA {toolkit.version} cannot compile for architecture {architecture}"
    if card := next((card for card in cards if card.architecture == architecture), None):
        what += f", which is that of {card.name}"
    needed_by_every_card = bool(card) and len({card.architecture for card in cards}) == 1
    if len(architectures(context)) > 1 and not needed_by_every_card:
        fix += ", or list only the others in the variant's `cuda.architectures`"
    return Problem(f"{what}.", f"{fix}.")


def change_toolkit(context: Context, needed: str, architecture: str) -> str:
    """Say how to switch to another toolkit, with every step that the switch takes."""
    data, steps = compatibility(), [f"Install {needed}"]
    if os.environ.get("CUDA_HOME") or "CUDA_HOME" in context.variant.flags_of("torch"):
        offered = _best(context, _on_offer(context), flawless=True)
        if offered and compiles_for(offered.version, architecture):
            return f"Unset CUDA_HOME, and CUDA {offered.version} is fetched"
        steps.append("set CUDA_HOME to it")
    first, last = data.first_toolkits.get(architecture), data.last_toolkits.get(architecture)
    accepted = cuda.wanted(context.build).versions
    if accepted and not any(
        versions.at_most(first or "0", series)
        for series in accepted
        if not last or versions.at_most(series, last)
    ):
        steps.append("add it to the variant's `cuda.versions`")
    if last and any(
        not satisfies(f"{last}.99", rule.needs.get("cuda", ""))
        for rule in data.rules
        if not rule.warning and rule.applies(context.situation)
    ):
        steps.append("choose an older torch, one that accepts it")
    return ", and ".join(steps)
