# Debian's PyTorch 2.6.0, with the headers for CUDA that it leaves out, from NVIDIA's wheels.
format: 1
extends: debian-2.6.yaml
timestamp: 1738108800

repositories:
  pytorch:
    submodules:
      third_party/cudnn_frontend: cudnn-frontend
      third_party/cutlass: cutlass
      third_party/NVTX: nvtx
  cudnn-frontend:
    archive:
      url: pypi:nvidia-cudnn-frontend/nvidia_cudnn_frontend-1.8.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
      sha256: 5e0821093ad1a12b692d62678e6c3e1bd207708c58ebf1db10ccd32cef5bb258
    take: {include: include, nvidia_cudnn_frontend-1.8.0.dist-info: .}
  cutlass:
    archive:
      url: pypi:nvidia-cutlass/nvidia_cutlass-3.4.1.0-py3-none-any.whl
      sha256: 743c0ef66233c6ffaf348d9509ddb541d5c68f320ae85076bec0c3e047964f15
    take:
      cutlass_library/source/include: include
      cutlass_library/source/tools/util/include: tools/util/include
      nvidia_cutlass-3.4.1.0.dist-info: .
  nvtx:
    archive:
      url: pypi:nvidia-nvtx-cu12/nvidia_nvtx_cu12-12.9.79-py3-none-manylinux1_x86_64.manylinux_2_5_x86_64.whl
      sha256: fec150986817f2b4e7eed72ed059f2dcb9ba3856b9a96134e448eac946a6952f
    take: {nvidia/nvtx/include/nvtx3: c/include/nvtx3, nvidia_nvtx_cu12-12.9.79.dist-info/licenses: .}
    files: {CMakeLists.txt: ""}  # setup.py insists on one.
