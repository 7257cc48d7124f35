description: PyTorch 2.6 with CUDA for Linux and an NVIDIA GPU that the official wheels dropped
extends: linux-cpu
host: {runner: "self-hosted, linux, gpu"}
device: cuda
cuda:
  # CUDA 12 dropped Kepler, and CUDA 13 Maxwell, Pascal and Volta.
  versions: [11.8, 12, 11]
  cudnn: 8.5
  fallback_architectures: [5.0, 6.0, 7.0]
resources: {disk_gb: 30, memory_gb: 8, job_memory_gb: 2.5}
torch:
  flags:
    USE_CUDA: 1
    USE_CUDNN: 1
    # For newer cards, and the heaviest files of the build.
    USE_FLASH_ATTENTION: 0
    USE_MEM_EFF_ATTENTION: 0
    # Off, so that the wheel does not depend on what else happens to be installed.
    USE_CUDSS: 0
    USE_CUSPARSELT: 0
    USE_MAGMA: 0
    USE_NCCL: 0
torchvision:
  flags: {FORCE_CUDA: 1}
  expect: [jpeg, png, cuda]
torchaudio: null
