description: PyTorch 2.6 with CUDA 12 from Debian's source packages, by default for a GTX 1000 or P40
extends: debian-cpu-mkl
python: 3.12
device: cuda
cuda: {versions: [12.6], cudnn: 9.0, fallback_architectures: [6.1]}
resources: {disk_gb: 26, memory_gb: 8, job_memory_gb: 2.5}
sources: sources/debian-2.6-cuda.yaml
torch:
  patches+: [torch/2.6/cuda-headers-for-cuda-only.patch]
  flags:
    USE_CUDA: 1
    USE_CUDNN: 1
    # Off, so that the wheel does not depend on what else happens to be installed.
    USE_CUDSS: 0
    USE_CUSPARSELT: 0
    USE_MAGMA: 0
    USE_NCCL: 0
torchvision:
  flags: {FORCE_CUDA: 1}
  expect+: [cuda]
torchaudio: null
