from relight.inputs.traits import identify_compilers
from relight.system import files


def nvcc_of(folder, release):
    """The script stays the same, as when a link leads to a new toolkit."""
    files.write(folder / "release", f"Cuda compilation tools, release {release}")
    files.write(folder / "nvcc", f"#!/bin/sh\ncat '{folder}/release'\n", executable=True)
    return {"CC": "cc", "CXX": "c++", "CUDACXX": str(folder / "nvcc")}


def test_a_new_nvcc_is_another_toolchain(make_build, tmp_path):
    build = make_build("demo")
    old, new = (identify_compilers(build, nvcc_of(tmp_path, each)) for each in ("12.4", "12.6"))
    assert old[0] == new[0]
    assert "" != old[1] != new[1] != ""
