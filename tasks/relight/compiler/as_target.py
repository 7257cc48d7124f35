"""Run a build script in this machine's Python, as though that were the target Mac's.

    python as_target.py SCRIPT [ARGUMENTS]

setup.py asks its interpreter what it is building for, and a companion's imports torch. This
answers both from files, so nothing of the target's is run. Programs that the script starts, such
as code generators, see this machine as it is. It runs in the wheel's Python, without relight.

The smoke test uses `stand_in_for` too, because its torch is made of stubs.
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import platform
import runpy
import sys
import sysconfig
import types
from contextlib import nullcontext
from pathlib import Path
from typing import Any

# They choose their implementation by sys.platform, as they are imported.
_OF_THIS_MACHINE = (
    *("asyncio", "ctypes.util", "multiprocessing.pool", "multiprocessing.synchronize"),
    *("shutil", "subprocess", "urllib.request", "uuid"),
)
_LOAD_COMMANDS = 1 << 16
_TORCH_CONFIG = "share/cmake/Torch/TorchConfig.cmake"


def become(arch: str, min_os: str, headers: str) -> None:
    for name in _OF_THIS_MACHINE:
        importlib.import_module(name)
    abi = "cpython-{}{}-darwin".format(*sys.version_info)
    link = "-bundle -undefined dynamic_lookup"
    # Those of python.org's Mac installer. CC and CXX in the environment take the names' place.
    sysconfig.get_config_vars().update(
        CC="cc",
        CXX="c++",
        CFLAGS="-fno-strict-overflow -fno-common -DNDEBUG -O3",
        CCSHARED="",
        LDFLAGS="",
        LDSHARED=f"cc {link}",
        LDCXXSHARED=f"c++ {link}",
        SOABI=abi,
        EXT_SUFFIX=f".{abi}.so",
        INCLUDEPY=headers,
        CONFINCLUDEPY=headers,
        MACOSX_DEPLOYMENT_TARGET=min_os,
        Py_ENABLE_SHARED=0,
    )
    paths, uname = sysconfig.get_paths, os.uname()
    answers = {
        (sysconfig, "get_paths"): lambda *words, **more: {
            **paths(*words, **more),
            **dict.fromkeys(("include", "platinclude"), headers),
        },
        (os, "uname"): lambda: os.uname_result(("Darwin", *uname[1:4], arch)),
        (platform, "system"): lambda: "Darwin",
        (platform, "machine"): lambda: arch,
        (platform, "mac_ver"): lambda *_: (min_os, ("", "", ""), arch),
        (sys, "platform"): "darwin",
    }
    for (module, name), answer in answers.items():
        setattr(module, name, answer)


def stand_in_for(folder: Path, device: str = "") -> None:
    """Let torch be imported without its __init__.py, which loads its libraries.

    Its version and its extension builder are plain Python, and are the real ones. `device` is
    the one that the real torch would find on this machine.
    """
    name = folder.name
    config = _start_of(folder / "include/ATen/Config.h")
    threads = "OpenMP" if b"#define AT_PARALLEL_OPENMP 1" in config else "native thread pool"
    has_new_abi = b"_GLIBCXX_USE_CXX11_ABI=0" not in _start_of(folder / _TORCH_CONFIG)
    pybind11 = (f"_PYBIND11_{each}" for each in ("COMPILER_TYPE", "STDLIB", "BUILD_ABI"))

    def backend(kind: str, *, is_built: bool) -> dict[str, Any]:
        built = dict.fromkeys(("is_built", "_is_compiled"), lambda: is_built)
        return {**built, "is_available": lambda: is_built and device == kind}

    cuda = backend("cuda", is_built=any(folder.glob("lib/libtorch_cuda*")))
    has_metal = b"/Metal.framework" in _start_of(folder / "lib/libtorch_cpu.dylib")
    modules: dict[str, dict[str, Any]] = {
        "": {},
        # pybind11 works its own out, and with torch's compiler they are torch's.
        "._C": {
            "_GLIBCXX_USE_CXX11_ABI": has_new_abi and sys.platform != "darwin",
            **dict.fromkeys(pybind11),
        },
        ".__config__": {"parallel_info": lambda: f"ATen parallel backend: {threads}"},
        ".utils": {"cmake_prefix_path": str(folder / "share/cmake")},
        ".cuda": cuda,
        ".xpu": {**backend("xpu", is_built=False), "get_arch_list": list},
        ".distributed": {"is_available": lambda: False},
        ".monitor": {"_WaitCounter": lambda _: types.SimpleNamespace(guard=nullcontext)},
        ".backends": {},
        ".backends.cuda": cuda,
        ".backends.mps": backend("mps", is_built=has_metal),
    }
    for suffix, attributes in modules.items():
        place = folder.joinpath(*suffix.split("."))
        module = sys.modules[name + suffix] = _StandIn(name + suffix)
        module.__spec__ = importlib.util.spec_from_loader(name + suffix, None, is_package=True)
        vars(module).update(attributes, __path__=[str(place)], __file__=str(place / "__init__.py"))
        parent, _, child = module.__name__.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
    # The second can be compared with a tuple, as torch.__version__ can.
    for source in ("version", "torch_version"):
        if (folder / f"{source}.py").is_file():
            version = importlib.import_module(f"{name}.{source}").__version__
            vars(sys.modules[name]).update(__version__=version)


class _StandIn(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{self.__name__}.{name} is missing: torch is not loaded here")


def _start_of(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(_LOAD_COMMANDS)


def main() -> None:
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    arch = os.environ["_PYTHON_HOST_PLATFORM"].rpartition("-")[2]
    become(arch, os.environ["MACOSX_DEPLOYMENT_TARGET"], os.environ["TARGET_PYTHON_HEADERS"])
    for staged in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        for extension in Path(staged).glob("*/_C.*so"):
            if (extension.parent / "version.py").is_file():
                stand_in_for(extension.parent)
    runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")


if __name__ == "__main__":
    main()
