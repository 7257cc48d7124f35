# For CUDA 11, with kernels for Kepler.
extends: nccl-cu12
packages:
  - url: pypi:nvidia-nccl-cu11/nvidia_nccl_cu11-2.21.5-py3-none-manylinux2014_x86_64.whl
    sha256: 49d8350629c7888701d1fd200934942671cb5c728f49acc5a0b3a768820bed29
    license: LicenseRef-NVIDIA-Proprietary
    take: {nvidia/nccl/include: nccl/include, nvidia/nccl/lib: nccl/lib}
