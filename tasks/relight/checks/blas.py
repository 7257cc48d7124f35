"""Checking that torch calls its BLAS's dot products in the right way.

Libraries return the result in different ways, and the wrong one still links. torch's CMake tests
the convention only when it searches for a BLAS, not when BLAS= names one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from relight.checks.trial import Trials, excerpt
from relight.compiler.cmake import Link, widest
from relight.system.errors import Problem
from relight.system.process import NOT_FOUND

_CONFIG = "aten/src/ATen/Config.h"
_SETTING = re.compile(r"^#define (AT_\w*BLAS\w*)\(\) ([01])$", re.MULTILINE)
_CALL_AS_TORCH_WILL = """\
#include <stdio.h>
#if AT_BLAS_F2C
extern "C" double sdot_(int*, float*, int*, float*, int*);
#else
extern "C" float sdot_(int*, float*, int*, float*, int*);
#endif
extern "C" void zdotu_(double*, int*, double*, int*, double*, int*);
int main() {
  int n = 2, step = 1;
  float reals[] = {3, 4};
  double pairs[] = {1, 2, 3, 4}, sum[] = {0, 0};
  double dot = sdot_(&n, reals, &step, reals, &step);
  zdotu_(sum, &n, pairs, &step, pairs, &step);
  fprintf(stderr, "A trial gave %g for 25, and %g%+gi for -10+28i.", dot, sum[0], sum[1]);
  return dot != 25 || sum[0] != -10 || sum[1] != 28;
}
"""


def check_dot_products(tree: Path, links: Sequence[Link], trials: Trials) -> Iterator[Problem]:
    config = tree / _CONFIG
    settings = dict(_SETTING.findall(config.read_text("utf-8"))) if config.is_file() else {}
    # CBLAS has one convention only, and a torch that lacks the setting is not known here.
    if settings.get("AT_BUILD_WITH_BLAS") != "1" or settings.get("AT_BLAS_USE_CBLAS_DOT") != "0":
        return
    _, compiled = trials.compile(
        _CALL_AS_TORCH_WILL, [f"-DAT_BLAS_F2C={settings.get('AT_BLAS_F2C', '0')}"]
    )
    # The first link line that this program links with is one that has the BLAS.
    for link in widest(links):
        linked, program = trials.link_like(link, compiled, link.libraries)
        if linked.ok:
            ran = trials.load(program, link)
            if ran and not ran.ok and ran.code != NOT_FOUND:
                yield Problem(
                    "torch.dot would give wrong answers: torch misjudges how this BLAS returns.",
                    cause=excerpt(ran.stderr) or f"A trial program ended with code {ran.code}.",
                    fix="Remove BLAS from torch's flags and set WITH_BLAS (open, accelerate, blis) "
                    "instead: CMake then tests the convention.",
                )
            return
