"""Checks the operating system, the processor, system packages, git and the proxy."""

from __future__ import annotations

import os
from collections.abc import Iterator

from relight.hardware import fit
from relight.preflight.context import Context
from relight.preflight.findings import Caution, Finding, Remark
from relight.system import machine, versions
from relight.system.errors import Problem

_OLDEST_GIT = "2.17"
SEE_VARIANTS = "`doit variants` shows what this machine can build."


def check_machine(context: Context) -> Iterator[Finding]:
    variant = context.variant
    if machine.system() == "macos":
        context.versions["macos"] = machine.macos_version()
    if needs := fit.wrong_release(variant):
        has = context.versions["macos"]
        yield Problem(f"{variant.name} {needs}, and this is macOS {has}.", SEE_VARIANTS)

    needs = fit.wrong_processor(variant)
    if not machine.under_rosetta():
        if needs:
            has = machine.architecture()
            yield Problem(f"{variant.name} {needs}, and this machine is {has}.", SEE_VARIANTS)
        return
    situation = "Apple Silicon, with Python running as x86_64 under Rosetta"
    fix = "Run `arch -arm64 zsh`, delete .venv, and start again with python.org's Python."
    if needs:
        fix = fix if variant.host.arch != "x86_64" else f"{fix} {SEE_VARIANTS}"
        yield Problem(f"{variant.name} {needs}, and this is {situation}.", fix)
    else:
        yield Caution(f"This is {situation}, so the wheels will be x86_64 too. {fix}")


def check_packages(context: Context) -> Iterator[Finding]:
    wanted = [*context.variant.system_packages, *context.build.toolchain.system_packages]
    if not wanted:
        return
    if not context.which("dpkg-query"):
        yield Remark(f"Install this system's equivalents of Debian's {', '.join(wanted)}.")
        return
    row = "${Package} ${db:Status-Status}\n"
    rows = context.run("dpkg-query", "--show", f"--showformat={row}", *wanted).stdout.splitlines()
    context.missing_packages = tuple(name for name in wanted if f"{name} installed" not in rows)
    if missing := context.missing_packages:
        yield Problem(
            f"System packages are missing: {', '.join(missing)}.", "Install them.", packages=missing
        )


def check_git(context: Context) -> Iterator[Finding]:
    answer = context.run("git", "--version")
    version = versions.first_in(answer.stdout)
    if not answer.ok:
        yield Problem(
            "git does not run.", f"Install git {_OLDEST_GIT} or newer.", packages=("git",)
        )
    elif not versions.at_least(version, _OLDEST_GIT):
        yield Problem(
            f"{context.which('git')} is git {version}, which is too old.",
            f"Put git {_OLDEST_GIT} or newer first on PATH.",
        )


def check_proxy(context: Context) -> Iterator[Finding]:
    build = context.build
    names = ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
    name = next((name for name in names if os.environ.get(name)), None)
    needs_pip = not build.settings.offline and not build.stamps.read("prepare-env")
    if name and needs_pip and os.environ[name].lower().startswith("socks"):
        yield Caution(
            f"{name} is a SOCKS proxy, which pip cannot use in a new environment. "
            "If prepare-env fails, give https_proxy an HTTP one."
        )
