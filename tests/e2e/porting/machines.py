"""Runs scripts on simulated machines, in one process because importing torch takes longest.

Usage: machines.py JOBS RESULTS, both JSON. A job is a folder that holds main.py, and a machine.
A simulated GPU computes on the CPU, but has memory of its own and refuses what the real one does.
The machine `real` is this one.
"""

import contextlib
import hashlib
import io
import json
import os
import runpy
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPUS = {"cpu": None, "mac": "mps", "pascal": "cuda", "ampere": "cuda"}
MAY_MIX = ("to", "copy_", "__set__", "__getitem__", "_has_compatible_shallow_copy_type", "backward")


class Machine(TorchFunctionMode):
    def __init__(self, name):
        super().__init__()
        self.name, self.gpu = name, GPUS.get(name)
        self.on_gpu = {}
        self.is_compiled = False

    def holds(self, tensor):
        return tensor.untyped_storage()._cdata in self.on_gpu

    def destination(self, name, args, kwargs):
        """The type of the device that a call asks for, and its arguments without that."""
        if name in ("cuda", "cpu"):
            return name, args[:1], {}
        asked = kwargs.get("device")
        if name == "to" and len(args) > 1 and not isinstance(args[1], torch.dtype):
            asked, args = args[1], (args[0], "cpu", *args[2:])
        elif asked is not None:
            kwargs = {**kwargs, "device": "cpu"}
        if isinstance(asked, int):
            asked = "cuda"
        if self.gpu == "mps" and asked is not None and str(asked) not in ("cpu", "mps", "mps:0"):
            asked = "cuda"
        return None if asked is None else torch.device(asked).type, args, kwargs

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        attribute = getattr(getattr(function, "__self__", None), "__name__", "")
        if function is torch.device or name == "_parse_to":
            return function(*args, **kwargs)
        if name == "__get__" and attribute in ("device", "is_cuda", "is_mps"):
            kind = self.gpu if self.holds(args[0]) else "cpu"
            return torch.device(kind) if attribute == "device" else attribute == f"is_{kind}"
        if name == "pin_memory":
            assert self.gpu == "cuda", "pinned memory needs CUDA"
            return args[0].clone()
        tensors = [it for it in tree_leaves((args, kwargs)) if isinstance(it, torch.Tensor)]
        places = {self.holds(it) for it in tensors if it.dim() or self.holds(it)}
        assert len(places) < 2 or name in MAY_MIX, f"{name} got tensors on two devices"
        is_async = kwargs.get("non_blocking")
        asked, args, kwargs = self.destination(name, args, kwargs)
        assert asked in (None, "cpu", self.gpu), f"there is no {asked}"
        is_on_gpu = asked == self.gpu if asked else True in places
        if is_on_gpu:
            self.refuse(name, args, kwargs, is_async)
        self.check_autocast(name, self.gpu if is_on_gpu else "cpu")
        result = args[0] if name == "cuda" else function(*args, **kwargs)
        if asked and tensors and result is tensors[0] and self.holds(result) != is_on_gpu:
            result = result.clone()
        for each in tree_leaves(result) if is_on_gpu else []:
            if isinstance(each, torch.Tensor):
                lacking = (torch.float64, torch.bfloat16) if self.gpu == "mps" else ()
                assert each.dtype not in lacking, f"MPS has no {each.dtype}"
                self.on_gpu[each.untyped_storage()._cdata] = each.untyped_storage()
        return result

    def refuse(self, name, args, kwargs, is_async):
        assert name != "numpy", "NumPy cannot read a GPU's memory"
        assert self.name == "ampere" or not self.is_compiled, "there is no Triton"
        assert self.gpu == "cuda" or not is_async, "the copy may read too late"
        if name == "scaled_dot_product_attention" and self.name != "ampere":
            assert torch.backends.cuda.math_sdp_enabled(), "no available kernel"
        is_uneven = name == "adaptive_avg_pool2d" and args[0].shape[-1] % 3
        if self.gpu == "mps" and (is_uneven or kwargs.get("padding_mode") == "border"):
            raise RuntimeError(f"MPS refuses this {name}")

    def check_autocast(self, name, device):
        if name == "linear" and torch.is_autocast_enabled(device):
            dtype = torch.get_autocast_dtype(device)
            assert dtype != torch.float16 or device == "cuda", "float16 with no loss scaling"
            assert dtype != torch.bfloat16 or self.name != "pascal", "bfloat16 is emulated"

    def compile(self, model=None, disable=False, **options):
        self.is_compiled = not disable
        return model if disable else torch._dynamo.disable(model)

    @contextlib.contextmanager
    def installed(self):
        answers = {}
        if self.gpu == "mps":
            answers = {"backends.mps.is_available": True, "mps.get_rng_state": 0}
            answers |= dict.fromkeys(("mps.synchronize", "mps.empty_cache", "mps.set_rng_state"))
        elif self.gpu == "cuda":
            answers = {
                "cuda.is_available": True,
                "cuda.is_bf16_supported": True,
                "cuda.device_count": 1,
                "cuda.get_device_capability": (8 if self.name == "ampere" else 6, 1),
                "cuda.get_device_name": "a card",
                "cuda.mem_get_info": (1, 2),
                "cuda._exchange_device": 0,
                "cuda._maybe_exchange_device": 0,
            }
            names = ("synchronize", "set_device", "get_rng_state", "set_rng_state")
            answers |= dict.fromkeys(f"cuda.{name}" for name in names)
        with contextlib.ExitStack() as stack:
            for name, answer in answers.items():
                stack.enter_context(mock.patch(f"torch.{name}", lambda *_, it=answer, **__: it))
            stack.enter_context(mock.patch("torch.compile", self.compile))
            stack.enter_context(self)
            yield


def fingerprint(path):
    if path.suffix == ".pt" and path.read_bytes().startswith(b"PK"):
        return repr(torch.load(path, map_location="cpu"))
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "a folder"


def run(folder, name):
    machine, output, error = Machine(name), io.StringIO(), ""
    with tempfile.TemporaryDirectory() as work, mock.patch.dict(os.environ):
        shutil.copytree(folder, work, dirs_exist_ok=True)
        os.chdir(work)
        sys.argv, sys.path[0] = ["main.py"], work
        torch.manual_seed(0)
        simulation = contextlib.nullcontext() if name == "real" else machine.installed()
        try:
            with contextlib.redirect_stdout(output), simulation:
                runpy.run_path("main.py", run_name="__main__")
        except (Exception, SystemExit) as raised:
            error = repr(raised)
        for path in Path(work).glob("*.py"):
            sys.modules.pop(path.stem, None)
        paths = [it for it in Path(work).rglob("*") if ".py" not in it.name]
        files = {str(path.relative_to(work)): fingerprint(path) for path in paths}
    used_gpu = bool(machine.on_gpu)
    return {"output": output.getvalue(), "files": files, "error": error, "used_gpu": used_gpu}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    import torch._dynamo  # It must not see the simulation while it is being imported.

    jobs, results = (Path(each).absolute() for each in sys.argv[1:])
    results.write_text(json.dumps([run(*job) for job in json.loads(jobs.read_text())]))
