"""Checking that torch's outside libraries load, and that they use one OpenMP runtime.

The smoke stage runs the real links, but cannot run what they make. These small programs can run.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from relight.checks.trial import Trials, excerpt
from relight.compiler.cmake import Library, Link, widest
from relight.system.errors import Problem

_LIST_LOADED = """\
#include <stdio.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
int main() {
  for (unsigned i = 0; i < _dyld_image_count(); i++) puts(_dyld_get_image_name(i));
}
#else
#include <link.h>
static int show(dl_phdr_info* image, size_t, void*) { return puts(image->dlpi_name) < 0; }
int main() { return dl_iterate_phdr(show, 0); }
#endif
"""
_USE_OPENMP = """\
#include <omp.h>
int main() {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads += omp_get_num_threads() > 0;
  return threads > 0 ? 0 : 1;
}
"""
_RUNTIMES = {"omp": "llvm", "gomp": "gnu", "iomp5": "intel"}
_RUNTIME_NAME = re.compile(r"(?:lib|-l)(omp|gomp|iomp5)(?:[.-].*)?")
_GPU_DRIVER = re.compile(r"(lib|-l)(cuda|nvidia-ml)(\..*)?|CUDA")
_PREFER_RUNTIME = (
    "Put the folder above the right runtime's lib/ first in CMAKE_PREFIX_PATH, in the variant's "
    "flags (for Debian's clang 19: /usr/lib/llvm-19)."
)


def check_libraries(links: Sequence[Link], trials: Trials, openmp: str | None) -> Iterator[Problem]:
    """Load each link's outside libraries in a small program. `openmp` is the wanted runtime."""
    loaded: set[str] = set()
    # A machine without a GPU can link with the driver's stub, but cannot load it.
    runnable = [
        link
        for link in ([] if trials.target.is_cross else widest(links))
        if not any(_GPU_DRIVER.fullmatch(os.path.basename(each[-1])) for each in link.libraries)
    ]
    lister = trials.compile(_LIST_LOADED)[1] if runnable else Path()
    for link in runnable:
        linked, program = trials.link_like(link, lister, link.libraries)
        ran = trials.load(program, link) if linked.ok else None
        loaded.update(ran.stdout.splitlines() if ran else ())
        if ran and not ran.ok:
            yield Problem(
                f"{link.target} would link, but not load.",
                cause=excerpt(ran.stderr) or f"The trial program ended with code {ran.code}.",
                fix="Install the library that is named, or build the one that needs it again.",
            )
    yield from _check_runtime_choice(links, loaded, openmp)


def check_openmp(links: Sequence[Link], trials: Trials) -> Iterator[Problem]:
    """Build and run a parallel loop. With the wrong runtime, torch would fail only at import."""
    flags = shlex.split(trials.cache.get("OpenMP_CXX_FLAGS", ""))
    if not flags or not links:
        return
    link = max(links, key=lambda link: (bool(_runtimes_in(link)), len(link.libraries)))
    result, compiled = trials.compile(_USE_OPENMP, flags)
    if result.ok:
        result, program = trials.link_like(link, compiled, _runtimes_in(link))
        result = (result.ok and trials.load(program, link)) or result
    if not result.ok:
        chosen = " ".join(library[0] for library in _runtimes_in(link)) or "none"
        yield Problem(
            f"The OpenMP runtime that CMake chose ({chosen}) does not work with the compiler's "
            f"{shlex.join(flags)}, so `import torch` would fail.",
            cause=excerpt(result.output) or f"The trial program ended with code {result.code}.",
            fix=_PREFER_RUNTIME,
        )


def _check_runtime_choice(
    links: Sequence[Link], loaded: Iterable[str], wanted: str | None
) -> Iterator[Problem]:
    planned = (library[0] for link in links for library in _runtimes_in(link))
    found = {runtime: path for path in (*planned, *sorted(loaded)) if (runtime := _runtime(path))}
    listed = ", ".join(f"{runtime} ({path})" for runtime, path in sorted(found.items()))
    if len(found) > 1:
        yield Problem(
            "torch would load more than one OpenMP runtime, which can abort or hang a process.",
            cause=f"Its libraries bring in {listed}.",
            fix=f"Use a BLAS that is built for the same runtime, or for none. {_PREFER_RUNTIME}",
        )
    elif found and wanted and wanted not in found:
        yield Problem(
            f"The variant says `openmp: {wanted}`, but torch would load another runtime.",
            cause=f"Its libraries bring in {listed}.",
            fix=f"{_PREFER_RUNTIME} Or change `openmp`.",
        )


def _runtime(path: str) -> str | None:
    """Return which OpenMP runtime a library is, if it is one."""
    # LLVM installs libgomp and libiomp5 as links to its own runtime.
    real = os.path.realpath(path) if os.path.isabs(path) else path
    named = _RUNTIME_NAME.fullmatch(os.path.basename(real))
    return _RUNTIMES[named[1]] if named else None


def _runtimes_in(link: Link) -> list[Library]:
    return [library for library in link.libraries if _runtime(library[0])]
