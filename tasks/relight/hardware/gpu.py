"""The NVIDIA card that a build is for, which need not be in this machine."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from relight.hardware import detection
from relight.system import machine, versions

ARCHITECTURES = "TORCH_CUDA_ARCH_LIST"


@dataclass(frozen=True)
class Gpu:
    """The card that a build is for, as the command line and the variant name it."""

    named: str
    """What gpu= says, or last said in this folder."""
    architectures: tuple[str, ...]
    """The compute capabilities that the variant lists."""

    def is_elsewhere(self, listed: str) -> bool:
        """Tell whether the card is in another machine.

        A card that is here but does not answer gives False, so that verify fails.
        """
        if self._present:
            return bool(self.named) and not any(runs_on(listed, each) for each in self._present)
        is_named = bool(self.named or self.architectures)
        return is_named or (machine.system() == "linux" and not detection.has_nvidia_card())

    @cached_property
    def _present(self) -> list[str]:
        driver = detection.cuda_driver()
        return [card.architecture for card in driver.cards] if driver else []


def numbered(listed: str) -> list[str]:
    """List the compute capabilities in a TORCH_CUDA_ARCH_LIST, which may also hold names."""
    return sorted(set(re.findall(r"\d+\.\d", listed)), key=versions.numbers)


def runs_on(listed: str, capability: str) -> bool:
    """Tell whether code built for a TORCH_CUDA_ARCH_LIST runs on a card.

    Machine code runs on later cards of its generation, and PTX on any later card.
    """
    own = versions.numbers(capability)
    return any(
        versions.numbers(each) <= own and (ptx or versions.numbers(each)[0] == own[0])
        for each, ptx in re.findall(r"(\d+\.\d)\w?(\+PTX)?", listed)
    )
