"""Compare torch with the Python, the NumPy and the Mac that it is installed on."""

from __future__ import annotations

from collections.abc import Iterator

from relight.checkup.facts import EnvironmentFacts
from relight.checkup.mismatch import Mismatch
from relight.checkup.rules import broken_rules
from relight.diagnose.catalogue import known_failure, known_failures
from relight.variant.compatibility import compatibility
from relight.variant.conditions import satisfies
from relight.variant.schema import PROJECTS


def check(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    if "torch" not in facts.python.origins:
        fix = "`doit variants` names the wheel or the build for this machine."
        yield Mismatch("torch-not-installed", "This Python has no torch.", fix)
    yield from _python_release(facts)
    yield from _known_bad_versions(facts)
    yield from _numpy(facts)
    yield from _mac(facts)
    if not facts.python.has_headers:
        what = "This Python has no C headers (Python.h), which extensions and torch.compile need."
        yield Mismatch.known("python-headers-missing", what, is_problem=False)


def _python_release(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    python = facts.markers["python_version"]
    for package in filter(None, map(facts.package, PROJECTS)):
        if package.pythons and python not in package.pythons:
            error = facts.python.errors.get(package.name)
            yield Mismatch(
                error.kind if error else "wrong-python",  # Whatever that error seems to say.
                f"{package} was compiled for Python {' or '.join(sorted(package.pythons))}, "
                f"but this is Python {python}.",
                "Make a new environment with this Python, and install the packages there.",
            )
            return
    torch = facts.version_of("torch")
    release = compatibility().release_of(torch)
    if release and facts.fails("torch") and not satisfies(python, release.python):
        what = f"torch {torch} supports Python {release.python}, and this is Python {python}."
        fix = "Use one of those Pythons, or another version of torch."
        yield Mismatch("python-too-new", what, fix, is_problem=False)


def _known_bad_versions(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    """These are notes until an import fails, because a newer torch may work around them."""
    for failure in known_failures():
        wanted = failure.versions.items()
        if wanted and all(satisfies(facts.version_of(name), bad) for name, bad in wanted):
            yield Mismatch.known(failure.kind, failure.cause, is_problem=False)


def _numpy(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    torch, numpy = facts.version_of("torch"), facts.version_of("numpy")
    error = facts.python.torch.get("numpy_error")
    if error == "" or not torch:
        return
    if not numpy:
        what = "NumPy is not installed, so `Tensor.numpy()` fails."
        fix = f"Run {facts.pip('install', 'numpy')}."
        yield Mismatch("numpy-missing", what, fix, is_problem=False)
    elif needed := [specifier for _, specifier in broken_rules("numpy", numpy, {"torch": torch})]:
        what = f"torch {torch} needs NumPy {needed[0]}, but {numpy} is installed."
        fix = f"Run {facts.pip('install', f'numpy{needed[0]}')}, or use a newer torch."
        yield Mismatch("numpy-abi-mismatch", what, fix)
    elif error and "without NumPy support" not in error:
        what = f"torch {torch} cannot use NumPy {numpy}: {error}"
        fix = "If `import numpy` fails too, install NumPy again. If not, upgrade it."
        yield Mismatch("numpy-abi-mismatch", what, fix)


def _mac(facts: EnvironmentFacts) -> Iterator[Mismatch]:
    if not facts.macos:
        return
    torch = facts.version_of("torch")
    intel = known_failure("no-intel-mac-wheel")
    if facts.python.machine == "x86_64" and facts.is_apple_silicon:
        what = (
            "This is an Intel Python, running under Rosetta on Apple Silicon. Official wheels "
            "of a current torch exist only for an arm64 Python."
        )
        fix = "Install an arm64 Python, and make a new environment with it."
        yield Mismatch(intel.kind, what, fix, is_problem=not torch)
    elif facts.python.machine == "x86_64" and (not torch or satisfies(torch, "<2.3")):
        yield Mismatch.known(intel.kind, intel.cause, is_problem=not torch)
    if facts.python.torch.get("mps") != "available":
        for rule, needed in broken_rules("macos", facts.macos, {"torch": torch}):
            what = f"torch {torch} needs macOS {needed} for MPS, and this is macOS {facts.macos}."
            yield Mismatch("macos-too-old", what, rule.fix, is_problem=False)
