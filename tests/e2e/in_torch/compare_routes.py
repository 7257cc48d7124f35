"""Forces each route onto each op of a sound torch, and compares the result with the plain op's.

The calls are those that torch's OpInfo samples make, forward and backward, with their layouts,
types and scalars varied. Prints a line of JSON for each entry, with any differences.
"""

import argparse
import collections
import contextlib
import functools
import json
import logging
import math
import os
import random
import warnings

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

from relight.worker.mends import router, routes
from relight.worker.mends.copies import leaves, mapped, tensors
from relight.worker.mends.operators import backend, device_key, operator_of, overloads
from relight.worker.probes.calls import answers, fused, judge, opinfo
from relight.worker.probes.calls.call import is_ordinary, signature

DEVICE = os.environ["TORCH_DEVICE"]
KEY = device_key(DEVICE)
GENERATOR = torch.default_generator
if DEVICE != "cpu":
    torch.ones(1, device=DEVICE)
    GENERATOR = torch.cuda.default_generators[0] if DEVICE == "cuda" else torch.mps
LARGEST = 20_000
INEXACT = 0.7
"""No binary type holds it, so a tensor's 0.7 and the number 0.7 differ in every wider type."""
LAYOUTS = {
    "transposed": lambda t: t.transpose(0, -1).contiguous().transpose(0, -1),
    "channels-last": lambda t: t.movedim(1, -1).contiguous().movedim(-1, 1) if t.dim() > 2 else t,
    "strided": lambda t: torch.stack([t, t], -1)[..., 1],
    "offset": lambda t: torch.stack([t, t])[1],
}


class Recorder(TorchDispatchMode):
    """Keeps the calls that a mend could be asked to make, by op."""

    def __init__(self):
        super().__init__()
        self.calls = collections.defaultdict(dict)

    def __torch_dispatch__(self, function, _, args=(), kwargs=None):
        if torch._C._dispatch_has_kernel(function.name()) and not function.is_view:
            op = operator_of(function)
            if fused.mended_as(op) == op.family and not op.is_composite(KEY):
                self.keep(op, op.bind(args, kwargs or {}))
        return function(*args, **(kwargs or {}))

    def keep(self, op, arguments):
        small = sum(t.numel() for t in tensors(arguments)) <= LARGEST
        experimental = any(t.dtype == torch.complex32 for t in tensors(arguments))
        if small and not experimental and is_ordinary(arguments) and backend(arguments) == KEY:
            with torch.utils._python_dispatch._disable_current_modes():
                self.calls[op].setdefault(signature(op, arguments), cloned(arguments))

    @contextlib.contextmanager
    def of_composites(self):
        """Fused kernels are mended as their public op, which a dispatch mode never sees."""

        def reroute(mend, op, arguments):
            self.keep(op, arguments)
            return op.below(arguments)

        for name in fused.PUBLIC_OPS:
            if overloads(name):
                router.add({"op": name, "device": DEVICE, "route": ""})
        router.reroute, real = reroute, router.reroute
        try:
            yield
        finally:
            router.reroute = real
            router.in_force.clear()


def cloned(arguments):
    """With the same strides and offsets."""

    def clone(value):
        if not isinstance(value, torch.Tensor):
            return value
        value = value.detach().resolve_conj().resolve_neg()
        copy = value.new_empty(0).set_(value.untyped_storage().clone())
        return copy.as_strided(value.shape, value.stride(), value.storage_offset())

    return mapped(clone, arguments)


def on_tensors(change, arguments, names=None):
    def apply(value):
        return change(value) if isinstance(value, torch.Tensor) and value.dim() else value

    return {n: mapped(apply, v) if n in (names or arguments) else v for n, v in arguments.items()}


def variations(op, arguments, chance):
    """Yield (label, op, arguments): the call itself, and calls like it."""
    yield "as sampled", op, arguments
    names = [name for name, value in arguments.items() if any(t.dim() for t in tensors(value))]
    for label, layout in LAYOUTS.items():
        some = chance.choice([names, names[:1], names[-1:]])
        yield label, op, on_tensors(layout, arguments, some)
    if read := [name for name in names if name not in op.written(arguments)]:
        yield "expanded", op, on_tensors(expanded, arguments, [chance.choice(read)])
    mixes_types = "backward" not in op.family  # Autograd gives a gradient its tensor's type.
    if mixes_types:
        yield "mixed types", op, on_tensors(halved, arguments, names[:1])
    numbers = [name for name in op.scalars if is_number(arguments.get(name))]
    is_inexact = op.pointwise or any(t.is_floating_point() for t in tensors(arguments))
    for name in numbers if is_inexact else []:
        planted = on_tensors(with_the_scalar, arguments)
        yield "on the scalar", op, {**planted, name: INEXACT}
        if mixes_types and dict(op.inputs)[name] == "Tensor":
            scalar = torch.tensor(INEXACT, dtype=torch.float64, device=DEVICE)
            yield "on the scalar", op, {**planted, name: scalar}
    laid_out = on_tensors(LAYOUTS["transposed"], arguments)
    for other in overloads(op.family):
        if other.outs and op.family == "aten::rrelu_with_noise":
            continue  # It writes beyond an `out` that it should have resized.
        if other is not op and other.functional is op and not other.is_composite(KEY):
            with contextlib.suppress(Exception):
                results = list(leaves(op.dispatch(cloned(arguments)))) if other.outs else []
                outs = {
                    name: out.new_empty(0) for name, out in zip(other.outs, results, strict=False)
                }
                yield other.overload.name(), other, {**laid_out, **outs}


def is_number(value):
    is_scalar_tensor = isinstance(value, torch.Tensor) and not value.dim()
    return type(value) in (int, float) or (is_scalar_tensor and value.is_floating_point())


def expanded(tensor):
    return tensor[:1].expand_as(tensor) if tensor.is_floating_point() else tensor


def halved(tensor):
    return tensor.bfloat16() if tensor.dtype == torch.float32 else tensor


def with_the_scalar(tensor):
    if not tensor.is_floating_point():
        return tensor
    third = torch.arange(tensor.numel(), device=tensor.device).reshape(tensor.shape) % 3
    return tensor.masked_fill(third == 0, INEXACT).masked_fill(third == 1, -INEXACT)


def make(op, arguments, call=None):
    """Make the call on copies. Gives the arguments afterwards, the results, and any gradients."""
    arguments = cloned(arguments)
    variables = []
    if op.is_composite(KEY):
        free = {n: v for n, v in arguments.items() if not n.startswith("running")}
        variables = [t.requires_grad_() for t in tensors(free) if t.is_floating_point()]
    GENERATOR.manual_seed(0)
    results = shown_to_users(op, judge.results_of(op, arguments, (call or op.dispatch)(arguments)))
    gradients = []
    if variables and results[0].requires_grad:
        upstream = torch.arange(results[0].numel()).cos().reshape(results[0].shape).to(results[0])
        gradients = torch.autograd.grad(results[0], variables, upstream, allow_unused=True)
    return arguments, results, list(gradients)


def shown_to_users(op, results):
    """F.embedding_bag drops the other results, which are saved for the backward pass."""
    return results[:1] if op.family == "aten::embedding_bag" else results


def form(tensor, given=()):
    """All that can be seen of a result but its values."""
    if not isinstance(tensor, torch.Tensor):
        return {"type": type(tensor).__name__}
    seen = {"dtype": tensor.dtype, "shape": tuple(tensor.shape), "device": tensor.device.type}
    if tensor.layout != torch.strided:
        return {**seen, "layout": tensor.layout}
    steps = [
        step
        for step, n in zip(tensor.stride(), tensor.shape, strict=True)
        if n > 1 and tensor.numel()
    ]
    aliases = [n for n, each in enumerate(given) if torch._C._is_alias_of(tensor, each)]
    return {**seen, "strides": steps, "aliases": aliases}


def forms(arguments, results):
    given = list(tensors(arguments))
    return [form(each, given) for each in results]


def values(op, arguments, made):
    def on_cpu(value):
        return value.detach().cpu().to_dense() if isinstance(value, torch.Tensor) else value

    after, results, gradients = mapped(on_cpu, made)
    unwritten = {name: value for name, value in after.items() if name not in op.written(after)}
    if not op.is_composite(KEY):
        results = answers.comparable(op, mapped(on_cpu, arguments), results)
    found = [*results, *gradients, *tensors(unwritten)]
    return [None if each is None else torch.as_tensor(each).resolve_conj() for each in found]


def difference(op, arguments, plain, routed, route, is_exact):
    """How the routed call can be told from the plain one. Empty if it cannot."""
    for got, want in zip(forms(*routed[:2]), forms(*plain[:2]), strict=True):
        for key in want:
            if (key, op.family, route) == ("strides", "aten::convolution_backward", "cpu"):
                continue  # It follows torch's fake tensors, which CUDA's kernel does not always do.
            if got.get(key) != want[key]:
                return f"{key} {got.get(key)}, not {want[key]}"
    if [each is not None and each.layout for each in routed[2]] != [
        each is not None and each.layout for each in plain[2]
    ]:
        return "other gradients"
    # The CPU draws other numbers than a GPU, and each attention kernel drops other weights.
    drops = arguments.get("dropout_p") or arguments.get("dropout")
    if drops or not (route != "cpu" if op.random else answers.is_defined(op)):
        return ""
    dtype = judge.coarsest_type([arguments, plain[1]])
    limit = judge.tolerance_of(arguments, dtype)
    cancelled = (
        0 if is_exact else max(limit / 100, 1e-4)
    )  # What is left of a sum that should be zero.
    try:
        wanted = values(op, arguments, plain)
    except answers.InvalidAnswer:
        return ""  # A fault of this torch: median, for one, misreads an expanded input.
    for index, (got, want) in enumerate(zip(values(op, arguments, routed), wanted, strict=True)):
        if want is None or is_close(got, want, limit, cancelled):
            continue
        if op.random or not is_unreliable(op, arguments, index, want, limit, dtype, is_exact):
            return f"values {got.flatten()[:6].tolist()}, not {want.flatten()[:6].tolist()}"
    return ""


def is_close(got, want, limit, slack=0):
    return judge.agree(got, want, limit, slack) and got.isnan().equal(want.isnan())


def is_unreliable(op, arguments, index, want, limit, dtype, is_exact):
    """Whether the plain op's own result changes with the layout or its inputs' last digits."""
    step = torch.finfo(dtype).eps * (1 if torch.finfo(dtype).bits < 32 else 16)
    generator = torch.Generator().manual_seed(0)

    def shake(tensor):
        if not tensor.is_floating_point():
            return tensor
        signs = torch.randint(3, tensor.shape, generator=generator).to(tensor.device) - 1
        return (tensor * (1 + step * signs)).to(tensor.dtype)

    may_shake = not is_exact and (want.is_floating_point() or want.is_complex())
    router.in_force, mends = {}, router.in_force
    try:
        for change in [torch.Tensor.contiguous] + [shake] * 4 * may_shake:
            changed = on_tensors(change, arguments)
            if not is_close(values(op, changed, make(op, changed))[index], want, limit / 4):
                return True
    finally:
        router.in_force = mends
    return False


def with_fake_tensors(op, arguments):
    with FakeTensorMode(allow_fallback_kernels=False) as mode:
        fakes = mapped(lambda v: mode.from_tensor(v) if torch.is_tensor(v) else v, arguments)
        return [form(each) for each in shown_to_users(op, list(leaves(op.dispatch(fakes))))]


def compiled(op, arguments):
    torch._dynamo.reset()
    function = torch.compile(lambda args, kwargs: op.overload(*args, **kwargs), backend="aot_eager")
    return make(op, arguments, lambda given: function(*op.unbind(given)))


def compare(op, arguments, label, wanted, also):
    """Yield each route that takes this call, and how it differs from the plain op.

    `also` is "fake" to try fake tensors too, or "compile" to try those and torch.compile.
    """
    router.in_force.clear()
    ways = {"": make, "compiled: ": compiled} if also == "compile" else {"": make}
    plain, fake = {}, None
    for prefix, way in ways.items():
        with contextlib.suppress(Exception):
            plain[prefix] = way(op, arguments)
    if "" not in plain or not is_ordinary({"results": plain[""][1]}):
        return
    if also:
        with contextlib.suppress(Exception):
            fake = with_fake_tensors(op, arguments)
    if op.outs and not all(out.numel() for out in tensors(plain[""][1])):
        return  # The kernel does not resize its output.
    for route in wanted:
        if not routes.changes_the_call(route, arguments):
            continue
        router.add({"op": op.family, "device": DEVICE, "route": route})
        is_exact = label == "on the scalar"
        try:
            for prefix, want in plain.items():
                got = ways[prefix](op, arguments)
                problem = difference(op, arguments, want, got, route, is_exact)
                if problem := problem and prefix + problem:
                    break
            if not problem and fake and (found := with_fake_tensors(op, arguments)) != fake:
                problem = f"fake tensors {found}, not {fake}"
        except Exception as error:
            problem = f"raises {error!r:.200}"
        router.in_force.clear()
        yield route, problem


def record(entry, dtype, chance, most_samples):
    """The calls that some of an entry's samples make, by op."""
    recorder = Recorder()
    backward = entry.supports_autograd and dtype.is_floating_point
    with contextlib.suppress(Exception):
        torch.manual_seed(0)
        samples = list(entry.sample_inputs(DEVICE, dtype, requires_grad=backward))
        with recorder.of_composites(), recorder:
            for sample in chance.sample(samples, min(len(samples), most_samples)):
                with contextlib.suppress(Exception):
                    results = tensors(entry(sample.input, *sample.args, **sample.kwargs))
                    outs = [t for t in results if t.requires_grad and t.layout == torch.strided]
                    torch.autograd.backward(outs, [torch.randn_like(t) for t in outs])
    return recorder.calls


def compare_entry(name, entry, options, met):
    """Count the comparisons by route and op, and describe the first difference of each."""
    compared, differs = collections.Counter(), {}
    chance = random.Random(name)
    half = chance.choice([torch.float16, torch.bfloat16])
    for dtype in (torch.float32, half, torch.int32):
        if dtype not in entry.supported_dtypes(DEVICE):
            continue
        most = options.calls if dtype.is_floating_point else math.ceil(options.calls / 4)
        for op, calls in record(entry, dtype, chance, 3 * most).items():
            met[op, dtype] += 1
            is_new, is_its_own = met[op, dtype] == 1, name.rpartition(".")[2] in op.family
            if not (is_new or is_its_own):
                continue  # Most entries call mul and sum.
            wanted = routes_of(op.family, options.unfaithful)
            calls = chance.sample(list(calls.values()), min(len(calls), most))
            for number, call in enumerate(calls):
                for label, variant, arguments in variations(op, call, chance):
                    also = "fake" if number == 0 and label == "transposed" else ""
                    if also and options.compile and is_new and dtype == torch.float32:
                        also = "compile"
                    for route, problem in compare(variant, arguments, label, wanted, also):
                        compared[f"{route} {op.family}"] += 1
                        if problem:
                            shown = f"{name}, {dtype}, {label}: {problem}"
                            differs.setdefault(f"{route} {op.family}", shown)
    torch.ones(1, device=DEVICE).cpu()  # Raises after an error of CUDA, which ends this process.
    return {"entry": name, "compared": compared, "differs": differs}


@functools.cache
def routes_of(name, unfaithful):
    found = [each for each in routes.NAMES if routes.exists(name, each, DEVICE)]
    return [each for each in found if unfaithful or routes.is_faithful(name, each, DEVICE)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", nargs="*", help="these entries of OpInfo, besides the slice")
    parser.add_argument("--slice", default="0/1", help="K/N: every Nth entry, starting from K")
    parser.add_argument("--calls", type=int, default=4, help="for each entry, type and overload")
    parser.add_argument("--compile", action="store_true", help="compile a call of each overload")
    parser.add_argument("--unfaithful", action="store_true", help="also routes known to differ")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    torch.backends.cudnn.allow_tf32 = False
    database, met = opinfo.database(os.environ.get("LENT", "")), collections.Counter()
    first, step = map(int, options.slice.split("/"))
    for name in dict.fromkeys([*options.entries, *list(database)[first::step]]):
        if name in database:
            print(json.dumps(compare_entry(name, database[name], options, met)), flush=True)


if __name__ == "__main__":
    main()
