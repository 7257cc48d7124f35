"""The `relight` command: doit, with our graph, from any folder."""

from __future__ import annotations

import gc
import os
import sys

from relight import __version__
from relight.system import signals
from relight.system.errors import RelightError

_SKIPPED_AFTER_A_FAILURE = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    signals.install()
    words = sys.argv[1:]
    if "--version" in words:
        print(f"relight {__version__}")
        return
    # Collecting while these load, and again at exit, is a fifth of a build with nothing to do.
    gc.disable()
    from relight.pipeline import adapter, graph

    words = answer_if_help(words)
    graph.Graph.current()  # Refuses a bad command line, even one for which doit loads no task.
    dodo = graph.dodo()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    code = adapter.run(dodo, words)
    if not code and graph.Graph.current().was_up_to_date:
        sys.stdout.flush()
        os._exit(0)  # Nothing needs tidying, and freeing every module is a twentieth of the run.
    sys.exit(RelightError.exit_code if code == _SKIPPED_AFTER_A_FAILURE else code)


def answer_if_help(words: list[str]) -> list[str]:
    """Print help and exit, if it was asked for. Otherwise return the words for doit to run."""
    from relight.pipeline.adapter import DOIT_COMMANDS

    asks = words[:1] == ["help"] or not {"-h", "--help"}.isdisjoint(words)
    if not asks and words != ["list"]:
        return words
    topics = [word for word in words if word != "help" and word[:1] != "-" and "=" not in word]
    if asks and topics and topics[0] in (*DOIT_COMMANDS, "task"):
        sys.argv[1:] = ["help", topics[0]]
        return sys.argv[1:]

    from relight.commands import help
    from relight.pipeline.display import Display
    from relight.pipeline.failure import exit_on_error

    with exit_on_error(Display()):
        if not asks:
            help.print_tasks()
        elif topics:
            help.print_task(topics[0])
        else:
            help.print_overview()
    sys.exit(0)
