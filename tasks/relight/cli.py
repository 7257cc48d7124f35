"""The `relight` command: doit, with our graph, from any folder."""

from __future__ import annotations

import gc
import sys

from relight import __version__
from relight.system import signals
from relight.system.errors import RelightError

_HELP = """\
Usage: {program} [TASK ...] [name=value ...]

  {program} variant=demo        build a variant and verify it
  {program} variants            what can be built here
  {program} status              what is done, and what would run again
  {program} list --all          every task

Variables, each also as RELIGHT_<NAME>: {variables}
Exit codes: 0 done, 1 failed, 3 bad usage, 75 deadline reached, 130 interrupted"""

_SKIPPED_AFTER_A_FAILURE = 2


def main() -> None:
    signals.install()
    words = sys.argv[1:]
    if "--version" in words:
        print(f"relight {__version__}")
        return
    if {"-h", "--help"} & set(words) or words == ["help"]:
        from relight.variant.settings import NAMES

        program = "./doit" if sys.argv[0].endswith("dodo.py") else "relight"
        print(_HELP.format(program=program, variables=", ".join(NAMES)))
        return
    # Collecting while these load, and again at exit, is a fifth of a build with nothing to do.
    gc.disable()
    from relight.pipeline import graph

    graph.Graph.current()  # Refuses a bad command line, even one for which doit loads no task.
    graph.definitions()
    gc.freeze()
    gc.enable()
    code = graph.run_doit(words)
    sys.exit(RelightError.exit_code if code == _SKIPPED_AFTER_A_FAILURE else code)
