"""Where the wheel runs. The host is the machine that builds it."""

from __future__ import annotations

from dataclasses import dataclass

from relight.system import machine
from relight.variant.schema import Variant


@dataclass(frozen=True)
class Target:
    os: str
    arch: str
    min_os: str
    """The oldest macOS; empty where the variant leaves that to the compiler."""
    is_cross: bool
    """Whether this machine is of another kind, so that nothing that is built can be run here."""

    @classmethod
    def of(cls, variant: Variant) -> Target:
        asked, host = variant.target, variant.host
        return cls(
            asked.os or host.os or machine.system(),
            asked.arch or host.arch or machine.architecture(),
            asked.min_os or variant.flags_of("torch").get("MACOSX_DEPLOYMENT_TARGET", ""),
            asked.os not in (None, machine.system())
            or asked.arch not in (None, machine.architecture()),
        )

    @property
    def name(self) -> str:
        """Such as macos-x86_64. A cross build fetches the toolchain recipe of this name."""
        return f"{self.os}-{self.arch}"

    @property
    def is_mac(self) -> bool:
        return self.os == "macos"
