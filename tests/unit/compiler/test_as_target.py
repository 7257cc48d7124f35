import json
import subprocess
import sys

from relight.system.paths import PACKAGE
from support import write_tree

SETUP = """
import json, platform, subprocess, sys, sysconfig
import torch
from torch.utils import cpp_extension
ask = [sys.executable, "-c", "import sys; print(sys.platform)"]
child = subprocess.check_output(ask, text=True)
print(json.dumps({
    "system": [sys.platform, platform.system(), platform.machine(), child.strip()],
    "python": [sysconfig.get_path("include"), sysconfig.get_config_var("EXT_SUFFIX")[-10:]],
    "torch": [torch.__version__, cpp_extension.METAL, torch.__config__.parallel_info()],
    "arguments": sys.argv[1:],
}))
"""
# What the extension builders of 2.6 to 2.16 ask of torch.
BUILDER = """
import torch
from torch.monitor import _WaitCounter
with _WaitCounter("lock").guard():
    assert not torch.xpu.get_arch_list() and not torch.distributed.is_available()
METAL = torch.backends.mps.is_built()
"""


def test_a_build_script_sees_a_mac_and_a_torch_that_is_never_loaded(tmp_path):
    staged = {
        "__init__.py": "raise OSError('loaded')",
        "utils/__init__.py": "raise OSError('loaded')",
        "utils/cpp_extension.py": BUILDER,
        "version.py": "__version__ = '2.6.0'",
        "_C.cpython-312-darwin.so": "",
        "lib/libtorch_cpu.dylib": "/System/Library/Frameworks/Metal.framework/Metal",
        "include/ATen/Config.h": "#define AT_PARALLEL_OPENMP 1",
    }
    write_tree(tmp_path / "staged/torch", staged)
    write_tree(tmp_path, {"setup.py": SETUP})
    env = {
        "PYTHONPATH": str(tmp_path / "staged"),
        "_PYTHON_HOST_PLATFORM": "macosx-11.0-x86_64",
        "MACOSX_DEPLOYMENT_TARGET": "11.0",
        "TARGET_PYTHON_HEADERS": "/headers",
    }
    command = [sys.executable, PACKAGE / "compiler/as_target.py", "setup.py", "bdist_wheel"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path, env=env)) == {
        "system": ["darwin", "Darwin", "x86_64", sys.platform],
        "python": ["/headers", "-darwin.so"],
        "torch": ["2.6.0", True, "ATen parallel backend: OpenMP"],
        "arguments": ["bdist_wheel"],
    }
