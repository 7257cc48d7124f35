"""Puts mends into torch's dispatcher, so that every caller gets them, from Python or C++.

A mend sits at BackendSelect: below autograd and autocast, and just above the device's kernel.
Other ops never pass through here.
"""

from __future__ import annotations

import threading
import warnings
from typing import Any, Callable

import torch

from . import routes
from .operators import Arguments, Operator, backend, device_key, overloads, tensors

in_force: dict[tuple[str, Any], dict[str, Any]] = {}
"""Each mend, by its op and its backend's key."""
on_first_use: dict[str, Callable[[], None]] = {}
"""By device."""
_libraries: dict[tuple[Operator, str], Any] = {}
_thread = threading.local()


class Circular(RuntimeError):
    """An equivalent came back to the op that it stands in for."""


def add(mend: dict[str, Any]) -> None:
    # It is the host's memory that gets pinned.
    key = device_key("cpu" if mend["route"] == "unpinned" else mend["device"])
    every = overloads(mend["op"])
    if not every:
        raise AttributeError("this torch has no such op")
    kernels = [op for op in every if not op.is_composite(key)]
    for op in kernels or every:
        _register(op, "BackendSelect")
        if not kernels:  # Autograd then records the route's own ops, so both passes are mended.
            _register(op, f"Autograd{key.name}")
    in_force[mend["op"], key] = mend


def _register(op: Operator, key: str) -> None:
    def kernel(*args: Any, **kwargs: Any) -> Any:
        arguments = op.bind(args, kwargs)
        below = backend(arguments)
        mend = in_force.get((op.family, below))
        if mend is None:
            return op.below(arguments, below)
        return reroute(mend, op, arguments)

    if (op, key) not in _libraries:
        library = torch.library.Library(op.family.partition("::")[0], "IMPL")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Factories have a kernel at this key already.
            library.impl(op.overload, kernel, key)
        _libraries[op, key] = library


def reroute(mend: dict[str, Any], op: Operator, arguments: Arguments) -> Any:
    if check := on_first_use.pop(mend["device"], None):
        check()
    if mend.get("only") == "integers" and any(t.is_floating_point() for t in tensors(arguments)):
        return op.below(arguments)
    if mend.get("only") == "refusals":
        try:
            return op.below(arguments)
        except (RuntimeError, TypeError):
            pass
    # The op has its types by now, and autocast must not change those inside the route.
    with torch._C._DisableAutocast():
        route = routes.ROUTES[mend["route"]]
        if mend["route"] in routes.MADE_OF_OTHER_OPS:
            result = _guarded(route, mend, op, arguments)
        else:
            result = route(op, arguments)
        return routes.laid_out_as_usual(op, arguments, result)


def _guarded(route: routes.Route, mend: dict[str, Any], op: Operator, arguments: Arguments) -> Any:
    """Whatever an equivalent cannot do without the faulty kernel goes by the last route."""
    busy = _thread.__dict__.setdefault("busy", set())
    if op.family in busy:
        raise Circular(f"the route for {op.family} needs that op")
    busy.add(op.family)
    try:
        return route(op, arguments)
    except Exception:
        if mend.get("on_trial"):
            raise
    finally:
        busy.remove(op.family)
    return routes.ROUTES[routes.last_route(mend["device"])](op, arguments)
