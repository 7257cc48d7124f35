import os
import shutil
from pathlib import Path

import pytest

from relight.hardware import toolkits
from relight.workspace.state import BeganWith
from simulated_hosts import OWN_CUDA, Fails

MAC_TOOLKIT = "Developer/NVIDIA/CUDA-10.1"
NEW_GCC = (
    "/usr/include/crt/host_config.h:132:2: error: #error -- unsupported GNU version! "
    "gcc versions later than 11 are not supported!"
)
NEW_CLANG = (
    "crt/host_config.h:151:2: error: -- unsupported clang version! "
    "clang version must be less than 19 and greater than 3.2 ."
)
NEW_GLIBC = (
    "/usr/include/x86_64-linux-gnu/bits/mathcalls.h(79): error: exception specification is "
    'incompatible with that of previous function "cospi" (declared at line 2601 of '
    "/usr/local/cuda/include/crt/math_functions.h)"
)
NEW_XCODE = (
    "nvcc fatal   : The version ('11.0') of the host compiler ('Apple clang') is not supported"
)


@pytest.fixture
def own_host_compiler(monkeypatch):
    """Call it once the host is made. Otherwise a gcc is fetched."""
    return lambda: monkeypatch.setenv("CUDAHOSTCXX", "c++")


def with_architectures(listed, parent="linux-cuda"):
    return f"extends: {parent}\ncuda: {{architectures: [{listed}]}}"


def test_a_mac_needs_no_variable_from_its_user(host_for, preflight):
    mac = host_for("cuda-mac")
    home = mac.root / MAC_TOOLKIT
    assert preflight("cuda-mac").flags.items() >= {
        ("CUDA_HOME", str(home)),
        ("CUDACXX", f"{home}/bin/nvcc"),
        ("PATH", f"{home}/bin"),
        ("CUDAHOSTCXX", f"{mac.bin}/clang++"),
        ("CUDNN_INCLUDE_DIR", f"{mac.root}/usr/local/cuda/include"),
        ("CUDNN_LIBRARY", f"{mac.root}/usr/local/cuda/lib"),
        ("TORCH_CUDA_ARCH_LIST", "6.1"),
    }
    assert "-arch=compute_61 -code=sm_61 -c" in mac.calls("nvcc")[-1]


def test_the_architectures_are_those_of_all_cards_in_order(host_for, preflight):
    host_for("linux-cuda").cuda_driver(11040, 61, 35)
    assert preflight(OWN_CUDA).flags["TORCH_CUDA_ARCH_LIST"] == "3.5;6.1"


def test_with_no_card_it_warns_and_builds_the_fallback(host_for, preflight):
    mac = host_for("cuda-mac")
    mac.displays("intel-uhd")
    mac.cuda_driver(10010, error=100)
    outcome = preflight("cuda-mac")
    assert outcome.flags["TORCH_CUDA_ARCH_LIST"] == "3.5;5.0;5.2;6.0;6.1"
    assert "There is no NVIDIA card" in outcome.warnings


def test_unplugging_the_card_does_not_change_a_build_under_way(host_for, preflight, make_build):
    mac = host_for("cuda-mac")
    before = preflight("cuda-mac").flags
    make_build("cuda-mac").layout.state.began_with.write(BeganWith(cuda=before))
    mac.cuda_driver(10010, error=100)
    assert preflight("cuda-mac").flags == before


def test_each_missing_driver_is_named(host_for, preflight):
    mac = host_for("cuda-mac")
    mac.cuda_driver(10010, error=999)
    assert "fails to start (error 999)" in preflight("cuda-mac").warnings
    (mac.root / "usr/local/cuda/lib/libcuda.dylib").unlink()
    assert "no CUDA driver answers" in preflight("cuda-mac").warnings
    mac.program("kextstat", {})
    assert "web driver is not loaded" in preflight("cuda-mac").warnings


def test_a_driver_that_has_dropped_the_card(host_for, preflight):
    host_for("linux-cuda").cuda_driver(12040, error=100)
    assert "a driver that still supports this one" in preflight(OWN_CUDA).warnings


def test_a_driver_older_than_the_toolkit(host_for, preflight):
    host_for("cuda-mac").cuda_driver(10000, 61)
    assert "driver runs CUDA up to 10.0" in preflight("cuda-mac").warnings


def test_the_toolkit_is_the_variants_favourite_that_suits_the_card(host_for, preflight):
    host = host_for("linux-cuda")
    shutil.rmtree(host.root / "usr/local/cuda-11.8")
    homes = {v: host.toolkit(f"usr/local/cuda-{v}", v) for v in ("11.4", "12.6", "13.0")}
    assert preflight(OWN_CUDA).flags["CUDA_HOME"] == str(homes["11.4"])
    host.cuda_driver(12060, 61)
    assert preflight(OWN_CUDA).flags["CUDA_HOME"] == str(homes["12.6"])


def test_the_users_cuda_home_is_the_only_one_tried(host_for, preflight, monkeypatch):
    host = host_for("linux-cuda")
    monkeypatch.setenv("CUDA_HOME", str(host.root / "mine"))
    assert "mine, which has no working bin/nvcc" in preflight(OWN_CUDA).refusal
    home = host.toolkit("mine", "11.2")
    assert preflight(OWN_CUDA).flags["CUDA_HOME"] == str(home)


def test_debians_toolkit_does_not_reorder_path(host_for, preflight):
    host = host_for("linux-cuda")
    host.toolkit("usr", "11.8")
    flags = preflight(OWN_CUDA).flags
    assert flags["CUDA_HOME"] == str(host.root / "usr")
    assert "PATH" not in flags


def test_no_toolkit_and_no_cudnn_come_together(host_for, preflight):
    mac = host_for("cuda-mac")
    shutil.rmtree(mac.root / "Developer")
    (mac.root / "usr/local/cuda/lib/libcudnn.dylib").unlink()
    refusal = preflight("cuda-mac").refusal
    assert "Install the CUDA 10.1 or 10.2 toolkit" in refusal
    assert "cuDNN's header or library is missing" in refusal
    assert "cuDNN" not in preflight("extends: cuda-mac\ntorch: {flags: {USE_CUDNN: 0}}").refusal


def test_cuda_before_10_1_is_refused(host_for, preflight):
    host_for("cuda-mac").toolkit(MAC_TOOLKIT, "10.0")
    assert "is CUDA 10.0, which the variant does not list" in preflight("cuda-mac").refusal


def test_only_an_old_torch_needs_nvtoolsext(host_for, preflight):
    host = host_for("linux-cuda")
    (host.root / "usr/local/cuda-11.8/lib/libnvToolsExt.so").unlink()
    assert not preflight(OWN_CUDA).refusal
    older = OWN_CUDA + "torch: {ref: v2.2.0}\ntorchvision: null"
    assert "lacks libnvToolsExt" in preflight(older).refusal


@pytest.mark.parametrize(
    ("name", "home", "version", "output", "fix"),
    [
        ("cuda-mac", MAC_TOOLKIT, "10.1", NEW_XCODE, "Install Xcode 10.1"),
        ("linux-cuda", "usr/local/cuda-11.8", "11.8", NEW_GCC, "to gcc 11 or older"),
        ("linux-cuda", "usr/local/cuda-11.8", "11.8", NEW_CLANG, "to clang 18 or older"),
    ],
)
def test_a_host_compiler_that_is_too_new(
    name, home, version, output, fix, host_for, preflight, own_host_compiler
):
    host_for(name).toolkit(home, version, **{"*kernel.cu": Fails(output)})
    own_host_compiler()
    refusal = preflight(name).refusal
    assert output in refusal
    assert fix in refusal


def test_a_dropped_architecture_does_not_hide_the_compiler(host_for, preflight, own_host_compiler):
    dropped = Fails("nvcc fatal   : Unsupported gpu architecture 'compute_30'")
    answers = {"*_30*": dropped, "*kernel.cu": Fails(NEW_GCC)}
    host_for("linux-cuda").toolkit("usr/local/cuda-11.8", "11.8", **answers)
    own_host_compiler()
    refusal = preflight(with_architectures("3.0, 3.5")).refusal
    assert "architecture 3.0.\n   Fix: Install CUDA 10 or older" in refusal
    assert "gcc 11 or older" in refusal


def test_a_glibc_that_is_too_new_is_not_blamed_on_the_compiler(
    host_for, preflight, own_host_compiler
):
    host = host_for("linux-cuda")
    host.cuda_driver(12080, 61)
    host.toolkit("usr/local/cuda-11.8", "12.8", **{"*kernel.cu": Fails(NEW_GLIBC)})
    own_host_compiler()
    refusal = preflight(OWN_CUDA).refusal
    assert "older glibc" in refusal
    assert "CUDAHOSTCXX" not in refusal


@pytest.mark.parametrize(
    ("card", "toolkit", "listed", "fix"),
    [
        (35, "12.6", "", "Install CUDA 11 or older."),
        (35, "12.6", "6.1", "Install CUDA 11 or older. Add 3.5 to"),
        (35, "12.6", "Kepler", "Install CUDA 11 or older."),
        (35, "12.6", "3.5;6.1", "Install CUDA 11 or older."),
        (61, "12.6", "3.5;6.1", "Install CUDA 11 or older, or list only the others"),
        (120, "12.6", "", "Install CUDA 12.8 or newer."),
        (30, "11.8", "", "or older, and add it to the variant's `cuda.versions`, and choose an"),
    ],
)
def test_a_card_that_the_toolkit_cannot_drive(card, toolkit, listed, fix, host_for, preflight):
    host = host_for("linux-cuda")
    host.cuda_driver(12080, card)
    host.toolkit("usr/local/cuda-11.8", toolkit)
    flags = f"flags: {{TORCH_CUDA_ARCH_LIST: '{listed}'}}" if listed else ""
    refusal = preflight(OWN_CUDA + f"{flags}").refusal
    assert fix in refusal
    assert refusal.count("Fix:") == 1


@pytest.mark.parametrize(
    ("card", "cudnn", "refused"),
    [(35, "9.1.0", True), (61, "9.10.2", False), (70, "9.11.0", True), (75, "9.11.0", False)],
)
def test_a_cudnn_that_has_dropped_the_card(card, cudnn, refused, host_for, preflight, monkeypatch):
    host = host_for("linux-cuda")
    host.cuda_driver(11080, card)
    host.cudnn("usr", cudnn)
    assert preflight(OWN_CUDA).facts.recipes == ["cudnn-8.5"] * refused
    monkeypatch.setenv("CUDNN_ROOT", str(host.root / "usr"))
    assert ("needs cuDNN <9" in preflight(OWN_CUDA).refusal) == refused


@pytest.mark.parametrize(
    ("driver", "listed", "warned"),
    [(11040, "5.2+PTX", True), (11080, "5.2+PTX", False), (11040, "6.0+PTX", False)],
)
def test_ptx_needs_a_driver_as_new_as_the_toolkit(driver, listed, warned, host_for, preflight):
    host_for("linux-cuda").cuda_driver(driver, 61)
    outcome = preflight(OWN_CUDA + f"flags: {{TORCH_CUDA_ARCH_LIST: {listed}}}")
    assert ("cannot load the PTX of 11.8" in outcome.warnings) == warned


def test_apples_own_kepler_gets_a_warning(host_for, preflight):
    host_for("cuda-mac").cuda_driver(10010, 30)
    outcome = preflight("cuda-mac")
    assert outcome.flags["TORCH_CUDA_ARCH_LIST"] == "3.0"
    assert "may not work with architecture 3.0" in outcome.warnings


@pytest.mark.parametrize(
    ("listed", "covered"),
    [("6.0", True), ("5.2", False), ("5.2+PTX", True), ("7.0+PTX", False), ("Pascal", True)],
)
def test_the_list_must_cover_the_card(listed, covered, host_for, preflight):
    host_for("linux-cuda").cuda_driver(11080, 61)
    variant = OWN_CUDA + f"flags: {{TORCH_CUDA_ARCH_LIST: {listed}}}"
    assert ("no kernels for GeForce 0 (6.1)" in preflight(variant).refusal) != covered


def test_a_wheel_for_another_machine_can_still_be_built(host_for, preflight):
    host_for("linux-cuda")
    outcome = preflight(with_architectures("6.1"), device="cpu")
    assert not outcome.refusal
    assert "no kernels" in outcome.warnings


def test_a_long_list_gets_a_warning(host_for, preflight):
    host_for("linux-cuda")
    listed = "3.5, 3.7, 5.0, 5.2, 6.0, 6.1, 7.0, 7.5, 8.0"
    assert "too large to link" in preflight(with_architectures(listed)).warnings


def test_a_real_nvcc_compiles_for_one_architecture_and_refuses_another(
    preflight, small, monkeypatch
):
    found = toolkits.installed_toolkits(os.environ, Path("/"))
    if not found:
        pytest.skip("needs a CUDA toolkit")
    monkeypatch.setenv("CUDA_HOME", str(found[0].home))
    refusal = preflight(
        small("device: cuda\ncuda: {architectures: [1.3, 7.5]}"), device="cpu"
    ).refusal
    assert refusal.startswith(f"CUDA {found[0].version} cannot compile for architecture 1.3.\nFix")
