description: PyTorch 2.7 with Metal for Intel Macs with any AMD GPU
extends: amd-mps
python: 3.12
pythons-: [3.10]
runtime_requires+: ["sympy>=1.13.3"]
torch:
  ref: v2.7.1
  commit: e2d141dbde55c2a4370fac5165b0561b6af4798b
  version: 2.7.1
  patches+: [torch/2.7/no-nccl-clone.patch, torch/2.7/routes-for-amd-gpus.patch]
  flags:
    # CMake gives these to C++ alone, and a Metal operator that calls a CPU stub would not link.
    OBJCXXFLAGS: -DHAVE_AVX2_CPU_DEFINITION -DHAVE_AVX512_CPU_DEFINITION
torchvision:
  ref: v0.22.1
  commit: 59a3e1f9f78cfe44cb989877cc6f4ea77c8a75ca
  version: 0.22.1
torchaudio:
  ref: v2.7.1
  commit: 95c61b4168fc5133be8dd8c1337d929d066ae6cf
  version: 2.7.1
