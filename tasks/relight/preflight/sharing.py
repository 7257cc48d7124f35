"""Checks ccache and distcc, which share compiles between builds and machines."""

from __future__ import annotations

from collections.abc import Iterator

from relight.inputs import libraries
from relight.preflight.context import Context
from relight.preflight.findings import Finding, Remark
from relight.system.errors import Problem

_BUILD_IT = "add zstd and ccache to the variant's `libraries`"


def check_distcc(context: Context) -> Iterator[Finding]:
    if context.build.settings.hosts and not context.which("distcc"):
        what = "hosts= needs distcc, which is not on PATH."
        yield Problem(what, "Install distcc, or leave hosts= out.", packages=("distcc",))


def check_ccache(context: Context) -> Iterator[Finding]:
    settings = context.build.settings
    own = next((name for name in context.variant.libraries if name.startswith("ccache")), None)
    if settings.remote_cache and not settings.cache:
        yield Problem("remote_cache= has no effect with cache=off.", "Leave one of them out.")
    elif context.awaits_toolchain and context.build.toolchain.has_program("ccache"):
        return
    elif settings.remote_cache:
        kind = settings.remote_cache.partition(":")[0]
        yield from _check_own(context, own, kind) if own else _check_installed(context, kind)
    elif settings.cache and not own and not context.which("ccache"):
        yield Remark(
            "There is no ccache. It would save nearly all of the compile after a clean, and most "
            f"of it for a second Python. Install it, or {_BUILD_IT}."
        )


def _check_own(context: Context, library: str, kind: str) -> Iterator[Finding]:
    """Judge the ccache that the variant will build by its recipe, as it does not exist yet."""
    options = dict(libraries.recipes_of(context.build))[library].cmake or {}
    kinds = ["file", "http"]
    kinds += [] if options.get("REDIS_STORAGE_BACKEND") == "OFF" else ["redis", "redis+unix"]
    if kind not in kinds:
        yield Problem(
            f"The ccache that the variant builds has no {kind} storage for remote_cache=.",
            f"Give a URL for {' or '.join(kinds)}; or install a ccache that has {kind}, and take "
            f"{library} out of the variant's `libraries`.",
        )


def _check_installed(context: Context, kind: str) -> Iterator[Finding]:
    fix = f"Install ccache 4.4 or newer, {_BUILD_IT}, or leave remote_cache= out."
    ccache = context.which("ccache")
    if not ccache:
        yield Problem(
            "remote_cache= needs ccache, which is not on PATH.", fix, packages=("ccache",)
        )
        return
    features = context.run(ccache, "--version").stdout.split()
    kinds = [word.removesuffix("-storage") for word in features if word.endswith("-storage")]
    if kind not in kinds:
        yield Problem(
            f"{ccache} has no {kind} storage for remote_cache=.",
            f"Give a URL for {' or '.join(kinds)}." if kinds else fix,
        )
