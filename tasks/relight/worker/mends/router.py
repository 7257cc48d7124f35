"""Puts mends into torch's dispatcher, so that every caller gets them, from Python or C++.

A mend sits at BackendSelect: below autograd and autocast, and just above the device's kernel.
Other ops never pass through here.
"""

from __future__ import annotations

import threading
import warnings
from typing import Any, Callable

import torch

from . import after_import, routes
from .copies import tensors
from .operators import Arguments, Operator, backend, device_key, overloads
from .prediction import is_predicting

in_force: dict[tuple[str, Any], dict[str, Any]] = {}
"""Each mend, by its op and its backend's key."""
on_first_use: dict[str, Callable[[], None]] = {}
"""What to call when a device first uses a mend."""
_libraries: dict[tuple[Operator, str], Any] = {}
_thread = threading.local()


class Circular(RuntimeError):
    """A route called the op that it replaces."""


def add(mend: dict[str, Any]) -> None:
    """Put a mend in force."""
    # It is the host's memory that gets pinned.
    key = device_key("cpu" if mend["route"] == "unpinned" else mend["device"])
    # A generated overload only calls one of the others.
    every = [op for op in overloads(mend["op"]) if torch.Tag.generated not in op.overload.tags]
    if not every:
        raise AttributeError("this torch has no such op")
    kernels = [op for op in every if not op.is_composite(key)]
    for op in kernels or every:
        _register(op, "BackendSelect")
        if not kernels:  # Autograd then records the route's own ops, so both passes are mended.
            _register(op, f"Autograd{key.name}")
    in_force[mend["op"], key] = mend


def reroute(mend: dict[str, Any], op: Operator, arguments: Arguments) -> Any:
    """Make one call by the mend's route, if the mend covers it."""
    if check := on_first_use.pop(mend["device"], None):
        check()
    if mend.get("only") == "integers" and any(t.is_floating_point() for t in tensors(arguments)):
        return op.below(arguments)
    if mend.get("only") == "refusals":
        try:
            return op.below(arguments)
        except (RuntimeError, TypeError):
            pass
    if mend["route"] in routes.MADE_OF_OTHER_OPS:
        return _with_fallback(mend, op, arguments)
    return routes.take(mend["route"], op, arguments, mend["device"])


def _with_fallback(mend: dict[str, Any], op: Operator, arguments: Arguments) -> Any:
    """Take the last route for a call that other ops cannot make without the faulty kernel."""
    busy = _thread.__dict__.setdefault("busy", set())
    if op.family in busy:
        raise Circular(f"the route for {op.family} needs that op")
    busy.add(op.family)
    try:
        return routes.take(mend["route"], op, arguments, mend["device"])
    except Exception:
        if mend.get("on_trial"):
            raise
    finally:
        busy.remove(op.family)
    return routes.take(routes.last_route(mend["device"]), op, arguments, mend["device"])


def _call(op: Operator, args: Any, kwargs: Arguments) -> Any:
    arguments = op.bind(args, kwargs)
    key = backend(arguments)
    mend = in_force.get((op.family, key))
    if mend is None or is_predicting():
        return op.below(arguments, key)
    return reroute(mend, op, arguments)


def _kernel_for(op: Operator) -> Callable[..., Any]:
    return lambda *args, **kwargs: _call(op, args, kwargs)


def _register(op: Operator, key: str) -> None:
    if (op, key) not in _libraries:
        library = torch.library.Library(op.family.partition("::")[0], "IMPL")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Factories have a kernel at this key already.
            library.impl(op.overload, _kernel_for(op), key)
        _libraries[op, key] = library


def _hide_from_the_compiler() -> None:
    """Between two compiled graphs, torch.compile would take a mend for the user's own code."""
    globals()["_call"] = torch._dynamo.disable(_call)
    torch._dynamo.eval_frame.skip_code(_kernel_for(overloads("aten::abs")[0]).__code__)


after_import("torch._dynamo", _hide_from_the_compiler)
