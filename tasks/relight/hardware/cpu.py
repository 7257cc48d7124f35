"""The levels of x86-64 CPU for which PyTorch has kernels, and which of them this machine runs."""

from __future__ import annotations

from pathlib import Path

from relight.system import machine, process

BASELINE, AVX2, AVX512 = "baseline", "avx2", "avx512"
ALL = "all"
"""A build with every level, each optimised in full, as upstream's is."""
# What torch's dispatcher asks of each level, best first.
_FEATURES = {AVX512: {"avx512vl", "avx512bw", "avx512dq", "fma"}, AVX2: {"avx2", "fma"}}


def this_machine() -> str | None:
    """Return the best level that this CPU runs, or None if it is no x86-64 or does not say."""
    if machine.architecture() != "x86_64" or machine.under_rosetta():
        return None
    features = _features_of_a_mac() if machine.system() == "macos" else _features_on_linux()
    return level_of(features) if features else None


def level_of(features: set[str]) -> str:
    return next((level for level, needs in _FEATURES.items() if needs <= features), BASELINE)


def describe(built_for: str) -> str:
    """Say which CPUs a wheel suits, for an index or a report."""
    return {
        BASELINE: "CPUs without AVX2; it uses no AVX2 kernels on newer ones",
        AVX2: "CPUs with AVX2; it is slower on older ones",
        AVX512: "CPUs with AVX2 or AVX-512; it is slower on older ones",
    }.get(built_for, "any CPU")


def slow_here(built_for: str, level: str | None) -> str | None:
    """Return a warning if a CPU of this level would run the wheel's slow kernels."""
    if level is None or built_for == ALL or (built_for == BASELINE) == (level == BASELINE):
        return None
    why = "has no AVX2" if level == BASELINE else "has AVX2, for which it has no kernels"
    return (
        f"This torch was built with cpu={built_for}, and this CPU {why}. Results are right, but "
        f"work on the CPU is slower than with a build made with cpu={level}."
    )


def _features_on_linux() -> set[str]:
    try:
        with Path("/proc/cpuinfo").open(encoding="ascii", errors="replace") as lines:
            return set(next((line for line in lines if line.startswith("flags")), "").split())
    except OSError:
        return set()


def _features_of_a_mac() -> set[str]:
    keys = ("machdep.cpu.features", "machdep.cpu.leaf7_features")
    return set(process.capture(["/usr/sbin/sysctl", "-n", *keys]).stdout.lower().split())
