from types import SimpleNamespace

import pytest

from relight.launcher.nvcc import adapt


def adapted(command, host="/bin/g++", foreign=False):
    settings = SimpleNamespace(nvcc_host=host, nvcc_host_is_foreign=foreign, nvcc_identity="12.6")
    return " ".join(adapt(settings, command.split()))


@pytest.mark.parametrize("given", ["", "-ccbin cc", "-ccbin=cc", "--compiler-bindir cc"])
def test_the_host_compiler_is_named_once(given):
    assert adapted(f"nvcc {given} -c a.cu") == "nvcc -c a.cu -ccbin /bin/g++"


@pytest.mark.parametrize("given", ["-Xcompiler -fclang-abi-compat=17", "-Xcompiler=-fclang-x"])
def test_clang_s_own_options_do_not_reach_gcc(given):
    command = f"nvcc {given} -Xcompiler -fPIC"
    assert adapted(command, host="") == command
    assert adapted(command, host="", foreign=True) == "nvcc -Xcompiler -fPIC"


def test_warnings_for_another_compiler_are_dropped():
    kept = "nvcc -Wno-deprecated-gpu-targets -Xcompiler -Wl,-z -Werror cross-execution-space-call"
    command = f"{kept} -Xcompiler -Wall -Wunused-private-field -Wno-error=extra-semi"
    assert adapted(command, host="") == command
    assert adapted(command, host="", foreign=True) == kept
