"""On PYTHONPATH, this plants faults in a real torch. Each spares the float64 reference."""

import os
import signal
import sys
import warnings

import torch
import torch.nn.functional as F


def plant(module, name, shape, fault):
    sound = getattr(module, name)

    def faulty(x, *arguments, **options):
        result = sound(x, *arguments, **options)
        hit = x.dtype == torch.float32 and x.shape == shape and x.is_contiguous()
        # Once is enough, as each abort and hang costs a process.
        hit = hit and not x.storage_offset() and (x.requires_grad or name == "linear")
        return fault(result) if hit else result

    setattr(module, name, faulty)


def one_value_off(result):
    error = torch.zeros_like(result)
    error[0, -1] = 0.1
    return result + error


def steeper(result):
    return result + 0.01 * (result - result.detach())


def metal_error(result):
    print("Error: command buffer exited with error status.", file=sys.stderr)
    return result


def falls_back(result):
    warnings.warn("The operator 'aten::cos' will fall back to run on the CPU.", stacklevel=1)
    return result


plant(F, "linear", (8, 255), one_value_off)
plant(F, "layer_norm", (9, 65), steeper)
plant(F, "hardswish", (31, 33), lambda _: os.abort())
plant(torch, "erf", (31, 33), lambda _: signal.pause())
plant(torch, "rsqrt", (31, 33), metal_error)
plant(torch, "cos", (31, 33), falls_back)

# These two are wrong in float64 as well, so only a second opinion can catch them.
sound_argmin, sound_elu = torch.argmin, F.elu
torch.argmin = lambda x, dim: sound_argmin(-x if x.shape == (3, 3) else x, dim)
F.elu = lambda x: steeper(sound_elu(x))


def plant_where(module, name, is_hit):
    """Each of these is the kind of a public report, not its very shapes."""
    sound = getattr(module, name)

    def faulty(x, *arguments, **options):
        result = sound(x, *arguments, **options)
        hit = x.dtype == torch.float32 and is_hit(x, *arguments, **options)
        return result + 1 if hit else result

    setattr(module, name, faulty)


def inferring(x):
    return not x.requires_grad


def permuted(x):
    return not x.is_contiguous() and 0 not in x.stride() and 1 in x.stride()


if hasattr(F, "scaled_dot_product_attention"):
    plant_where(
        F,
        "scaled_dot_product_attention",
        lambda q, *_, **__: (
            inferring(q) and permuted(q) and 1 < q.size(-2) <= 8 and q.stride(-1) == 1
        ),
    )
plant_where(
    F,
    "batch_norm",
    lambda x, *rest, **_: (
        inferring(x) and len(rest) == 2 and x.is_contiguous() and x.storage_offset()
    ),
)
plant_where(F, "conv1d", lambda x, weight, *_, **__: len(weight) > 65536)
plant_where(torch.Tensor, "sum", lambda x, *dims, **_: x.shape[-3:] == (1, 1, 1) and dims == (-3,))
plant_where(F, "softplus", lambda x: inferring(x) and permuted(x) and x.dim() == 2)
plant_where(
    F,
    "linear",
    lambda x, *rest: inferring(x) and x.dim() == 3 and x.stride(0) == 0 and len(rest) == 2,
)


def channels_last_with_an_offset(x, *_, **__):
    is_last = x.is_contiguous(memory_format=torch.channels_last) and not x.is_contiguous()
    return is_last and x.storage_offset() and inferring(x)


plant_where(F, "avg_pool2d", channels_last_with_an_offset)
plant_where(
    F, "batch_norm", lambda x, *rest, **_: len(rest) == 4 and channels_last_with_an_offset(x)
)
plant_where(
    F,
    "linear",
    lambda x, *rest: x.dim() == 3 and len(x) > 65536 and x.is_contiguous() and len(rest) == 2,
)
