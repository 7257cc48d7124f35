import shutil
import sys
import zipfile

import pytest

from relight.system.errors import RelightError
from relight.wheels.binary.platform_tag import read_binaries
from wheel_support import VARIANT, elf, extract, needs_linux, run

pytestmark = needs_linux
PARALLEL = "int omp_get_max_threads(void); int {}(void) {{ return omp_get_max_threads(); }}"


def call(library, function):
    """In a new process with an empty environment."""
    code = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1])[sys.argv[2]]())"
    return int(run(sys.executable, "-IS", "-c", code, library, function, env={}))


def libraries(wheel):
    return [name for name in zipfile.ZipFile(wheel).namelist() if ".so" in name]


def test_a_wheel_loads_with_its_build_folder_deleted(shop, tmp_path):
    real = elf(shop.prefix_lib / "libdeep.so.2", "int deep(void) { return 40; }")
    real.rename(real.with_name("libdeep.so.2.7"))
    real.symlink_to("libdeep.so.2.7")
    blas = elf(
        shop.layout.env / "lib/libblas.so.0", "int deep(); int blas() { return deep() + 1; }", real
    )
    core = elf(shop.torch / "lib/libcore.so", "int blas(); int core() { return blas() + 1; }", blas)
    elf(shop.torch / "_C.so", "int core(); int top() { return core(); }", core, "-lm")

    site = extract(wheel := shop.finish(), tmp_path / "site")
    assert libraries(wheel) == [
        "light/_C.so",
        "light/lib/libblas.so.0",
        "light/lib/libcore.so",
        "light/lib/libdeep.so.2",
    ]
    shutil.rmtree(shop.layout.root)
    assert call(site / "light/_C.so", "top") == 42


def test_a_companion_uses_torchs_libraries_and_its_openmp(shop, tmp_path):
    core = elf(shop.torch / "lib/libcore.so", PARALLEL.format("core"), "-l:libgomp.so.1")
    codec = elf(shop.prefix_lib / "libcodec.so.8")
    elf(shop.vision / "ops.so", PARALLEL.format("ops"), core, codec, "-l:libgomp.so.1")
    shutil.copy(core, shop.vision)

    torch, vision = shop.finish(), shop.finish("torchvision")
    assert libraries(torch) == ["light/lib/libcore.so", "light/lib/libgomp.so.1"]
    assert libraries(vision) == ["sight/lib/libcodec.so.8", "sight/ops.so"]
    site = extract(vision, extract(torch, tmp_path / "site"))
    shutil.rmtree(shop.layout.root)
    assert call(site / "sight/ops.so", "ops") >= 1
    loaded = run("ldd", site / "sight/ops.so")
    assert f"libgomp.so.1 => {site}/sight/../light/lib/libgomp.so.1" in loaded


def test_a_companion_with_another_openmp_is_refused(shop):
    elf(shop.torch / "lib/libcore.so", "", elf(shop.prefix_lib / "libomp.so.5"))
    elf(shop.vision / "ops.so", "", "-l:libgomp.so.1")
    shop.finish()
    with pytest.raises(
        RelightError, match=r"2 OpenMP.*libomp.so.5 and .*libgomp.so.1 \(for ops.so"
    ):
        shop.finish("torchvision")


def test_absolute_and_repeated_rpaths_go(shop, tmp_path):
    elf(shop.torch / "_C.so", "", f"-Wl,-rpath,/opt/python/lib:$ORIGIN:{shop.prefix_lib}:$ORIGIN")
    extension = extract(shop.finish(), tmp_path / "site") / "light/_C.so"
    assert read_binaries(extension)[0].rpaths == ("$ORIGIN",)
    assert b"/opt/python" not in extension.read_bytes()


def test_a_binary_that_needs_nothing_keeps_its_bytes(shop):
    core = elf(
        shop.torch / "lib/libcore.so", "", elf(shop.prefix_lib / "libx.so"), "-Wl,-rpath,$ORIGIN"
    )
    assert zipfile.ZipFile(shop.finish()).read("light/lib/libcore.so") == core.read_bytes()


def test_the_prefix_wins_over_pythons_own_lib_folder(shop, tmp_path):
    elf(tmp_path / "python/lib/libcodec.so", "int codec() { return 1; }")
    ours = elf(shop.prefix_lib / "libcodec.so", "int codec() { return 2; }")
    elf(shop.torch / "_C.so", "", ours, f"-Wl,-rpath,{tmp_path}/python/lib")
    assert call(extract(shop.finish(), tmp_path / "site") / "light/_C.so", "codec") == 2


def test_an_outside_library_leads_to_its_private_neighbours_and_plugins(make_workshop, tmp_path):
    shop = make_workshop(f"{VARIANT}    flags: {{LIBRARY_PATH: {tmp_path}/mkl}}\n")
    private = elf(tmp_path / "mkl/private/libhelper.so")
    mkl = elf(tmp_path / "mkl/libmkl_core.so.2", "", private, "-Wl,-rpath,$ORIGIN/private")
    elf(tmp_path / "mkl/libmkl_avx2.so.2")
    elf(tmp_path / "mkl/libmkl_sycl.so.2")
    elf(shop.torch / "lib/libcore.so", "", mkl)
    names = [name.rpartition("/")[2] for name in libraries(shop.finish())]
    assert names == ["libcore.so", "libhelper.so", "libmkl_avx2.so.2", "libmkl_core.so.2"]


def test_the_cuda_toolkit_is_pointed_at_and_not_bundled(make_workshop, tmp_path):
    shop = make_workshop(f"{VARIANT}    flags: {{CUDA_HOME: {tmp_path}/cuda}}\n")
    runtime = elf(tmp_path / "cuda/lib64/libcudart.so.12", "int version() { return 12; }")
    stub = elf(tmp_path / "cuda/lib64/stubs/libcuda.so.1")
    elf(shop.torch / "lib/libgpu.so", "", runtime)
    elf(shop.torch / "lib/libjit.so", "", stub, f"-Wl,-rpath,{stub.parent}")
    site = extract(wheel := shop.finish(), tmp_path / "site")
    assert libraries(wheel) == ["light/lib/libgpu.so", "light/lib/libjit.so"]
    assert call(site / "light/lib/libgpu.so", "version") == 12
    assert str(stub.parent) not in read_binaries(site / "light/lib/libjit.so")[0].rpaths


def test_every_problem_is_reported_at_once_and_no_wheel_is_left(shop, tmp_path):
    lost = elf(tmp_path / "nowhere/liblost.so.1")
    python = elf(shop.prefix_lib / "libpython3.10.so.1.0")
    elf(shop.torch / "_C.so", "", lost, python)
    with pytest.raises(RelightError) as caught:
        shop.finish()
    assert "2 problems were found in" in caught.value.what
    assert "light/_C.so needs liblost.so.1" in caught.value.what
    assert "linked with libpython3.10.so.1.0" in caught.value.what
    assert "LIBRARY_PATH" in str(caught.value)
    assert not list(shop.layout.scratch.rglob("*.whl"))
