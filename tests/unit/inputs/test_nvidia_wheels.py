from relight.inputs.nvidia_wheels import NvidiaWheels

NCCL = "nvidia-nccl-cu12==2.26.2"


def test_nccl_is_required_by_a_torch_that_links_it():
    wheels, libraries = NvidiaWheels("12.6", nccl=NCCL), ["libcudart.so.12", "libnccl.so.2"]
    assert wheels.requirements(libraries) == ["cuda-toolkit[cudart]==12.6.*", NCCL]
    assert "nvidia/nccl/lib" in wheels.folders(libraries)
    assert wheels.requirements(libraries, of_companion=True) == []
    assert NCCL not in wheels.requirements(["libcudart.so.12"])


def test_an_installed_nccl_is_not_looked_for_in_site_packages():
    assert NvidiaWheels("12.6").folders(["libnccl.so.2"]) == []
