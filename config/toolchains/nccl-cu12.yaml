# For CUDA 12. It has kernels for Maxwell to Hopper, where 2.29 begins at Pascal.
format: 1
supports: {host: [linux-x86_64]}
packages:
  - url: pypi:nvidia-nccl-cu12/nvidia_nccl_cu12-2.26.2-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl
    sha256: 694cf3879a206553cc9d7dbda76b13efaf610fdb70a50cba303de1b0d1530ac6
    license: LicenseRef-NVIDIA-Proprietary
    take: {nvidia/nccl/include: nccl/include, nvidia/nccl/lib: nccl/lib}
links:
  nccl/lib/libnccl.so: libnccl.so.2
flags:
  USE_SYSTEM_NCCL: 1
  NCCL_INCLUDE_DIR: "{toolchain}/nccl/include"
  NCCL_LIB_DIR: "{toolchain}/nccl/lib"
  LD_LIBRARY_PATH: "{toolchain}/nccl/lib"  # A companion's build imports torch.
